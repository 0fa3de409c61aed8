// Work that would take a hundred times as long at ten times the size, if it were quadratic.
#include <ecsnap/interchange.hpp>
#include <stdexcept>

#include "ours.hpp"
#include "suite.hpp"

namespace bench {
namespace {

using ecsnap::Entity;

constexpr double most_at_ten_times = 15;

struct Mark {
  std::uint32_t number;
};
ECSNAP_FIELDS(Mark, number);

std::vector<Entity> create_entities(ecsnap::World& world, std::size_t count) {
  std::vector<Entity> all(count);
  for (Entity& entity : all) entity = world.create();
  return all;
}

// A tree of four children to a parent, destroyed from its leaves up, with a look at the children before each step.
double destroy_tree(std::size_t count) {
  ecsnap::World world;
  ecsnap::Scene scene(world);
  const std::vector<Entity> all = create_entities(world, count);
  for (std::size_t i = 1; i < count; ++i) require(scene.set_parent(all[i], all[(i - 1) / 4]));
  return milliseconds([&] {
    for (auto last = all.rbegin(); last != all.rend(); ++last) {
      if (!scene.children(*last).empty()) throw std::runtime_error("a destroyed child is still listed");
      world.destroy(*last);
    }
  });
}

double move_siblings(std::size_t count) {
  ecsnap::World world;
  ecsnap::Scene scene(world);
  const std::vector<Entity> parents = create_entities(world, 2);
  const std::vector<Entity> children = create_entities(world, count);
  for (const Entity child : children) require(scene.set_parent(child, parents[0]));
  return milliseconds([&] {
    for (const Entity child : children) require(scene.set_parent(child, parents[1]));
    if (scene.children(parents[1]) != children) throw std::runtime_error("the children did not all move");
  });
}

// Ten rows of a struct of this many fields, whose members come in the reverse of the schema's order.
double import_reordered(std::size_t count) {
  std::string fields;
  std::string members;
  for (std::size_t i = 0; i < count; ++i) {
    fields += "[\"f" + std::to_string(i) + R"(", "u8"],)";
    members += "\"f" + std::to_string(count - 1 - i) + "\": 1,";
  }
  std::string text = R"({"schemas": {"wide": {"type": {"structure": [)" + fields + R"(]}}}, "entities": [)";
  for (int id = 0; id < 10; ++id)
    text += R"({"id": )" + std::to_string(id) + R"(, "components": {"wide": {)" + members + "}}},";
  text += "]}";
  return milliseconds([&] { require(ecsnap::interchange::from_json(text)); });
}

// Each entity has a pool of its own.
std::vector<Entity> fill_pools(ecsnap::World& world, std::size_t count) {
  std::vector<Entity> all = create_entities(world, count);
  for (const Entity entity : all) world.add(entity, Mark{entity.index}, "p" + std::to_string(entity.index));
  return all;
}

double destroy_among_pools(std::size_t count) {
  ecsnap::World world;
  const std::vector<Entity> all = fill_pools(world, count);
  return milliseconds([&] {
    for (const Entity entity : all) world.destroy(entity);
  });
}

double verify_pools(std::size_t count) {
  ecsnap::Snapshotter snap;
  snap.components().add<Mark>("mark");
  ecsnap::World world;
  fill_pools(world, count);
  ecsnap::MemoryBackend file;
  require(snap.save(world, file));
  return milliseconds([&] { require(ecsnap::Snapshotter().verify(ecsnap::MemoryBackend(file.bytes()))); });
}

}  // namespace

void run_growth_section(Suite& suite) {
  if (!suite.options.ours) return;
  const std::size_t few = std::clamp<std::size_t>(suite.options.entities / 1000, 10, 1000);
  suite.report.begin_section("The time at a size of " + std::to_string(10 * few) + ". Peer: ecsnap at " +
                             std::to_string(few) + ".");
  const std::pair<std::string, double (*)(std::size_t)> rows[] = {{"growth/scene-destroy", destroy_tree},
                                                                  {"growth/scene-move", move_siblings},
                                                                  {"growth/json-fields", import_reordered},
                                                                  {"growth/world-destroy", destroy_among_pools},
                                                                  {"growth/verify-pools", verify_pools}};
  for (const auto& [name, time_at] : rows) {
    if (!suite.options.selects(name)) continue;
    std::vector<double> small;
    std::vector<double> large;
    for (std::size_t round = 0; round < 3 * suite.options.repeats; ++round) {
      small.push_back(time_at(few));
      large.push_back(time_at(10 * few));
    }
    suite.report.add_ratio(name, "ms", median(large), median(small), most_at_ten_times);
  }
}

}  // namespace bench
