// Loads with the game's types.
#include "promises.hpp"
#include "script.hpp"
#include "targets.hpp"

namespace ecsnap::fuzz {
namespace {

bool load_into(Victim<World>& victim, const Snapshotter& snap, std::string_view input) {
  const Script script(input);
  const LoadOptions options = options_for(script.choice);
  if (Model model; script.choice % 16 == 7) {
    const auto loaded = snap.load(model, backend_of(script.file), options);
    if (!loaded) expect_refusal(loaded.error());
    expect(model.empty() != loaded.has_value(), "a model is loaded whole or not at all");
    for (auto& entry : model) expect_round_trip(snap, entry.second, Codec::none);
    return loaded.has_value();
  }
  return victim.attempt(codec_for(script.choice), [&](World& world) -> Result<LoadResult> {
    if (script.choice % 16 != 8) return snap.load(world, backend_of(script.file), options);
    return snap.read(backend_of(script.file), options).and_then([&](const Snapshot& snapshot) {
      return snap.restore(world, snapshot, options);
    });
  });
}

std::string sample_file(std::size_t number) { return saved(first_release(), sample_worlds()[number]); }

}  // namespace

bool run_typed(std::string_view input) {
  static const Snapshotter snap = first_release();
  static Victim<World> victim(snap, sample_file(3));
  return load_into(victim, snap, input);
}

bool run_evolution(std::string_view input) {
  static const Snapshotter snap = second_release();
  static Victim<World> victim(snap, sample_file(3));
  return load_into(victim, snap, input);
}

bool run_merge(std::string_view input) {
  static const Snapshotter typed = first_release();
  static const Snapshotter bare = without_types();
  // The second keeps its pools and its shared objects by schema.
  static Victim<World> victims[] = {{typed, sample_file(4)}, {bare, sample_file(2)}};
  const Script script(input);
  const bool kept = (script.choice & 16) != 0;
  return victims[kept ? 1 : 0].attempt(codec_for(script.choice), [&](World& world) {
    const std::size_t before = world.size();
    auto merged = (kept ? bare : typed).merge(world, backend_of(script.file), options_for(script.choice));
    if (!merged) return merged;
    expect(world.size() == before + merged->entities.size(), "a merge adds the entities that it lists");
    for (const Entity source : merged->sources)
      expect(world.alive(merged->translate(source)), "each entity has a copy");
    return merged;
  });
}

namespace {

struct Door {
  std::string name;
  Entity lever;
  std::set<Link> opens;
};
ECSNAP_FIELDS(Door, name, lever, opens);

const Snapshotter& with_keys() {
  static const Snapshotter snap = [] {
    Snapshotter own = first_release();
    own.components().add<Door>("door").as_key("name");
    return own;
  }();
  return snap;
}

World doors() {
  World world;
  for (const char* name : {"north", "south", "east", "west"}) {
    const Entity one = world.create();
    world.add(one, Door{name, {(one.index + 1) % 5, 0}, {Link("north"), Link(-5)}});
    if (one.index != 0) world.add(one, SceneParent{{one.index - 1, 0}});
  }
  world.set_resource(Place{1, 2});
  return world;
}

}  // namespace

bool run_region(std::string_view input) {
  static Victim<World> victim(with_keys(), saved(with_keys(), doors()));
  const Script script(input);
  const LoadOptions options{.limits = small_limits,
                            .threads = 1,
                            .outside = static_cast<Outside>(script.choice % 3),
                            .keys = static_cast<MergeKeys>(script.choice / 3 % 3),
                            .merge_resources = script.choice / 9 % 2 != 0};
  return victim.attempt(Codec::none,
                        [&](World& world) { return with_keys().merge(world, backend_of(script.file), options); });
}

std::vector<std::string> region_seeds() {
  const Subset part = Subset{}.entities({{1, 0}, {3, 0}});
  std::vector<std::string> seeds;
  for (std::uint8_t choice = 0; choice < 18; ++choice) {
    const SaveOptions options{.subset = choice % 2 == 0 ? Subset(part).compact() : part};
    seeds.push_back(
        script_of(saved(expect(with_keys().capture(doors(), options), "a region is captured")), choice, false));
  }
  return seeds;
}

}  // namespace ecsnap::fuzz
