#include <random>

#include "golden/hinted.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

using golden::Diary;
using golden::Traveller;

enum class Mood : std::uint8_t { calm, merry };
ECSNAP_ENUM(Mood, calm, merry);

struct Badge {
  std::uint32_t serial = 1;
  float shine = 0;
};
ECSNAP_FIELDS(Badge, ECSNAP_FIELD(serial, .read_only = true), shine);

struct Hero {
  Mood mood = Mood::calm;
  std::optional<std::optional<Entity>> rival = {};
  std::vector<Badge> badges = {{}, {}};
  std::shared_ptr<Label> motto = {};
};
ECSNAP_FIELDS(Hero, mood, rival, badges, motto);

/// An editor of a world, which the test changes in the same way.
struct Twins {
  void open(Snapshotter its_snap, World its_world) {
    snap = std::move(its_snap);
    world = std::move(its_world);
    editor.emplace(must(SnapshotEditor::open(must(snap.capture(world)))));
  }

  void open_heroes(std::uint32_t count) {
    Snapshotter heroes;
    heroes.components().add<Hero>("hero");
    World all;
    for (std::uint32_t i = 0; i < count; ++i)
      all.add(all.create(), Hero{.motto = std::make_shared<Label>(Label{std::to_string(i)})});
    all.set_resource(Hero{});
    open(std::move(heroes), std::move(all));
  }

  /// The edited save has the very bytes that the game would write.
  void check_alike() {
    MemoryBackend written;
    REQUIRE_OK(editor->write_to(written));
    CHECK((as_string(written.bytes()) == save_bytes(snap, world)));
    CHECK(must(snap.hash(must(editor->snapshot()))) == must(snap.hash(world)));
  }

  void refuses(const SnapshotEditor::Row& row, std::string_view path, const Value& value, std::string_view why,
               ErrorCode code = ErrorCode::invalid_argument) {
    CAPTURE(path);
    REQUIRE_ERROR(editor->set(row, path, value), code, why);
    check_alike();
  }

  Snapshotter snap;
  World world;
  std::optional<SnapshotEditor> editor;
};

constexpr Entity first{0, 0};

}  // namespace

TEST_CASE_METHOD(Twins, "An editor sets fields, and reads back what it set") {
  open(game_snapshotter(), small_world());
  const SnapshotEditor::Row inventory{{3, Entity::any_generation}, "game.inventory"};
  const auto old_count = must(editor->get(inventory, "items.1.count"));
  REQUIRE_OK(editor->set({first, "game.position"}, "x", -2.5));
  REQUIRE_OK(editor->set({first, "game.label"}, "", Value::Object{{"text", "Augusta"}}));
  REQUIRE_OK(editor->set(inventory, "items[1].count", 98));
  REQUIRE_OK(editor->set(inventory, "items[1].count", 99));
  REQUIRE_OK(editor->set({{1, 1}, "game.follows"}, "leader", Entity{3, 0}));
  REQUIRE_OK(editor->set({first, "game.health"}, "", std::string("\x10\0\0\0\x64\0\0\0", 8)));
  world.get<Position>(first)->x = -2.5F;
  world.get<Label>(first)->text = "Augusta";
  world.get<Inventory>({3, 0})->items[1].count = 99;
  world.get<Follows>({1, 1})->leader = {3, 0};
  *world.get<Health>(first) = {16, 100};
  check_alike();
  CHECK(must(editor->get(inventory, "items[1].count")).value.as<int>() == 99);
  CHECK(old_count.value.as<int>() == 1);
  CHECK(old_count.path.text() == "items[1].count");
}

TEST_CASE_METHOD(Twins, "An editor refuses what does not exist or does not fit, and changes nothing") {
  open(game_snapshotter(), small_world());
  const SnapshotEditor::Row inventory{{3, 0}, "game.inventory"};
  refuses(inventory, "items.0.count", 65536, "entity 3 game.inventory: field 'items[0].count': 65536 does not fit u16");
  refuses(inventory, "items.0.count", 1.5, "does not fit u16");
  refuses(inventory, "items.0.cursed", 1, "does not fit bool");
  refuses(inventory, "items.0.cont", 1, "did you mean 'count'?");
  refuses(inventory, "items.2", 1, "a list of 2");
  refuses(inventory, "items[0", 1, "is not a field");
  refuses(inventory, "items.0", Value::Object{{"id", 1}, {"count", 1}}, "the field 'cursed' is missing");
  refuses({{3, 0}, "game.position"}, "x", 1, "entity 3 has no 'game.position'", ErrorCode::not_found);
  refuses({first, "game.postion"}, "x", 1, "did you mean 'game.position'?", ErrorCode::not_found);
  refuses({{}, "game.position"}, "x", 1, "there is no resource", ErrorCode::not_found);
  refuses({{1, 0}, "game.position"}, "x", 1, "that id is at generation 1", ErrorCode::not_found);
  refuses({first, "game.position", "moon"}, "x", 1, "there is no world 'moon'", ErrorCode::not_found);
  refuses({{1, 1}, "game.follows"}, "leader", Entity{2, 0}, "there is no entity 2", ErrorCode::not_found);
}

