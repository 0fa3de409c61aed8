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

void Rows::forget_views() noexcept {
  viewed_count_ = 0;
  check_.clear();
  has_checked_ = false;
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
    // EnTT 3.12's `compact` can leave holes that are in no list.
    if (registry_.facts.version < 313 && count_rows(set) + one.holes.size() != owners.size) {
      one.holes.clear();
      for (std::uint32_t at = 0; at < owners.size; ++at)
        if (ids_.version(id_at(ids_, owners, at)) == ids_.version_mask) one.holes.push_back(at);
    }
  }
  one.rows_before = one.holes;
  std::ranges::sort(one.rows_before);
  for (std::uint32_t i = 0; i < one.rows_before.size(); ++i) one.rows_before[i] -= i;
  check_.add(set, owners.size - one.holes.size());
  const auto rows = [this, number = viewed_count_++](std::size_t first) { return rows_of(number, first); };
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

RowSpan Rows::rows_of(std::size_t number, std::size_t first) {
  if (!has_checked_) check_.run(table_->slot_count());
  has_checked_ = true;
  const Viewed& one = viewed_[number];
  const IdSpan all = registry_.owners(one.set);
  const std::uint32_t* next_hole = std::upper_bound(one.rows_before.begin(), one.rows_before.end(), first);
  const std::size_t position = first + static_cast<std::size_t>(next_hole - one.rows_before.begin());
  const auto [values, in_page] = values_at(*one.ops, one.type.value(), one.set, position);
  const std::size_t end = next_hole == one.rows_before.end() ? all.size - one.holes.size() : *next_hole;
  const IdSpan ids = part_of(ids_, all, position, std::min(in_page, end - first));
  // The processor's own prefetching starts afresh, and slowly, with each page of memory.
  const std::size_t next_end = std::min(position + 2 * ids.size, all.size) * ids_.size;
  for (std::size_t next = (position + ids.size) * ids_.size; next < next_end; next += 64)
    adapter_support::prefetch(static_cast<const std::byte*>(all.data) + next);
  if (!check_.vouches_for(number)) return span_of(ids, values);
  owners_.resize(ids.size);
  take_indices(ids_, ids, owners_.data());
  return {owners_, values, false, true};
}

// A row under an old version of its entity gets no slot at all, which fails the save.
RowSpan Rows::span_of(IdSpan ids, const void* values) {
  owners_.resize(ids.size);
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
