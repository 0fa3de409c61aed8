#include "ours.hpp"
#include "peers/peers.hpp"
#include "sections/stores.hpp"
#include "suite.hpp"

namespace bench {
namespace {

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

}  // namespace

void run_history_section(Suite& suite) {
  suite.report.begin_section("A History of 8 ticks: capture, and restore in place. Peer: the raw one, into a ring.");
  for (const std::size_t share : {100U, 10U}) {
    const std::size_t entities = std::max<std::size_t>(suite.options.entities / share, 1);
    Lazy<entt::registry> registry([&](entt::registry& store) { populate_registry(store, entities); });
    const auto peer = [&] { return make_workload_peer(Peer::raw_ring, registry.get()); };
    const std::size_t rounds_per_repeat = share / 2;  // A round is so short that one interruption would be most of it.
    const std::string size = std::to_string(entities);
    suite.run_row(
        "history/world/" + size, [&] { return std::make_unique<Rewinding<ecsnap::World>>(entities); }, peer,
        {.save = 1.0, .load = 0.25}, rounds_per_repeat);
    suite.run_row(
        "history/entt/" + size, [&] { return std::make_unique<Rewinding<entt::registry>>(entities); }, peer,
        {.save = 1.0}, rounds_per_repeat);
  }
}

}  // namespace bench
