#include "entt_owners.hpp"

#include <algorithm>

#include "ecsnap/core/adapter_support.hpp"
#include "ecsnap/core/workers.hpp"

namespace ecsnap::entt_adapter {
namespace {

constexpr std::size_t pages_in_job = 16;
// Looking up one owner costs about as much as comparing this many entries.
constexpr std::size_t entries_per_row = 32;

/// One page of the entities, and the same page of several pools.
struct Pages {
  static constexpr std::size_t most = 8;
  using Counts = std::array<std::uint32_t, most>;

  const void* entities = nullptr;
  std::size_t entries = 0;
  std::size_t count = 0;
  std::array<const void*, most> pools{};
};

// An entry holds a place where an identifier has its index. The pools take turns, so that all their pages are on their
// way from memory at once.
template <class Word>
Pages::Counts count_live_entries(const IdLayout ids, const Pages* pages, std::uint32_t live) {
  constexpr std::size_t turn = 128;
  constexpr Word matches_none = 1;
  const auto versions = static_cast<Word>(ids.join(0, ids.version_mask));
  std::array<Word, turn> wanted;
  Pages::Counts counts{};
  const auto take_turn = [&](std::size_t first, auto size) {
    for (std::size_t i = 0; i < size; ++i) {
      const Word entity = word_at<Word>(pages->entities, first + i);
      wanted[i] = ids.index(entity) < live ? static_cast<Word>(entity & versions) : matches_none;
    }
    for (std::size_t pool = 0; pool < pages->count; ++pool) {
      const std::byte* const entries = static_cast<const std::byte*>(pages->pools[pool]) + first * sizeof(Word);
      for (std::size_t at = 0; first + 3 * turn <= pages->entries && at < turn * sizeof(Word); at += 64)
        adapter_support::prefetch(entries + 2 * turn * sizeof(Word) + at);
      std::uint32_t alive = 0;
      for (std::size_t i = 0; i < size; ++i) alive += (word_at<Word>(entries, i) & versions) == wanted[i] ? 1 : 0;
      counts[pool] += alive;
    }
  };
  std::size_t first = 0;
  for (; first + turn <= pages->entries; first += turn) take_turn(first, std::integral_constant<std::size_t, turn>());
  take_turn(first, pages->entries - first);
  return counts;
}

}  // namespace

void OwnerCheck::run(std::size_t slot_count) {
  const std::size_t job_size = pages_in_job * store_.registry.facts.sparse_page;
  std::size_t bytes = 0;
  for (Pool& pool : pools_) {
    pool.compared = pool.rows * entries_per_row >= slot_count;
    bytes += pool.compared ? slot_count * store_.ids.size : 0;
  }
  const std::size_t jobs = bytes == 0 ? 0 : (slot_count + job_size - 1) / job_size;
  counts_.clear();
  counts_.extend_zeroed(jobs * pools_.size());
  const auto count = [&](std::size_t job) {
    count_alive(job * job_size, std::min((job + 1) * job_size, slot_count), &counts_[job * pools_.size()]);
  };
  share_out(store_.threads, jobs, bytes, std::cref(count));
  for (std::size_t i = 0; i < counts_.size(); ++i) pools_[i % pools_.size()].alive += counts_[i];
}

void OwnerCheck::count_alive(std::size_t first_index, std::size_t end_index, std::uint32_t* counts) const {
  const IRegistry& registry = store_.registry;
  const std::size_t page_size = registry.facts.sparse_page;
  const auto live = static_cast<std::uint32_t>(registry.live_count());
  for (std::size_t first = first_index; first < end_index; first += page_size) {
    Pages pages{registry.sparse_page(registry.entity_set(), first / page_size), std::min(page_size, end_index - first)};
    for (std::size_t next = 0; pages.entities != nullptr && next < pools_.size();) {
      std::array<std::size_t, Pages::most> numbers{};
      for (pages.count = 0; next < pools_.size() && pages.count < Pages::most; ++next) {
        const void* page = pools_[next].compared ? registry.sparse_page(pools_[next].set, first / page_size) : nullptr;
        if (page == nullptr) continue;
        numbers[pages.count] = next;
        pages.pools[pages.count++] = page;
      }
      const Pages::Counts alive = with_word(store_.ids, [&]<class Word>(Word) {
        return adapter_support::vectorised<&count_live_entries<Word>>(store_.ids, &pages, live);
      });
      for (std::size_t i = 0; i < pages.count; ++i) counts[numbers[i]] += alive[i];
    }
  }
}

}  // namespace ecsnap::entt_adapter
