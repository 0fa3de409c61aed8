#include <ecsnap/entt.hpp>

#include "promises.hpp"
#include "script.hpp"
#include "targets.hpp"

namespace ecsnap::fuzz {
namespace {

struct Pinned {
  static constexpr bool in_place_delete = true;
  entt::entity link = entt::null;
};
ECSNAP_FIELDS(Pinned, link);

Snapshotter bound_types() {
  Snapshotter snap = without_types();
  snap.components().add<Place>("place.v1").bind<entt::registry>(EnttOptions{.names = {"old"}});
  snap.components().add<Pinned>("pinned").bind<entt::registry>().add<Asleep>("asleep").bind<entt::registry>();
  return snap;
}

/// It has recycled ids, a gap, holes and a variable.
std::string registry_file() {
  entt::registry registry;
  std::array<entt::entity, 5> all{};
  registry.create(all.begin(), all.end());
  for (const entt::entity one : all) registry.emplace<Pinned>(one, all[0]);
  registry.destroy(all[1]);
  registry.destroy(all[3]);
  registry.emplace<Place>(registry.create());
  registry.emplace<Asleep>(registry.create(entt::entity{9}));
  registry.ctx().emplace<Place>();
  return saved(bound_types(), registry);
}

}  // namespace

bool run_entt(std::string_view input) {
  static const Snapshotter snap = bound_types();
  static Victim<entt::registry> victim(snap, registry_file());
  const Script script(input);
  return victim.attempt(codec_for(script.choice), [&](entt::registry& registry) -> Result<void> {
    const LoadOptions options = options_for(script.choice);
    if ((script.choice & 32) != 0) (void)registry.group<Place>(entt::get<Asleep>);
    const auto done = (script.choice & 16) != 0
                          ? snap.merge(registry, backend_of(script.file), options).map([](const auto&) {})
                          : snap.load(registry, backend_of(script.file), options).map([](const auto&) {});
    if (!done) return failure(done.error());
    // EnTT's own assertions check that the registry is fit to use.
    const entt::entity fresh = registry.create();
    registry.emplace<Pinned>(fresh);
    registry.emplace<Place>(fresh);
    registry.destroy(*registry.view<entt::entity>().rbegin());
    return {};
  });
}

std::vector<std::string> entt_seeds() {
  std::vector<std::string> seeds = typed_seeds();
  for (const int choice : {0, 16, 32, 48})
    seeds.push_back(script_of(registry_file(), static_cast<std::uint8_t>(choice), false));
  return seeds;
}

}  // namespace ecsnap::fuzz
