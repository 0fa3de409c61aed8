// All that ecsnap needs to save, load, capture, restore, merge and hash the store.
#pragma once

#include <ecsnap/ecsnap.hpp>

#include "store.hpp"

template <>
struct ecsnap::EntityTraits<home::Handle> {
  static Entity to_entity(home::Handle handle) { return {handle.slot, handle.version}; }
  static home::Handle from_entity(Entity entity) { return {entity.index, entity.generation}; }
};

namespace home {

ECSNAP_FIELDS(Position, x, y);
ECSNAP_FIELDS(Follows, leader);
// A list of these is stored as an `ecsnap::Relation<int>` is.
ECSNAP_FIELDS(Debt, target, value);
using Debts = std::vector<Debt>;

/// Keep it as long as its store, since its annex holds the data of mods that are missing.
class Adapter : public ecsnap::IWorldAdapter {
 public:
  explicit Adapter(Store& store) : store_(store) {}

  ecsnap::Result<const ecsnap::EntityTable*> entities(ecsnap::EntityTable& room) override {
    ecsnap::EntityTable::Parts parts = room.recycle();
    for (const Store::Slot& slot : store_.slots) parts.generations.push_back(slot.version);
    for (const Table& table : store_.tables) parts.live.append(table.slots);
    parts.free.append(store_.free);
    return room.assign(std::move(parts)).map([&] { return &std::as_const(room); });
  }

  ecsnap::Result<void> pools(const ecsnap::ComponentRegistry& /*components*/,
                             std::vector<ecsnap::PoolView>& out) override {
    out.push_back(view(&Table::positions));
    out.push_back(view(&Table::follows));
    out.push_back({ecsnap::TypeId::of<Debts>(), store_.debts.size(), [this](std::size_t first) {
                     const auto& [slot, debts] = *std::next(store_.debts.begin(), static_cast<std::ptrdiff_t>(first));
                     return ecsnap::RowSpan{{&slot, 1}, &debts};
                   }});
    return {};
  }

  void* find(const ecsnap::ComponentRegistry& components, const ecsnap::PoolRef& pool, ecsnap::Entity entity) override {
    if (!holds(components, pool) || !store_.alive({entity.index, entity.generation})) return nullptr;
    if (pool.type == ecsnap::TypeId::of<Debts>())
      return store_.debts.contains(entity.index) ? &store_.debts[entity.index] : nullptr;
    const Store::Slot& slot = store_.slots[entity.index];
    const auto in = [&](auto& column) -> void* { return column.empty() ? nullptr : &column[slot.row]; };
    Table& table = store_.tables[slot.table];
    return pool.type == ecsnap::TypeId::of<Position>() ? in(table.positions) : in(table.follows);
  }

  bool holds(const ecsnap::ComponentRegistry& /*components*/, const ecsnap::PoolRef& pool) override {
    const bool known = pool.type == ecsnap::TypeId::of<Position>() || pool.type == ecsnap::TypeId::of<Follows>() ||
                       pool.type == ecsnap::TypeId::of<Debts>();
    return known && pool.instance.empty() && !pool.resource;
  }

  ecsnap::Result<void> commit(ecsnap::World& staged, const ecsnap::Commit& how) override {
    if (how.operation == ecsnap::Operation::merge) {
      // The store hands out ids as its table says, so these are the ones in `how.targets`.
      staged.each_entity(
          [&](ecsnap::Entity one) { store_.create(staged.get<Position>(one), staged.get<Follows>(one)); });
      store_.slots.resize(store_.slots.size() + how.retired);
    } else {
      replace_entities(staged);
    }
    staged.each<Debts>(
        [&](ecsnap::Entity one, Debts& debts) { store_.debts[how.target(one).index] = std::move(debts); });
    return {};
  }

  // Systems belong to the program. A save leaves them out, and names those that a component refers to.
  ecsnap::AdapterCapabilities capabilities() override { return {.has_program_entities = true}; }

  ecsnap::Result<ecsnap::ProgramEntities> program_entities(const ecsnap::ComponentRegistry& /*components*/) override {
    ecsnap::ProgramEntities program;
    for (const auto& [name, system] : store_.systems) program.all.push_back(ecsnap::as_entity(system));
    return program;
  }

  ecsnap::Result<std::string> program_name(const ecsnap::ComponentRegistry& /*components*/,
                                           ecsnap::Entity reference) override {
    for (const auto& [name, system] : store_.systems)
      if (ecsnap::as_entity(system) == reference) return name;
    return std::string();
  }

  ecsnap::Entity find_program_entity(const ecsnap::ComponentRegistry& /*components*/, std::string_view name) override {
    const auto found = store_.systems.find(name);
    return found == store_.systems.end() ? ecsnap::Entity() : ecsnap::as_entity(found->second);
  }

  ecsnap::World& annex() override { return annex_; }
  ecsnap::Context native() override { return &store_; }

 private:
  // The staged table has the systems' slots as retired: neither alive nor free.
  void replace_entities(ecsnap::World& staged) {
    const ecsnap::EntityTable& table = staged.entities();
    store_ = {.systems = std::move(store_.systems)};
    for (const std::uint32_t generation : table.generations()) store_.slots.push_back({generation});
    for (const auto& [name, system] : store_.systems) store_.slots[system.slot].version = system.version;
    store_.free.assign(table.free_slots().begin(), table.free_slots().end());
    staged.each_entity(
        [&](ecsnap::Entity one) { store_.place(one.index, staged.get<Position>(one), staged.get<Follows>(one)); });
  }

  // One pool is the same column of each table, one after another.
  template <class T>
  ecsnap::PoolView view(std::vector<T> Table::*column) const {
    ecsnap::PoolView pool{ecsnap::TypeId::of<T>()};
    for (const Table& table : store_.tables) pool.size += (table.*column).size();
    pool.rows = [this, column](std::size_t first) -> ecsnap::RowSpan {
      for (const Table& table : store_.tables) {
        if (first < (table.*column).size())
          return {std::span(table.slots).subspan(first), &(table.*column)[first], true};
        first -= (table.*column).size();
      }
      return {};
    };
    return pool;
  }

  Store& store_;
  ecsnap::World annex_;
};

}  // namespace home
