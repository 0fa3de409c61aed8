// The workload on ecsnap::World: all that a game has to tell ecsnap about its components.
#pragma once

#include <ecsnap/ecsnap.hpp>
#include <utility>

#include "workload/components.hpp"
#include "workload/store.hpp"

namespace workload {

using WorldTarget = Target<ecsnap::Entity>;

ECSNAP_FIELDS(Position, x, y, z);
ECSNAP_FIELDS(Rotation, x, y, z, w);
ECSNAP_FIELDS(Velocity, x, y, z);
ECSNAP_FIELDS(Health, hp, max, regenerates);
template <class Handle>
ECSNAP_FIELDS(Target<Handle>, entity);
ECSNAP_FIELDS(Label, text);
ECSNAP_FIELDS(Item, id, count);
ECSNAP_FIELDS(Inventory, items);

// Registers `Held<T>` for each component, and gives each registration to `more`.
template <template <class> class Held = std::type_identity_t, class Handle = ecsnap::Entity, class More>
void register_components(ecsnap::Snapshotter& snap, More more) {
  more(snap.components().add<Held<Position>>("com.game.position.v1"));
  more(snap.components().add<Held<Rotation>>("com.game.rotation.v1"));
  more(snap.components().add<Held<Velocity>>("com.game.velocity.v1"));
  more(snap.components().add<Held<Health>>("com.game.health.v1"));
  more(snap.components().add<Held<Target<Handle>>>("com.game.target.v1"));
  more(snap.components().add<Held<Label>>("com.game.label.v1"));
  more(snap.components().add<Held<Inventory>>("com.game.inventory.v1"));
  more(snap.components().add<Held<Sleeping>>("com.game.sleeping.v1"));
}
template <template <class> class Held = std::type_identity_t>
void register_components(ecsnap::Snapshotter& snap) {
  register_components<Held>(snap, [](auto /*added*/) {});
}

template <>
struct Access<ecsnap::World> {
  using Handle = ecsnap::Entity;

  template <class T>
  static void add(ecsnap::World& world, Handle entity, T value) {
    world.add(entity, std::move(value));
  }

  template <class T>
  static T* find(ecsnap::World& world, Handle entity) {
    return world.get<T>(entity);
  }

  template <class T>
  static bool holds(const ecsnap::World& world, Handle entity, const T& value) {
    const T* held = world.get<T>(entity);
    return held != nullptr && *held == value;
  }

  template <class T, class Fn>
  static void each(const ecsnap::World& world, Fn fn) {
    world.each<T>(fn);
  }

  template <class Fn>
  static void each_entity(const ecsnap::World& world, Fn fn) {
    world.each_entity(fn);
  }
};

}  // namespace workload
