// The half of the flecs adapter that knows no flecs: plans, their refusals, and the order of tables.
#include <ecsnap/adapters/detail/table_plan.hpp>

#include "support/test.hpp"

namespace ecsnap::test {
namespace {

using tables::Column;
using tables::TablePlan;

struct Weight {
  int grams = 0;
};

/// A store whose program has an entity for each of these names, in the slots from 5000 on.
struct Store final : tables::IStore {
  Store() {
    for (const char* name : {"name", "child_of", "parent", "depth", "ordered", "disabled", "prefab", "is_a", "slot_of",
                             "likes", "weight", "hot", "docked", "system"})
      facts[name].alive = true;
    for (const char* name : {"child_of", "prefab", "parent", "slot_of", "system"}) facts[name].reserved = true;
    facts["child_of"].acyclic = facts["child_of"].exclusive = facts["is_a"].acyclic = facts["is_a"].only_relation =
        true;
    facts["weight"].has_values = facts["weight"].can_switch = facts["hot"].loose = facts["docked"].exclusive = true;
  }
  Result<tables::Place> place_of(const PoolRef& pool) override {
    if (pool.type == TypeId::of<Weight>()) return tables::Place{named("weight"), nullptr, true};
    if (pool.type == TypeId::of<Relation<Weight>>()) return tables::Place{named("weight"), &weights, true};
    return tables::Place{named(pool.instance), pool.type == TypeId::of<NamedTag>() ? nullptr : &targets};
  }
  tables::Facts facts_of(Entity entity) override {
    return entity.index - 5000 < facts.size() ? facts[label(entity)] : tables::Facts();
  }
  Entity named(std::string_view name) override {
    const auto found = facts.find(std::string(name));
    return found == facts.end() ? Entity()
                                : Entity{static_cast<std::uint32_t>(5000 + std::distance(facts.begin(), found)), 0};
  }
  bool has_child(Entity parent, const std::string& name) override { return !parent && facts.contains(name); }
  std::string label(Entity entity) override { return std::next(facts.begin(), entity.index - 5000)->first; }

  Result<TablePlan> plan(World& world) {
    const ComponentRegistry components;
    const tables::Known known{{named("name")},   named("child_of"), named("parent"), named("depth"),   named("ordered"),
                              named("disabled"), named("prefab"),   named("is_a"),   named("slot_of"), 8};
    return plan_tables(world, {.operation = Operation::load, .components = components, .warnings = &warnings}, *this,
                       known);
  }

