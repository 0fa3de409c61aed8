// A registry's pools as a save reads them.
#pragma once

#include "ecsnap/adapters/detail/entt_binding.hpp"

namespace ecsnap::entt_adapter {

/// Gives rows page by page, with the slots of their owners, and checks that those are alive.
template <class Registry>
class EnttRows {
  using Id = typename Registry::entity_type;
  using Set = typename Registry::common_type;
  using Binding = EnttBinding<Registry>;

 public:
  /// Borrows both, for the rows that are read from now on.
  void begin(const Set& entities, const EntityTable& table) noexcept {
    entities_ = &entities;
    table_ = &table;
    handles_.use(table);
    checked_ = checked_before_ = {};
  }

  void forget_views() noexcept { viewed_count_ = 0; }
  [[nodiscard]] bool has_view(const Set& pool) const noexcept {
    return std::ranges::count(std::span(viewed_).first(viewed_count_), &pool, &Viewed::pool) != 0;
  }

  PoolView view(TypeId type, const Binding& binding, const Set& pool, std::string_view name) {
    Viewed& one = viewed_count_ < viewed_.size() ? viewed_[viewed_count_] : viewed_.emplace_back();
    one.binding = &binding;
    one.pool = &pool;
    one.holes.clear();
    if (pool.policy() == entt::deletion_policy::in_place) {
      for (std::size_t at = first_hole(pool); at < pool.size(); at = entt::to_entity(pool.data()[at]))
        one.holes.push_back(static_cast<std::uint32_t>(at));
    }
    one.rows_before = one.holes;
    std::sort(one.rows_before.begin(), one.rows_before.end());
    for (std::uint32_t i = 0; i < one.rows_before.size(); ++i) one.rows_before[i] -= i;
    const auto rows = [this, number = viewed_count_++](std::size_t first) { return rows_of(viewed_[number], first); };
    return {.type = type, .size = pool.size() - one.holes.size(), .rows = rows, .instance = name, .holes = one.holes};
  }

  RowSpan owners_only(const Set& pool, std::size_t first) {
    std::vector<Id> ids;
    std::copy_if(pool.rbegin(), pool.rend(), std::back_inserter(ids), [](Id one) { return one != entt::tombstone; });
    return span_of(std::span(ids).subspan(first), nullptr);
  }

 private:
  static_assert(std::is_nothrow_move_constructible_v<BulkVector<std::uint32_t>>, "views point into the buffers");
  struct Viewed {
    const Binding* binding = nullptr;
    const Set* pool = nullptr;
    BulkVector<std::uint32_t> holes;
    BulkVector<std::uint32_t> rows_before;  ///< Each hole, in the order of their places.
  };

  /// A pool whose owners are known to be alive, up to a position.
  struct Checked {
    const Set* pool = nullptr;
    std::size_t positions = 0;
  };

  RowSpan rows_of(const Viewed& one, std::size_t first) {
    const std::uint32_t* next_hole = std::upper_bound(one.rows_before.begin(), one.rows_before.end(), first);
    const std::size_t position = first + static_cast<std::size_t>(next_hole - one.rows_before.begin());
    const auto [values, count] = one.binding->page(*one.pool, position);
    const std::size_t end = next_hole == one.rows_before.end() ? one.pool->size() - one.holes.size() : *next_hole;
    return span_at(*one.pool, position, (std::min)(count, end - first), values);
  }

  void take_slots(std::span<const Id> ids) {
    if constexpr (sizeof(Id) == 4) {
      handles_.take_slots(std::as_bytes(ids), owners_.data());
    } else {
      for (std::size_t i = 0; i < ids.size(); ++i) owners_[i] = static_cast<std::uint32_t>(entt::to_entity(ids[i]));
    }
  }

  // Components that go together tend to have the same owners in the same order, and then a comparison checks them.
  RowSpan span_at(const Set& pool, std::size_t position, std::size_t count, const void* values) {
    const std::span<const Id> ids(pool.data() + position, count);
    const auto look_ahead = [&](const Set& set) {
      for (std::size_t next = position + count; next < (std::min)(position + 2 * count, set.size());
           next += 64 / sizeof(Id))
        prefetch(set.data() + next);
    };
    const auto same_in = [&](const Set& other, std::size_t good) {
      const bool same =
          position + count <= good && std::memcmp(ids.data(), other.data() + position, ids.size_bytes()) == 0;
      if (same) look_ahead(other);
      return same;
    };
    look_ahead(pool);
    if (same_in(*entities_, table_->live().size()))
      return {table_->live().subspan(position, count), values, true, true};
    if (checked_.pool != &pool) checked_before_ = std::exchange(checked_, {&pool, 0});
    const bool known = checked_before_.pool != nullptr && same_in(*checked_before_.pool, checked_before_.positions);
    owners_.resize(count);
    if (known) take_slots(ids);
    const RowSpan span = known ? RowSpan{owners_, values, false, true} : span_of(ids, values);
    if (span.owners_checked && position == checked_.positions) checked_.positions += count;
    return span;
  }

  // A row under an old version of its entity gets no slot at all, which fails the save.
  RowSpan span_of(std::span<const Id> ids, const void* values) {
    owners_.resize(ids.size());
    if constexpr (sizeof(Id) == 4) {
      if (handles_.check_slots(std::as_bytes(ids), owners_.data())) return {owners_, values, false, true};
    }
    bool alive = true;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const Entity owner{static_cast<std::uint32_t>(entt::to_entity(ids[i])), entt::to_version(ids[i])};
      const bool found = table_->alive(owner);
      owners_[i] = found || !table_->occupied(owner.index) ? owner.index : Entity::null_index;
      alive &= found;
    }
    return {owners_, values, false, alive};
  }

  PackedHandles handles_{std::popcount(EnttIds<Id>::index_mask)};  // Used only for identifiers of 32 bits.
  const Set* entities_ = nullptr;
  const EntityTable* table_ = nullptr;
  std::vector<Viewed> viewed_;
  std::size_t viewed_count_ = 0;
  Checked checked_;
  Checked checked_before_;
  BulkVector<std::uint32_t> owners_;
};

}  // namespace ecsnap::entt_adapter