TEST_CASE_METHOD(Twins,
                 "An editor keeps the kinds and hints of keyed values, and the rules of maps, sets and bitsets") {
  open(golden::travel_snapshotter(), golden::travellers(2, true));
  const bool keyed = GENERATE(false, true);
  const Entity entity{1, 0};
  const SnapshotEditor::Row row{entity, keyed ? "golden.diary" : "golden.traveller"};
  const std::string in = keyed ? "author." : "";
  refuses(row, in + "purse.1.0", "gold", "the key \"gold\" is repeated");
  refuses(row, in + "visited", Value::List{5, 6, 5}, "the key 5 is repeated");
  refuses(row, in + "visited.0", 1000, "the key 1000 is repeated");
  refuses(row, in + "visited.0", 1.5, "does not fit i32");
  refuses(row, in + "name", 4, "does not fit");
  refuses(row, in + "name.0", 4, "is a single value");
  if (!keyed) refuses(row, "skills", 4096, "a bitset of 12 bits");

  REQUIRE_OK(editor->set(row, in + "title", "Dame \xF0\x9F\x98\x80"));
  REQUIRE_OK(editor->set(row, in + "visited", Value::List{3, 4, 9}));
  REQUIRE_OK(editor->set(row, in + "purse.0", Value::List{"copper", 7}));
  REQUIRE_OK(editor->set(row, in + "gait", Value::Object{{"State#2", Value::Object{{"strokes", 8}}}}));
  Traveller& traveller = keyed ? world.get<Diary>(entity)->author : *world.get<Traveller>(entity);
  traveller.title = u"Dame \U0001F600";
  traveller.visited = {3, 4, 9};
  traveller.purse = {{"copper", 7}, {"tin", -2}};
  traveller.gait = golden::swim::State{8};
  check_alike();
}

TEST_CASE_METHOD(Twins, "An editor takes a stored value of another row or another type") {
  open(golden::travel_snapshotter(), golden::travellers(3, true));
  const FieldPath author = must(FieldPath::parse("author"));
  REQUIRE_OK(editor->set({first, "golden.diary"}, author, must(editor->get({{1, 0}, "golden.diary"}, author)).value));
  REQUIRE_OK(
      editor->set({{2, 0}, "golden.traveller"}, FieldPath(), must(editor->get({first, "golden.diary"}, author)).value));
  world.get<Diary>(first)->author = golden::traveller(1);
  *world.get<Traveller>({2, 0}) = golden::traveller(1);
  check_alike();
}

TEST_CASE_METHOD(Twins, "An editor knows resources, enumerators, optionals and read-only fields") {
  open_heroes(2);
  const SnapshotEditor::Row resource{{}, "hero"};
  const auto badge = [](int serial) { return Value::Object{{"shine", 3}, {"serial", serial}}; };
  refuses(resource, "mood", "mery", "did you mean 'merry'?");
  refuses(resource, "rival.x", 1, "'rival' is null");
  refuses(resource, "rival", Entity{7, 0}, "there is no entity 7", ErrorCode::not_found);
  refuses(resource, "badges.1.serial", 1, "resource hero: the field 'badges[1].serial' is read-only");
  refuses(resource, "badges", Value::List{badge(1), badge(2)}, "'badges[1].serial' is read-only");

  REQUIRE_OK(editor->set(resource, "mood", "merry"));
  REQUIRE_OK(editor->set(resource, "badges", Value::List(1, badge(1))));
  REQUIRE_OK(editor->set(resource, "rival", Value::List(1)));
  REQUIRE_OK(editor->set({first, "hero"}, "rival", Entity{1, 0}));
  world.set_resource(Hero{Mood::merry, std::optional<Entity>(), {{1, 3}}});
  world.get<Hero>(first)->rival = Entity{1, 0};
  check_alike();
}