  std::map<std::string, tables::Facts> facts;
  tables::PairsOf<void> targets;
  tables::PairsOf<Weight> weights;
  std::vector<std::string> warnings;
};

std::set<Column> columns_of(const TablePlan& plan, std::span<const std::uint32_t> places) {
  std::set<Column> all;
  for (const std::uint32_t place : places) all.insert(plan.columns.at(place));
  return all;
}

TEST_CASE("entities with the same columns share a table, in their order, and loose columns are sets") {
  Store store;
  World world;
  const std::array all = {world.create(), world.create(), world.create(), world.create()};
  world.add(all[3], Relation<void>{{all[0]}, {all[1]}}, "likes");
  world.add(all[2], Relation<void>{{all[1]}, {{77, 0}}, {all[0]}}, "likes");
  world.add(all[2], NamedTag(), "hot");
  world.add(all[1], Relation<Weight>{{store.named("likes"), {}}}, tables::second_instance);
  world.add(all[1], Terms{{store.named("weight"), {}, Term::Role::switched_off}, {all[0], {}, Term::Role::has}});
  const TablePlan plan = must(store.plan(world));

  REQUIRE(plan.tables.size() == 3);
  REQUIRE(plan.tables[0].columns.empty());
  REQUIRE(columns_of(plan, plan.tables[1].columns) ==
          std::set<Column>{{store.named("likes"), store.named("weight")},
                           {store.named("weight"), {}, Term::Role::switched_on},
                           {all[0]}});
  REQUIRE(plan.tables[2].entities == std::vector{all[2], all[3]});
  REQUIRE(columns_of(plan, plan.tables[2].columns) ==
          std::set<Column>{{store.named("likes"), all[0]}, {store.named("likes"), all[1]}});
  REQUIRE(plan.sets.at(0).members == std::vector{all[2]});
  REQUIRE(!plan.switches.at(0).on);
  REQUIRE(contains(store.warnings.at(0), "1 pair of 'likes'"));
}

TEST_CASE("parents are linked before their children, and siblings in their order") {
  Store store;
  World world;
  const std::array all = {world.create(), world.create(), world.create(), world.create(), world.create()};
  world.add(all[0], SceneParent{all[2], 2});
  world.add(all[1], SceneParent{all[2], 1});
  world.add(all[1], NamedTag(), "parent");
  world.add(all[2], SceneParent{all[3]});
  world.add(all[4], SceneParent{all[3]});
  const TablePlan plan = must(store.plan(world));
  std::vector<Entity> linked;
  for (const TablePlan::Link& link : plan.links) linked.push_back(link.entity);
  REQUIRE(linked == std::vector{all[3], all[2], all[1], all[0]});
  REQUIRE((plan.links[1].ordered && !plan.links[0].ordered && plan.links[2].by_component));
  REQUIRE(columns_of(plan, plan.tables[plan.links[2].table].columns) == std::set<Column>{{store.named("parent")}});
}

TEST_CASE("the saved order of tables and sets is followed, but for what this build lacks") {
  Store store;
  World world;
  const std::array all = {world.create(), world.create()};
  for (const Entity entity : all) world.add(entity, NamedTag(), "hot");
  tables::TableOrderWriter writer([&](Entity entity) {
    return entity.index == 9 ? "gone" : entity.index < 9 ? "" : store.label(entity);
  });
  const std::array columns = {writer.add({store.named("weight")}), writer.add({store.named("docked"), all[0]}),
                              writer.add({store.named("docked"), all[1]}), writer.add({{9, 0}}),
                              writer.add({store.named("hot")})};
  REQUIRE(writer.add_table({columns[0], columns[1]}) == writer.add_table({columns[1], columns[0]}));
  for (const std::size_t unusable : {1, 3, 4}) writer.add_table({columns[2], columns[unusable]});
  writer.add_table({columns[0]});
  writer.order.tables.push_back({99});
  writer.order.sets.push_back({columns[4], {all[1], all[0]}});
  world.set_resource(writer.order);
  const TablePlan plan = must(store.plan(world));
  REQUIRE(plan.first_tables.size() == 2);
  REQUIRE(columns_of(plan, plan.first_tables[0]) ==
          std::set<Column>{{store.named("weight")}, {store.named("docked"), all[0]}});
  REQUIRE(plan.sets.at(0).members == std::vector{all[1], all[0]});
}

TEST_CASE("what a store would assert on is refused") {
  Store store;
  World world;
  const std::array all = {world.create(), world.create(), world.create()};
  const auto is_a = [&](Entity from, Entity to) { world.add(from, Relation<void>{{to}}, "is_a"); };
  const std::vector<std::pair<const char*, std::function<void()>>> faults = {
      {"two roots are named 'x'", [&] { world.add(all[0], *world.add(all[1], SceneName{"x"})); }},
      {"'system'", [&] { world.add(all[0], SceneName{"system"}); }},
      {"holds a zero", [&] { world.add(all[0], SceneName{std::string("a\0b", 3)}); }},
      {"exclusive",
       [&] {
         world.add(all[0], Relation<void>{{all[1]}, {all[2]}}, "docked");
       }},
      {"twice",
       [&] {
         world.add(all[0], Relation<void>{{all[1]}, {all[1]}}, "likes");
       }},
      {"cycle",
       [&] {
         is_a(all[0], all[1]);
         is_a(all[1], all[2]);
         is_a(all[2], all[1]);
       }},
      {"chain of more than 8",
       [&] {
         for (std::uint32_t i = 0; i < 9; ++i) is_a(world.create(), {2 + i, 0});
       }},
      {"is its own", [&] { world.add(all[0], SceneParent{all[0]}); }},
      {"not for an entity of the game", [&] { world.add(all[0], NamedTag(), "system"); }},
      {"not for an entity of the game",
       [&] {
         world.add(all[0], Terms{{store.named("child_of"), all[1]}});
       }},
      {"only be a relation", [&] { world.add(all[0], NamedTag(), "is_a"); }},
      {"switch",
       [&] {
         world.add(all[0], Terms{{all[1], {}, Term::Role::switched_on}});
       }},
      {"migration", [&] { world.add(all[0], NamedTag(), "weight"); }},
      {"singleton", [&] { store.facts["weight"].singleton = world.add(all[0], Weight()) != nullptr; }},
  };
  const auto& [cause, make] = faults[GENERATE_COPY(range<std::size_t>(0, faults.size()))];
  make();
  REQUIRE_ERROR(store.plan(world), ErrorCode::incompatible, cause);
}

TEST_CASE("a saved pool gives its rows from any row on") {
  const std::array<Weight, 4> weights = {{{1}, {2}, {3}, {4}}};
  tables::SavedPool pool;
  pool.type = TypeId::of<Weight>();
  pool.lend(std::array<std::uint32_t, 1>{7}, &weights[3]);
  pool.lend(std::array<std::uint32_t, 3>{8, 5, 6}, weights.data());
  const PoolView view = pool.view();
  REQUIRE(view.size == 4);
  REQUIRE(view.rows(0).owners.size() == 1);
  REQUIRE(view.rows(2).owners[0] == 5);
  REQUIRE(view.rows(2).values == &weights[1]);
}

TEST_CASE("orders merge, and names survive a path") {
  const std::vector<std::uint32_t> lists[] = {{4, 9, 1}, {7, 9, 2}, {4, 7, 2, 1}};
  REQUIRE(tables::merge_orders(lists) == std::vector<std::uint32_t>{4, 7, 9, 2, 1});
  std::string path = "a.";
  tables::append_escaped(path, "b.c/d\\");
  REQUIRE(tables::split_path(path) == std::vector<std::string>{"a", "b.c/d\\"});
}

struct Bound {};
struct BoundAdapter {
  template <class T>
  static void bind(BindingSlot slot) {
    (void)slot.add_companion<Relation<T>>("pairs");
  }
};
ECSNAP_FIELDS(Weight, grams);

}  // namespace
}  // namespace ecsnap::test

template <>
struct ecsnap::AdapterFor<ecsnap::test::Bound> {
  using type = ecsnap::test::BoundAdapter;
};

namespace ecsnap::test {
namespace {

TEST_CASE("a companion follows its type's id and former ids") {
  ComponentRegistry components;
  components.add<Weight>("weight.v2").formerly("mass").bind<Bound>().formerly("load.v1").bind<Bound>();
  REQUIRE(components.validate().empty());
  REQUIRE(components.id_of<Relation<Weight>>() == "weight.pairs.v2");
  for (const char* former : {"mass.pairs", "load.pairs.v1"})
    REQUIRE(components.type_of(former) == TypeId::of<Relation<Weight>>());
}

}  // namespace
}  // namespace ecsnap::test
