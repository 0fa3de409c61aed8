// Keys, regions and mirrors on a registry.
#include <ecsnap/entt.hpp>

#include "support/test.hpp"

namespace entt_parts {
namespace {

using ecsnap::ErrorCode;
using ecsnap::Link;
using ecsnap::Subset;
using ecsnap::test::must;
using entt::entity;
using entt::registry;

struct Uuid {
  std::uint64_t value = 0;
};
struct Door {
  static constexpr bool in_place_delete = true;
  entity lever = entt::null;
};
struct Lever {
  Link door;
};
struct Heat {
  int degrees = 0;
};
struct Tag {};
ECSNAP_FIELDS(Uuid, value);
ECSNAP_FIELDS(Door, lever);
ECSNAP_FIELDS(Lever, door);
ECSNAP_FIELDS(Heat, degrees);

struct Parts {
  Parts() {
    snap.components().bind_each<registry>().add<Door, Lever, Heat, Tag>("door", "lever", "heat", "tag");
    snap.components().add<Uuid>("uuid").as_key("value").bind<registry>(
        ecsnap::EnttOptions{.listeners = ecsnap::Listeners::mute_always});
  }
  entity make(std::uint64_t key) {
    const entity one = world.create();
    world.emplace<Uuid>(one).value = key;
    return one;
  }
  entity find(std::uint64_t key) const { return keys.find<entity>(Link(key)); }
  void listen(registry& heard) {
    heard.on_construct<Heat>().connect<&Parts::note<'+'>>(*this);
    heard.on_update<Heat>().connect<&Parts::note<'~'>>(*this);
    heard.on_destroy<Heat>().connect<&Parts::note<'-'>>(*this);
  }
  template <char Sign>
  void note() {
    signs += Sign;
  }

  ecsnap::Snapshotter snap;
  std::string signs;
  registry world;
  ecsnap::Keys keys{world, snap.components()};
};

TEST_CASE_METHOD(Parts, "Keys follows a registry, even with its listeners muted or disconnected") {
  const entity first = make(1);
  REQUIRE((find(1) == first && keys.link(first) == Link(1)));
  const ecsnap::Snapshot saved = must(snap.capture(world));
  world.replace<Uuid>(first, 2U);
  const entity second = make(3);
  REQUIRE((find(1) == entt::null && find(2) == first && find(3) == second));
  const entity merged = must(snap.merge(world, saved)).translate(first);
  REQUIRE(find(1) == merged);
  world.destroy(second);
  for (std::uint64_t key = 10; key < 500; ++key) make(key);
  REQUIRE((find(3) == entt::null && world.valid(find(499))));
  REQUIRE_OK(snap.restore(world, saved, {.in_place = GENERATE(false, true)}));
  REQUIRE((find(1) == first && find(2) == entt::null));
  world.on_construct<Uuid>().disconnect();
  const entity unheard = make(4);
  REQUIRE(find(4) == unheard);
}

// More often than a version can count.
TEST_CASE_METHOD(Parts, "A region leaves and returns with no reference lost and no slot used up") {
  const entity lever = make(0);
  const entity stranger = world.create();
  std::vector<entity> region;
  for (std::uint64_t key = 1; key <= 3; ++key)
    world.emplace<Door>(region.emplace_back(make(key)), key == 3 ? stranger : lever);
  world.emplace<Lever>(lever, keys.link(region[0]));
  for (int round = 0; round < 4200; ++round) {
    const ecsnap::Snapshot away = must(snap.capture(world, {.subset = Subset{}.entities(region).compact()}));
    world.destroy(region.begin(), region.end());
    if (keys.find(world.get<Lever>(lever).door)) FAIL("the door is still there");
    REQUIRE_OK(snap.merge(world, away, {.outside = ecsnap::Outside::null}));
    region = {keys.find<entity>(world.get<Lever>(lever).door), find(2), find(3)};
    if (world.get<Door>(region[0]).lever != lever) FAIL("the lever is lost");
  }
  CHECK((world.storage<entity>().size() == 5 && world.get<Door>(region[2]).lever == entt::null));
}

TEST_CASE_METHOD(Parts, "A merge replaces an entity of a registry with an update, and sets its variables") {
  const entity door = make(1);
  world.emplace<Heat>(door, 5);
  world.ctx().emplace<Heat>(20);
  const ecsnap::Snapshot saved = must(snap.capture(world, {.subset = Subset{}.entities({door}).compact()}));
  world.replace<Heat>(door, 9);
  world.emplace<Tag>(door);
  world.ctx().get<Heat>().degrees = 0;
  world.ctx().emplace<Lever>();
  listen(world);
  REQUIRE_ERROR(snap.merge(world, saved), ErrorCode::conflict, "key 1");
  REQUIRE_OK(snap.merge(world, saved, {.keys = ecsnap::MergeKeys::replace, .merge_resources = true}));
  CHECK((signs == "~" && world.get<Heat>(door).degrees == 5 && !world.all_of<Tag>(door)));
  CHECK((world.ctx().get<Heat>().degrees == 20 && world.ctx().contains<Lever>()));

  world.emplace<float>(make(2));
  REQUIRE_OK(snap.capture(world, {.subset = Subset{}.entities({door}).compact()}));
  REQUIRE_ERROR(snap.capture(world, {.subset = Subset{}.compact()}), ErrorCode::no_formatter, "float");
}

TEST_CASE_METHOD(Parts, "A registry mirrors another, with signals only for what has changed") {
  registry client;
  const entity own = client.create();
  const auto group = client.group<Heat, Tag>();
  listen(client);
  ecsnap::MirrorSource source(snap);
  ecsnap::Mirror mirror(snap, client);
  ecsnap::Tick tick = 0;
  const auto send = [&](const std::vector<entity>& view) {
    signs.clear();
    source.acknowledge(must(mirror.apply(must(source.encode(world, ++tick, Subset{}.entities(view))))).tick);
    return signs;
  };
  const entity lever = make(1);
  const entity door = make(2);
  for (const entity one : {lever, door}) world.emplace<Heat>(one, 1);
  world.emplace<Door>(door, lever);
  world.emplace<Tag>(door);
  world.ctx().emplace<Heat>(20);
  CHECK(send({door}) == "+");
  CHECK((client.get<Door>(mirror.local(door)).lever == entt::null && client.ctx().get<Heat>().degrees == 20));
  CHECK(send({door, lever}) == "+");
  CHECK((client.get<Door>(mirror.local(door)).lever == mirror.local(lever) && group.size() == 1));
  CHECK(send({door, lever}).empty());
  world.get<Heat>(door).degrees = 7;
  world.remove<Tag>(door);
  world.ctx().erase<Heat>();
  CHECK(send({door}) == "-~");
  CHECK((client.get<Heat>(mirror.local(door)).degrees == 7 && group.empty() && !client.ctx().contains<Heat>()));
  CHECK((client.valid(own) && mirror.remote(mirror.local(door)) == door && mirror.local(lever) == entt::null));
}

}  // namespace
}  // namespace entt_parts
