// Built with the Boost.PFR of Boost 1.84 or later.
#include <cstdio>
#include <ecsnap/ecsnap.hpp>

namespace game {

struct Point {
  float x, y;
  bool operator==(const Point&) const = default;
};
struct Patrol {
  std::string name;
  std::vector<Point> route;
  std::optional<ecsnap::Entity> leader;
  bool operator==(const Patrol&) const = default;
};

}  // namespace game

int main() {
  const auto schema = ecsnap::type_info<game::Patrol>().schema();
  if (!schema) return 1;
  std::puts(schema->text().c_str());
  if (schema->text() != "{name: string, route: list<{x: f32, y: f32}>, leader: optional<entity>}") return 1;

  ecsnap::Snapshotter snap;
  snap.components().add<game::Patrol>("patrol");
  ecsnap::World world;
  const ecsnap::Entity entity = world.create();
  const game::Patrol patrol{"north", {{1, 2}, {3, 4}}, entity};
  world.add(entity, patrol);
  ecsnap::World loaded;
  const auto snapshot = snap.capture(world);
  return snapshot && snap.load(loaded, *snapshot) && *loaded.get<game::Patrol>(entity) == patrol ? 0 : 1;
}
