#include "ecsnap/core/detail/row_index.hpp"

#include <algorithm>

#include "ecsnap/core/detail/pool.hpp"

namespace ecsnap::detail {
namespace {

// What listing a row costs, in searches that miss.
constexpr std::uint64_t misses_per_row = 2;
// The links that are worth keeping to save looking at one pool again.
constexpr std::size_t links_per_pool = 16;

bool is_costly(const Pool& pool, std::uint64_t misses) { return misses >= misses_per_row * pool.size(); }

}  // namespace

void RowIndex::find(Pools pools, std::uint32_t slot, std::uint32_t slot_count, std::vector<std::uint32_t>& found) {
  for (; known_pools_ < pools.size(); ++known_pools_)
    if (!pools[known_pools_]->resource()) searched_.push_back({static_cast<std::uint32_t>(known_pools_), 0});

  found.clear();
  bool any_costly = false;
  for (Searched& one : searched_) {
    const Pool& pool = *pools[one.position];
    if (pool.row_of(slot) != Pool::absent) {
      found.push_back(one.position);
    } else {
      any_costly |= is_costly(pool, ++one.misses);
    }
  }
  misses_ += searched_.size() - found.size();

  const std::uint32_t first = slot < first_links_.size() ? first_links_[slot] : 0;
  for (std::uint32_t link = first; link != 0; link = links_[link - 1].next) {
    const std::uint32_t position = links_[link - 1].position;
    if (pools[position]->row_of(slot) != Pool::absent) found.push_back(position);
  }
  // A row that was removed and added again has two links.
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());

  // The first listing pays for a number for each slot too.
  if (any_costly && misses_ >= slot_count) list_costly_pools(pools);
}

void RowIndex::list_costly_pools(Pools pools) {
  for (std::size_t i = searched_.size(); i-- != 0;) {
    const Searched one = searched_[i];
    Pool& pool = *pools[one.position];
    if (!is_costly(pool, one.misses)) continue;
    ScopeExit start_again([&] { clear(); });
    listed_.push_back(&pool);
    count_rows_at_ += pool.size();
    for (const std::uint32_t owner : pool.owners()) link(one.position, owner);
    pool.report_rows_to(*this, one.position);
    start_again.dismiss();
    searched_[i] = searched_.back();
    searched_.pop_back();
  }
}

void RowIndex::add(std::uint32_t position, std::uint32_t slot) {
  if (used_links_ >= count_rows_at_ && mostly_stale()) return clear();
  link(position, slot);
}

void RowIndex::link(std::uint32_t position, std::uint32_t slot) {
  if (slot >= first_links_.size()) first_links_.extend_zeroed(std::size_t{slot} + 1 - first_links_.size());
  if (free_link_ == 0) {
    if (links_.size() == UINT32_MAX) fail_allocation();
    links_.push_back({});
    free_link_ = static_cast<std::uint32_t>(links_.size());
  }
  const std::uint32_t number = free_link_;
  Link& taken = links_[number - 1];
  free_link_ = taken.next;
  taken = {position, first_links_[slot]};
  first_links_[slot] = number;
  ++used_links_;
}

bool RowIndex::mostly_stale() noexcept {
  // The slack pays for this count, and for building the index again.
  const std::size_t slack = links_per_pool * known_pools_ + first_links_.size();
  std::size_t rows = 0;
  for (const Pool* pool : listed_) rows += pool->size();
  count_rows_at_ = used_links_ + used_links_ / 2 + slack;
  return used_links_ > 2 * rows + slack;
}

void RowIndex::prune(Pools pools, std::uint32_t slot) noexcept {
  if (slot >= first_links_.size()) return;
  for (std::uint32_t* number = &first_links_[slot]; *number != 0;) {
    Link& one = links_[*number - 1];
    if (pools[one.position]->row_of(slot) != Pool::absent) {
      number = &one.next;
      continue;
    }
    const std::uint32_t freed = std::exchange(*number, one.next);
    one.next = std::exchange(free_link_, freed);
    --used_links_;
  }
}

void RowIndex::clear() noexcept {
  for (Pool* pool : listed_) pool->stop_reporting_rows();
  known_pools_ = 0;
  searched_.clear();
  listed_.clear();
  first_links_.clear();
  links_.clear();
  free_link_ = 0;
  used_links_ = 0;
  count_rows_at_ = 0;
  misses_ = 0;
}

}  // namespace ecsnap::detail
