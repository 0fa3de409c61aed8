#include "stations/station.hpp"

#include <cstdint>
#include <fstream>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <unordered_map>

namespace stations {
namespace {

using nlohmann::json;

Transform to_transform(const json& object) {
  const json pos = object.value("pos", json::object());
  return {object.value("rot", 0.0), pos.value("x", 0.0F), pos.value("y", 0.0F), object.value("anchored", false)};
}

Station to_station(const json& entities) {
  std::unordered_map<std::uint64_t, std::size_t> positions;
  for (std::size_t i = 0; i < entities.size(); ++i) positions[entities.at(i).at("id").get<std::uint64_t>()] = i;

  Station station;
  for (const json& entity : entities) {
    const json& components = entity.at("components");
    Blueprint& plan = station.emplace_back();
    plan.transform = to_transform(components.at("Transform"));
    if (const auto prototype = components.find("Prototype"); prototype != components.end()) {
      plan.prototype = Prototype{prototype->at("id").get<std::string>()};
    }
    if (const auto parent = entity.find("parentId"); parent != entity.end()) {
      const auto position = positions.find(parent->get<std::uint64_t>());
      if (position == positions.end()) throw std::runtime_error("parent " + parent->dump() + " is not in the file");
      plan.parent = position->second;
    }
  }
  return station;
}

}  // namespace

Station read_station(const std::filesystem::path& file) {
  try {
    std::ifstream stream(file);
    if (!stream) throw std::runtime_error("cannot be opened");
    return to_station(json::parse(stream).at("entities"));
  } catch (const std::exception& error) {
    throw std::runtime_error(file.string() + ": " + error.what());
  }
}

}  // namespace stations
