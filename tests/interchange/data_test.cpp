// Files that real programs wrote, from a folder beside the checkout. Each goes through a binary file and is then
// compared, with a parser other than ecsnap's, to what that program held.
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <nlohmann/json.hpp>

#include "foreign_files.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

std::vector<fs::path> data_files(std::string_view kind) {
  const fs::path folder = fs::path(ECSNAP_DATA_DIR) / kind;
  std::vector<fs::path> files;
  if (!fs::is_directory(folder)) skip_program("there is no " + folder.string());
  for (const auto& entry : fs::directory_iterator(folder))
    if (entry.path().extension() != ".txt" && entry.path().stem().extension() != ".expected") files.push_back(entry);
  std::ranges::sort(files);
  REQUIRE(!files.empty());
  return files;
}

json expected_of(const fs::path& file) {
  const std::string name = file.filename().string();
  return json::parse(read_file(file.parent_path() / (name.substr(0, name.find('.')) + ".expected.json")));
}

// Real files must pass the limits for downloads.
Snapshot converted(const fs::path& file) {
  Snapshotter bare;
  bare.limits() = Limits::tight();
  MemoryBackend binary;
  REQUIRE_OK(bare.save(must(interchange::read(file, {Limits::tight()})), binary));
  REQUIRE_OK(bare.verify(MemoryBackend(binary.bytes())));
  return must(bare.read(MemoryBackend(binary.bytes())));
}

json entities_of(const Snapshot& snapshot) {
  return std::move(json::parse(must(interchange::to_json(snapshot))).at("entities"));
}

Entity entity_in(const json& one) { return {one.at("index"), one.at("generation")}; }

TEST_CASE("every ZenECS file holds the world that was saved", "[.data]") {
  for (const fs::path& file : data_files("zenecs")) {
    CAPTURE(file);
    const json expected = expected_of(file);
    const Snapshot snapshot = converted(file);
    json alive = json::array();
    json found = json::object();
    for (const json& entity : entities_of(snapshot)) {
      alive.push_back({{"index", entity.at("id")}, {"generation", entity.value("generation", 0)}});
      const json components = entity.value("components", json::object());
      for (const auto& one : components.items()) found[one.key()][entity.at("id").dump()] = one.value().at("$hex");
    }
    json wanted = json::object();
    for (const auto& pool : expected.at("pools").items())
      for (const json& row : pool.value()) wanted[pool.key()][row.at("index").dump()] = row.at("hex");
    CHECK(alive.dump() == expected.at("alive").dump());
    CHECK(found.dump() == wanted.dump());

    World world;
    REQUIRE_OK(Snapshotter().load(world, snapshot));
    for (const json& next : expected.at("next_created_live")) CHECK(world.create() == entity_in(next));
  }
}

std::string base64(const json& numbers) {
  namespace iterators = boost::archive::iterators;
  using Digits = iterators::base64_from_binary<iterators::transform_width<const std::uint8_t*, 6, 8>>;
  const auto bytes = numbers.get<std::vector<std::uint8_t>>();
  std::string text(Digits(bytes.data()), Digits(bytes.data() + bytes.size()));
  return text.append((4 - text.size() % 4) % 4, '=');
}

/// Compares a value with the live one that Brine2D wrote it from, and allows for what its writer changes or loses.
struct LiveValue {
  bool source_generated = false;

  static const json* member(const json& object, const std::string& name) {
    const auto same = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
    for (auto one = object.begin(); one != object.end(); ++one)
      if (std::ranges::equal(one.key(), name, same)) return &*one;
    return nullptr;
  }

  void check_object(const json& found, const json& live, const std::string& path) const {
    const bool vector = live.contains("X") && live.contains("Y") && live.size() == (live.contains("Z") ? 3 : 2);
    const bool lost = vector && (live.size() == 3 || source_generated);
    std::size_t matched = 0;
    for (const auto& one : live.items()) {
      const json* value = member(found, one.key());
      if (value != nullptr) check(*value, one.value(), path + "." + one.key());
      matched += value != nullptr ? 1 : 0;
      if (value == nullptr && !lost && !one.value().is_null()) FAIL_CHECK(path << " lacks " << one.key());
    }
    if (matched != found.size()) FAIL_CHECK(path << " has too many members: " << found.dump());
  }