TEST_CASE_METHOD(Twins, "A pointer may be set to an object that a later block brings") {
  constexpr std::uint32_t count = 33'000;
  open_heroes(count);
  REQUIRE_ERROR(editor->set({first, "hero"}, "motto", Value::Shared{count + 1}), ErrorCode::invalid_argument,
                "there is no shared object");
  REQUIRE_OK(editor->set({first, "hero"}, "motto", Value::Shared{count}));
  REQUIRE_OK(editor->set({{count - 2, 0}, "hero"}, "motto", Value()));
  world.get<Hero>(first)->motto = world.get<Hero>({count - 1, 0})->motto;
  world.get<Hero>({count - 2, 0})->motto = nullptr;
  check_alike();
}

TEST_CASE_METHOD(Twins, "A stored value is copied from another save, unless it points to that save's objects") {
  open_heroes(2);
  const StoredPool others = must(SnapshotView::open(must(snap.capture(world)))).world().find_pool("hero").value();
  const RowView other = must(others.find(1)).value();
  REQUIRE_OK(editor->set({first, "hero"}, "badges", must(other.value().at("badges"))));
  REQUIRE_ERROR(editor->set({first, "hero"}, "", other.value()), ErrorCode::invalid_argument, "of another save");
  check_alike();
  REQUIRE_OK(editor->set({first, "hero"}, "", must(editor->get({{1, 0}, "hero"}, "")).value));
  world.get<Hero>(first)->motto = world.get<Hero>({1, 0})->motto;
  check_alike();
}

struct Note {
  std::optional<std::string> text = "hello";
  std::optional<std::int32_t> count = 3;

  void serialize(Serializer& s) {
    s("text", text);
    s("count", count);
  }
};

TEST_CASE_METHOD(Twins, "A keyed optional can be emptied") {
  Snapshotter notes;
  notes.components().add<Note>("note");
  World one;
  one.add<Note>(one.create());
  open(std::move(notes), std::move(one));
  for (const std::string_view field : {"text", "count"}) REQUIRE_OK(editor->set({first, "note"}, field, Value()));
  *world.get<Note>(first) = {std::nullopt, std::nullopt};
  check_alike();
}

TEST_CASE_METHOD(Twins, "An editor refuses a cycle of parents, and counts its own edits") {
  World family;
  for (int i = 0; i < 4; ++i) family.create();
  for (std::uint32_t i = 0; i < 3; ++i) family.add(Entity{i, 0}, SceneParent{{3, 0}});
  open({}, std::move(family));
  for (std::uint32_t i = 0; i < 2; ++i) {
    REQUIRE_OK(editor->set({{i, 0}, "ecsnap.parent"}, "entity", Entity{i + 1, 0}));
    world.get<SceneParent>({i, 0})->entity = {i + 1, 0};
  }
  refuses({{2, 0}, "ecsnap.parent"}, "entity", first, "its own ancestor");
}

TEST_CASE("An editor writes its file again in the same codec and format, unless another program has written it") {
  const TempFolder folder;
  const Snapshotter snap = golden::travel_snapshotter();
  const SaveOptions options{.codec = Codec::lz4, .attachments = {{"map", as_bytes("xyz")}}, .format = Format::v1_0};
  World world = golden::travellers(2, true);
  REQUIRE_OK(snap.save(world, folder / "slot", options));
  SnapshotEditor editor = must(SnapshotEditor::open(folder / "slot"));
  for (const int steps : {5, 6}) {
    REQUIRE_OK(editor.set({first, "golden.traveller"}, "gait.State.steps", steps));
    REQUIRE_OK(editor.write());
    world.get<Traveller>(first)->gait = golden::walk::State{steps};
    CHECK((read_file(folder / "slot") == save_bytes(snap, world, options)));
  }
  REQUIRE_ERROR(editor.write({.codec = Codec::zstd, .level = 99}), ErrorCode::invalid_argument, "level");

  REQUIRE_OK(snap.save(World(), folder / "slot"));
  REQUIRE_ERROR(editor.write(), ErrorCode::io, "another program wrote it");
  REQUIRE_ERROR(editor.write_to(folder / "." / "slot"), ErrorCode::io, "another program wrote it");
  CHECK((read_file(folder / "slot") == save_bytes(snap, World())));
  REQUIRE_OK(editor.write_to(folder / "other", {.codec = Codec::none}));
  CHECK(must(snap.inspect(folder / "other")).codec == Codec::none);
  CHECK(must(snap.hash(folder / "other")) == must(snap.hash(world)));
  REQUIRE_ERROR(must(SnapshotEditor::open(must(snap.capture(world)))).write(), ErrorCode::invalid_argument, "write_to");
}

