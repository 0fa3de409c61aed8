// Built with -fno-rtti and -fno-exceptions.
#include <cstdio>
#include <ecsnap/ecsnap.hpp>

namespace {

struct Event {
  virtual ~Event() = default;
  [[nodiscard]] virtual int cost() const = 0;
};
struct Arrival : Event {
  int people = 0;
  [[nodiscard]] int cost() const override { return people; }
};
ECSNAP_FIELDS(Arrival, people);
struct LateArrival final : Arrival {};

struct Agenda {
  std::unique_ptr<Event> next;
  std::shared_ptr<Event> first, second;
};
ECSNAP_FIELDS(Agenda, next, first, second);

int fail(const char* what) {
  std::puts(what);
  return 1;
}

}  // namespace

int main() {
  ecsnap::Snapshotter snap;
  snap.components().add<Agenda>("agenda").add_derived<Arrival, Event>("arrival");
  ecsnap::World world;
  const ecsnap::Entity entity = world.create();
  Arrival arrival;
  arrival.people = 7;
  const auto shared = std::make_shared<Arrival>(arrival);
  world.add(entity, Agenda{std::make_unique<Arrival>(arrival), shared, shared});

  ecsnap::World loaded;
  const auto snapshot = snap.capture(world);
  if (!snapshot || !snap.load(loaded, *snapshot)) return fail("the round trip failed");
  const Agenda& agenda = *loaded.get<Agenda>(entity);
  if (agenda.next->cost() != 7 || agenda.first->cost() != 7) return fail("a value was lost");
  if (agenda.first != agenda.second) return fail("identity was lost");

  world.get<Agenda>(entity)->next = std::make_unique<LateArrival>();
  return snap.capture(world) ? fail("an unregistered class was sliced") : 0;
}
