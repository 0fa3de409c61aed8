// One mod, built at two versions.
#include "mods.hpp"

namespace weather {
namespace {

struct WindFormatter final : ecsnap::BinaryComponentFormatter<Wind> {
  std::uint32_t version() const override { return WEATHER; }
  void write(const Wind& wind, ecsnap::ISnapshotBackend& out) const override { out.write_i32(wind.speed); }
  Wind read(ecsnap::ISnapshotBackend& in) const override { return {in.read_i32() * (in.version() < WEATHER ? 10 : 1)}; }
};

void start_raining(ecsnap::World& world) {
  const auto sky = std::make_shared<Sky>(Sky{"grey"});
  world.each_entity([&](ecsnap::Entity entity) {
    Rain& rain = *world.add<Rain>(entity);
    rain.drops = 3;
    rain.cloud = "a cloud with too long a name to fit in the string";
    rain.source = entity;
    world.add(entity, Wind{4});
    world.add(entity, Forecast{sky});
  });
}

}  // namespace
}  // namespace weather

ECSNAP_PLUGIN("com.mod.weather", WEATHER == 1 ? "1.0" : "2.0", host) {
  using namespace weather;
  host.components().add<Rain>("com.mod.rain.v1").add<Forecast>("com.mod.forecast.v1");
  host.components().add<Wind>("com.mod.wind.v1", std::make_unique<WindFormatter>());
  host.migrations().add("weather.start", 1, &start_raining);
#if WEATHER == 2
  host.migrations().add("weather.double", 2, [](ecsnap::World& world) -> ecsnap::Result<void> {
    bool flood = false;
    world.each<Rain>([&](ecsnap::Entity, Rain& rain) { flood |= (rain.drops *= 2) > 1000; });
    if (flood) return ecsnap::failure(ecsnap::ErrorCode::migration, "a flood");
    return {};
  });
#endif
}
