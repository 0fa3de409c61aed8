// Each case writes a page, and runs the scenario of the same name from report_driver.js on it in Chromium.
#include <unistd.h>

#include <limits>

#include "cli/command.hpp"

namespace ecsnap::test {
namespace {

struct Seed {
  std::uint64_t high;
  std::int64_t low;
};
ECSNAP_FIELDS(Seed, high, low);

struct Serial {
  std::uint64_t value = 0;
};
struct Roster {
  std::vector<Entity> members;
};
struct Lever {
  Link door;
  Link lost;
  Link none;
};
struct Keeps {
  std::shared_ptr<Follows> object;
};
ECSNAP_FIELDS(Serial, value);
ECSNAP_FIELDS(Roster, members);
ECSNAP_FIELDS(Lever, door, lost, none);
ECSNAP_FIELDS(Keeps, object);

struct Order {
  Entity target;
};

struct OrderFormatter final : BinaryComponentFormatter<Order> {
  void write(const Order& order, ISnapshotBackend& out) const override {
    out.write_u16(0xBEEF);
    out.write_entity(order.target);
  }
  Order read(ISnapshotBackend& in) const override {
    (void)in.read_u16();
    return {in.read_entity()};
  }
};

Entity named(World& world, const std::string& name) {
  const Entity entity = world.create();
  world.add(entity, SceneName{name});
  return entity;
}

struct Report : Command {
  /// The driver is let in by a nonce, so the page's own script and style still have to pass its policy.
  void drive(const std::string& file_name, const std::string& scenario, const std::string& fragment = "",
             const std::string& flags = "") const {
    output_of("ecsnap report '" + file_name + "' -o page.html " + flags);
    std::string page = read_file(folder / "page.html");
    page.insert(page.find("script-src ") + 11, "'nonce-driver' ");
    page += "<script type=module nonce=driver>" + read_file(ECSNAP_REPORT_DRIVER) + "await run('" + scenario +
            "');</script>";
    write_file(folder / "driven.html", page);
    const Outcome outcome =
        run(std::string("timeout 120 chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync "
                        "--disable-background-networking --disable-component-update --user-data-dir=profile "
                        "--window-size=1200,800 --virtual-time-budget=20000 ") +
            (geteuid() == 0 ? "--no-sandbox " : "") + "--dump-dom \"file://$PWD/driven.html" + fragment + '"');
    CAPTURE(outcome.err);
    REQUIRE(outcome.code == 0);
    const std::size_t verdict = outcome.out.find("<output>");
    REQUIRE(verdict != std::string::npos);
    CHECK(outcome.out.substr(verdict + 8, outcome.out.find("</output>") - verdict - 8) == "passed");
  }
};

}  // namespace

TEST_CASE_METHOD(Report, "The report shows a game's bytes, schemas, tree and values", "[.slow]") {
  snap.components().add<Order>("game.order", std::make_unique<OrderFormatter>());
  snap.components().add<Seed>("game.seed");
  World earth;
  const Entity ship = named(earth, "Ship");
  const Entity captain = named(earth, "Captain Ada");
  const Entity parrot = named(earth, "Parrot");
  const Entity wreck = earth.create();
  earth.add(captain, SceneParent{ship, 2});
  earth.add(parrot, SceneParent{ship, 1});
  earth.add(captain, SceneTags{{"crew", "player"}});
  earth.add(captain, Position{1.5F, 2, -3});
  earth.add(captain, Inventory{{{7, 2, false}, {4242, 1, true}}});
  earth.add(captain, Seed{std::numeric_limits<std::uint64_t>::max(), -9'007'199'254'740'993});
  earth.add(captain, Order{parrot});
  earth.add(parrot, Follows{captain});
  earth.add(parrot, SceneInactive{});
  earth.add(ship, Follows{wreck});
  earth.add(ship, Order{wreck});
  earth.destroy(wreck);
  earth.set_resource(Follows{ship});
  World moon;
  named(moon, "Rover");
  REQUIRE_OK(snap.save({{"earth", earth}, {"moon", moon}}, folder / "game.snap",
                       {.metadata = {{"level", "Caves"}}, .attachments = {{"map", as_bytes("xyz")}}}));
  drive("game.snap", "game");
}

TEST_CASE_METHOD(Report, "The report follows a game's own hierarchy, however damaged or deep, and its pointers",
                 "[.slow]") {
  std::string entities;
  const auto add = [&](int id, const std::string& parent) {
    entities += R"({"id": )" + std::to_string(id) + R"(, "components": {"link": {"up": )" + parent +
                R"(}, "title": {"text": "node )" + std::to_string(id) + "\"}}},";
  };
  add(0, "1");
  add(1, "0");
  add(2, "2");
  add(3, "\"4v1\"");
  for (int id = 5; id < 3000; ++id) add(id, id == 5 ? "null" : std::to_string(id - 1));
  write_file(folder / "tangle.json", R"({"ecsnap": 1, "schemas": {
    "link": {"type": {"structure": {"up": "entity"}}, "role": "parent", "roleField": "up"},
    "title": {"type": {"structure": {"text": "string"}}, "role": "name", "roleField": "text"}},
    "resourceSchemas": {"sky": {"type": {"structure": {
      "mood": {"enumeration": "u8", "values": {"calm": 0, "stormy": 1}}, "cloud": "shared"}}}},
    "resources": {"sky": {"mood": "stormy", "cloud": 1}}, "sharedObjects": [{"height": 900}],
    "entities": [)" + entities + "]}");
  drive("tangle.json", "hierarchy", "#view=entities&entity=2999");
}

