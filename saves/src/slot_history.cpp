#include "slot_history.hpp"

#include <algorithm>
#include <chrono>
#include <set>

#include "ecsnap/archive/detail/checksum.hpp"
#include "ecsnap/core/detail/parse.hpp"
#include "source.hpp"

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

std::optional<Lineage> lineage_of(std::string_view record, const std::vector<Slot>& slots) {
  const auto number = parse_whole<std::uint64_t>(record);
  if (!number) return Lineage::parse(record);
  // It is of release 1.0, and stands for the later autosaves of its history too.
  const auto inferred = [](const Slot& one) { return one.lineage && one.lineage->place == 0; };
  for (const Slot& slot : slots) {
    if (!inferred(slot) || slot.number != *number) continue;
    for (const Slot& later : slots)
      if (inferred(later) && later.lineage && slot.lineage && later.lineage->follows(*slot.lineage))
        return later.lineage;
  }
  return std::nullopt;
}

// The save that the player leaves behind, by going on from `base` or by starting a new game. It may be null.
const Lineage* left_behind(const std::vector<Slot>& slots, const std::optional<Lineage>& base, std::uint64_t place) {
  const Lineage* newest_own = nullptr;
  for (const Slot& slot : slots) {
    if (!slot.lineage || slot.lineage->place != place) continue;
    if (!base || slot.lineage->follows(*base)) return &*slot.lineage;
    if (newest_own == nullptr) newest_own = &*slot.lineage;
  }
  if (base) return base->place == place ? newest_own : nullptr;
  // The saves of release 1.0 do not say whose they are, so a sole history of them is taken for this machine's.
  const std::vector<const Slot*> newest = newest_of_histories(slots);
  if (newest.size() != 1) return nullptr;
  const std::optional<Lineage>& sole = newest.front()->lineage;
  return sole && sole->place == 0 ? &*sole : nullptr;
}

void forget_old_lines(Lineage& lineage, const std::vector<Slot>& slots, const std::optional<Lineage>& base) {
  std::set<std::uint64_t> needed;
  if (base) needed.insert(base->line);
  for (const Slot& slot : slots)
    if (slot.lineage) needed.insert(slot.lineage->line);
  std::vector<std::pair<std::uint64_t, std::uint64_t>> absent;
  for (const auto& [line, last] : lineage.earlier)
    if (!needed.contains(line)) absent.emplace_back(last, line);
  std::ranges::sort(absent, std::greater());
  for (std::size_t i = most_absent_lines; i < absent.size(); ++i) lineage.earlier.erase(absent[i].second);
}

// It need only differ from every other line's, so any reading of a clock will do.
std::uint64_t new_line_id(std::uint64_t place, std::uint64_t number) {
  const std::string seed = concat(std::chrono::system_clock::now().time_since_epoch().count(), " ",
                                  std::chrono::steady_clock::now().time_since_epoch().count(), " ", number);
  return checksum(bytes_of(seed), place);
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
  std::vector<Slot*> unclaimed;
  for (Slot& slot : slots) {
    if (!slot.info.autosave || slot.lineage || slot.info.error) continue;
    const Result<std::uint64_t> id = public_call(slot.info.path, [&] { return content_id_of(slot.info.path); });
    if (!id && id.error().code == ErrorCode::out_of_memory) return failure(id.error());
    if (!id) {
      slot.info.error = id.error();
      continue;
    }
    const Lineage alone{.number = slot.number, .line = *id};
    if (!any_follows(slots, alone)) unclaimed.push_back(&slot);
    slot.lineage = alone;
  }
  for (std::size_t i = unclaimed.size(); i > 1; --i) {
    Slot& later = *unclaimed[i - 2];
    const Slot& earlier = *unclaimed[i - 1];
    if (later.lineage && earlier.lineage && seems_to_follow(later, earlier, unclaimed.size() > autosaves))
      later.lineage->follow(*earlier.lineage);
  }
  return {};
}

Lineage next_lineage(const std::vector<Slot>& slots, const std::filesystem::path& folder, std::uint64_t number,
                     std::string_view origin, const SlotMemory::Last& last) {
  const std::uint64_t place = checksum(bytes_of(machine_name() + " " + lasting_name(resolved_path(folder)))) | 1;
  const std::optional<Lineage> remembered = lineage_of(last.record, slots);
  std::optional<Lineage> base = lineage_of(origin, slots);
  // A world goes on naming its origin after it has been saved.
  if (remembered && (!base || remembered->follows(*base))) base = remembered;
  const Lineage* previous = left_behind(slots, base, place);

  const bool same_line = last.written && remembered && previous != nullptr && previous->line == remembered->line &&
                         previous->number == remembered->number;
  Lineage next{number, same_line ? previous->line : new_line_id(place, number), place};
  if (base) next.follow(*base);
  if (previous != nullptr) next.follow(*previous);
  forget_old_lines(next, slots, base);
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
