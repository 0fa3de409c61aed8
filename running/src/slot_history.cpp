#include "slot_history.hpp"

#include <algorithm>
#include <chrono>
#include <set>
#include <utility>

#include "ecsnap/archive/detail/checksum.hpp"
#include "ecsnap/core/detail/parse.hpp"
#include "snapshots/sources.hpp"

namespace ecsnap::detail {
namespace {

// Of lines that have no save in the folder. If a forgotten one's saves come back, they count as another history.
constexpr std::size_t most_absent_lines = 64;
// More than copying a folder takes, which leaves its files' times in any order.
constexpr std::chrono::minutes time_tolerance(10);

bool any_follows(const std::vector<Slot>& slots, const Lineage& lineage) {
  return std::ranges::any_of(slots, [&](const Slot& one) { return one.lineage && one.lineage->follows(lineage); });
}

// The end of a file has an id of all its content, which stays the same on every machine.
Result<std::uint64_t> content_id_of(const std::filesystem::path& path) {
  ECSNAP_TRY_VALUE(file, File::open(path));
  ECSNAP_TRY_VALUE(end, read_file_end(file));
  return checksum(end);
}

// One machine's autosaves get later as their numbers rise. Named saves leave gaps among those numbers too, so a gap
// counts only where there are more autosaves than one machine keeps.
bool seems_to_follow(const Slot& later, const Slot& earlier, bool crowded) {
  if (earlier.info.written > later.info.written && earlier.info.written - time_tolerance > later.info.written)
    return false;
  return !crowded || later.number == earlier.number + 1;
}

// Whether another of these saves has the same number, which only a second machine can have given it.
bool has_twin(const std::vector<Slot*>& saves, const Slot& slot) {
  return std::ranges::any_of(saves, [&](const Slot* one) {
    return one->number == slot.number && one->lineage && slot.lineage && one->lineage->line != slot.lineage->line;
  });
}

void follow(Slot& later, const Slot& earlier) {
  if (later.lineage && earlier.lineage) later.lineage->follow(*earlier.lineage);
}

// Links each of release 1.0's autosaves, oldest first, to the one before it. Nothing shows which of two twins a later
// save goes on from, unless that is a twin too: a drive renames the files of one machine.
void link_autosaves(const std::vector<Slot*>& autosaves, bool crowded) {
  std::size_t before = 0;  // The saves from here up to `same` have the next lower number.
  std::size_t same = 0;
  for (std::size_t i = 0; i < autosaves.size(); ++i) {
    Slot& later = *autosaves[i];
    if (later.number != autosaves[same]->number) before = std::exchange(same, i);
    for (std::size_t k = before; k < same; ++k) {
      const Slot& earlier = *autosaves[k];
      const bool undecided =
          has_twin(autosaves, earlier) && (!has_twin(autosaves, later) || later.info.autosave != earlier.info.autosave);
      if (!undecided && seems_to_follow(later, earlier, crowded)) follow(later, earlier);
    }
  }
}

// A named save is never rotated, so any higher number may follow it. One above every autosave may go on from the last.
void link_named_saves(const std::vector<Slot*>& named, const std::vector<Slot*>& autosaves, bool crowded) {
  const auto follow_lower = [&](Slot& later) {
    const auto end = std::ranges::lower_bound(named, later.number, {}, &Slot::number);
    if (end != named.begin()) follow(later, **std::prev(end));
  };
  for (Slot* one : named) follow_lower(*one);
  for (Slot* one : autosaves) follow_lower(*one);
  if (autosaves.empty() || has_twin(autosaves, *autosaves.back())) return;
  const Slot& last = *autosaves.back();
  for (Slot* one : named)
    if (one->number > last.number && seems_to_follow(*one, last, crowded)) follow(*one, last);
}

// All that is known of a save of release 1.0 from its record, which is only a number. Every later save follows this
// too, so that the record still has a meaning once the file has gone.
std::optional<Lineage> stand_in_for(std::string_view record) {
  const auto number = parse_whole<std::uint64_t>(record);
  return number ? std::optional(Lineage{.number = *number, .line = *number}) : std::nullopt;
}

std::optional<Lineage> lineage_of(std::string_view record, const std::vector<Slot>& slots) {
  std::optional<Lineage> stand_in = stand_in_for(record);
  if (!stand_in) return Lineage::parse(record);
  const Lineage* found = nullptr;
  for (const Slot& slot : slots) {
    if (!slot.lineage || slot.lineage->place != 0 || slot.number != stand_in->number) continue;
    if (found != nullptr && found->line != slot.lineage->line) return stand_in;
    found = &*slot.lineage;
  }
  if (found == nullptr) return stand_in;
  // It stands for the later saves of its history too, unless that forks.
  const Lineage* newest = nullptr;
  for (const Slot& slot : slots) {
    if (!slot.lineage || slot.lineage->place != 0 || !slot.lineage->follows(*found)) continue;
    if (newest == nullptr) newest = &*slot.lineage;
    if (!newest->follows(*slot.lineage)) return *found;
  }
  return newest != nullptr ? *newest : *found;
}

// It need only differ from every other line's, so any reading of a clock will do.
std::uint64_t new_line_id(std::uint64_t place, std::uint64_t number) {
  const std::string seed = concat(std::chrono::system_clock::now().time_since_epoch().count(), " ",
                                  std::chrono::steady_clock::now().time_since_epoch().count(), " ", number);
  return checksum(bytes_of(seed), place);
}

// The save that a world goes on from. Empty for a new game.
std::optional<Lineage> base_of(const std::vector<Slot>& slots, std::string_view origin, const SlotMemory::Last& last,
                               std::uint64_t place) {
  std::optional<Lineage> remembered = lineage_of(last.record, slots);
  std::optional<Lineage> base = lineage_of(origin, slots);
  if (!remembered) return base;
  // The player may have turned down the other machine's save, so the new one follows no save at all.
  if (!base) return last.contested && remembered->place != place ? Lineage{.line = new_line_id(place, 0)} : remembered;
  // A world goes on naming its origin after it has been saved.
  return last.written && remembered->follows(stand_in_for(origin).value_or(*base)) ? remembered : base;
}

// The save that the player leaves behind, by going on from `base` or by starting a new game. It may be null.
const Lineage* left_behind(const std::vector<Slot>& slots, const std::optional<Lineage>& base, std::uint64_t place) {
  const Lineage* newest_own = nullptr;
  for (const Slot& slot : slots) {
    if (!slot.lineage || slot.lineage->place != place) continue;
    if (!base || slot.lineage->follows(*base)) return &*slot.lineage;
    if (newest_own == nullptr) newest_own = &*slot.lineage;
  }
  return base && base->place == place ? newest_own : nullptr;
}

void forget_old_lines(Lineage& lineage, const std::vector<Slot>& slots, std::set<std::uint64_t> needed) {
  for (const Slot& slot : slots)
    if (slot.lineage) needed.insert(slot.lineage->line);
  std::vector<std::pair<std::uint64_t, std::uint64_t>> absent;
  for (const auto& [line, last] : lineage.earlier)
    if (!needed.contains(line)) absent.emplace_back(last, line);
  std::ranges::sort(absent, std::greater());
  for (std::size_t i = most_absent_lines; i < absent.size(); ++i) lineage.earlier.erase(absent[i].second);
}

}  // namespace

SlotMemory::Last SlotMemory::get() const {
  const std::lock_guard lock(mutex_);
  return last_;
}

void SlotMemory::set(Last last) noexcept {
  const std::lock_guard lock(mutex_);
  last_ = std::move(last);
}

Result<void> infer_lineages(std::vector<Slot>& slots, std::size_t autosaves) {
  // Those that no save of a later release follows, oldest first.
  std::vector<Slot*> unclaimed_autosaves;
  std::vector<Slot*> unclaimed_named;
  for (auto next = slots.rbegin(); next != slots.rend(); ++next) {
    Slot& slot = *next;
    if (!slot.numbered || slot.lineage || slot.info.error) continue;
    const Result<std::uint64_t> id = public_call(slot.info.path, [&] { return content_id_of(slot.info.path); });
    if (!id && id.error().code == ErrorCode::out_of_memory) return failure(id.error());
    if (!id) {
      slot.info.error = id.error();
      continue;
    }
    const Lineage alone{.number = slot.number, .line = *id};
    if (!any_follows(slots, alone))
      (slot.info.autosave || is_renamed_autosave(slot) ? unclaimed_autosaves : unclaimed_named).push_back(&slot);
    slot.lineage = alone;
  }
  const auto rotated = std::ranges::count_if(unclaimed_autosaves, [](const Slot* one) { return one->info.autosave; });
  const bool crowded = static_cast<std::size_t>(rotated) > autosaves;
  link_autosaves(unclaimed_autosaves, crowded);
  link_named_saves(unclaimed_named, unclaimed_autosaves, crowded);
  return {};
}

Lineage next_lineage(const std::vector<Slot>& slots, const std::filesystem::path& folder, std::uint64_t number,
                     std::string_view origin, const SlotMemory::Last& last) {
  const std::uint64_t place = checksum(bytes_of(machine_name() + " " + lasting_name(resolved_path(folder)))) | 1;
  const std::optional<Lineage> base = base_of(slots, origin, last, place);
  const Lineage* previous = left_behind(slots, base, place);

  const std::optional<Lineage> written = last.written ? Lineage::parse(last.record) : std::nullopt;
  const bool same_line =
      written && previous != nullptr && previous->line == written->line && previous->number == written->number;
  Lineage next{number, same_line ? previous->line : new_line_id(place, number), place};
  if (previous != nullptr) next.follow(*previous);
  std::set<std::uint64_t> needed;
  for (const std::optional<Lineage>& one : {base, stand_in_for(origin)}) {
    if (!one) continue;
    next.follow(*one);
    needed.insert(one->line);
  }
  forget_old_lines(next, slots, std::move(needed));
  return next;
}

std::vector<const Slot*> newest_of_histories(const std::vector<Slot>& slots) {
  std::vector<const Slot*> newest;
  Lineage all;
  for (const Slot& slot : slots) {
    if (!slot.lineage || slot.info.error || all.follows(*slot.lineage)) continue;
    newest.push_back(&slot);
    all.follow(*slot.lineage);
  }
  return newest;
}

}  // namespace ecsnap::detail
