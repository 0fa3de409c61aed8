// Chooses a column's filters by trying them on a sample. Where its values repeat from further apart than a sample
// shows, the codec itself judges between whole candidates.
#include <algorithm>
#include <optional>

#include "column_estimates.hpp"
#include "plain_floats.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::size_t run_length = 32;
constexpr std::size_t fewest_judged_values = 2048;

using enum Filter;
constexpr Recipe as_whole = {whole};
constexpr Recipe as_planes = {planes};
constexpr Recipe for_owners[] = {{run, planes}, {steps, planes}};
// The cheaper to decode comes first. Those from `grid` on are for floats only.
constexpr Recipe for_values[] = {
    {planes},          {common},
    {delta, planes},   {delta, common},
    {grid, planes},    {grid, delta, common},
    {decimal, planes}, {decimal, delta, planes},
};

// An eighth of a short column, so that the search stays a small part of storing it.
template <class U>
std::span<const U> take_sample(std::span<const U> values, Bytes& room) {
  const std::size_t runs = std::clamp<std::size_t>(values.size() / 8, 2 * run_length, largest_sample) / run_length;
  if (values.size() <= runs * run_length) return values;
  U* sample = numbers_in<U>(room, runs * run_length);
  const std::size_t gap = (values.size() - run_length) / (runs - 1);
  for (std::size_t i = 0; i < runs; ++i) std::copy_n(&values[i * gap], run_length, sample + i * run_length);
  return {sample, runs * run_length};
}

struct Choice {
  const Recipe* recipe = &as_planes;
  std::size_t bits = 0;          ///< For each value.
  std::size_t sample_bytes = 0;  ///< 0 for a column of one value.
};

template <class U>
Choice choose(std::span<const U> values, ColumnStyle style, Codec codec, ColumnScratch& scratch) {
  if (values.empty() || std::equal(values.begin() + 1, values.end(), values.begin())) return {};
  const std::span<const U> sample = take_sample(values, scratch.sample);
  const Recipe* best = &as_planes;
  std::size_t smallest = SIZE_MAX;
  const auto consider = [&](const Recipe& recipe, std::size_t size) {
    if (size + size / 32 >= smallest) return;
    smallest = size;
    best = &recipe;
  };
  Filter unsuited = whole;
  for (const Recipe& recipe : for_values) {
    if (smallest < sample.size() / 16) break;
    if (recipe[0] == grid && style != ColumnStyle::floats) break;
    if (recipe[0] == decimal && !scratch.more_filters) break;
    if (recipe[0] == unsuited) continue;
    scratch.trial.clear();
    if (encode_column(sample, recipe, scratch.trial, scratch)) {
      consider(recipe, estimate_compressed(scratch.trial, sample.size(), codec));
    } else {
      unsuited = recipe[0];
    }
  }
  // No value that is stored whole costs less than three bits.
  if constexpr (sizeof(U) >= 4)
    if (smallest > sample.size() * 3 / 8) consider(as_whole, estimate_whole(values, sample.size(), codec));
  return {best, 8 * smallest / sample.size(), smallest};
}

// Gives the filter that it used.
template <class U>
Filter encode_chosen(std::span<const U> values, const Choice& choice, Body& out, ColumnScratch& scratch) {
  if (encode_column(values, *choice.recipe, out, scratch)) return choice.recipe->front();
  encode_column(values, as_planes, out, scratch);
  return planes;
}

// Gives each value the number of its first appearance, and lists those. False if more than half are distinct.
template <class U>
bool number_values(std::span<const U> values, U* numbers, std::vector<U>& distinct) {
  const auto slot_bits = static_cast<unsigned>(std::bit_width(values.size()));
  std::vector<std::uint32_t> slots(std::size_t{1} << slot_bits);
  std::size_t misses = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    auto slot = static_cast<std::size_t>(values[i] * 0x9E37'79B9'7F4A'7C15ULL >> (64 - slot_bits));
    for (; slots[slot] != 0 && distinct[slots[slot] - 1] != values[i]; ++misses) slot = (slot + 1) & (slots.size() - 1);
    if (slots[slot] == 0) {
      distinct.push_back(values[i]);
      slots[slot] = static_cast<std::uint32_t>(distinct.size());
    }
    if (distinct.size() > values.size() / 2 || misses > 8 * values.size()) return false;
    numbers[i] = static_cast<U>(slots[slot] - 1);
  }
  return true;
}

