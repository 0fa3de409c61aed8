#include "ours.hpp"
#include "peers/peers.hpp"
#include "sections/stores.hpp"
#include "suite.hpp"

namespace bench {
namespace {

constexpr std::size_t rounds_per_repeat = 43;  // A round is so short that one interruption would be most of it.

// A save is a capture into a ring of 8, and a load restores the world in place.
template <class Store>
class Rewinding final : public Contender {
 public:
  explicit Rewinding(std::size_t entities) : history_(snap_, live_) {
    register_workload(snap_, std::type_identity<Store>());
    workload::populate(expected_, entities);
    workload::populate(live_, entities);
    const auto snapshot = snap_.capture(live_);
    require(snapshot);
    bytes_ = snapshot->size_bytes();
    for (int i = 0; i < 10; ++i) {
      save();
      load();
    }
  }

  std::size_t save() override {
    require(history_.capture(++tick_));
    return bytes_;
  }
  void disturb() override {
    const auto entities = workload::entities_of(live_);
    for (std::size_t i = static_cast<std::size_t>(tick_) % 100; i < entities.size(); i += 100) {
      live_.destroy(entities[i]);
      workload::Access<Store>::add(live_, live_.create(), workload::Position{1, 2, 3});
    }
  }
  void load() override { require(history_.restore(tick_)); }
  std::string difference() const override {
    return workload::first_difference(expected_, live_, workload::Components<Store>{});
  }
  void discard() override {}

 private:
  ecsnap::Snapshotter snap_;
  Store expected_;
  Store live_;
  ecsnap::History history_;
  ecsnap::History::Tick tick_ = 0;
  std::size_t bytes_ = 0;
};

// The floor for any history that copies the world: as many bytes into a ring and back, and nothing else.
class Copying final : public Contender {
 public:
  explicit Copying(std::size_t size) : expected_(size, std::byte{1}) {
    // With room to spare, as a buffer that has grown has, so that they too get huge pages.
    for (ecsnap::detail::Bytes& one : ring_) one.reserve(2 * size);
    live_.append(expected_);
    for (int i = 0; i < 10; ++i) save();
  }

  std::size_t save() override {
    ring_[++tick_ % ring_.size()].assign(live_);
    return live_.size();
  }
  void disturb() override { live_[tick_ % live_.size()] = std::byte{2}; }
  void load() override { live_.assign(ring_[tick_ % ring_.size()]); }
  std::string difference() const override { return std::ranges::equal(live_, expected_) ? "" : "a byte differs"; }
  void discard() override {}

 private:
  std::vector<std::byte> expected_;
  ecsnap::detail::Bytes live_;
  std::array<ecsnap::detail::Bytes, 9> ring_;
  std::size_t tick_ = 0;
};

}  // namespace

void run_history_section(Suite& suite) {
  const std::size_t entities = std::max<std::size_t>(suite.options.entities / 100, 1);
  Lazy<entt::registry> registry([&](entt::registry& store) { populate_registry(store, entities); });
  const auto peer = [&] { return make_workload_peer(Peer::raw, registry.get()); };
  suite.report.begin_section("A History of 8 ticks on " + std::to_string(entities) +
                             " entities: capture, and restore in place. Peer: the raw one.");
  suite.run_row(
      "history/world", [&] { return std::make_unique<Rewinding<ecsnap::World>>(entities); }, peer,
      {.save = 0.5, .load = 0.25}, rounds_per_repeat);
  suite.run_row(
      "history/entt", [&] { return std::make_unique<Rewinding<entt::registry>>(entities); }, peer, {},
      rounds_per_repeat);
  suite.run_row(
      "history/memcpy", [&] { return std::make_unique<Copying>(Rewinding<ecsnap::World>(entities).save()); }, peer, {},
      rounds_per_repeat);
}

}  // namespace bench
