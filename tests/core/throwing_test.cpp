// Types whose assignment throws.
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

template <int Number>
struct Touchy {
  Touchy() = default;
  explicit Touchy(int its_value) : value(its_value) {}
  Touchy(const Touchy&) = default;
  Touchy& operator=(const Touchy& other) {
    if (other.value < 0) throw std::runtime_error("not that");
    if (this != &other) value = other.value;
    return *this;
  }
  ~Touchy() = default;

  int value = 0;
};
template <int Number>
ECSNAP_FIELDS(Touchy<Number>, value);

struct Throwing {
  Throwing() {
    for (const int value : {1, 2, -3}) {
      const Entity entity = world.create();
      world.add(entity, Position{});
      world.add(entity, Touchy<0>(value));
    }
  }

  Snapshotter snap = game_snapshotter();
  World world;
  const Entity first{0, 0};
};

}  // namespace

TEST_CASE_METHOD(Throwing, "A bound resource whose assignment throws fails the load") {
  snap.components().add<Touchy<0>, Touchy<1>>("touchy.0", "touchy.1");
  World saved;
  saved.set_resource(Touchy<0>(7));
  saved.set_resource(Touchy<1>(-1));
  const Snapshot snapshot = must(snap.capture(saved));
  Touchy<0> willing(5);
  Touchy<1> refusing(6);
  const bool after_another = GENERATE(false, true);
  if (after_another) world.bind_resource(willing);
  world.bind_resource(refusing);
  REQUIRE_ERROR(snap.load(world, snapshot), after_another ? ErrorCode::changed : ErrorCode::exception, "not that",
                "Touchy<1>", "bound resource");
  CHECK(willing.value == (after_another ? 7 : 5));
  CHECK(refusing.value == 6);
  CHECK(world.count<Touchy<0>>() == 3);
}

TEST_CASE_METHOD(Throwing, "A row that throws as it moves up fails the load of a subset") {
  snap.components().add<Touchy<0>>("touchy.0");
  const Subset rest = Subset{}.entities({{1, 0}, {2, 0}});
  REQUIRE_ERROR(snap.load(world, must(snap.capture(world)), {.subset = rest}), ErrorCode::exception, "not that");
  CHECK(owners<Touchy<0>>(world) == "0 1 2");
}

TEST_CASE_METHOD(Throwing, "A transient row that throws as it moves up fails the restore, and leaves a valid world") {
  snap.components().transient<Touchy<0>>();
  const Snapshot snapshot = must(snap.capture(world, {.subset = Subset{}.entities({{1, 0}, {2, 0}})}));
  REQUIRE_ERROR(snap.restore(world, snapshot), ErrorCode::changed, "not that", "Touchy<0>");
  CHECK(world.size() == 3);
  CHECK(owners<Touchy<0>>(world) == "1");
  CHECK_FALSE(world.has<Touchy<0>>({2, 0}));
}

TEST_CASE_METHOD(Throwing, "A removal whose assignment throws removes nothing") {
  CHECK_THROWS_AS(world.remove<Touchy<0>>(first), std::runtime_error);
  CHECK_THROWS_AS(world.destroy(first), std::runtime_error);
  CHECK(world.alive(first));
  CHECK(owners<Position>(world) == "0 1 2");
  CHECK(owners<Touchy<0>>(world) == "0 1 2");
  CHECK(world.destroy({2, 0}));
  CHECK(world.destroy(first));
  CHECK(owners<Touchy<0>>(world) == "1");
}

}  // namespace ecsnap::test
