// An adapter for a store of any types, written as a user would.
#include <any>
#include <map>

#include "support/test.hpp"

namespace ecsnap::test {
namespace {

/// Holds each value in a box of its own.
struct Boxes {
  std::map<std::string, std::map<std::uint32_t, std::any>> columns;
  World annex;
  AdapterCapabilities stated;
  bool refuses = false;
  bool annex_in_adapter = false;
};

struct BoxColumn {
  std::string name;
  std::any (*box)(void* value);
};

/// It only loads.
class BoxAdapter final : public IWorldAdapter {
 public:
  explicit BoxAdapter(const Boxes& store) : store_(const_cast<Boxes&>(store)) {}

  template <class T>
  static void bind(BindingSlot slot, std::string name) {
    const auto box = [](void* value) { return std::any(std::move(*static_cast<T*>(value))); };
    slot.set<BoxColumn>(std::make_shared<BoxColumn>(BoxColumn{std::move(name), box}));
  }

  Result<const EntityTable*> entities(EntityTable& room) override {
    room.clear();
    return &room;
  }
  Result<void> pools(const ComponentRegistry& /*components*/, std::vector<PoolView>& /*out*/) override { return {}; }
  void* find(const ComponentRegistry& /*components*/, const PoolRef& /*pool*/, Entity /*entity*/) override {
    return nullptr;
  }
  bool holds(const ComponentRegistry& components, const PoolRef& pool) override {
    return column_of(components, pool) != nullptr;
  }
  Result<void> commit(World& staged, const Commit& how) override {
    if (store_.refuses) return failure(ErrorCode::invalid_argument, "the store is full");
    staged.each_pool([&](const PoolRows& rows) {
      const BoxColumn& column = *column_of(how.components, rows.pool);
      const std::string name = (rows.pool.resource ? "the " : "") + column.name + std::string(rows.pool.instance);
      for (std::size_t row = 0; row < rows.owners.size(); ++row)
        store_.columns[name][rows.owners[row]] = column.box(rows.value(row));
    });
    return {};
  }
  World& annex() override { return store_.annex_in_adapter ? annex_ : store_.annex; }
  Context native() override { return &store_; }
  AdapterCapabilities capabilities() override { return store_.stated; }

 private:
  static const BoxColumn* column_of(const ComponentRegistry& components, const PoolRef& pool) {
    const std::optional<RegisteredType> type = components.find_type(pool.type);
    return type ? type->binding<BoxColumn>() : nullptr;
  }

  Boxes& store_;
  World annex_;
};

}  // namespace
}  // namespace ecsnap::test

template <>
struct ecsnap::AdapterFor<ecsnap::test::Boxes> {
  using type = test::BoxAdapter;
};

namespace ecsnap::test {
namespace {

struct Boxed {
  Boxed() {
    snap.components().add<Position>("game.position").bind<Boxes>("place");
    world.create();
    world.add(world.create(), Position{1, 2, 3});
    world.add(world.create(), Position{4, 5, 6}, "-before");
    world.set_resource(Position{7, 8, 9});
  }

  Snapshotter snap;
  World world;
  Boxes store;
};

TEST_CASE_METHOD(Boxed, "An adapter lists the staged pools, and finds its own binding of each type") {
  world.add(world.entities().at(0), Label{"kept"});
  REQUIRE_OK(snap.load(store, must(game_snapshotter().capture(world))));
  CHECK(store.columns.size() == 3);
  CHECK(std::any_cast<Position>(store.columns["place"].at(1)) == Position{1, 2, 3});
  CHECK(std::any_cast<Position>(store.columns["place-before"].at(2)) == Position{4, 5, 6});
  CHECK(std::any_cast<Position>(store.columns["the place"].at(0)) == Position{7, 8, 9});
  CHECK(store.annex.unknown_pools().size() == 1);

  snap.components().add<Label>("game.label");
  CHECK_FALSE(snap.load(store, must(snap.capture(world))));
}

TEST_CASE_METHOD(Boxed, "A load fails if it leaves unknown pools in an adapter that ends with the call") {
  store.annex_in_adapter = true;
  REQUIRE_OK(snap.load(store, must(snap.capture(world))));
  world.add(world.entities().at(0), Label{"of a mod"});
  const Snapshot modded = must(game_snapshotter().capture(world));
  REQUIRE_ERROR(snap.load(store, modded), ErrorCode::changed, "keep its annex in the store");
  BoxAdapter lasting(store);
  REQUIRE_OK(snap.load(lasting, modded));
  CHECK(lasting.annex().unknown_pools().size() == 1);
}

TEST_CASE_METHOD(Boxed, "A failed commit has changed the world, unless the adapter commits atomically") {
  const Snapshot saved = must(snap.capture(world));
  store.refuses = true;
  REQUIRE_ERROR(snap.load(store, saved), ErrorCode::changed, "the store is full");
  store.stated.commits_atomically = true;
  REQUIRE_ERROR(snap.load(store, saved), ErrorCode::invalid_argument, "the store is full");
}

}  // namespace
}  // namespace ecsnap::test