TEST_CASE_METHOD(Report, "Text from a save stays text on the page", "[.slow]") {
  std::string json = R"({"ecsnap": 1, "name": "@", "metadata": {"@": "@", "__proto__": "x"}, "plugins": {"@": "@"},
    "attachments": {"@": ["00"]}, "migrations": [{"id": "@", "order": 1}], "resources": {"@": {"@": "@"}},
    "entities": [{"id": 0, "name": "@", "tags": ["@"], "components": {"@": {"@": "@"},
      "__proto__": {"__proto__": "a\tb\n\\u003c", "2": 1, "1": 2, "$$entity": 0}}}]})";
  for (std::size_t at = 0; (at = json.find('@', at)) != std::string::npos;)
    json.replace(at, 1, "<!--<script></script></title><img src=x>&amp;");
  write_file(folder / "<img src=x>&amp;<!--data-->", json);
  drive("<img src=x>&amp;<!--data-->", "hostile");
}

TEST_CASE_METHOD(Report, "The report escapes, searches, sorts, links and plots, and Back returns to the same place",
                 "[.slow]") {
  snap.components().add<Serial>("game.serial").as_key("value");
  snap.components().add<Roster>("game.roster");
  snap.components().add<Lever>("game.lever");
  snap.components().add<Keeps>("game.keeps");
  World world;
  const Entity guild = named(world, "Guild");
  const Entity door = named(world, "safe\xE2\x80\xAEgnp.exe\n");
  const Entity unnamed = world.create();
  Roster roster;
  for (int i = 0; i < 150; ++i) roster.members.push_back(named(world, "member " + std::to_string(i)));
  world.add(guild, SceneTags{{"enemy_boss"}});
  world.add(guild, Position{10, 10, 0});
  world.add(guild, roster);
  world.add(door, SceneTags{{"enemy"}});
  world.add(door, Position{-18.5F, -10, 0});
  world.add(door, Serial{17});
  world.add(unnamed, Label{"AirAlarm" + std::string(40, '.')});
  world.add(unnamed, Lever{Link(17), Link("gone"), Link()});
  world.add(unnamed, Relation<void>{{guild}}, "Likes");
  world.add(unnamed, Keeps{std::make_shared<Follows>(Follows{door})});
  world.add(roster.members[0], Label{std::string(100'000, 'z')});
  Journal journal = must(Journal::open(snap, folder / "run.journal"));
  REQUIRE_OK(journal.append(world, 7));
  world.destroy(guild);
  REQUIRE_OK(journal.append(world, 8));
  REQUIRE_OK(journal.flush());
  drive("run.journal", "manners", "#world=9", "--tick 7");
}

TEST_CASE_METHOD(Report, "The report guesses names, and plots a world whose y is up, by pointer and by keys",
                 "[.slow]") {
  write_file(folder / "flat.json", R"({"entities": [
    {"id": 0, "components": {"bag": {"items": [{"name": "Sword"}], "owner": "guild"}, "brain": {"home": {"x": 1, "y": 1}},
                             "place": {"x": -10, "y": 0, "z": -5}, "title": {"text": "Ada"}}},
    {"id": 1, "components": {"brain": {"home": null}, "place": {"x": 10, "y": 1, "z": 5}, "sign": {"text": "Bo"}}}]})");
  drive("flat.json", "flat");
}

TEST_CASE_METHOD(Report, "A world of few large entities gets the room that the others leave", "[.slow]") {
  World large;
  World small;
  for (int i = 0; i < 20; ++i) large.add(large.create(), Label{std::string(1 << 20, 'x')});
  for (int i = 0; i < 100; ++i) small.create();
  REQUIRE_OK(snap.save({{"large", large}, {"small", small}}, folder / "two.snap"));
  output_of("ecsnap report two.snap -o page.html");
  CHECK(read_file(folder / "page.html").size() > std::size_t{20} << 20);
}

TEST_CASE_METHOD(Report, "The report of a large world is bounded, and says what it leaves out", "[.slow]") {
  World world;
  const Entity first = world.create();
  Entity last;
  for (int i = 1; i < 60'000; ++i) last = world.create();
  world.add(first, Follows{last});
  world.add(first, SceneParent{last, 0});
  world.add(first, Label{std::string(3 << 20, 'x')});
  REQUIRE_OK(snap.save(world, folder / "large.snap"));
  drive("large.snap", "large", "#view=entities&entity=0");
  CHECK(read_file(folder / "page.html").size() < 2'000'000);
}

TEST_CASE_METHOD(Report, "report writes to a path or to standard output, and never over its input") {
  output_of("ecsnap report slot.snap -o page.html");
  const std::string page = read_file(folder / "page.html");
  CHECK(page.starts_with("<!doctype html>"));
  CHECK((output_of("ecsnap report slot.snap -o -") == page));
  require_failure("ecsnap report slot.snap", 2, "--output");
  require_failure("ecsnap report slot.snap -o ./slot.snap", 2, "would replace");
  require_failure("cp slot.snap other.snap; ecsnap report slot.snap -o other.snap", 2, "would replace");
  require_failure("ecsnap report slot.snap -o absent/../slot.snap", 2, "absent");
  CHECK(!std::filesystem::exists(folder / "absent"));
  output_of("ecsnap convert slot.snap model/ && ecsnap report model -o model/page.html");
  require_failure("ecsnap report model -o model/ecsnap-model.json", 2, "would replace");
  require_failure("ecsnap report model -o model/worlds/*.json", 2, "would replace");
  output_of("ecsnap diff slot.snap model");
  CHECK((read_file(folder / "slot.snap") == file));
  require_failure("head -c 300 slot.snap | ecsnap report - -o page.html", 1, "cut off");
  CHECK((read_file(folder / "page.html") == page));
}

}  // namespace ecsnap::test
