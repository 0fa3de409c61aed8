// The workload again: with keyed components, and loaded by a build whose Position has gained a field.
#include <string>

#include "ours.hpp"
#include "peers/peers.hpp"
#include "registry_access.hpp"
#include "sections/pairings.hpp"
#include "suite.hpp"
#include "workload/history.hpp"
#include "workload/world.hpp"

namespace workload {

template <class T>
struct Keyed : T {
  void serialize(ecsnap::Serializer& s) { keys(s, static_cast<T&>(*this)); }
};

void keys(ecsnap::Serializer& s, Position& v) {
  s("x", v.x);
  s("y", v.y);
  s("z", v.z);
}
void keys(ecsnap::Serializer& s, Rotation& v) {
  s("x", v.x);
  s("y", v.y);
  s("z", v.z);
  s("w", v.w);
}
void keys(ecsnap::Serializer& s, Velocity& v) {
  s("x", v.x);
  s("y", v.y);
  s("z", v.z);
}
void keys(ecsnap::Serializer& s, Health& v) {
  s("hp", v.hp);
  s("max", v.max);
  s("regenerates", v.regenerates);
}
void keys(ecsnap::Serializer& s, WorldTarget& v) { s("entity", v.entity); }
void keys(ecsnap::Serializer& s, Label& v) { s("text", v.text); }
void keys(ecsnap::Serializer& s, Inventory& v) { s("items", v.items); }
void keys(ecsnap::Serializer& /*s*/, Sleeping& /*v*/) {}

struct LayeredPosition : Position {
  int layer = 1;
};
ECSNAP_FIELDS(LayeredPosition, x, y, z, layer);

template <class T>
using Layered = std::conditional_t<std::is_same_v<T, Position>, LayeredPosition, T>;

// A world that holds each of the workload's components as a class derived from it.
template <template <class> class Held>
struct HoldingWorld : ecsnap::World {};

template <template <class> class Held>
struct Access<HoldingWorld<Held>> : Access<ecsnap::World> {
  template <class T>
  static void add(ecsnap::World& world, Handle entity, const T& value) {
    world.add(entity, Held<T>{value});
  }
  template <class T>
  static bool holds(const ecsnap::World& world, Handle entity, const T& value) {
    const Held<T>* held = world.get<Held<T>>(entity);
    if constexpr (std::is_same_v<Held<T>, LayeredPosition>) {
      if (held != nullptr && held->layer != 1) return false;
    }
    return held != nullptr && static_cast<const T&>(*held) == value;
  }
  template <class T, class Fn>
  static void each(const ecsnap::World& world, Fn fn) {
    world.each<Held<T>>(fn);
  }
};

}  // namespace workload

namespace bench {

void run_variants_section(Suite& suite) {
  using ecsnap::World;
  using KeyedWorld = workload::HoldingWorld<workload::Keyed>;
  using Components = workload::Components<World>;
  const std::size_t entities = suite.options.entities;
  const ecsnap::SaveOptions options = raw_pairing.save_options();
  {
    Lazy<KeyedWorld> world([&](KeyedWorld& store) { workload::populate(store, entities); });
    Lazy<entt::registry> registry([&](entt::registry& store) { populate_registry(store, entities); });
    ecsnap::Snapshotter snap;
    workload::register_components<workload::Keyed>(snap);
    suite.report.begin_section("The workload with keyed components. Peer: EnTT and cereal. Neither compresses.");
    suite.run_row(
        "keyed/none", [&] { return std::make_unique<Ours<KeyedWorld, Components>>(snap, world.get(), options); },
        [&] { return make_workload_peer(Peer::cereal, registry.get()); }, {.save = 1.0, .load = 1.0});
  }

  Lazy<World> world([&](World& store) { workload::populate(store, entities); });
  ecsnap::Snapshotter before;
  ecsnap::Snapshotter after;
  workload::register_components(before);
  workload::register_components<workload::Layered>(after);
  using Evolved = Ours<World, Components, workload::HoldingWorld<workload::Layered>>;
  suite.report.begin_section("The workload, loaded with a field added to Position. Peer: ecsnap's unchanged load.");
  suite.run_row(
      "evolved/none", [&] { return std::make_unique<Evolved>(before, world.get(), options, &after); },
      [&] { return std::make_unique<Ours<World, Components>>(before, world.get(), options); }, {.load = 1.5});
}

}  // namespace bench
