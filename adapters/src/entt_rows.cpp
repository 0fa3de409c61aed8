#include "entt_rows.hpp"

#include <algorithm>

#include "ecsnap/core/adapter_support.hpp"

namespace ecsnap::entt_adapter {

std::pair<const void*, std::size_t> values_at(const TypeOps& ops, TypeId type, const void* set, std::size_t position) {
  if (ops.page_size == 0) {
    alignas(256) static std::byte no_values[4096];
    return {no_values, std::max<std::size_t>(std::min<std::size_t>(sizeof no_values / type.size(), 1024), 1)};
  }
  const auto* page = static_cast<const std::byte*>(ops.page(set, position / ops.page_size));
  return {page + position % ops.page_size * type.size(), ops.page_size - position % ops.page_size};
}

void Rows::begin(const EntityTable& table) noexcept {
  table_ = &table;
  handles_.use(table);
  checked_ = checked_before_ = {};
}

bool Rows::has_view(const void* set) const noexcept {
  return std::ranges::count(std::span(viewed_).first(viewed_count_), set, &Viewed::set) != 0;
}

PoolView Rows::view(const Place& place, const void* set) {
  Viewed& one = viewed_count_ < viewed_.size() ? viewed_[viewed_count_] : viewed_.emplace_back();
  const IdSpan owners = registry_.owners(set);
  one.ops = &place.binding->ops;
  one.type = place.type.id();
  one.set = set;
  one.holes.clear();
  if (registry_.deletes_in_place(set)) {
    for (std::size_t at = registry_.first_hole(set); at < owners.size; at = ids_.index(id_at(ids_, owners, at)))
      one.holes.push_back(static_cast<std::uint32_t>(at));
  }
  one.rows_before = one.holes;
  std::ranges::sort(one.rows_before);
  for (std::uint32_t i = 0; i < one.rows_before.size(); ++i) one.rows_before[i] -= i;
  const auto rows = [this, number = viewed_count_++](std::size_t first) { return rows_of(viewed_[number], first); };
  return {.type = one.type,
          .size = owners.size - one.holes.size(),
          .rows = rows,
          .instance = place.name,
          .holes = one.holes};
}

std::size_t Rows::count_rows(const void* set) const {
  const IdSpan owners = registry_.owners(set);
  if (!registry_.deletes_in_place(set)) return owners.size;
  std::size_t rows = 0;
  for (std::size_t i = 0; i < owners.size; ++i)
    rows += ids_.version(id_at(ids_, owners, i)) != ids_.version_mask ? 1 : 0;
  return rows;
}

RowSpan Rows::owners_only(const void* set, std::size_t first) {
  const IdSpan owners = registry_.owners(set);
  present_.clear();
  for (std::size_t i = 0; i < owners.size; ++i)
    if (const std::uint64_t id = id_at(ids_, owners, i); ids_.version(id) != ids_.version_mask) present_.add(id);
  return span_of(part_of(ids_, present_.span(), first, present_.span().size - first), nullptr);
}

RowSpan Rows::rows_of(const Viewed& one, std::size_t first) {
  const std::uint32_t* next_hole = std::upper_bound(one.rows_before.begin(), one.rows_before.end(), first);
  const std::size_t position = first + static_cast<std::size_t>(next_hole - one.rows_before.begin());
  const auto [values, count] = values_at(*one.ops, one.type.value(), one.set, position);
  const std::size_t end =
      next_hole == one.rows_before.end() ? registry_.owners(one.set).size - one.holes.size() : *next_hole;
  return span_at(one.set, position, std::min(count, end - first), values);
}

std::span<const std::byte> Rows::bytes_of(IdSpan ids) const noexcept {
  return {static_cast<const std::byte*>(ids.data), ids.size * ids_.size};
}

void Rows::take_slots(IdSpan ids) {
  if (ids_.size == 4) return handles_.take_slots(bytes_of(ids), owners_.data());
  for (std::size_t i = 0; i < ids.size; ++i) owners_[i] = ids_.index(id_at(ids_, ids, i));
}

// Components that go together tend to have the same owners in the same order, and then a comparison checks them.
RowSpan Rows::span_at(const void* set, std::size_t position, std::size_t count, const void* values) {
  const IdSpan own = registry_.owners(set);
  const IdSpan ids = part_of(ids_, own, position, count);
  const auto look_ahead = [&](IdSpan all) {
    const std::span<const std::byte> bytes = bytes_of(all);
    const std::size_t end = std::min((position + 2 * count) * ids_.size, bytes.size());
    for (std::size_t next = (position + count) * ids_.size; next < end; next += 64)
      adapter_support::prefetch(bytes.data() + next);
  };
  const auto same_in = [&](IdSpan other, std::size_t good) {
    const bool same = position + count <= good &&
                      std::memcmp(ids.data, part_of(ids_, other, position, count).data, count * ids_.size) == 0;
    if (same) look_ahead(other);
    return same;
  };
  look_ahead(own);
  if (same_in(registry_.entities(), table_->live().size()))
    return {table_->live().subspan(position, count), values, true, true};
  if (checked_.set != set) checked_before_ = std::exchange(checked_, {set, 0});
  const bool known =
      checked_before_.set != nullptr && same_in(registry_.owners(checked_before_.set), checked_before_.positions);
  owners_.resize(count);
  if (known) take_slots(ids);
  const RowSpan span = known ? RowSpan{owners_, values, false, true} : span_of(ids, values);
  if (span.owners_checked && position == checked_.positions) checked_.positions += count;
  return span;
}

// A row under an old version of its entity gets no slot at all, which fails the save.
RowSpan Rows::span_of(IdSpan ids, const void* values) {
  owners_.resize(ids.size);
  if (ids_.size == 4 && handles_.check_slots(bytes_of(ids), owners_.data())) return {owners_, values, false, true};
  bool alive = true;
  with_word(ids_, [&, layout = ids_]<class Word>(Word) {
    for (std::size_t i = 0; i < ids.size; ++i) {
      const Word id = word_at<Word>(ids.data, i);
      const Entity owner{layout.index(id), layout.version(id)};
      const bool found = table_->alive(owner);
      owners_[i] = found || !table_->occupied(owner.index) ? owner.index : Entity::null_index;
      alive &= found;
    }
  });
  return {owners_, values, false, alive};
}

}  // namespace ecsnap::entt_adapter
