#include "unnamed_values.hpp"

#include <algorithm>
#include <bit>

#include "conversions.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

// Mostly single bits, with gaps between them: any plain enumeration has 1, 2 and 4 too.
bool are_flags(std::span<const Schema::Enumerator> enumerators) {
  std::uint64_t bits = 0;
  for (const Schema::Enumerator& one : enumerators)
    if (std::has_single_bit(one.value)) bits |= one.value;
  const std::uint64_t highest = std::bit_floor(bits);
  const auto below = static_cast<std::uint64_t>(std::ranges::count_if(
      enumerators, [&](const Schema::Enumerator& one) { return one.value != 0 && one.value <= highest; }));
  const auto flags = static_cast<std::uint64_t>(std::popcount(bits));
  return flags >= 2 && 2 * flags >= below && below < highest;
}

// Calls `visit(stored flag, today's enumerator or null)` for each of `bits` that has a name, with the first such name.
template <class Visit>
void each_flag(const Schema::Node& stored, const TypeInfo& type, std::uint64_t bits, Visit visit) {
  for (const Schema::Enumerator& flag : stored.enumerators) {
    if (!std::has_single_bit(flag.value) || (bits & flag.value) == 0) continue;
    bits &= ~flag.value;
    visit(flag, find_enumerator(type.data(), flag.name));
  }
}

template <class... Why>
auto refuse_unnamed(std::uint64_t number, const Why&... why) {
  return fail(ErrorCode::incompatible, "it is stored as ", number, ", which had no name, and ", why...,
              "; keep the old numbers, or load the field as an integer and migrate it");
}

Result<std::uint64_t> combine_flags(const Schema::Node& stored, const TypeInfo& type, std::uint64_t number) {
  std::uint64_t combined = 0;
  std::uint64_t left = number;
  const Schema::Enumerator* lost = nullptr;
  each_flag(stored, type, number, [&](const Schema::Enumerator& flag, const Schema::Enumerator* own) {
    left &= ~flag.value;
    if (own != nullptr && std::has_single_bit(own->value)) {
      combined |= own->value;
    } else {
      lost = &flag;
    }
  });
  if (lost != nullptr) return refuse_unnamed(number, "its flag ", quote(lost->name), " is no flag of ", type.name());
  if (left != 0) return refuse_unnamed(number, "only some of its bits are flags, which have moved in ", type.name());
  return combined;
}

}  // namespace

std::uint64_t moved_flags(const Schema::Node& stored, const TypeInfo& type) {
  if (!are_flags(stored.enumerators) && !are_flags(type.data().enumerators)) return 0;
  std::uint64_t moved = 0;
  each_flag(stored, type, UINT64_MAX, [&](const Schema::Enumerator& flag, const Schema::Enumerator* own) {
    if (own == nullptr || own->value != flag.value) moved |= flag.value;
  });
  return moved;
}

Result<std::uint64_t> renumber_unnamed(const Schema::Node& stored, const TypeInfo& type, std::uint64_t number) {
  if ((number & moved_flags(stored, type)) != 0) return combine_flags(stored, type, number);
  const auto& today = type.data().enumerators;
  const auto own = std::ranges::find(today, number, &Schema::Enumerator::value);
  if (own == today.end() || std::ranges::count(stored.enumerators, own->name, &Schema::Enumerator::name) == 0)
    return number;
  return refuse_unnamed(number, quote(own->name), " of ", type.name(), " has moved to that number");
}

}  // namespace ecsnap::detail
