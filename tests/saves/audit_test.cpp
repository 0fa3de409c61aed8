#include "support/test.hpp"

namespace audit_test {

using namespace ecsnap;
using namespace ecsnap::test;

struct Saved {
  int number = 0;
};
ECSNAP_FIELDS(Saved, number);
struct Cache {
  int* pointer = nullptr;
};
struct Rare {
  explicit Rare(int its_number = 0) : number(its_number) {}
  int number;
};
struct Effect {
  virtual ~Effect() = default;
};
struct Burn : Effect {};
ECSNAP_FIELDS(Burn);
struct Frost : Effect {};
template <int Number>
struct Cursed {
  std::unique_ptr<Effect> effect;
};
template <int Number>
ECSNAP_FIELDS(Cursed<Number>, effect);

namespace {

struct Audited {
  Snapshotter snap;
  World world;
  Entity one = world.create();
};

TEST_CASE_METHOD(Audited, "An audit names an empty pool and an undescribed type, which a save passes") {
  snap.components().add<Saved>("saved").add<Rare>("rare");
  world.add(one, Saved{1});
  world.add(one, Cache{});
  world.remove<Cache>(one);
  REQUIRE_OK(snap.capture(world));
  const std::vector<Error> gaps = audit(snap, world);
  REQUIRE(gaps.size() == 2);
  REQUIRE_ERROR(gaps[0], ErrorCode::no_formatter, "audit_test::Rare", "ECSNAP_FIELDS");
  REQUIRE_ERROR(gaps[1], ErrorCode::no_formatter, "add<audit_test::Cache>", "transient(\"audit_test::Cache\")");
}

TEST_CASE_METHOD(Audited, "An audit finds a base with no class, and each type whose values a save refuses") {
  snap.components().add<Cursed<1>, Cursed<2>>("first", "second");
  REQUIRE(audit(snap, world).size() == 2);
  REQUIRE_ERROR(audit(snap, world)[0], ErrorCode::no_formatter, "add_derived<Class, audit_test::Effect>");
  snap.components().add_derived<Burn, Effect>("burn");
  world.add(one, Cursed<1>{std::make_unique<Burn>()});
  CHECK(audit(snap, world).empty());

  world.add(one, Cursed<1>{std::make_unique<Frost>()});
  world.add(one, Cursed<2>{std::make_unique<Frost>()});
  const std::vector<Error> gaps = audit(snap, world);
  REQUIRE(gaps.size() == 2);
  CHECK(contains(gaps[0].message(), "'first'"));
  CHECK(contains(gaps[1].message(), "'second'"));
}

TEST_CASE_METHOD(Audited, "A type is transient by its name as it is by its type") {
  snap.components().add<Saved>("saved").transient(
      GENERATE("audit_test::Cache", "struct audit_test::Cache", "::audit_test::Cache"));
  world.add(one, Cache{});
  CHECK(audit(snap, world).empty());
  const Snapshot saved = must(snap.capture(world));
  REQUIRE_OK(snap.restore(world, saved));
  CHECK(world.has<Cache>(one));
  REQUIRE_OK(snap.load(world, saved));
  CHECK_FALSE(world.has<Cache>(one));

  snap.components().transient("audit_test::Saved");
  REQUIRE(audit(snap, world).size() == 1);
  REQUIRE_ERROR(audit(snap, world)[0], ErrorCode::conflict, "both transient and registered");
}

TEST_CASE_METHOD(Audited, "A history leaves out a pool only if it is allowed to") {
  snap.components().add<Saved>("saved");
  world.add(one, Saved{1});
  world.add(one, Cache{});
  REQUIRE_ERROR(History(snap, world).capture(0), ErrorCode::no_formatter, "audit_test::Cache", "allow_dropped");
  History history(snap, world, {.allow_dropped = true});
  REQUIRE_OK(history.capture(0));
  world.get<Saved>(one)->number = 2;
  REQUIRE_OK(history.restore(0));
  CHECK(world.get<Saved>(one)->number == 1);
  CHECK_FALSE(world.has<Cache>(one));
}

}  // namespace
}  // namespace audit_test
