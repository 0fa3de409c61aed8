#include <ecsnap/entt.hpp>

#include "support/test.hpp"

namespace entt_test {

using ecsnap::ErrorCode;
using ecsnap::MemoryBackend;
using ecsnap::Snapshotter;
using ecsnap::entt_adapter::can_drop_pools;
using ecsnap::entt_adapter::can_skip_indices;
using ecsnap::entt_adapter::first_hole;
using ecsnap::entt_adapter::live_count;
using ecsnap::test::must;
using entt::entity;
using entt::registry;
using namespace entt::literals;

struct Pos {
  int x = 0;
  bool operator==(const Pos&) const = default;
};
struct Speed {
  int v = 0;
  bool operator==(const Speed&) const = default;
};
struct Pinned {
  static constexpr bool in_place_delete = true;
  std::string text;
  bool operator==(const Pinned&) const = default;
};
struct Link {
  entity to = entt::null;
  bool operator==(const Link&) const = default;
};
struct Slab {
  static constexpr std::size_t page_size = 32'768;
  static constexpr bool in_place_delete = true;
  int v = 0;
  bool operator==(const Slab&) const = default;
};
struct Tag {};
struct Mesh {
  int handle;
};
enum class Wide : std::uint64_t {};
ECSNAP_FIELDS(Pos, x);
ECSNAP_FIELDS(Speed, v);
ECSNAP_FIELDS(Pinned, text);
ECSNAP_FIELDS(Link, to);
ECSNAP_FIELDS(Slab, v);

}  // namespace entt_test

template <>
struct ecsnap::EntityTraits<entt_test::Wide> : EnttEntityTraits<entt_test::Wide> {};

