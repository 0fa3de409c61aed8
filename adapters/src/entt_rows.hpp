// A registry's pools as a save reads them.
#pragma once

#include "entt_owners.hpp"

namespace ecsnap::entt_adapter {

/// The values of a pool from a position to the end of its page, and how many those are.
[[nodiscard]] std::pair<const void*, std::size_t> values_at(const TypeOps& ops, TypeId type, const void* set,
                                                            std::size_t position);

/// Gives rows page by page, with the slots of their owners, and checks that those are alive.
class Rows {
 public:
  explicit Rows(const Store& store) noexcept
      : registry_(store.registry), ids_(store.ids), check_(store), present_(ids_) {}

  /// Borrows the table, for the rows that are read from now on.
  void begin(const EntityTable& table) noexcept { table_ = &table; }
  void forget_views() noexcept;
  [[nodiscard]] bool has_view(const void* set) const noexcept;
  [[nodiscard]] PoolView view(const Place& place, const void* set);
  /// For a pool of a type that is not bound.
  [[nodiscard]] std::size_t count_rows(const void* set) const;
  [[nodiscard]] RowSpan owners_only(const void* set, std::size_t first);

 private:
  static_assert(std::is_nothrow_move_constructible_v<BulkVector<std::uint32_t>>, "views point into the buffers");
  struct Viewed {
    const TypeOps* ops = nullptr;
    std::optional<TypeId> type;
    const void* set = nullptr;
    BulkVector<std::uint32_t> holes;
    BulkVector<std::uint32_t> rows_before;  ///< Each hole, in the order of their places.
  };

  RowSpan rows_of(std::size_t number, std::size_t first);
  RowSpan span_of(IdSpan ids, const void* values);

  const IRegistry& registry_;
  const IdLayout& ids_;
  OwnerCheck check_;
  bool has_checked_ = false;
  const EntityTable* table_ = nullptr;
  std::vector<Viewed> viewed_;
  std::size_t viewed_count_ = 0;
  BulkVector<std::uint32_t> owners_;
  IdList present_;
};

}  // namespace ecsnap::entt_adapter
