// The part of WorldEncoder for a world that has several pools of one key: a typed one, and kept ones. A file has one
// pool for a key, so they share it where their rows are alike, and are otherwise set aside for a load to join.
#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "worlds/world_encoder.hpp"

namespace ecsnap::detail {

Result<void> WorldEncoder::join_sources() {
  std::vector<MigrationInfo> marked;
  std::set<const Component*> registered_late;
  bool any_kept = false;
  for (const Source& source : sources_) {
    const KeptData* kept = source.view.kept;
    any_kept |= kept != nullptr;
    if (kept == nullptr || kept->held) continue;
    if (const Component* component = table_of(registries_->components).find(kept->info.id))
      registered_late.insert(component);
    if (auto migration = migration_of_entities(kept->info); migration && kept->info.id == due_marks)
      marked.push_back(std::move(*migration));
  }

  std::vector<std::uint32_t> marks;
  bool moved = false;
  for (auto first = sources_.begin(); first != sources_.end();) {
    const PoolKey wanted = first->key();
    const std::span group(
        first, std::find_if(first + 1, sources_.end(), [&](const Source& one) { return one.key() != wanted; }));
    first += std::ssize(group);
    if (group.size() > 1) {
      std::ranges::sort(group, {},
                        [](const Source& one) { return one.live != nullptr ? 0 : one.view.kept->twin + 1ULL; });
      if (group[1].live != nullptr) {
        return fail(
            ErrorCode::conflict, name_of(wanted),
            " is in the world twice: as its type and as its stand-in; remove the stand-in, which only files hold");
      }
      find_replaced(group, marks, static_cast<std::uint32_t>(first - sources_.begin()));
    }
    if (!any_kept && !past_.behind) continue;

    std::optional<PoolInfo> own;  // The pool that has the key in the file.
    std::size_t asides = 0;
    for (Source& source : group) {
      OwnPast past;
      if (source.live == nullptr) {
        past = source.view.kept->past;
      } else {
        const Component& stored = source.live->stored();
        past.done = past_.ahead(stored.owner, registered_late.contains(&stored), marked);
      }
      if (past.empty() && group.size() == 1) break;
      moved = true;
      if (source.rows == 0) {
        source.view.holes = {};
        continue;
      }
      PoolInfo info;
      source.describe(info);
      if (past.empty() && !own) {
        own = std::move(info);
      } else if (past.empty() && same_layout(*own, info)) {
        source.follows = true;
      } else {
        source.aside = aside_name(info.id, info.instance, past, asides++);
      }
    }
  }
  if (!moved) return {};
  std::erase_if(sources_, [](const Source& one) { return one.rows == 0 && one.view.holes.empty(); });
  std::ranges::stable_sort(sources_, {}, &Source::key);
  return {};
}

// An entity has one row of a pool. A typed value was added after the kept one, and replaces it as `add` would.
void WorldEncoder::find_replaced(std::span<Source> group, std::vector<std::uint32_t>& marks, std::uint32_t mark) const {
  marks.resize(std::max<std::size_t>(entities_->slot_count(), 1));
  const auto claim_rows = [&](Source& source) {
    std::vector<std::uint32_t> replaced;
    for (std::size_t row = 0; row < source.view.size;) {
      const RowSpan span = source.view.rows(row);
      for (const std::uint32_t owner : span.owners) {
        if (owner < marks.size() && takes(source, owner) && std::exchange(marks[owner], mark) == mark)
          replaced.push_back(owner);
      }
      row += std::max<std::size_t>(span.owners.size(), 1);
    }
    if (replaced.empty()) return;
    std::ranges::sort(replaced);
    source.rows -= std::min(source.rows, replaced.size());
    source.replaced = std::move(replaced);
    source.view.holes = {};
  };
  // A bound resource is always there, so it does not say that the game has replaced the held one.
  const PoolView& typed = group[0].view;
  const Pool* pool = group[0].live != nullptr && typed.resource && group[1].view.kept->held
                         ? state_of(world_->annex()).pools.find(group[0].live->type->id, typed.instance, true)
                         : nullptr;
  const bool bound = pool != nullptr && pool->borrowed();
  for (Source& source : group.subspan(bound ? 1 : 0)) claim_rows(source);
  if (bound) claim_rows(group[0]);
}

// Rows that were kept before their type was registered are the oldest. Held rows go back to where they stood.
void WorldEncoder::add_stretches(std::size_t first, std::size_t end) {
  const auto add = [&](std::size_t source, std::size_t rows) {
    if (rows != 0) stretches_.push_back({source, rows});
  };
  if (end == first + 1) return add(first, sources_[first].rows);
  std::size_t typed_left = sources_[first].live != nullptr ? sources_[first].rows : 0;
  std::size_t done = 0;
  for (std::size_t i = first; i < end; ++i) {
    const KeptData* kept = sources_[i].view.kept;
    if (kept == nullptr) continue;
    std::size_t left = sources_[i].rows;
    for (auto place = kept->places.begin(); place != kept->places.end() && left != 0; ++place) {
      const std::size_t before = std::min(typed_left, *place - std::min<std::size_t>(*place, done));
      add(first, before);
      add(i, 1);
      typed_left -= before;
      done += before + 1;
      --left;
    }
    if (kept->held && left != 0) {
      add(first, typed_left);
      done += std::exchange(typed_left, 0);
    }
    add(i, left);
    done += left;
  }
  add(first, typed_left);
}

}  // namespace ecsnap::detail
