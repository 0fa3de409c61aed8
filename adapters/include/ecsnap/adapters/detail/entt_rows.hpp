// A registry's pools as a save reads them.
#pragma once

#include "ecsnap/adapters/detail/entt_binding.hpp"

namespace ecsnap::detail {

/// Gives rows page by page, with the slots of their owners, and checks that those are alive.
template <class Registry>
class EnttRows {
  using Id = typename Registry::entity_type;
  using Set = typename Registry::common_type;
  using Binding = EnttBinding<Registry>;

 public:
  /// Forgets the views so far, and borrows both.
  void begin(const Set& entities, const EntityTable& table) noexcept {
    entities_ = &entities;
    table_ = &table;
    viewed_count_ = 0;
    tags_.clear();
    checked_ = checked_before_ = {};
  }

  [[nodiscard]] bool has_view(const Set& pool) const noexcept {
    return std::ranges::count(std::span(viewed_).first(viewed_count_), &pool, &Viewed::pool) != 0;
  }

  PoolView view(TypeId type, const Binding& binding, const Set& pool, std::string_view name) {
    Viewed& one = viewed_count_ < viewed_.size() ? viewed_[viewed_count_] : viewed_.emplace_back();
    one.binding = &binding;
    one.pool = &pool;
    one.holes.clear();
    if (pool.policy() == entt::deletion_policy::in_place) {
      for (std::size_t at = pool.free_list(); at < pool.size(); at = entt::to_entity(pool.data()[at]))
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
  static_assert(std::is_nothrow_move_constructible_v<Buffer<std::uint32_t>>, "views point into the buffers");
  struct Viewed {
    const Binding* binding = nullptr;
    const Set* pool = nullptr;
    Buffer<std::uint32_t> holes;
    Buffer<std::uint32_t> rows_before;  ///< Each hole, in the order of their places.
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
    return span_at(*one.pool, position, std::min(count, end - first), values);
  }

  // A live slot's version plus one, or 0 where that does not fit or the slot is dead. A table of these bytes stays in
  // the cache, where one of generations does not.
  static std::uint8_t tag_of(std::uint32_t version) noexcept {
    return static_cast<std::uint8_t>(version < 255 ? version + 1 : 0);
  }

  void make_tags() {
    tags_.resize(table_->slots());
    std::transform(table_->generations().begin(), table_->generations().end(), tags_.begin(),
                   [](std::uint32_t version) { return tag_of(version); });
    for (std::uint32_t slot = 0; table_->live().size() != table_->slots() && slot < table_->slots(); ++slot)
      if (!table_->occupied(slot)) tags_[slot] = 0;
  }

  // Components that go together tend to have the same owners in the same order, and then a comparison checks them.
  RowSpan span_at(const Set& pool, std::size_t position, std::size_t count, const void* values) {
    const std::span<const Id> ids(pool.data() + position, count);
    for (std::size_t next = position + count; next < std::min(position + 2 * count, pool.size()); next += 16)
      prefetch(pool.data() + next);
    const auto same_in = [&](const Set& other, std::size_t good) {
      return position + count <= good && std::memcmp(ids.data(), other.data() + position, ids.size_bytes()) == 0;
    };
    if (same_in(*entities_, table_->live().size()))
      return {table_->live().subspan(position, count), values, true, true};
    if (checked_.pool != &pool) checked_before_ = std::exchange(checked_, {&pool, 0});
    const bool known = checked_before_.pool != nullptr && same_in(*checked_before_.pool, checked_before_.positions);
    const RowSpan span = span_of(ids, values, known);
    if (span.owners_checked && position == checked_.positions) checked_.positions += count;
    return span;
  }

  // A row under an old version of its entity gets no slot at all, which fails the save.
  RowSpan span_of(std::span<const Id> ids, const void* values, bool known = false) {
    if (tags_.empty()) make_tags();
    owners_.resize(ids.size());
    found_tags_.resize(ids.size());
    std::uint32_t* const slots = owners_.data();
    std::uint8_t* const found = found_tags_.data();
    const std::uint32_t count = table_->slots();
    std::uint32_t doubt = 0;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      slots[i] = static_cast<std::uint32_t>(entt::to_entity(ids[i]));
      doubt |= slots[i] >= count ? 1U : 0U;
    }
    if (doubt != 0 || known) return {owners_, values, false, known};
    // The look-ups have a loop of their own, so that many cache misses overlap and the other loops are vectorised.
    gather(tags_, owners_, found);
    for (std::size_t i = 0; i < ids.size(); ++i) doubt |= found[i] ^ (entt::to_version(ids[i]) + 1U);
    for (std::size_t i = 0; doubt != 0 && i < ids.size(); ++i)
      if (table_->at(slots[i]).generation != entt::to_version(ids[i])) slots[i] = Entity::null_index;
    return {owners_, values, false, doubt == 0};
  }

  const Set* entities_ = nullptr;
  const EntityTable* table_ = nullptr;
  std::vector<Viewed> viewed_;
  std::size_t viewed_count_ = 0;
  Checked checked_;
  Checked checked_before_;
  Buffer<std::uint8_t> tags_;
  Buffer<std::uint8_t> found_tags_;
  Buffer<std::uint32_t> owners_;
};

}  // namespace ecsnap::detail