// The table is sorted, so that values which are near each other have numbers that are.
template <class U>
bool encode_dictionary(std::span<const U> values, ColumnStyle style, Codec codec, Body& out, ColumnScratch& scratch) {
  std::vector<U> distinct;
  U* const numbers = numbers_in<U>(scratch.dictionary, values.size());
  if (!number_values(values, numbers, distinct)) return false;
  std::vector<std::pair<U, std::uint32_t>> sorted;
  sorted.reserve(distinct.size());
  for (const U value : distinct) sorted.emplace_back(value, static_cast<std::uint32_t>(sorted.size()));
  std::ranges::sort(sorted);
  std::vector<U> places(distinct.size());
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    distinct[i] = sorted[i].first;
    places[sorted[i].second] = static_cast<U>(i);
  }
  for (U& number : std::span(numbers, values.size())) number = places[static_cast<std::size_t>(number)];

  put(out.bytes, dictionary);
  put_varint(out.bytes, distinct.size());
  encode_chosen<U>(distinct, choose<U>(distinct, style, codec, scratch), out, scratch);
  const std::span<const U> codes(numbers, values.size());
  encode_chosen(codes, choose(codes, ColumnStyle::integers, codec, scratch), out, scratch);
  return true;
}

template <class U>
Filter encode_smallest(std::span<const U> values, const Choice& choice, bool far_repeats, ColumnStyle style,
                       Codec codec, Body& out, ColumnScratch& scratch) {
  Body& best = scratch.best;
  Body& rival = scratch.rival;
  best.clear();
  Filter used = encode_chosen(values, choice, best, scratch);
  std::size_t smallest = scratch.judge->size_of(best);
  const auto consider = [&](Filter filter, std::size_t margin) {
    const std::size_t size = scratch.judge->size_of(rival);
    if (size + margin >= smallest) return;
    smallest = size;
    used = filter;
    std::swap(best, rival);
  };
  rival.clear();
  // It is the slowest to decode, so it has to win clearly.
  if (far_repeats && scratch.more_filters && encode_dictionary(values, style, codec, rival, scratch))
    consider(dictionary, smallest / 32);
  rival.clear();
  if (used != whole && encode_column(values, as_whole, rival, scratch)) consider(whole, 0);
  out.append(best);
  return used;
}

}  // namespace

template <class U>
Filter encode_best_column(std::span<const U> values, ColumnStyle style, Codec codec, Body& out,
                          ColumnScratch& scratch) {
  if (style == ColumnStyle::owners) {
    for (const Recipe& recipe : for_owners)
      if (encode_column(values, recipe, out, scratch)) return recipe[0];
  }
  if (codec == Codec::none) return encode_chosen(values, {}, out, scratch);
  std::optional<PlainFloats> plain;
  if (style == ColumnStyle::floats) plain.emplace();
  const Choice choice = choose(values, style, codec, scratch);
  if constexpr (sizeof(U) > 1) {
    if (scratch.judge != nullptr && codec == Codec::zstd && style != ColumnStyle::owners &&
        values.size() >= fewest_judged_values && choice.sample_bytes != 0) {
      constexpr std::size_t fewest_bits_for_a_dictionary = 4;
      const bool far_repeats =
          choice.bits >= fewest_bits_for_a_dictionary && has_far_repeats(scratch.instructions, values, choice.bits);
      scratch.trial.clear();
      encode_column(take_sample(values, scratch.sample), as_whole, scratch.trial, scratch);
      if (far_repeats || has_near_repeats(scratch.trial.bytes, choice.sample_bytes))
        return encode_smallest(values, choice, far_repeats, style, codec, out, scratch);
    }
  }
  return encode_chosen(values, choice, out, scratch);
}

template Filter encode_best_column(std::span<const std::uint8_t>, ColumnStyle, Codec, Body&, ColumnScratch&);
template Filter encode_best_column(std::span<const std::uint16_t>, ColumnStyle, Codec, Body&, ColumnScratch&);
template Filter encode_best_column(std::span<const std::uint32_t>, ColumnStyle, Codec, Body&, ColumnScratch&);
template Filter encode_best_column(std::span<const std::uint64_t>, ColumnStyle, Codec, Body&, ColumnScratch&);

}  // namespace ecsnap::detail
