// A flecs world, against flecs's own JSON. Each side loads into a new world, which is made before the clock starts.
#include <ecsnap/flecs.hpp>
#include <random>

#include "ours.hpp"
#include "peers/compressor.hpp"
#include "suite.hpp"

namespace bench::flecs_rows {

struct Place {
  float x, y, z;
};
struct Speed {
  float x, y, z;
};
struct Life {
  std::int32_t now, most;
};
struct Debt {
  std::int32_t amount;
};
struct Foe {};
ECSNAP_FIELDS(Place, x, y, z);
ECSNAP_FIELDS(Speed, x, y, z);
ECSNAP_FIELDS(Life, now, most);
ECSNAP_FIELDS(Debt, amount);

namespace {

void start_up(const flecs::world& world) {
  world.component<Place>().member<float>("x").member<float>("y").member<float>("z");
  world.component<Speed>().member<float>("x").member<float>("y").member<float>("z");
  world.component<Life>().member<std::int32_t>("now").member<std::int32_t>("most");
  world.component<Debt>().member<std::int32_t>("amount");
  world.component<Foe>();
}

// A fifth of the ids are recycled. A rich world has parents on 20%, a pair with a value on 4%, and names on 10%.
void populate(const flecs::world& world, std::size_t count, bool rich) {
  start_up(world);
  std::mt19937 random(1);
  const auto real = [&] { return std::uniform_real_distribution<float>(-1000, 1000)(random); };
  const auto chance = [&](unsigned percent) { return random() % 100 < percent; };
  std::vector<flecs::entity> all;
  for (std::size_t i = 0; i < count; ++i) all.push_back(world.entity());
  for (const flecs::entity entity : all)
    if (chance(19)) entity.destruct();
  for (flecs::entity& entity : all) {
    if (!entity.is_alive()) entity = world.entity();
    entity.set(Place{real(), real(), real()});
    if (chance(50)) entity.set(Speed{real(), real(), real()});
    if (chance(50)) entity.set(Life{static_cast<std::int32_t>(random() % 100), 100});
    if (chance(10)) entity.add<Foe>();
  }
  const std::size_t parents = count / 50;
  for (std::size_t i = parents; rich && i < count; ++i) {
    if (chance(20)) all[i].child_of(all[random() % parents]);
    if (chance(4)) all[i].set<Debt>(all[random() % 16], {static_cast<std::int32_t>(random() % 1000)});
    if (chance(10)) all[i].set_name(("unit" + std::to_string(i)).c_str());
  }
}

class FlecsSide : public Contender {
 public:
  explicit FlecsSide(const flecs::world& source) : source_(source) {}

  void disturb() override { start_up(loaded_.emplace()); }
  void discard() override { loaded_.reset(); }
  // JSON keeps neither every handle nor every float, so the two sides share only this check.
  std::string difference() const override {
    const auto counts = [](const flecs::world& world) {
      return std::array{world.count<Place>(), world.count<Speed>(), world.count<Life>(), world.count<Foe>(),
                        world.count<Debt>(flecs::Wildcard)};
    };
    return loaded_ && counts(*loaded_) == counts(source_) ? "" : "the numbers of components differ";
  }

 protected:
  const flecs::world& source_;
  std::optional<flecs::world> loaded_;
};

class OurSide final : public FlecsSide {
 public:
  explicit OurSide(const flecs::world& source) : FlecsSide(source) {
    snap_.components().bind_each<flecs::world>().add<Place, Speed, Life, Debt, Foe>("place", "speed", "life", "debt",
                                                                                    "foe");
  }
  std::size_t save() override {
    out_.clear();
    require(snap_.save(source_, out_));
    return out_.bytes().size();
  }
  void load() override { require(snap_.load(loaded_.value(), ecsnap::MemoryBackend{out_.bytes()})); }
  std::string difference() const override {
    return snap_.hash(loaded_.value()).value() == snap_.hash(source_).value() ? FlecsSide::difference()
                                                                              : "the hashes differ";
  }

 private:
  ecsnap::Snapshotter snap_;
  ecsnap::MemoryBackend out_;
};

class JsonSide final : public FlecsSide {
 public:
  using FlecsSide::FlecsSide;
  std::size_t save() override {
    const flecs::string json = source_.to_json();
    return zstd_->compress({json.c_str(), json.size() + 1});
  }
  void load() override {
    if (loaded_.value().from_json(zstd_->decompress().data()) == nullptr)
      throw std::runtime_error("flecs cannot read its JSON");
  }

 private:
  std::unique_ptr<Compressor> zstd_ = make_zstd_compressor(3);
};

}  // namespace
}  // namespace bench::flecs_rows

namespace bench {

void run_flecs_section(Suite& suite) {
  suite.report.begin_section("A flecs world of a tenth as many entities. Peer: flecs's JSON and zstd 3.");
  for (const bool rich : {false, true}) {
    Lazy<flecs::world> world(
        [&](const flecs::world& store) { flecs_rows::populate(store, suite.options.entities / 10, rich); });
    suite.run_row(
        rich ? "flecs/rich" : "flecs/flat", [&] { return std::make_unique<flecs_rows::OurSide>(world.get()); },
        [&] { return std::make_unique<flecs_rows::JsonSide>(world.get()); }, {.save = 0.1, .load = 0.25, .size = 0.5});
  }
}

}  // namespace bench