  void check(const json& found, const json& live, const std::string& path) const {
    if (found.is_object() && live.is_object()) return check_object(found, live, path);
    if (found.is_array() && live.is_array() && found.size() == live.size()) {
      for (std::size_t i = 0; i < live.size(); ++i) check(found[i], live[i], path + "." + std::to_string(i));
      return;
    }
    bool same = found == live;
    if (found.is_number_float() && live.is_number()) {
      same = same || found.get<float>() == live.get<float>();
    } else if (found.is_string() && live.is_array()) {
      same = found == base64(live);
    } else if (found.is_number() && live.is_string()) {
      const json numbers = {{"Common", 0}, {"VeryRare", 2}, {"Burning, Stunned", 5}};
      same = found.dump() == live.get<std::string>() ||
             (source_generated && found == numbers.value(live.get<std::string>(), -1));
    }
    CAPTURE(path, found.dump(), live.dump());
    CHECK(same);
  }
};

TEST_CASE("every Brine2D file holds the world that was saved, less what its writer lost", "[.data]") {
  for (const fs::path& file : data_files("brine2d")) {
    CAPTURE(file);
    const json live = expected_of(file).at("entities");
    const json entities = entities_of(converted(file));
    REQUIRE(entities.size() == live.size());
    for (std::size_t i = 0; i < live.size(); ++i) {
      const json& one = entities[i];
      const json found = {{"id", one.at("id")},
                          {"name", one.value("name", "")},
                          {"active", one.value("isActive", true)},
                          {"parent", one.value("parentId", 0)},
                          {"tags", one.value("tags", json::array())},
                          {"components", one.value("components", json::object())}};
      LiveValue{file.stem() == "aot_sourcegen"}.check(found, live[i], "entity " + one.at("id").dump());
    }
  }
}

struct Point {
  float x = 0, y = 0;
};
ECSNAP_FIELDS(Point, x, y);
struct Placement {
  Point pos;
  double rot = 0;
};
ECSNAP_FIELDS(Placement, pos, rot);

void check_station(const fs::path& file) {
  json given = json::parse(read_file(file));
  json& wanted = given.at("entities");
  const Snapshot snapshot = converted(file);
  Snapshotter snap;
  snap.components().add<Placement>("Transform");
  World world;
  REQUIRE_OK(snap.load(world, snapshot, {.limits = Limits::tight()}));
  CHECK(world.count<Placement>() == wanted.size());
  const json entities = entities_of(snapshot);
  REQUIRE(entities.size() == wanted.size());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (wanted[i].value("parentId", -1) == 0) wanted[i].erase("parentId");
    if (entities[i] != wanted[i]) FAIL(json::diff(wanted[i], entities[i]).dump() << " in " << wanted[i].at("id"));
  }
}

TEST_CASE("every station holds the values of its own JSON", "[.slow]") {
  for (const fs::path& file : data_files("stations")) {
    DYNAMIC_SECTION(file.stem().string()) { check_station(file); }
  }
}

struct Vitality {
  int hp = 0;
  int most = 0;
};
ECSNAP_FIELDS(Vitality, ECSNAP_FIELD(hp, .formerly = {"HP"}),
              ECSNAP_FIELD(most, .name = "maxHP", .formerly = {"MaxHP"}));

TEST_CASE("both dialects of Brine2D load into a game's own types", "[.data]") {
  Snapshotter snap;
  snap.components().add<Vitality>("MyGame.HealthComponent");
  for (const fs::path& file : data_files("brine2d")) {
    if (file.stem() != "player" && file.stem() != "aot_sourcegen") continue;
    World world;
    must(interchange::load(snap, world, file));
    const Vitality* health = world.get<Vitality>(Scene(world).find("Player"));
    CHECK((health != nullptr && health->hp == 80 && health->most == 100));
  }
}

}  // namespace
}  // namespace ecsnap::test
