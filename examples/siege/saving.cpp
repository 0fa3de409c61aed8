#include "saving.hpp"

#include <ecsnap/entt.hpp>
#include <ecsnap/glm.hpp>

namespace siege {

ECSNAP_FIELDS(Node, parent, first_child, next_sibling);
ECSNAP_FIELDS(Pose, at, angle);
ECSNAP_FIELDS(Sprite, glyph);
ECSNAP_FIELDS(Prize, points);
ECSNAP_FIELDS(BodyDesign, half_size, moves, pose, velocity, spin);
ECSNAP_FIELDS(Match, tick, shots, score, gusts);

Saving::Saving(Game& game) : game_(game) {
  // The links of the hierarchy are in the save, so its listeners must not make them again.
  snap_.components()
      .bind_each<entt::registry>(ecsnap::EnttOptions{.listeners = ecsnap::Listeners::mute})
      .add<Node>("siege.node.v1")
      .add<Pose>("siege.pose.v1")
      .add<Offset>("siege.offset.v1")
      .add<Sprite>("siege.sprite.v1")
      .add<Prize>("siege.prize.v1")
      .add<Match>("siege.match.v1")
      .add<ecsnap::GroupOrder<entt::get_t<Pose, Sprite>>>("siege.drawn.v1");
  snap_.components()
      .add<BodyDesign>("siege.body.v1")
      .stands_for<Body>([](const Body& body, const ecsnap::Context&) { return body.design(); },
                        [&game](BodyDesign& design, const ecsnap::HookCall&) { return Body(game.physics, design); })
      .bind<entt::registry>();
  snap_.hooks().before_commit([&game](const ecsnap::HookCall&) { game.renew_physics(); });
}

ecsnap::Result<void> Saving::check() const {
  const std::vector<ecsnap::Error> gaps = ecsnap::audit(snap_, game_.registry);
  if (gaps.empty()) return {};
  return ecsnap::failure(gaps.front());
}

// Box2D does not give out the contacts that it remembers. So the game goes on from its own save, as any other process
// would, and both continue alike.
ecsnap::Result<void> Saving::save(const std::string& path) {
  return snap_.save(game_.registry, path).and_then([&](const ecsnap::SaveResult&) { return load(path); });
}

ecsnap::Result<void> Saving::load(const std::string& path) {
  return snap_.load(game_.registry, path).map([](const ecsnap::LoadResult&) {});
}

}  // namespace siege
