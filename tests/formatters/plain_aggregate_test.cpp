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

// No description of these would compile, so each waits for a hand-written formatter.
struct Aimed {
  int shots;
  Point* at;
};
struct Nested {
  std::vector<std::pair<int, Aimed>> all;
};
struct Listed {
  std::string name;
  int numbers[3];
};
struct Fixed {
  const int number;
};
struct Tree {
  std::vector<Tree> branches;
  std::unique_ptr<Point> fruit;
};

struct AimedFormatter final : ecsnap::BinaryComponentFormatter<Aimed> {
  void write(const Aimed& value, ecsnap::ISnapshotBackend& out) const override { out.write_i32(value.shots); }
  Aimed read(ecsnap::ISnapshotBackend& in) const override { return {in.read_i32(), nullptr}; }
};

bool has_right_formatters() {
  ecsnap::ComponentRegistry components;
  components.add<Aimed>("aimed").add_formatter(std::make_unique<AimedFormatter>());
  components.add<Nested, Listed, Fixed, Tree>("nested", "listed", "fixed", "tree");
  const auto has = [&](const char* id) { return components.formatter(id) != nullptr; };
  return components.validate().empty() && has("aimed") && has("tree") && !has("nested") && !has("listed") &&
         !has("fixed");
}

}  // namespace game

int main() {
  if (!game::has_right_formatters()) return 1;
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
