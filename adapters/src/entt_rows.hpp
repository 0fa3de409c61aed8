// A registry's pools as a save reads them.
#pragma once

#include "entt_store.hpp"

namespace ecsnap::entt_adapter {

/// The values of a pool from a position to the end of its page, and how many those are.
[[nodiscard]] std::pair<const void*, std::size_t> values_at(const TypeOps& ops, TypeId type, const void* set,
                                                            std::size_t position);

/// Gives rows page by page, with the slots of their owners, and checks that those are alive.
class Rows {
 public:
  explicit Rows(const Store& store) noexcept
      : registry_(store.registry),
        ids_(store.ids),
        handles_(static_cast<unsigned>(store.ids.index_bits)),
        present_(ids_) {}

  /// Borrows the table, for the rows that are read from now on.
  void begin(const EntityTable& table) noexcept;
  void forget_views() noexcept { viewed_count_ = 0; }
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

  /// A pool whose owners are known to be alive, up to a position.
  struct Checked {
    const void* set = nullptr;
    std::size_t positions = 0;
  };

  RowSpan rows_of(const Viewed& one, std::size_t first);
  RowSpan span_at(const void* set, std::size_t position, std::size_t count, const void* values);
  RowSpan span_of(IdSpan ids, const void* values);
  void take_slots(IdSpan ids);
  [[nodiscard]] std::span<const std::byte> bytes_of(IdSpan ids) const noexcept;

  const IRegistry& registry_;
  const IdLayout& ids_;
  PackedHandles handles_;  // Used only for identifiers of 32 bits.
  const EntityTable* table_ = nullptr;
  std::vector<Viewed> viewed_;
  std::size_t viewed_count_ = 0;
  Checked checked_;
  Checked checked_before_;
  BulkVector<std::uint32_t> owners_;
  IdList present_;
};

}  // namespace ecsnap::entt_adapter
