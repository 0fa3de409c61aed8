// A home-made ECS that knows nothing of ecsnap: entities with the same components share a table.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace home {

struct Handle {
  std::uint32_t slot = UINT32_MAX;
  std::uint32_t version = 0;
  bool operator==(const Handle&) const = default;
};
struct Position {
  float x, y;
};
struct Follows {
  Handle leader;
};

struct Debt {
  Handle target;
  int value;
};

/// A table's number has bit 0 set if it has positions, and bit 1 if it has follows.
struct Table {
  std::vector<std::uint32_t> slots;
  std::vector<Position> positions;
  std::vector<Follows> follows;
};

struct Store {
  struct Slot {
    std::uint32_t version = 0;
    int table = -1;
    std::size_t row = 0;
  };

  [[nodiscard]] bool alive(Handle handle) const {
    return handle.slot < slots.size() && slots[handle.slot].table >= 0 && slots[handle.slot].version == handle.version;
  }

  Handle next_handle() {
    if (free.empty()) free.push_back(static_cast<std::uint32_t>(slots.size()));
    const std::uint32_t slot = free.back();
    free.pop_back();
    if (slot == slots.size()) slots.emplace_back();
    return {slot, slots[slot].version};
  }

  Handle create(const Position* position, const Follows* follows) {
    const Handle handle = next_handle();
    place(handle.slot, position, follows);
    return handle;
  }

  /// A system takes a handle as an entity does, and is in no table.
  Handle add_system(const std::string& name) { return systems[name] = next_handle(); }

  void place(std::uint32_t slot, const Position* position, const Follows* follows) {
    slots[slot].table = (position != nullptr ? 1 : 0) | (follows != nullptr ? 2 : 0);
    Table& table = tables[slots[slot].table];
    slots[slot].row = table.slots.size();
    table.slots.push_back(slot);
    if (position != nullptr) table.positions.push_back(*position);
    if (follows != nullptr) table.follows.push_back(*follows);
  }

  void destroy(Handle handle) {
    Slot& slot = slots[handle.slot];
    Table& table = tables[slot.table];
    slots[table.slots.back()].row = slot.row;
    const auto close_up = [&](auto& column) {
      if (column.empty()) return;
      column[slot.row] = column.back();
      column.pop_back();
    };
    close_up(table.slots);
    close_up(table.positions);
    close_up(table.follows);
    debts.erase(handle.slot);
    slot = {slot.version + 1};
    free.push_back(handle.slot);
  }

  std::array<Table, 4> tables = {};
  std::vector<Slot> slots = {};
  std::vector<std::uint32_t> free = {};
  std::map<std::string, Handle, std::less<>> systems = {};
  std::map<std::uint32_t, std::vector<Debt>> debts = {};  ///< A relation: to whom each slot owes how much.
};

}  // namespace home