namespace entt_test {
namespace {

Snapshotter bound() {
  Snapshotter snap;
  snap.components().add<Pos>("pos.v1").bind<registry>(ecsnap::EnttOptions{.names = {"old", "older"}});
  snap.components().add<Speed>("speed.v1").bind<registry>().add<Pinned>("pinned.v1").bind<registry>();
  snap.components().add<Link>("link.v1").bind<registry>().add<Tag>("tag.v1").bind<registry>().transient<Mesh>();
  return snap;
}

template <class From, class To>
ecsnap::Result<ecsnap::LoadResult> copy(const Snapshotter& snap, const From& from, To& to) {
  MemoryBackend file;
  REQUIRE_OK(snap.save(from, file, {.codec = ecsnap::Codec::none, .threads = 1}));
  return snap.load(to, MemoryBackend{file.bytes()}, {.threads = 1});
}

std::vector<entity> packed(const entt::sparse_set& set) { return {set.data(), set.data() + set.size()}; }

template <class T>
bool same_pool(registry& a, registry& b, entt::id_type id = entt::type_hash<T>::value()) {
  auto& left = a.storage<T>(id);
  auto& right = b.storage<T>(id);
  if (packed(left) != packed(right) || first_hole(left) != first_hole(right)) return false;
  if constexpr (!std::is_empty_v<T>) {
    for (const entity one : packed(left))
      if (one != entt::tombstone && left.get(one) != right.get(one)) return false;
  }
  return true;
}

bool same(registry& a, registry& b) {
  const auto order = [](registry& one) {
    const auto view = one.view<Pos, Pinned>();
    return std::vector<entity>(view.begin(), view.end());
  };
  return packed(a.storage<entity>()) == packed(b.storage<entity>()) &&
         live_count(a.storage<entity>()) == live_count(b.storage<entity>()) && same_pool<Pos>(a, b) &&
         same_pool<Pos>(a, b, "old"_hs) && same_pool<Speed>(a, b) && same_pool<Pinned>(a, b) && same_pool<Link>(a, b) &&
         same_pool<Tag>(a, b) && order(a) == order(b);
}

void play(registry& world, unsigned seed, int steps) {
  std::mt19937 random(seed);
  const auto any = [&] { return world.storage<entity>()[random() % live_count(world.storage<entity>())]; };
  for (int step = 0; step < steps; ++step) {
    const auto choice = live_count(world.storage<entity>()) == 0 ? 0 : random() % 16;
    const entity one = choice < 4 ? entity{entt::null} : any();
    const int number = static_cast<int>(random() % 1000);
    switch (choice) {
      case 3: (void)world.create(entity(number % 90)); break;
      case 4:
      case 5: world.destroy(one); break;
      case 6:
      case 7: world.emplace_or_replace<Pos>(one, number); break;
      case 8: world.emplace_or_replace<Speed>(one, number); break;
      case 9:
      case 10: world.emplace_or_replace<Pinned>(one, std::string(number % 40, 'p')); break;
      case 11: world.remove<Pinned>(one); break;
      case 12: world.emplace_or_replace<Link>(one, any()); break;
      case 13:
        if (world.remove<Tag>(one) == 0) world.emplace<Tag>(one);
        break;
      case 14: world.remove<Pos>(one); break;
      case 15:
        if (!world.storage<Pos>("old"_hs).remove(one)) world.storage<Pos>("old"_hs).emplace(one, number);
        break;
      default: (void)world.create();
    }
  }
}

TEST_CASE("The registry's own pages count against the limit, in a save and in a load") {
  Snapshotter snap = bound();
  registry sparse;
  for (std::uint32_t page = 0; page < 20; ++page) sparse.emplace<Pos>(sparse.create(entity{page * 4096}));
  MemoryBackend file;
  REQUIRE_OK(snap.save(sparse, file));
  const auto in = [&] { return MemoryBackend{file.bytes()}; };
  // Enough for the staged world and the registry's entities, and not for the pages of the pool.
  snap.limits().memory_bytes = 2'300'000;
  ecsnap::World world;
  REQUIRE_OK(snap.load(world, in()));
  registry loaded;
  REQUIRE_ERROR(snap.load(loaded, in()), ErrorCode::limit, "component 'pos.v1'", "memory_bytes");
  REQUIRE_ERROR(snap.merge(loaded, in()), ErrorCode::limit, "component 'pos.v1'", "memory_bytes");
  REQUIRE_ERROR(snap.save(sparse, MemoryBackend()), ErrorCode::limit, "component 'pos.v1'", "memory_bytes");
  CHECK(live_count(loaded.storage<entity>()) == 0);
  snap.limits().memory_bytes = 2'600'000;
  REQUIRE_OK(snap.load(loaded, in()));
}

TEST_CASE("A thousand histories go on alike after a save and a load") {
  const Snapshotter snap = bound();
  for (unsigned seed = 0; seed < 1000; ++seed) {
    registry original;
    registry loaded;
    for (registry* one : {&original, &loaded}) {
      if (seed % 4 == 1) (void)one->group<Pos, Speed>();
      if (seed % 4 == 2) (void)one->group<Pos>(entt::get<Speed>, entt::exclude<Tag>);
    }
    play(original, seed, 120);
    if (seed % 3 == 0) play(loaded, seed + 5000, 20);
    INFO("seed " << seed);
    REQUIRE_OK(copy(snap, original, loaded));
    REQUIRE(same(original, loaded));
    play(original, seed + 1000, 80);
    play(loaded, seed + 1000, 80);
    REQUIRE(same(original, loaded));
  }
}

TEST_CASE("A registry's file passes through a World, and back, with its gaps and holes") {
  const Snapshotter snap = bound();
  registry original;
  play(original, 7, 6000);
  for (int i = 0; i < 2500; ++i) original.emplace<Pinned>(original.create(), std::to_string(i));
  original.destroy(original.storage<Pinned>().data()[original.storage<Pinned>().size() - 1500]);
  (void)original.create(entity(9000));
  ecsnap::World world;
  registry back;
  REQUIRE_OK(copy(snap, original, world));
  REQUIRE(world.size() == live_count(original.storage<entity>()));
  REQUIRE(must(snap.hash(world)) == must(snap.hash(original)));
  REQUIRE_OK(copy(snap, world, back));
  play(original, 8, 300);
  play(back, 8, 300);
  REQUIRE(same(original, back));
}

TEST_CASE("A pool of many pages gives the same file as a World's") {
  const Snapshotter snap = bound();
  registry paged;
  ecsnap::World flat;
  for (int i = 0; i < 5800; ++i) {
    paged.emplace<Pos>(paged.create(), i * i);
    flat.add(flat.create(), Pos{i * i});
  }
  for (const ecsnap::Codec codec : {ecsnap::Codec::none, ecsnap::Codec::zstd}) {
    MemoryBackend ours;
    std::ostringstream theirs;
    REQUIRE_OK(snap.save(flat, ours, {.codec = codec}));
    REQUIRE_OK(snap.save(paged, ecsnap::StreamBackend{theirs}, {.codec = codec}));
    REQUIRE(std::ranges::equal(ours.bytes(), std::as_bytes(std::span(theirs.view()))));
  }
  REQUIRE(must(snap.hash(paged)) == must(snap.hash(flat)));
}

TEST_CASE("Pools that are copied in whole work as those that EnTT has filled, on any threads") {
  Snapshotter snap = bound();
  snap.components().add<Slab>("slab.v1").bind<registry>();
  snap.threads() = GENERATE(1U, 3U);
  registry world;
  std::vector<entity> all(270'000);
  world.create(all.begin(), all.end());
  for (std::size_t i = 0; i < all.size(); i += 7) {
    world.destroy(all[i]);
    if (i % 3 != 0) world.emplace<Slab>(world.create(), static_cast<int>(i));
  }
  for (const entity one : world.view<entity>())
    if (world.valid(one)) world.emplace<Pos>(one, static_cast<int>(one));
  world.emplace<Tag>(all.back());
  registry loaded;
  MemoryBackend file;
  REQUIRE_OK(snap.save(world, file, {.codec = ecsnap::Codec::none}));
  REQUIRE_OK(snap.load(loaded, MemoryBackend{file.bytes()}));
  REQUIRE(same_pool<Slab>(world, loaded));
  for (registry* one : {&world, &loaded}) play(*one, 3, 500);
  REQUIRE((same(world, loaded) && same_pool<Slab>(world, loaded)));

  const entity stale = entt::entt_traits<entity>::next(all[all.size() - 2]);
  world.remove<Pos>(all[all.size() - 2]);
  world.storage<Pos>().emplace(stale, 1);
  REQUIRE_ERROR(snap.save(world, file), ErrorCode::invalid_argument, "pos.v1", "not alive");
}

TEST_CASE("A pool that is filled later hears a group that a listener makes, and loses an entity that one destroys") {
  const Snapshotter snap = bound();
  registry world;
  for (int i = 0; i < 4; ++i) {
    const entity one = world.create();
    world.emplace<Link>(one);
    world.emplace<Pos>(one, i);
    world.emplace<Speed>(one, i);
    world.emplace<Tag>(one);
  }
  registry loaded;
  auto listener = [](registry& own, entity one) {
    (void)own.group<Pos, Speed>();
    if (one == entity(3)) own.storage<entity>().erase(entity(3));
  };
  loaded.on_construct<Link>().connect<&decltype(listener)::operator()>(listener);
  REQUIRE_OK(copy(snap, world, loaded));
  REQUIRE(loaded.group<Pos, Speed>().size() == 3);
  REQUIRE(loaded.storage<Tag>().size() == 3);
}

/// Counts the signals of some types.
struct Signalled {
  template <class... T>
  void listen(registry& world) {
    (world.on_construct<T>().template connect<&Signalled::add<&Signalled::made>>(*this), ...);
    (world.on_update<T>().template connect<&Signalled::add<&Signalled::updated>>(*this), ...);
    (world.on_destroy<T>().template connect<&Signalled::add<&Signalled::ended>>(*this), ...);
  }
  template <int Signalled::*Count>
  void add() {
    ++(this->*Count);
  }
  /// Adds the signals that going from one state to the other should raise.
  template <class T>
  void expect(registry& from, registry& to) {
    for (const auto [one, value] : from.view<T>().each()) {
      ended += to.storage<T>().contains(one) ? 0 : 1;
      updated += to.storage<T>().contains(one) && to.get<T>(one) != value ? 1 : 0;
    }
    for (const auto [one, value] : to.view<T>().each()) made += from.storage<T>().contains(one) ? 0 : 1;
  }
  bool operator==(const Signalled&) const = default;

  int made = 0;
  int updated = 0;
  int ended = 0;
};

TEST_CASE("A restore in place gives what an ordinary one does, and signals only what differs") {
  const Snapshotter snap = bound();
  for (unsigned seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    registry world;
    registry twin;
    const auto group_up = [](registry& one) { (void)one.group<Pos, Speed>(entt::get<>, entt::exclude<Tag>); };
    if (seed % 3 == 1) group_up(world);
    play(world, seed, 150);
    const ecsnap::Snapshot saved = must(snap.capture(world));
    // The save's order then knows nothing of the group.
    if (seed % 3 == 2) group_up(world);
    if (seed % 3 != 0) group_up(twin);
    REQUIRE_OK(snap.restore(twin, saved));
    play(world, seed + 1000, static_cast<int>(seed % 40));
    if (seed % 5 == 0) world.compact<Pinned>();

    Signalled expected;
    expected.expect<Pos>(world, twin);
    expected.expect<Pinned>(world, twin);
    Signalled heard;
    heard.listen<Pos, Pinned>(world);
    REQUIRE(must(snap.restore(world, saved, {.in_place = true})).changes.in_place);
    REQUIRE(heard == expected);
    if (seed % 3 != 0) {
      const auto group = world.group<Pos, Speed>(entt::get<>, entt::exclude<Tag>);
      REQUIRE(group.size() == twin.group<Pos, Speed>(entt::get<>, entt::exclude<Tag>).size());
      for (const auto [one, pos, speed] : group.each())
        REQUIRE((pos == twin.get<Pos>(one) && speed == twin.get<Speed>(one)));
    }
    if (seed % 3 == 2) continue;
    REQUIRE(same(world, twin));
    for (registry* one : {&world, &twin}) play(*one, seed, 60);
    REQUIRE(same(world, twin));
  }
}

TEST_CASE("A restore in place signals entities, keeps addresses, and leaves equal variables alone") {
  const Snapshotter snap = bound();
  registry world;
  for (int i = 0; i < 5; ++i) world.emplace<Pinned>(world.create(), "row");
  world.emplace<Mesh>(entity(1), 1);
  world.ctx().emplace<Pinned>(std::string(40, 'v'));
  world.ctx().emplace<Speed>(1);
  const ecsnap::Snapshot saved = must(snap.capture(world));
  const Pinned* const kept = &world.get<Pinned>(entity(4));
  const char* const text = world.ctx().get<Pinned>().text.data();
  world.destroy(entity(2));
  world.emplace<Mesh>(world.create(), 2);
  world.ctx().get<Speed>().v = 2;
  Signalled heard;
  if constexpr (ECSNAP_DETAIL_ENTT >= 313) heard.listen<entity>(world);
  const ecsnap::Changes changes = must(snap.restore(world, saved, {.in_place = true})).changes;
  REQUIRE((changes.created.size() == 1 && changes.destroyed.size() == 1 && changes.changed.empty()));
  REQUIRE((ECSNAP_DETAIL_ENTT < 313 || heard == Signalled{1, 0, 1}));
  REQUIRE((&world.get<Pinned>(entity(4)) == kept && world.storage<Mesh>().size() == 1));
  REQUIRE((world.ctx().get<Pinned>().text.data() == text && world.ctx().get<Speed>().v == 1));
}

TEST_CASE("Restoring over itself keeps the ids, and the transient components of those who stay") {
  const Snapshotter snap = bound();
  registry world;
  play(world, 3, 200);
  const entity stays = world.create();
  world.emplace<Mesh>(stays, 5);
  const std::vector<entity> ids = packed(world.storage<entity>());
  const ecsnap::Snapshot tick = must(snap.capture(world));
  for (int round = 0; round < 3; ++round) {
    world.emplace<Mesh>(world.create(), 6);
    REQUIRE_OK(snap.restore(world, tick));
    REQUIRE(packed(world.storage<entity>()) == ids);
    REQUIRE(packed(world.storage<Mesh>()) == std::vector{stays});
  }
  REQUIRE_OK(snap.load(world, tick));
  REQUIRE(world.storage<Mesh>().empty());
}

struct Heard {
  std::vector<int> values;
  int entities = 0;
  int relinked = 0;

  void on_pos(registry& world, entity one) {
    values.push_back(world.get<Pos>(one).x);
    world.emplace_or_replace<Speed>(one, -1);
  }
  void on_entity(registry& /*world*/, entity /*one*/) { ++entities; }
  void on_link(registry& world, entity /*one*/) { relinked += ecsnap::is_loading(world) ? 0 : 1; }
};

TEST_CASE("Listeners run once and see final values, and the saved value wins over theirs") {
  Snapshotter snap = bound();
  registry saved;
  const entity first = saved.create();
  const entity second = saved.create();
  saved.destroy(saved.create());
  saved.emplace<Pos>(first, 10);
  saved.emplace<Pos>(second, 20);
  saved.emplace<Speed>(first, 1);
  saved.emplace<Speed>(second, 2);
  saved.emplace<Link>(first, second);
  saved.emplace<Tag>(first);
  int seen_by_hook = 0;
  snap.components().add<Link>("link.v1").on_start([&](Link& link, const ecsnap::HookCall& call) {
    registry& world = *call.world<registry>();
    seen_by_hook = world.get<Speed>(entity(call.entity.index)).v + world.get<Pos>(link.to).x;
  });

  registry world;
  Heard heard;
  world.on_construct<Pos>().connect<&Heard::on_pos>(heard);
  world.on_construct<entity>().connect<&Heard::on_entity>(heard);
  world.on_construct<Link>().connect<&Heard::on_link>(heard);
  const auto group = world.group<>(entt::get<Link, Tag>);
  REQUIRE_OK(copy(snap, saved, world));
  REQUIRE(heard.values == std::vector{10, 20});
  REQUIRE(heard.entities == 2);
  REQUIRE(heard.relinked == 0);
  REQUIRE(seen_by_hook == 21);
  REQUIRE(std::vector<entity>(group.begin(), group.end()) == std::vector{first});
  REQUIRE(same(saved, world));
  world.emplace<Link>(second);
  REQUIRE(heard.relinked == 1);
}

void make_mesh(registry& world, entity one) { (void)world.get_or_emplace<Mesh>(one, world.get<Pos>(one).x); }
void destroy_owner(registry& world, entity one) { world.destroy(world.get<Link>(one).to); }

TEST_CASE("A listener may read an early pool that a group owns, keep a transient, or destroy an entity") {
  Snapshotter snap = bound();
  snap.components().add<Pos>("pos.v1").bind<registry>(ecsnap::EnttOptions{.fill = ecsnap::FillOrder::early});
  registry world;
  (void)world.group<Pos, Speed>();
  const entity one = world.create();
  const entity other = world.create();
  world.emplace<Pos>(one, 4);
  world.emplace<Link>(one, other);
  world.emplace<Pinned>(other, "late");
  const ecsnap::Snapshot tick = must(snap.capture(world));
  world.on_construct<Link>().connect<&make_mesh>();
  REQUIRE_OK(snap.load(world, tick));
  REQUIRE(world.get<Mesh>(one).handle == 4);
  world.get<Mesh>(one).handle = 5;
  world.on_construct<Link>().connect<&destroy_owner>();
  REQUIRE_OK(snap.restore(world, tick));
  REQUIRE(world.get<Mesh>(one).handle == 5);
  REQUIRE(!world.storage<Pinned>().contains(other));
  REQUIRE_OK(snap.capture(world));
}

// In 3.12 a group also reorders the pools that it observes, so EnTT itself cannot keep these two groups.
#if ECSNAP_DETAIL_ENTT >= 313
TEST_CASE("A group that observes another group's pool keeps its order when its own is late") {
  Snapshotter snap = bound();
  snap.components().add<Pos>("pos.v1").bind<registry>(ecsnap::EnttOptions{.fill = ecsnap::FillOrder::late});
  for (unsigned seed = 0; seed < 20; ++seed) {
    registry original;
    registry loaded;
    for (registry* one : {&original, &loaded}) {
      (void)one->group<Pos>(entt::get<Speed>);
      (void)one->group<Speed, Link>();
    }
    play(original, seed, 400);
    REQUIRE_OK(copy(snap, original, loaded));
    REQUIRE(same(original, loaded));
  }
}
#endif

TEST_CASE("A merge keeps what a hook did to the registry") {
  Snapshotter snap = bound();
  registry world;
  const entity old = world.create();
  const ecsnap::Snapshot prefab = must(snap.capture(world));
  entity made = entt::null;
  snap.hooks().before_commit([&](const ecsnap::HookCall&) {
    world.destroy(old);
    made = world.create();
  });
  REQUIRE_OK(snap.merge(world, prefab));
  REQUIRE(packed(world.storage<entity>()) == std::vector{made, entity(1)});
}

[[noreturn]] void throw_from_listener(registry& /*world*/, entity /*one*/) { throw std::runtime_error("no physics"); }

TEST_CASE("A listener that throws is a late failure") {
  const Snapshotter snap = bound();
  registry saved;
  saved.emplace<Pos>(saved.create(), 1);
  registry world;
  world.on_construct<Pos>().connect<&throw_from_listener>();
  REQUIRE_ERROR(copy(snap, saved, world), ErrorCode::changed, "no physics");
  REQUIRE(!ecsnap::is_loading(world));
}

TEST_CASE("Named pools and bound variables return, and the host's own variables stay") {
  struct Game : registry {};
  const Snapshotter snap = bound();
  Game saved;
  const entity one = saved.create();
  saved.emplace<Pos>(one, 1);
  saved.storage<Pos>("old"_hs).emplace(one, 2);
  saved.storage<Pos>("older"_hs).emplace(one, 3);
  saved.ctx().emplace<Speed>(60);
  saved.ctx().emplace_as<Pos>("old"_hs, 7);

  Game world;
  const Speed& clock = world.ctx().emplace<Speed>(0);
  world.ctx().emplace<Mesh>(9);
  world.ctx().emplace<Link>();
  REQUIRE_OK(copy(snap, saved, world));
  REQUIRE(world.get<Pos>(one).x == 1);
  REQUIRE(world.storage<Pos>("old"_hs).get(one).x == 2);
  REQUIRE(world.storage<Pos>("older"_hs).get(one).x == 3);
  REQUIRE(clock.v == 60);
  REQUIRE(world.ctx().get<Pos>("old"_hs).x == 7);
  REQUIRE(world.ctx().get<Mesh>().handle == 9);
  REQUIRE(!world.ctx().contains<Link>());
}

TEST_CASE("Nothing is left out of a save or a load in silence") {
  const Snapshotter snap = bound();
  registry world;
  const entity one = world.create();
  world.emplace<Pos>(one, 1);
  MemoryBackend file;
  SECTION("A pool that nobody registered") {
    world.emplace<double>(one, 1.0);
    REQUIRE_ERROR(snap.save(world, file), ErrorCode::no_formatter, "double");
    REQUIRE(must(snap.save(world, file, {.allow_dropped = true})).dropped == std::vector<std::string>{"double"});
  }
  SECTION("A name that was not bound") {
    world.storage<Pos>("other"_hs).emplace(one, 2);
    REQUIRE_ERROR(snap.save(world, file), ErrorCode::no_formatter, "entt_test::Pos", "named pool");
  }
  SECTION("A type that is registered and not bound") {
    Snapshotter unbound;
    unbound.components().add<Pos>("pos.v1");
    REQUIRE_ERROR(unbound.save(world, file), ErrorCode::no_formatter, "entt_test::Pos", "not bound");
    REQUIRE_ERROR(unbound.load(world, must(snap.capture(world))), ErrorCode::unknown_component, "pos.v1", "bind");
    REQUIRE(world.get<Pos>(one).x == 1);
  }
  SECTION("A pool of another type under a bound name") {
    registry saved;
    saved.storage<Pos>("old"_hs).emplace(saved.create(), 2);
    (void)world.storage<Speed>("old"_hs);
    REQUIRE_ERROR(copy(snap, saved, world), ErrorCode::unknown_component, "pos.v1#old");
  }
  SECTION("Two types under one name") {
    Snapshotter both = bound();
    both.components().add<Speed>("speed.v1").bind<registry>(ecsnap::EnttOptions{.names = {"old"}});
    ecsnap::World saved;
    saved.add(saved.create(), Pos{1}, "old");
    saved.add(saved.create(), Speed{2}, "old");
    REQUIRE_ERROR(copy(both, saved, world), ErrorCode::conflict, "'old'");
  }
  SECTION("A row under another version of a live entity") {
    const auto version = GENERATE(1U, 300U);
    (void)world.create(entt::entt_traits<entity>::construct(7, 299));
    world.storage<Speed>().emplace(entt::entt_traits<entity>::construct(7, static_cast<std::uint16_t>(version)), 1);
    REQUIRE_ERROR(snap.save(world, file), ErrorCode::invalid_argument, "speed.v1", "not alive");
  }
  SECTION("A row under the version that a dead slot will have next") {
    const entity gone = world.create();
    world.destroy(gone);
    world.storage<Speed>().emplace(entt::entt_traits<entity>::next(gone), 1);
    REQUIRE_ERROR(snap.save(world, file), ErrorCode::invalid_argument, "speed.v1", "not alive");
  }
  SECTION("A row of an entity that is not alive") {
    world.storage<Speed>().emplace(entity(40), 1);
    REQUIRE_ERROR(snap.save(world, file), ErrorCode::invalid_argument, "speed.v1", "not alive");
  }
}

TEST_CASE("Wide identifiers round-trip, and what does not fit a narrow one leaves the registry alone") {
  using WideRegistry = entt::basic_registry<Wide>;
  Snapshotter snap = bound();
  snap.components().add<Pos>("pos.v1").bind<WideRegistry>();
  using Ids = entt::entt_traits<Wide>;
  const bool many = GENERATE(false, true);
  WideRegistry saved;
  const Wide one = saved.create(many ? Ids::construct(1'048'575, 0) : Ids::construct(3, 4095));
  saved.emplace<Pos>(one, 5);
  const ecsnap::Snapshot snapshot = must(snap.capture(saved));
  WideRegistry wide;
  REQUIRE_OK(snap.load(wide, snapshot));
  REQUIRE(wide.get<Pos>(one).x == 5);
  REQUIRE(wide.create() == saved.create());

  registry narrow;
  narrow.emplace<Pos>(narrow.create(), 8);
  REQUIRE_ERROR(snap.load(narrow, snapshot), ErrorCode::incompatible, "identifier type",
                many ? "1048576 entities" : "version 4095");
  REQUIRE(narrow.get<Pos>(entity(0)).x == 8);
}

TEST_CASE("Null and tombstone are translated, and not widened") {
  using Ids = ecsnap::EntityTraits<entity>;
  REQUIRE(Ids::to_entity(entt::null) == ecsnap::Entity{});
  REQUIRE(must(ecsnap::EntityTraits<Wide>::from_entity({})) == Wide{entt::null});
  for (const entity odd : {entity{entt::null}, entity(0xFFF00005), entity(0x003FFFFF)})
    REQUIRE(must(Ids::from_entity(Ids::to_entity(odd))) == odd);
  REQUIRE(must(ecsnap::EntityTraits<Wide>::from_entity(Ids::to_entity(entity(0xFFF00005)))) ==
          Wide{0xFFFFFFFF00000005});
}

TEST_CASE("A merge translates references, and its dead handles never revive") {
  const Snapshotter snap = bound();
  registry world;
  const entity outsider = world.create();
  const entity member = world.create();
  const entity other = world.create();
  (void)world.create(entity(6));
  world.emplace<Link>(member, other);
  world.emplace<Link>(other, outsider);
  world.emplace<Pinned>(other, "pin");
  const auto as_entity = &ecsnap::EntityTraits<entity>::to_entity;
  const ecsnap::Snapshot prefab =
      must(snap.capture(world, {.subset = ecsnap::Subset{}.entities({as_entity(member), as_entity(other)})}));
  registry twin;
  REQUIRE_OK(copy(snap, world, twin));
  const entity first = twin.create();
  const entity second = twin.create();
  if (can_skip_indices) REQUIRE((first == entity(3) && second == entity(4)));
  const ecsnap::MergeResult merged = must(snap.merge(world, prefab));
  REQUIRE(merged.entities == std::vector{as_entity(first), as_entity(second)});
  REQUIRE(merged.dead_references == 1);
  REQUIRE(world.get<Link>(first).to == second);
  REQUIRE(world.get<Pinned>(second).text == "pin");
  const entity dead = world.get<Link>(second).to;

  registry loaded;
  REQUIRE_OK(copy(snap, world, loaded));
  for (int i = 0; i < 20; ++i) REQUIRE(loaded.create() == world.create());
  REQUIRE((world.valid(entity(5)) && !world.valid(dead) && !loaded.valid(dead)));
}

#if ECSNAP_DETAIL_ENTT >= 315
TEST_CASE("Fresh ids start where the game said") {
  const Snapshotter snap = bound();
  registry saved;
  ecsnap::start_from(saved, entity(100));
  REQUIRE(saved.create() == entity(100));
  registry loaded;
  REQUIRE_OK(copy(snap, saved, loaded));
  REQUIRE(loaded.create() == entity(101));
}
#endif

TEST_CASE("Unknown pools follow a registry's entities, even when versions wrap") {
  const Snapshotter with_mod = bound();
  Snapshotter without;
  without.components().add<Pos>("pos.v1").bind<registry>();
  registry saved;
  const entity dies = saved.create();
  const entity lives = saved.create();
  saved.emplace<Link>(dies, lives);
  saved.emplace<Link>(lives, lives);
  const ecsnap::Snapshot snapshot = must(with_mod.capture(saved));

  registry world;
  REQUIRE(must(without.load(world, snapshot)).unknown_pools == std::vector<std::string>{"link.v1"});
  world.destroy(dies, 0);
  REQUIRE(world.create() == dies);
  REQUIRE_OK(without.merge(world, snapshot));
  registry back;
  REQUIRE_OK(with_mod.load(back, must(without.capture(world))));
  REQUIRE(packed(back.storage<Link>()) == std::vector{lives, entity(2), entity(3)});
  REQUIRE(back.get<Link>(entity(2)).to == entity(3));
}

struct Place {
  std::int64_t x = 0;
  int floor = 4;
};
ECSNAP_FIELDS(Place, x, floor);

TEST_CASE("Evolution, migrations, stand-ins, scenes and subsets work on a registry") {
  registry saved;
  const entity root = saved.create();
  const entity child = saved.create();
  saved.emplace<Pos>(saved.create(), 1);
  saved.emplace<Pos>(child, 3);
  saved.emplace<Speed>(child, 6);
  saved.emplace<ecsnap::SceneParent>(child, ecsnap::Entity{0, 0}, 0U);
  const ecsnap::Snapshot old = must(bound().capture(saved, {.subset = ecsnap::Subset{}.subtree({0, 0})}));

  Snapshotter snap;
  snap.components().add<Place>("pos.v1").bind<registry>();
  snap.components()
      .add<Speed>("speed.v1")
      .stands_for<Mesh>([](const Mesh& mesh, const ecsnap::Context&) { return Speed{mesh.handle - 100}; },
                        [](Speed& speed, const ecsnap::HookCall&) { return Mesh{speed.v + 100}; })
      .bind<registry>();
  snap.migrations().add("double", 1, [](ecsnap::World& staged) {
    staged.each<Place>([](ecsnap::Entity, Place& place) { place.x *= 2; });
  });
  registry world;
  REQUIRE(must(snap.load(world, old)).migrations.size() == 1);
  REQUIRE(must(copy(snap, world, world)).migrations.empty());
  // The entity that the subset left out has retired its slot, or else has left it dead at the next version.
  std::vector<entity> slots{root, child};
  if (!can_skip_indices) slots.push_back(entt::entt_traits<entity>::construct(2, 1));
  REQUIRE(packed(world.storage<entity>()) == slots);
  REQUIRE((world.get<Place>(child).x == 6 && world.get<Place>(child).floor == 4));
  REQUIRE(world.get<Mesh>(child).handle == 106);
  REQUIRE(world.create() == (can_skip_indices ? entity(3) : slots.back()));
  REQUIRE(must(ecsnap::Inspector(snap.components(), world).get({1, 0}, "pos.v1", "floor")) == 4);
}

TEST_CASE("A plugin's data stays in a registry while the plugin comes and goes") {
  Snapshotter snap = bound();
  registry world;
  world.emplace<Pos>(world.create(), 1);
  const entity dies = world.create();
  const ecsnap::Snapshot plain = must(snap.capture(world));
  const auto drops = [&](ecsnap::Entity of) {
    return ecsnap::Inspector(snap.components(), world).get(of, "mod.rain.v1", "drops");
  };

  REQUIRE_OK(snap.load_plugin(ENTT_MOD));
  REQUIRE(must(snap.load(world, plain)).migrations.size() == 1);
  REQUIRE_OK(ecsnap::Inspector(snap.components(), world).set({0, 0}, "mod.rain.v1", "drops", 9));
  if (!can_drop_pools) {
    REQUIRE_ERROR(snap.reload_plugin(ENTT_MOD, world), ErrorCode::plugin, "EnTT before 3.14", "Rain");
    REQUIRE(must(drops({0, 0})) == 9);
    return;
  }
  REQUIRE(must(snap.reload_plugin(ENTT_MOD, world)).migrations.empty());
  REQUIRE(must(drops({1, 0})) == 7);

  REQUIRE(must(snap.unload_plugin("mod.rain", world)).unknown_pools == std::vector<std::string>{"mod.rain.v1"});
  world.destroy(dies);
  (void)world.create();
  const ecsnap::Snapshot without_mod = must(snap.capture(world));
  REQUIRE_OK(snap.load_plugin(ENTT_MOD));
  REQUIRE(must(snap.load(world, without_mod)).migrations.empty());
  REQUIRE(must(drops({0, 0})) == 9);
  REQUIRE_ERROR(drops({1, 1}), ErrorCode::not_found, "mod.rain.v1");
  REQUIRE(world.get<Pos>(entity(0)).x == 1);
}

TEST_CASE("A damaged file leaves a registry as it was") {
  const Snapshotter snap = bound();
  registry world;
  registry twin;
  play(world, 1, 100);
  play(twin, 1, 100);
  MemoryBackend file;
  REQUIRE_OK(snap.save(world, file));
  for (std::size_t size = 0; size < file.bytes().size(); size += 37)
    REQUIRE(!snap.load(world, MemoryBackend{file.bytes().first(size)}));
  REQUIRE(same(world, twin));
}

TEST_CASE("A registry rolls back, saves in the background and loads from slots") {
  const Snapshotter snap = bound();
  const auto step = [](registry& world, int tick) {
    const entity made = world.create();
    world.emplace<Pos>(made, tick);
    world.emplace<Pinned>(made, std::string(30, 'x'));
    world.emplace<Link>(made, world.storage<entity>().data()[0]);
    if (tick % 3 == 2) world.destroy(world.storage<entity>().data()[tick % 2]);
  };
  registry straight;
  registry live;
  ecsnap::History history(snap, live, {.capacity = 4});
  for (int tick = 0; tick < 40; ++tick) {
    step(straight, tick);
    const int from = std::max(tick - 3, 0);
    if (tick != 0) REQUIRE_OK(history.restore(from));
    for (int again = tick == 0 ? 0 : from + 1; again <= tick; ++again) {
      step(live, again);
      REQUIRE_OK(history.capture(again));
    }
    REQUIRE(same(straight, live));
  }

  const ecsnap::test::TempFolder folder;
  const ecsnap::SaveSlots slots(snap, folder.path());
  const auto saving = must(slots.autosave_in_background(live));
  live.clear();
  CHECK(must(slots.load_latest(live)).name == "autosave-1");
  CHECK(saving.ready());
  CHECK(same(straight, live));
}

TEST_CASE("One inspector lists the components of a registry's entities, again and again") {
  const Snapshotter snap = bound();
  registry world;
  const entity first = world.create();
  world.emplace<Pos>(first);
  world.emplace<double>(first);
  world.emplace<Speed>(world.create());
  const ecsnap::Inspector inspector(snap.components(), world);
  using Names = std::vector<std::string>;
  for (int round = 0; round < 2; ++round) {
    CHECK(must(inspector.components({0, 0})) == Names{"pos.v1"});
    CHECK(must(inspector.components({1, 0})) == Names{"speed.v1"});
    CHECK(must(inspector.other_components({0, 0})) == Names{"double"});
    CHECK(must(inspector.other_components({1, 0})).empty());
  }
}

}  // namespace
}  // namespace entt_test
