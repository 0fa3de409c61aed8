#include <map>
#include <set>
#include <unordered_set>

#include "plain_adapter.hpp"
#include "support/test.hpp"

namespace ecsnap::test::keyed {
namespace {

struct Uuid {
  std::int64_t value = 0;
};
ECSNAP_FIELDS(Uuid, value);
struct Guid {
  std::array<std::byte, 16> bytes{};
};
ECSNAP_FIELDS(Guid, ECSNAP_FIELD(bytes, .read_only = true));
struct Narrow {
  std::uint16_t value = 0;
};
ECSNAP_FIELDS(Narrow, value);

struct Lever {
  Link door;
};
ECSNAP_FIELDS(Lever, door);
struct Friends {
  std::set<Entity> all;
  std::shared_ptr<Follows> best;
};
ECSNAP_FIELDS(Friends, all, best);
struct Quest {
  std::map<Link, int> visits;
  void serialize(Serializer& s) { s("visits", visits); }
};

struct Keyed {
  Keyed() {
    snap.components().add<Uuid>("uuid").as_key("value");
    snap.components().add<Lever, Friends, Quest>("lever", "friends", "quest");
  }
  Entity make(std::int64_t key) {
    const Entity one = world.create();
    world.add(one, Uuid{key});
    return one;
  }
  Snapshot part(const std::vector<Entity>& members, bool compact = true) {
    Subset subset = Subset{}.entities(members);
    MemoryBackend file;
    REQUIRE_OK(snap.save(world, file, {.subset = compact ? subset.compact() : subset}));
    REQUIRE_OK(snap.verify(MemoryBackend(file.bytes())));
    return must(snap.read(MemoryBackend(file.bytes())));
  }
  Snapshot take_out(const std::vector<Entity>& members, bool compact = true) {
    Snapshot region = part(members, compact);
    for (const Entity one : members) world.destroy(one);
    return region;
  }
  Entity find(std::int64_t key) const { return keys.find(Link(key)); }

