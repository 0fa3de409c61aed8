// Resources, scenes, models, attachments, hooks, stand-ins and subsets.
#include <queue>
#include <random>

#include "support/test.hpp"

namespace ecsnap::test {
namespace {

using Entities = std::vector<Entity>;
using Strings = std::vector<std::string>;

struct Clock {
  int tick = 0;
};
ECSNAP_FIELDS(Clock, tick);
struct Chance {
  std::minstd_rand engine;
  std::queue<int> pending;
};
ECSNAP_FIELDS(Chance, engine, pending);
struct Undescribed {
  int value;
};

TEST_CASE("a type with no formatter is never left out in silence") {
  const Snapshotter snap = game_snapshotter();
  World world;
  world.add(world.create(), Mesh{1});
  CHECK(must(snap.capture(world)).complete());
  GENERATE(false, true) ? void(world.set_resource(Undescribed{})) : void(world.add(world.create(), Undescribed{}));
  REQUIRE_ERROR(snap.capture(world), ErrorCode::no_formatter, "Undescribed");
  const SaveResult saved = must(snap.save(world, MemoryBackend{}, {.allow_dropped = true}));
  REQUIRE(saved.dropped.size() == 1);
  CHECK(contains(saved.dropped[0], "Undescribed"));
}

TEST_CASE("a load adds no component that was not saved") {
  const Snapshotter snap = game_snapshotter();
  const World world = random_world(8, 300);
  World loaded = random_world(9, 300);
  loaded.add(loaded.create(), Sleeping{}, "extra");
  REQUIRE_OK(load_bytes(snap, loaded, save_bytes(snap, world)));
  CHECK(same_world(world, loaded));
  CHECK(loaded.count<Sleeping>("extra") == 0);
  CHECK((save_bytes(snap, loaded) == save_bytes(snap, world)));
}

TEST_CASE("resources need no entity, and the host's own are untouched") {
  Snapshotter snap = game_snapshotter();
  snap.components().add<Clock, Chance>("game.clock", "game.chance");
  World world;
  world.set_resource(Clock{42});
  Chance& chance = world.set_resource(Chance{});
  chance.engine.discard(5);
  chance.pending.push(7);
  const std::string bytes = save_bytes(snap, world);

  Clock own{1};
  World loaded;
  loaded.bind_resource(own);
  const Mesh* service = &loaded.set_resource(Mesh{9});
  loaded.set_resource(Label{"old"});
  CHECK_FALSE(load_bytes(snap, loaded, bytes.substr(0, bytes.size() - 1)).has_value());
  CHECK(own.tick == 1);
  REQUIRE_OK(load_bytes(snap, loaded, bytes));
  CHECK(loaded.size() == 0);
  CHECK(own.tick == 42);
  CHECK(loaded.resource<Clock>() == &own);
  CHECK(loaded.resource<Chance>()->engine() == chance.engine());
  CHECK(loaded.resource<Chance>()->pending.front() == 7);
  CHECK(loaded.resource<Mesh>() == service);
  CHECK(loaded.resource<Label>() == nullptr);

  own.tick = 43;
  REQUIRE_OK(load_bytes(snap, world, save_bytes(snap, loaded)));
  CHECK(world.resource<Clock>()->tick == 43);
  REQUIRE_OK(load_bytes(snap, loaded, save_bytes(snap, World{})));
  CHECK(loaded.resource<Clock>()->tick == 43);
}

struct Family {
  World world;
  Entity a = world.create();
  Entity b = world.create();
  Entity c = world.create();
  Entity d = world.create();
};

TEST_CASE_METHOD(Family, "scene data needs no registration") {
  const Snapshotter snap;
  Scene scene(world);
  for (const Entity child : {b, d, c, b}) REQUIRE_OK(scene.set_parent(child, a));
  REQUIRE_OK(scene.set_name(c, "Player"));
  REQUIRE_OK(scene.add_tag(d, "enemy"));
  REQUIRE_OK(scene.add_tag(b, "enemy"));
  REQUIRE_OK(scene.set_active(d, false));
  const Snapshot snapshot = must(snap.capture(world));
  world.destroy(c);
  CHECK(scene.remove_tag(d, "enemy"));
  CHECK(scene.children(a) == Entities{d, b});
  REQUIRE_ERROR(scene.set_name(c, "ghost"), ErrorCode::invalid_argument, "not alive");

  REQUIRE_OK(snap.restore(world, snapshot));
  CHECK(scene.children(a) == Entities{d, c, b});
  CHECK(scene.roots() == Entities{a});
  CHECK(scene.find("Player") == c);
  CHECK(scene.find("Nobody") == Entity{});
  CHECK(scene.find_tagged("enemy") == Entities{d, b});
  CHECK((scene.active(c) && !scene.active(d)));

  REQUIRE_OK(scene.set_parent(c, b));
  REQUIRE_ERROR(scene.set_parent(a, c), ErrorCode::invalid_argument, "own ancestor");
  REQUIRE_ERROR(scene.set_parent(d, d), ErrorCode::invalid_argument, "own ancestor");
  world.add(a, SceneParent{c, 0});
  REQUIRE_ERROR(snap.capture(world), ErrorCode::invalid_argument, "own ancestor");
  world.destroy(a);
  CHECK(scene.parent(b) == Entity{});
}

TEST_CASE_METHOD(Family, "a game nominates its own parent and name") {
  Snapshotter snap;
  snap.components().add<Follows>("game.follows").as_parent("leader").add<Label>("game.label").as_name("text");
  Scene scene(world, snap.components());
  world.add(b, Follows{a});
  REQUIRE_OK(scene.set_parent(c, b));
  REQUIRE_OK(scene.set_name(c, "Player"));
  CHECK(world.get<Follows>(c)->leader == b);
  CHECK(world.get<Label>(c)->text == "Player");
  CHECK(scene.find("Player") == c);
  CHECK(scene.children(a) == Entities{b});
  REQUIRE_ERROR(scene.set_parent(a, c), ErrorCode::invalid_argument, "own ancestor");
  CHECK(must(snap.save(world, MemoryBackend{}, {.subset = Subset{}.subtree(b)})).entities == Entities{b, c});

  snap.components().add<Position>("game.position").as_name("x");
  REQUIRE_ERROR(snap.capture(world), ErrorCode::conflict, "'x'");
}

TEST_CASE("a model's worlds load together or alone") {
  const Snapshotter snap = game_snapshotter();
  const TempFolder folder;
  const auto path = folder / "model";
  const World earth = small_world();
  const World moon = random_world(2, 100);
  REQUIRE_OK(snap.save({{"moon", moon}, {"earth", earth}}, path));

  Model model;
  const World* address = &model["moon"];
  model["mars"].create();
  REQUIRE_OK(snap.load(model, path, {.world = "earth"}));
  CHECK((model.size() == 3 && model["moon"].size() == 0));
  REQUIRE_ERROR(snap.save(model, path), ErrorCode::invalid_argument, "overwrite_partial_source");
  REQUIRE_OK(snap.load(model, path));
  CHECK((model.size() == 2 && &model["moon"] == address));
  CHECK(same_world(model["earth"], earth));
  CHECK(same_world(model["moon"], moon));

  World one;
  REQUIRE_ERROR(snap.load(one, path), ErrorCode::invalid_argument, "'earth', 'moon'");
  REQUIRE_ERROR(snap.load(one, path, {.world = "mars"}), ErrorCode::not_found, "'mars'");
  REQUIRE_OK(snap.load(one, path, {.world = "moon"}));
  CHECK(same_world(one, moon));
  REQUIRE_ERROR(snap.save({{"a", earth}, {"a", moon}}, path), ErrorCode::invalid_argument, "two worlds");

  // The second world fails, after the first was staged.
  model["moon"].add(model["moon"].create(), Health{2, 1});
  REQUIRE_OK(snap.save(model, path));
  Model untouched;
  untouched["earth"].create();
  REQUIRE_ERROR(snap.load(untouched, path), ErrorCode::formatter, "'moon'");
  CHECK((untouched.size() == 1 && untouched["earth"].size() == 1));
  model["earth"].add({0, 0}, SceneParent{{0, 0}, 0});
  REQUIRE_ERROR(snap.capture(model), ErrorCode::invalid_argument, "world 'earth'", "own ancestor");
}

TEST_CASE("attachments travel with a file and a snapshot") {
  const Snapshotter snap = game_snapshotter();
  const TempFolder folder;
  const auto path = folder / "a";
  std::string assets(900'001, 'a');
  assets.back() = 'z';
  World world = small_world();
  REQUIRE_OK(snap.save(world, path,
                       {.attachments = {{"thumbnail", as_bytes("png")}, {"assets", as_bytes(assets)}, {"empty", {}}}}));
  LoadResult loaded = must(snap.load(world, path));
  CHECK(loaded.attachments.size() == 3);
  CHECK((as_string(loaded.attachments["assets"]) == assets));

  const Limits small{.decoded_bytes = 100'000};
  CHECK(must(snap.load(world, path, {.attachments = false, .limits = small})).attachments.empty());
  CHECK(as_string(must(snap.read_attachment(path, "thumbnail", {.limits = small}))) == "png");
  CHECK(must(snap.read_attachment(path, "empty")).empty());
  REQUIRE_ERROR(snap.read_attachment(path, "music"), ErrorCode::not_found, "'music'");

  REQUIRE_OK(snap.save(must(snap.read(path)), path, {.attachments = {{"thumbnail", as_bytes("jpeg")}}}));
  CHECK(as_string(must(snap.read_attachment(path, "thumbnail"))) == "jpeg");
  CHECK((as_string(must(snap.read_attachment(path, "assets"))) == assets));
  REQUIRE_ERROR(snap.capture(world, {.attachments = {{"a", {}}, {"a", {}}}}), ErrorCode::invalid_argument, "'a'");
}

TEST_CASE("An attachment owns a temporary, borrows the rest, and can be one that was loaded") {
  const Snapshotter snap;
  const std::vector<unsigned char> pixels(100, 'p');
  const SaveOptions options{.attachments = {{"made", std::string(100, 'm')}, {"lent", pixels}}};
  const std::string in_its_place(100, 'x');
  CHECK(options.attachments[1].bytes.data() == std::as_bytes(std::span(pixels)).data());
  World world;
  const LoadResult loaded = must(snap.load(world, must(snap.capture(world, options))));
  const Snapshot again =
      must(snap.capture(world, {.attachments = {loaded.attachments.begin(), loaded.attachments.end()}}));
  CHECK(as_string(must(snap.read_attachment(again, "made"))) == std::string(100, 'm'));
  CHECK(as_string(must(snap.read_attachment(again, "lent"))) == std::string(100, 'p'));
}

TEST_CASE("A newcomer's mistakes are named") {
  struct Purse {
    explicit Purse(int its_gold = 0) : gold(its_gold) {}
    int gold;
  };
  Snapshotter snap;
  snap.components().add<Purse>("purse.v1");
  World world;
  REQUIRE_ERROR(snap.capture(world, {.subset = Subset().subtree(Scene(world).find("Typo"))}),
                ErrorCode::invalid_argument, "the null entity");
  REQUIRE_ERROR(load_bytes(snap, world, R"({"ecsnap": 1, "entities": []})"), ErrorCode::foreign,
                "interchange reads JSON");
  world.add(world.create(), Purse());
  REQUIRE_ERROR(snap.capture(world), ErrorCode::no_formatter, "is registered as 'purse.v1' but has no formatter");
  CHECK(to_string(ErrorCode::no_formatter) == "no_formatter");
  static_assert(!std::is_convertible_v<LoadSource, Location>, "a snapshot would be taken for an empty path");
}

TEST_CASE_METHOD(Family, "hooks run around the commit, and every awake before any start") {
  Snapshotter snap;
  std::string log;
  const auto note = [&log](const char* name) {
    return [&log, name](const auto&, const HookCall& call) { log += name + to_string(call.entity) + " "; };
  };
  snap.components().add<Follows>("game.follows").on_awake(note("A")).on_start(note("S"));
  snap.components().add<Clock>("game.clock").on_awake(note("a")).on_start(note("s"));
  snap.hooks()
      .before_save([](const HookCall& call) { call.world<World>()->set_resource(Clock{*call.context<int>()}); })
      .before_commit([&](const HookCall& call) { log += "before" + std::to_string(call.world<World>()->size()) + " "; })
      .after_commit([&](const HookCall& call) { log += call.committed ? "after " : "abandoned "; });
  world.add(c, Follows{a});
  world.add(a, Follows{c});
  int tick = 5;
  const Snapshot snapshot = must(snap.capture(world, {.context = &tick}));

  World loaded;
  SECTION("in order") {
    REQUIRE_OK(snap.load(loaded, snapshot));
    CHECK(std::exchange(log, {}) == "before0 after A2 A0 anull S2 S0 snull ");
    CHECK(loaded.resource<Clock>()->tick == 5);
    REQUIRE_OK(snap.merge(loaded, snapshot));
    CHECK(log == "before4 after A6 A4 S6 S4 ");
  }
  SECTION("a failure before the commit stops it") {
    snap.hooks().before_commit([](const HookCall&) { throw std::runtime_error("busy"); });
    REQUIRE_ERROR(snap.load(loaded, snapshot), ErrorCode::exception, "before_commit", "busy");
    CHECK(log == "before0 abandoned ");
    CHECK(loaded.size() == 0);
  }
  SECTION("a failure after it stops nothing") {
    snap.components().add<Follows>("game.follows").on_awake([](Follows&, const HookCall& call) -> Result<void> {
      call.world<World>()->destroy({0, 0});
      return failure(ErrorCode::not_found, "no leader");
    });
    REQUIRE_ERROR(snap.load(loaded, snapshot), ErrorCode::changed, "awake", "game.follows", "entity 2", "no leader");
    CHECK(log == "before0 after anull S2 snull ");
    CHECK(loaded.size() == 3);
  }
}

struct Gpu {
  std::shared_ptr<int> device = std::make_shared<int>();
  int uploads = 0;
};
struct Texture {
  std::shared_ptr<int> device;
  std::string path;
  Entity owner;
};

TEST_CASE_METHOD(Family, "a live handle is saved as its stand-in, and built at commit") {
  Snapshotter snap;
  snap.components().add<Health>("game.health", std::make_unique<HealthFormatter>());
  snap.components()
      .add<Label>("game.texture")
      .stands_for<Texture>(
          [](const Texture& texture, const Context& context) {
            return Label{context.get<Gpu>() != nullptr ? texture.path : "no context"};
          },
          [](Label& label, const HookCall& call) -> Result<Texture> {
            if (label.text == "lost.png") return failure(ErrorCode::not_found, label.text);
            ++call.context<Gpu>()->uploads;
            return Texture{call.context<Gpu>()->device, std::move(label.text), call.entity};
          })
      .on_start([](Texture& texture, const HookCall&) { texture.path += "!"; });
  Gpu gpu;
  world.add(b, Texture{nullptr, "wall.png", b});
  World loaded;
  const auto reload = [&] {
    return snap.load(loaded, must(snap.capture(world, {.context = &gpu})), {.context = &gpu});
  };

  SECTION("by a load and by a merge") {
    world.set_resource(Texture{nullptr, "sky.png", {}});
    REQUIRE_OK(reload());
    CHECK(loaded.get<Texture>(b)->path == "wall.png!");
    CHECK(loaded.resource<Texture>()->path == "sky.png!");
    CHECK(loaded.count<Label>() == 0);
    const Snapshot part = must(snap.capture(world, {.subset = Subset{}.only<Texture>(), .context = &gpu}));
    const Entity copy = must(snap.merge(loaded, part, {.context = &gpu})).translate(b);
    CHECK(loaded.get<Texture>(copy)->owner == copy);
    CHECK(gpu.uploads == 3);
  }
  SECTION("never for a load that fails earlier") {
    world.add(a, Health{2, 1});
    REQUIRE_ERROR(reload(), ErrorCode::formatter, "game.health");
    CHECK(gpu.uploads == 0);
  }
  SECTION("and released if a later one fails") {
    world.add(c, Texture{nullptr, "lost.png", c});
    REQUIRE_ERROR(reload(), ErrorCode::not_found, "game.texture", "entity 2", "lost.png");
    CHECK((gpu.uploads == 1 && gpu.device.use_count() == 1 && loaded.size() == 0));
  }
  SECTION("a hook on the stand-in is a conflict") {
    snap.components().add<Label>("game.texture").on_awake([](Label&, const HookCall&) {});
    REQUIRE_ERROR(snap.capture(world), ErrorCode::conflict, "after stands_for");
  }
}

TEST_CASE_METHOD(Family, "a subset chooses the same entities on saving and on loading") {
  const Snapshotter snap = game_snapshotter();
  REQUIRE_OK(Scene(world).set_parent(a, c));
  REQUIRE_OK(Scene(world).set_parent(c, b));
  for (const Entity entity : {a, b, c, d}) world.add(entity, Position{static_cast<float>(entity.index), 0, 0});
  world.add(c, Sleeping{});
  world.set_resource(Label{"map"});
  const std::string whole = save_bytes(snap, world);

  const auto check = [&](const Subset& subset, const Entities& expected) {
    MemoryBackend file;
    CHECK(must(snap.save(world, file, {.subset = subset})).entities == expected);
    World saved_part;
    World loaded_part;
    REQUIRE_OK(snap.load(saved_part, MemoryBackend{file.bytes()}));
    CHECK(must(load_bytes(snap, loaded_part, whole, {.subset = subset})).entities == expected);
    CHECK(must(snap.hash(saved_part)) == must(snap.hash(loaded_part)));
    CHECK(loaded_part.count<Position>() == expected.size());
    CHECK(loaded_part.create() == Entity{4, 0});
    return loaded_part;
  };
  CHECK(check(Subset{}.entities({d, a, {1, 7}}), {a, d}).resource<Label>() != nullptr);
  CHECK(check(Subset{}.entities({}).without_resources(), {}).resource<Label>() == nullptr);
  check(Subset{}.subtree(b), {a, b, c});
  check(Subset{}.subtree(c).entities({d}), {a, c, d});
  check(Subset{}.where([](Entity entity) { return entity.index == 1; }), {b});
  check(Subset{}.where([](const Candidate& one) { return one.get<Position>()->x > 1; }), {c, d});
  CHECK(check(Subset{}.subtree(b).without<Sleeping>().only("game.position"), {a, b}).count<SceneParent>() == 0);
}

struct CountingFormatter final : BinaryComponentFormatter<Undescribed> {
  void write(const Undescribed& value, ISnapshotBackend& out) const override { out.write_i32(value.value); }
  Undescribed read(ISnapshotBackend& in) const override {
    ++*in.context<int>();
    return {in.read_i32()};
  }
};

TEST_CASE_METHOD(Family, "unchosen pools are not decompressed, unless a migration is pending") {
  Snapshotter snap = game_snapshotter();
  snap.components().add<Undescribed>("game.counted", std::make_unique<CountingFormatter>());
  world.add(a, Position{1, 2, 3});
  world.add(a, Undescribed{1});
  world.add(b, Label{std::string(300'000, 'x')});
  const std::string bytes = save_bytes(snap, world);

  // The reader charges a chunk to this limit before it decompresses it.
  int reads = 0;
  LoadOptions options{.limits = Limits{.decoded_bytes = 100'000}, .context = &reads};
  World loaded;
  REQUIRE_ERROR(load_bytes(snap, loaded, bytes, options), ErrorCode::limit, "decoded_bytes");
  reads = 0;
  options.subset.only<Position>();
  REQUIRE_OK(load_bytes(snap, loaded, bytes, options));
  CHECK((reads == 0 && loaded.size() == 4 && loaded.count<Position>() == 1 && loaded.count<Label>() == 0));

  snap.migrations().add("measure", 1, [](World& staged) -> Result<void> {
    staged.get<Position>({0, 0})->x = static_cast<float>(staged.get<Label>({1, 0})->text.size());
    return {};
  });
  options.limits.reset();
  REQUIRE_OK(load_bytes(snap, loaded, bytes, options));
  CHECK((reads == 1 && loaded.count<Label>() == 0));
  CHECK(loaded.get<Position>(a)->x == 300'000);
}

TEST_CASE("a load warns of an id in its subset that nothing has") {
  const Snapshot saved = must(game_snapshotter().capture(small_world()));
  const Snapshotter without_types;
  World world;
  const LoadOptions options{.subset = Subset().only("game.position").only("game.lable").only("ecsnap.name")};
  CHECK(must(without_types.load(world, saved, options)).warnings ==
        std::vector<std::string>{"the subset names 'game.lable', which is neither registered nor in the save"});
}

TEST_CASE("a world loaded in part replaces its source only on request") {
  const Snapshotter snap = game_snapshotter();
  const TempFolder folder;
  const auto path = folder / "whole";
  World world = small_world();
  REQUIRE_OK(snap.save(world, path));
  const std::string before = read_file(path);
  const LoadOptions part{.subset = Subset{}.only<Position>()};
  const bool direct = GENERATE(false, true);
  REQUIRE_OK(direct ? snap.load(world, path, part) : snap.load(world, must(snap.read(path)), part));

  const Snapshot snapshot = must(snap.capture(world));
  REQUIRE_OK(snap.restore(world, snapshot));
  REQUIRE_OK(snap.save(world, folder / "other"));
  REQUIRE_ERROR(snap.save(world, folder / "./whole"), ErrorCode::invalid_argument, "overwrite_partial_source");
  REQUIRE_ERROR(snap.save(snapshot, path), ErrorCode::invalid_argument, "overwrite_partial_source");
  CHECK((read_file(path) == before));
  REQUIRE_OK(snap.save(world, path, {.overwrite_partial_source = true}));
  REQUIRE_OK(snap.load(world, path));
  REQUIRE_OK(snap.save(world, path));
}

struct Escort {
  Entity ward;
  const Position* place = nullptr;
  float seen = 0;

  void awake(const HookCall& call) { place = call.world<World>()->get<Position>(ward); }
  void start(const HookCall& /*call*/) { seen = place->x; }
};
ECSNAP_FIELDS(Escort, ward, ECSNAP_SKIP(place), ECSNAP_SKIP(seen));

TEST_CASE("Member hooks find a pointer again from a saved entity") {
  Snapshotter snap = game_snapshotter();
  snap.components().add<Escort>("escort").on_awake(&Escort::awake).on_start(&Escort::start);
  World world;
  const Entity guard = world.create();
  const Entity ward = world.create();
  world.add(guard, Escort{ward});
  world.add(ward, Position{7, 0, 0});
  must(load_bytes(snap, world, save_bytes(snap, world)));
  CHECK((world.get<Escort>(guard)->place == world.get<Position>(ward) && world.get<Escort>(guard)->seen == 7));
}

}  // namespace
}  // namespace ecsnap::test
