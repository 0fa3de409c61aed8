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

}  // namespace ecsnap::fuzz