  Snapshotter snap = game_snapshotter();
  World world;
  Keys keys{world, snap.components()};
};

TEST_CASE("Links are equal if their keys are") {
  CHECK((!Link() && Link(0) && Link("") && Link(std::int8_t{5}) == Link(std::uint64_t{5})));
  CHECK(std::unordered_set<Link>{Link(), Link(0), Link(-1), Link(UINT64_MAX), Link("0"), Link(0)}.size() == 5);
  CHECK(to_string(Link(-3)) + to_string(Link("a")) + to_string(Link()) == "-3'a'null");
  CHECK(to_string(Link(std::array<std::uint8_t, 16>{0xAB, 1})) == "ab010000000000000000000000000000");
}

TEST_CASE("A key is an integer, a string or 16 bytes, of one type") {
  Snapshotter snap = game_snapshotter();
  SECTION("Another kind") { snap.components().add<Position>("game.position").as_key("x"); }
  SECTION("No such field") { snap.components().add<Uuid>("uuid").as_key("number"); }
  SECTION("Two types") { snap.components().add<Uuid>("uuid").as_key("value").add<Guid>("guid").as_key("bytes"); }
  REQUIRE_ERROR(snap.capture(World()), ErrorCode::conflict, "ecsnap::test::");
}

TEST_CASE_METHOD(Keyed, "Keys follows adds, replacements, destroys, merges and loads") {
  Random random(5);
  std::map<std::int64_t, Entity> truth;
  Snapshot saved = must(snap.capture(world));
  for (int step = 0; step < 3000; ++step) {
    const std::int64_t key = static_cast<std::int64_t>(random.below(300)) - 20;
    const Entity holder = truth[key];
    const std::uint32_t choice = random.below(40);
    if (choice == 0) saved = must(snap.capture(world));
    if (choice == 1) REQUIRE_OK(snap.restore(world, saved, {.in_place = random.one_in(2)}));
    if (choice > 1 && !holder) make(key);
    if (choice > 1 && choice < 10 && holder) world.destroy(holder);
    if (choice >= 10 && choice < 15 && holder) world.remove<Uuid>(holder);
    if (choice >= 15 && choice < 20 && holder) world.add(holder, Uuid{1000 + step});
    if (choice >= 20 && choice < 25 && holder) REQUIRE_OK(snap.merge(world, take_out({holder})));
    truth.clear();
    world.each<Uuid>([&](Entity one, const Uuid& id) { truth[id.value] = one; });
    if (random.one_in(3)) continue;
    for (const std::int64_t wanted : {key, std::int64_t{1000 + step}, std::int64_t{random.below(300)}})
      REQUIRE(find(wanted) == truth[wanted]);
  }
}

TEST_CASE_METHOD(Keyed, "A key that is changed through a pointer needs a refresh, and never gives a wrong entity") {
  const Entity one = make(1);
  CHECK((find(1) == one && keys.link(one) == Link(1) && !keys.link(world.create()) && !keys.find(Link())));
  world.get<Uuid>(one)->value = 2;
  CHECK(!find(1));
  REQUIRE_OK(keys.refresh());
  CHECK(find(2) == one);
  const Snapshotter plain;
  REQUIRE_ERROR(Keys(world, plain.components()).refresh(), ErrorCode::not_found, "as_key");
}

TEST_CASE_METHOD(Keyed, "Two entities with one key fail a save, and either is found once the other has gone") {
  const std::array twins{make(7), make(7)};
  REQUIRE(find(7));
  REQUIRE_ERROR(snap.capture(world), ErrorCode::conflict, "'uuid'", "entities 0 and 1", "key 7");
  REQUIRE_ERROR(snap.capture(world, {.subset = Subset{}.compact()}), ErrorCode::conflict, "key 7");
  REQUIRE_OK(snap.capture(world, {.subset = Subset{}.entities({twins[1]})}));
  const std::size_t going = GENERATE(0U, 1U);
  world.destroy(twins[going]);
  CHECK(find(7) == twins[1 - going]);
}

TEST_CASE_METHOD(Keyed, "A region returns with its references both ways") {
  const bool compact = GENERATE(false, true);
  const Entity lever = make(1);
  const Entity door = make(2);
  const Entity hinge = world.create();
  Scene scene(world);
  REQUIRE_OK(scene.set_parent(door, lever));
  REQUIRE_OK(scene.set_parent(hinge, door));
  world.add(lever, Lever{keys.link(door)});
  world.add(door, Friends{{lever, hinge}, std::make_shared<Follows>(Follows{lever})});
  const Snapshot region = take_out({hinge, door}, compact);
  CHECK(!keys.find(world.get<Lever>(lever)->door));
  // The lever moves too.
  REQUIRE_OK(snap.merge(world, take_out({lever})));

  const MergeResult back = must(snap.merge(world, region));
  const Entity new_door = keys.find(world.get<Lever>(find(1))->door);
  REQUIRE(scene.children(new_door).size() == 1);
  CHECK(scene.parent(new_door) == find(1));
  CHECK(world.get<Friends>(new_door)->all == std::set{find(1), scene.children(new_door)[0]});
  CHECK(world.get<Friends>(new_door)->best->leader == find(1));
  CHECK((back.dead_references == 0 && back.unknown_pools.empty() && back.skipped_resources.empty()));
  CHECK(world.entities().slot_count() == 3);
}

TEST_CASE_METHOD(Keyed, "A region that is loaded by itself and saved again keeps the keys that it refers to") {
  const Entity content = make(1);
  const Entity item = make(2);
  world.add(item, Follows{content});
  World editor;
  CHECK(must(snap.load(editor, take_out({item}, GENERATE(false, true)), {.unknown = UnknownPools::fail}))
            .unknown_pools.empty());
  const Subset subset = GENERATE(Subset{}, Subset{}.compact(), Subset{}.without<Sleeping>().without_resources());
  REQUIRE_OK(snap.merge(world, must(snap.capture(editor, {.format = Format::v1_0})),
                        {.subset = subset, .keys = MergeKeys::replace}));
  REQUIRE_OK(snap.merge(world, must(snap.capture(editor, {.subset = subset})), {.keys = MergeKeys::replace}));
  CHECK((world.size() == 2 && world.get<Follows>(find(2))->leader == content));
}

TEST_CASE_METHOD(Keyed, "A merge of a part of a whole save finds the rest by key") {
  const Entity content = make(1);
  const Entity item = world.create();
  world.add(item, Follows{content});
  const Snapshot whole = must(snap.capture(world));
  const MergeResult merged = must(snap.merge(world, whole, {.subset = Subset{}.entities({item}).only<Follows>()}));
  CHECK(world.get<Follows>(merged.translate(item))->leader == content);
}

TEST_CASE_METHOD(Keyed, "outside says what the other references become") {
  const bool compact = GENERATE(false, true);
  const std::array outer{world.create(), world.create(), make(5)};
  const Entity member = world.create();
  world.add(member, Friends{{outer.begin(), outer.end()}, {}});
  const Snapshot region = take_out({member}, compact);
  world.destroy(outer[2]);
  const auto merged = [&](Outside outside, std::size_t warnings) {
    const MergeResult result = must(snap.merge(world, region, {.outside = outside}));
    CHECK((result.missing_keys == std::vector{Link(5)} && result.warnings.size() == warnings));
    std::set<Entity> all = world.get<Friends>(result.entities[0])->all;
    world.destroy(result.entities[0]);
    return all;
  };
  CHECK(merged(Outside::keep, 0) == std::set{outer[0], outer[1], Entity{}});
  CHECK(merged(Outside::null, 1) == std::set{Entity{}});
  CHECK(world.entities().slot_count() == 4);
  CHECK(merged(Outside::dead, 0) == std::set<Entity>{{4, 0}, {5, 0}, {6, 0}});
  REQUIRE_ERROR(snap.load(world, region, {.outside = Outside::null}), ErrorCode::invalid_argument, "for a merge");
  REQUIRE_ERROR(snap.load(world, region, {.subset = Subset{}.compact()}), ErrorCode::invalid_argument, "compact");
}

TEST_CASE_METHOD(Keyed, "A key that the world has fails a merge, or has its entity replaced") {
  const Entity door = make(2);
  const Entity lever = make(1);
  world.add(door, Label{"oak"});
  world.add(lever, Follows{door});
  const Snapshot both = part({door, lever});
  world.destroy(lever);
  world.add(door, Label{"iron"});
  world.add<Sleeping>(door);
  world.add(door, Mesh{3});
  const std::uint64_t before = must(snap.hash(world));
  REQUIRE_ERROR(snap.merge(world, both), ErrorCode::conflict, "key 2", "entity 0");
  REQUIRE(must(snap.hash(world)) == before);

  const MergeResult merged = must(snap.merge(world, both, {.keys = MergeKeys::replace}));
  CHECK((merged.replaced == std::vector{door} && world.size() == 2 && find(2) == door));
  CHECK((world.get<Label>(door)->text == "oak" && !world.has<Sleeping>(door) && world.has<Mesh>(door)));
  CHECK(world.get<Follows>(find(1))->leader == door);
}

TEST_CASE_METHOD(Keyed, "A save or a merge of only some types replaces only those") {
  const Entity door = make(2);
  world.add(door, Label{"oak"});
  const bool when_saved = GENERATE(false, true);
  const Snapshot saved =
      must(snap.capture(world, {.subset = when_saved ? Subset{}.only<Uuid, Label, Sleeping>() : Subset{}}));
  world.add(door, Label{"iron"});
  world.add<Sleeping>(door);
  world.add(door, Lever{});
  REQUIRE_OK(snap.merge(
      world, saved, {.subset = when_saved ? Subset{} : Subset{}.only<Label, Sleeping>(), .keys = MergeKeys::replace}));
  CHECK((world.size() == 1 && world.get<Label>(door)->text == "oak" && !world.has<Sleeping>(door) &&
         world.has<Lever>(door)));
}

TEST_CASE_METHOD(Keyed, "A file that has one key twice cannot be made by an edit or merged, and warns a load") {
  make(1);
  const Entity second = make(2);
  SnapshotEditor editor = must(SnapshotEditor::open(must(snap.capture(world))));
  REQUIRE_ERROR(editor.set({second, "uuid"}, "value", Value(1)), ErrorCode::conflict, "entity 0 has that key");
  REQUIRE_OK(editor.set({second, "uuid"}, "value", Value(3)));

  Snapshotter keyless;
  keyless.components().add<Uuid>("uuid");
  world.add(second, Uuid{1});
  MemoryBackend file;
  REQUIRE_OK(keyless.save(world, file));
  World other;
  REQUIRE_ERROR(snap.merge(other, MemoryBackend(file.bytes())), ErrorCode::conflict, "both have the key 1");
  CHECK(must(snap.load(other, MemoryBackend(file.bytes()))).warnings.size() == 1);
}

TEST_CASE_METHOD(Keyed,
                 "A replaced entity loses the unknown rows that its copy lacks, and cannot become its own ancestor") {
  const Entity door = make(2);
  const Entity frame = make(1);
  Scene scene(world);
  const Snapshot bare = part({door});
  REQUIRE_OK(scene.set_parent(door, frame));
  const Snapshot hung = part({door});
  REQUIRE_OK(scene.set_parent(door, {}));
  REQUIRE_OK(scene.set_parent(frame, door));
  REQUIRE_ERROR(snap.merge(world, hung, {.keys = MergeKeys::replace}), ErrorCode::conflict, "own ancestor");

  world.add(door, Label{"of a mod"});
  Snapshotter fewer;
  fewer.components().add<Uuid>("uuid").as_key("value");
  REQUIRE_OK(fewer.load(world, must(snap.capture(world))));
  REQUIRE(world.unknown_pools().size() == 1);
  REQUIRE_OK(fewer.merge(world, bare, {.keys = MergeKeys::replace}));
  CHECK(world.unknown_pools().empty());
}

TEST_CASE_METHOD(Keyed, "A parent outside the copy cannot make a new entity its own ancestor") {
  const bool by_key = GENERATE(false, true);
  const Entity frame = by_key ? make(1) : world.create();
  const Entity door = make(2);
  REQUIRE_OK(Scene(world).set_parent(door, frame));
  const Snapshot hung = part({door});

  // The door would get the handle that its parent had, or the handle that its parent is hung on.
  World other;
  if (by_key) {
    REQUIRE_OK(snap.merge(other, part({frame})));
    other.add(Entity{0, 0}, SceneParent{{1, 0}});
  }
  const std::size_t before = other.size();
  REQUIRE_ERROR(snap.merge(other, hung, {.outside = Outside::keep}), ErrorCode::conflict, "own ancestor");
  CHECK(other.size() == before);

  other.create();
  const MergeResult merged = must(snap.merge(other, hung, {.outside = Outside::keep}));
  CHECK(Scene(other).parent(merged.entities.at(0)) == Entity{0, 0});
  REQUIRE_OK(snap.capture(other));
}

TEST_CASE_METHOD(Keyed, "Each copy of a prefab gets new keys, which its own links follow") {
  const Entity town = make(1);
  const Entity door = make(2);
  const Entity lever = make(3);
  world.add(lever, Lever{keys.link(door)});
  world.add(lever, Quest{{{keys.link(door), 4}, {keys.link(town), 5}}});
  const Snapshot prefab = part({door, lever});
  std::int64_t next = 100;
  const auto counting = [&](const Link&) { return Link(next++); };
  for (const LoadOptions& options :
       {LoadOptions{.keys = MergeKeys::renew}, {.keys = MergeKeys::renew, .new_key = counting}}) {
    const std::vector<Entity> copy = must(snap.merge(world, prefab, options)).entities;
    CHECK(keys.find(world.get<Lever>(copy[1])->door) == copy[0]);
    CHECK(world.get<Quest>(copy[1])->visits == std::map<Link, int>{{keys.link(copy[0]), 4}, {Link(1), 5}});
  }
  REQUIRE((find(101) && find(2) == door && snap.capture(world)));
  const auto renewed_as = [&](const Link& key) {
    return snap.merge(world, prefab, {.keys = MergeKeys::renew, .new_key = [&](const Link&) { return key; }});
  };
  REQUIRE_ERROR(renewed_as(Link(1)), ErrorCode::conflict, "new key 1", "taken");
  REQUIRE_ERROR(renewed_as(Link(9)), ErrorCode::conflict, "new key 9", "taken");
  REQUIRE_ERROR(renewed_as(Link("9")), ErrorCode::invalid_argument, "does not fit");
}

TEST_CASE("Strings and 16 bytes are keys too, and are renewed at random") {
  const auto renew = []<class Component>(const Component& component, std::string_view field,
                                         const Link& key) -> Result<MergeResult> {
    Snapshotter snap;
    snap.components().add<Component>("key").as_key(field);
    World world;
    const Entity first = world.create();
    world.add(first, component);
    const Keys keys(world, snap.components());
    REQUIRE((keys.link(first) == key && keys.find(key) == first));
    auto merged = snap.merge(world, must(snap.capture(world)), {.keys = MergeKeys::renew});
    if (merged) REQUIRE((keys.find(keys.link(merged->entities[0])) == Entity{1, 0} && keys.find(key) == first));
    return merged;
  };
  REQUIRE_OK(renew(Label{"sword"}, "text", Link("sword")));
  REQUIRE_OK(renew(Guid{{std::byte{200}}}, "bytes", Link(std::array<std::uint8_t, 16>{200})));
  REQUIRE_ERROR(renew(Narrow{3}, "value", Link(3)), ErrorCode::invalid_argument, "new_key");
}

TEST_CASE_METHOD(Keyed, "A merge can take the resources too") {
  world.set_resource(Follows{make(1)});
  const Snapshot source = must(snap.capture(world));
  World other;
  Follows bound{};
  other.create();
  other.set_resource(Label{"stays"});
  if (GENERATE(false, true)) other.bind_resource(bound);
  const MergeResult merged = must(snap.merge(other, source, {.merge_resources = true}));
  CHECK((merged.skipped_resources.empty() && other.resource<Follows>()->leader == Entity{1, 0}));
  CHECK(other.resource<Label>()->text == "stays");
}

TEST_CASE("A compact subset merges as the same subset does") {
  const Snapshotter snap = game_snapshotter();
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    const World world = random_world(seed, 300);
    Random random(seed);
    std::vector<Entity> members;
    world.each_entity([&](Entity one) { members.push_back(random.one_in(2) ? one : Entity{one.index, 99}); });
    Subset subset = seed % 2 == 0 ? Subset{}.entities(members).without<Sleeping>()
                                  : Subset{}.where([](Entity one) { return one.index % 3 != 0; });
    MemoryBackend file;
    const std::vector<Entity> saved = must(snap.save(world, file, {.subset = Subset(subset).compact()})).entities;
    World loose;
    World compact;
    const MergeResult first =
        must(snap.merge(loose, must(snap.capture(world, {.subset = subset})), {.outside = Outside::null}));
    const MergeResult second = must(snap.merge(compact, MemoryBackend(file.bytes()), {.outside = Outside::null}));
    REQUIRE((loose.size() == saved.size() && std::ranges::is_sorted(saved)));
    std::map<Entity, Entity> as_loose{{{}, {}}};
    for (std::size_t i = 0; i < saved.size(); ++i) as_loose[second.entities[i]] = first.translate(saved[i]);
    std::string order;
    compact.each<Position>([&](Entity one, const Position& value) {
      REQUIRE(*loose.get<Position>(as_loose.at(one)) == value);
      order += (order.empty() ? "" : " ") + to_string(as_loose.at(one));
    });
    REQUIRE(order == owners<Position>(loose));
    compact.each<Follows>([&](Entity one, const Follows& value) {
      REQUIRE(loose.get<Follows>(as_loose.at(one))->leader == as_loose.at(value.leader));
    });
    REQUIRE((compact.count<Follows>() == loose.count<Follows>() && compact.count<Health>() == loose.count<Health>()));
  }
}

TEST_CASE_METHOD(Keyed, "A compact subset has the size of its part, and its errors name the world's own entities") {
  const auto size_of = [&](Entity one) {
    MemoryBackend file;
    return must(snap.save(world, file, {.subset = Subset{}.entities({one}).compact()})).bytes;
  };
  const Entity first = make(1);
  const std::uint64_t alone = size_of(first);
  for (int i = 0; i < 5000; ++i) make(2 + i);
  CHECK(size_of(first) == alone);
  world.add(find(30), SceneParent{find(40)});
  world.add(find(40), SceneParent{find(30)});
  REQUIRE_ERROR(snap.capture(world, {.subset = Subset{}.entities({find(30), find(40)}).compact()}),
                ErrorCode::invalid_argument, "entity 29 is its own ancestor");
  world.add(first, Narrow{});
  REQUIRE_ERROR(snap.capture(world, {.subset = Subset{}.entities({first}).compact()}), ErrorCode::no_formatter,
                "Narrow");
  CHECK(size_of(find(2)) == alone);
}

TEST_CASE_METHOD(Keyed, "Any adapter has keys, compact subsets and merges by key") {
  PlainAdapter adapter(world);
  Keys own(adapter, snap.components());
  const Entity lever = make(1);
  REQUIRE(own.find(Link(1)) == lever);
  const Entity door = make(2);
  world.add(door, Follows{lever});
  REQUIRE_OK(own.refresh());
  REQUIRE(own.find(Link(2)) == door);
  const Snapshot region = must(snap.capture(adapter, {.subset = Subset{}.entities({door}).compact()}));
  REQUIRE(must(state_id(region)) == must(state_id(part({door}))));
  REQUIRE_ERROR(snap.merge(adapter, region), ErrorCode::conflict, "key 2");
  REQUIRE_ERROR(snap.merge(adapter, region, {.keys = MergeKeys::replace}), ErrorCode::invalid_argument, "can only add");
  world.destroy(door);
  CHECK(world.get<Follows>(must(snap.merge(adapter, region)).entities[0])->leader == lever);
}

}  // namespace
}  // namespace ecsnap::test::keyed