TEST_CASE("An editor writes no save that its limits would refuse") {
  const Snapshotter snap = golden::travel_snapshotter();
  SnapshotEditor editor =
      must(SnapshotEditor::open(must(snap.capture(golden::travellers(2, false))), {.elements = 150}));
  REQUIRE_ERROR(editor.set({first, "golden.traveller"}, "name", std::string(200, 'x')), ErrorCode::limit, "elements");
  for (const Entity entity : {first, Entity{1, 0}})
    REQUIRE_OK(editor.set({entity, "golden.traveller"}, "name", std::string(100, 'x')));
  MemoryBackend out;
  REQUIRE_ERROR(editor.write_to(out), ErrorCode::limit, "elements");
  REQUIRE_ERROR(editor.snapshot(), ErrorCode::limit, "elements");
  CHECK(out.bytes().empty());
}

TEST_CASE("seeded edits of structure give the world that the same edits of a game would") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    INFO(seed);
    const Snapshotter snap = game_snapshotter();
    const World original = random_world(seed, 300);
    SnapshotEditor editor = must(SnapshotEditor::open(must(snap.capture(original))));
    std::vector<Entity> live;
    std::vector<std::pair<Entity, std::string>> labels;
    original.each_entity([&](Entity entity) { live.push_back(entity); });
    original.each<Label>([&](Entity entity, const Label& label) { labels.emplace_back(entity, label.text); });
    const Entity next = original.entities().upcoming(0);
    REQUIRE(must(editor.create()) == next);
    live.push_back(next);
    std::mt19937_64 random(seed);
    for (int step = 0; step < 100; ++step) {
      const Entity entity = live[static_cast<std::size_t>(random() % live.size())];
      const auto label = std::ranges::find(labels, entity, &decltype(labels)::value_type::first);
      const std::string text = std::to_string(step);
      if (const auto choice = random() % 5; choice == 0 || live.size() < 3) {
        live.push_back(must(editor.create()));
      } else if (choice == 1) {
        REQUIRE_OK(editor.destroy(entity));
        std::erase(live, entity);
        if (label != labels.end()) labels.erase(label);
      } else if (choice == 2) {
        REQUIRE(editor.remove({entity, "game.label"}).has_value() == (label != labels.end()));
        if (label != labels.end()) labels.erase(label);
      } else {
        REQUIRE_OK(editor.add({entity, "game.label"}, Value::Object{{"text", text}}));
        REQUIRE_OK(editor.add({entity, "ecsnap.name"}, Value::Object{{"text", text}}));
        (label != labels.end() ? *label : labels.emplace_back(entity, "")).second = text;
      }
    }
    World edited;
    must(snap.load(edited, must(editor.snapshot())));
    edited.each_entity([&, place = live.begin()](Entity entity) mutable { REQUIRE(entity == *place++); });
    REQUIRE(edited.size() == live.size());
    std::vector<std::pair<Entity, std::string>> found;
    edited.each<Label>([&](Entity entity, const Label& label) { found.emplace_back(entity, label.text); });
    REQUIRE(found == labels);
    original.each<Position>([&](Entity entity, const Position& position) {
      if (edited.alive(entity)) REQUIRE(*edited.get<Position>(entity) == position);
    });
  }
}

TEST_CASE_METHOD(Twins, "a row that goes takes its shared object along, and a new one is checked as any edit is") {
  open_heroes(3);
  REQUIRE_OK(editor->remove({Entity{2, 0}, "hero"}));
  world.remove<Hero>(Entity{2, 0});
  REQUIRE_OK(editor->remove({{}, "hero"}));
  world.remove_resource<Hero>();
  check_alike();

  const auto hero = [](std::uint32_t motto) {
    return Value::Object{{"mood", "calm"}, {"badges", Value::List()}, {"motto", Value::Shared{motto}}};
  };
  REQUIRE_ERROR(editor->add({Entity{2, 0}, "hero"}, hero(9)), ErrorCode::invalid_argument, "no shared object 9");
  REQUIRE_ERROR(editor->add({Entity{2, 0}, "hreo"}, hero(1)), ErrorCode::not_found, "not known", "'hero'");
  REQUIRE_ERROR(editor->add({Entity{2, 0}, "ecsnap.parent"}, Value::Object{{"entity", Entity{2, 0}}, {"order", 0}}),
                ErrorCode::invalid_argument, "own ancestor");
  REQUIRE_ERROR(editor->destroy({7, 0}), ErrorCode::not_found, "7");
  REQUIRE_OK(editor->add({Entity{2, 0}, "hero"}, hero(1)));
  world.add(Entity{2, 0}, Hero{.badges = {}, .motto = world.get<Hero>(Entity{0, 0})->motto});
  CHECK(must(snap.hash(must(editor->snapshot()))) == must(snap.hash(world)));
}

}  // namespace ecsnap::test
