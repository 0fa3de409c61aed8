// Saves a flecs game to convoy.snap, and goes on with it in a later build that has one more system.
#include <cstdio>
#include <cstdlib>
#include <ecsnap/flecs.hpp>

struct Position {
  float x;
};
struct Speed {
  float x;
};
struct Escorts {
  int metres;
};
ECSNAP_FIELDS(Position, x);
ECSNAP_FIELDS(Speed, x);
ECSNAP_FIELDS(Escorts, metres);

namespace {

template <class T>
void check(const ecsnap::Result<T>& result) {
  if (result) return;
  std::fprintf(stderr, "%s\n", result.error().message().c_str());
  std::exit(1);
}

// The truck is part of the program, as the system is. So a later build can change it.
flecs::entity start_up(flecs::world& world) {
  world.system<Position, const Speed>("Drive").each(
      [](Position& position, const Speed& speed) { position.x += speed.x; });
  const flecs::entity truck = world.prefab("Truck").set(Position{0}).set(Speed{2});
  world.prefab("Trailer").child_of(truck);
  ecsnap::mark_as_program(world, truck);
  return truck;
}

}  // namespace

int main() {
  ecsnap::Snapshotter snap;
  snap.components().bind_each<flecs::world>().add<Position, Speed, Escorts>("position.v1", "speed.v1", "escorts.v1");

  flecs::world first;
  const flecs::entity truck = start_up(first);
  const flecs::entity mule = first.entity("Mule").is_a(truck);
  first.entity("Badger").is_a(truck).set<Escorts>(mule, {20});
  first.progress();
  check(snap.save(first, "convoy.snap"));

  flecs::world later;
  later.system<Speed>("Hurry").each([](Speed& speed) { speed.x *= 2; });
  start_up(later);
  check(snap.load(later, "convoy.snap"));
  later.progress();

  const flecs::entity badger = later.lookup("Badger");
  const flecs::entity escorted = badger.target<Escorts>();
  std::printf("Badger is at %g, has %d trailer and escorts %s at %d metres\n", badger.get<Position>().x,
              later.count(flecs::ChildOf, badger), escorted.name().c_str(), badger.get<Escorts>(escorted).metres);
}
