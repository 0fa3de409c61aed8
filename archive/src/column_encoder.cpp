#include <algorithm>
#include <cmath>
#include <optional>

#include "column.hpp"
#include "decimal_floats.hpp"
#include "planes.hpp"

namespace ecsnap::detail {
namespace {

// Calls `visit` with up to `most` positions, spread over the column in no fixed rhythm.
template <class Visit>
std::size_t probe(std::size_t size, std::size_t most, Visit visit) {
  const std::size_t count = std::min(size, most);
  const std::size_t gap = count == 0 ? 1 : size / count;
  for (std::size_t i = 0; i < count; ++i) visit(i * gap + ((i * 0x9E37 & 0xFFFF) * gap >> 16));
  return count;
}

template <class U>
class ColumnEncoder {
 public:
  using Values = std::span<const U>;
  using Signed = std::make_signed_t<U>;

  ColumnEncoder(const Recipe& recipe, Body& out, ColumnScratch& scratch)
      : recipe_(recipe), out_(out), scratch_(scratch), use_(scratch.instructions) {}

  bool encode(Values values, Filter filter, std::size_t depth) {
    switch (filter) {
      case Filter::whole: return whole(values);
      case Filter::planes: return planes(values, depth);
      case Filter::delta: return !values.empty() && delta(values, depth);
      case Filter::common: return common(values, depth);
      case Filter::run: return run(values, depth);
      case Filter::steps: return values.size() > 2 && steps(values, depth);
      case Filter::grid:
      case Filter::decimal:
        if constexpr (sizeof(U) >= 4) return filter == Filter::grid ? grid(values, depth) : decimal(values, depth);
        break;
      case Filter::dictionary: break;
    }
    return false;
  }

 private:
  // Plain loops, for `vectorised`.
  static U differing_bits(const U* values, std::size_t count) {
    U differing = 0;
    for (std::size_t i = 0; i < count; ++i) differing |= static_cast<U>(values[i] ^ values[0]);
    return differing;
  }
  static void take_bytes(const U* __restrict values, std::size_t count, unsigned shift,
                         std::uint8_t* __restrict plane) {
    for (std::size_t i = 0; i < count; ++i) plane[i] = static_cast<std::uint8_t>(values[i] >> shift);
  }
  static void take_deltas(const U* __restrict values, std::size_t count, U* __restrict deltas) {
    for (std::size_t i = 0; i < count; ++i) {
      const auto step = static_cast<U>(values[i + 1] - values[i]);
      deltas[i] = static_cast<U>(step << 1 ^ static_cast<U>(static_cast<Signed>(step) >> (8 * sizeof(U) - 1)));
    }
  }
  static void code_run(const U* __restrict values, std::size_t count, U expected, std::uint8_t* __restrict code) {
    for (std::size_t i = 0; i < count; ++i) code[i] = values[i] == expected++ ? 1 : 0;
  }
  static std::uint8_t step_code(const U* value) {
    const auto near = static_cast<U>(value[0] - value[-1]);
    const auto far = static_cast<U>(value[0] - value[-2]);
    const U otherwise = static_cast<U>(far - 1) < 127 ? static_cast<U>(far + 128) : 0;
    return static_cast<std::uint8_t>(static_cast<U>(near - 1) < 127 ? near : otherwise);
  }
  static void code_steps(const U* __restrict values, std::size_t count, std::uint8_t* __restrict code) {
    for (std::size_t i = 2; i < count; ++i) code[i] = step_code(values + i);
  }
  static void code_grid(const U* __restrict values, std::size_t count, FloatOf<U> scale, U* __restrict wholes,
                        std::uint8_t* __restrict code) {
    const FloatOf<U> unit = 1 / scale;
    for (std::size_t i = 0; i < count; ++i) code[i] = on_grid(values[i], scale, unit, wholes[i]);
  }

  void nested(Values values, std::size_t depth) {
    if (!encode(values, recipe_[depth + 1], depth + 1)) planes(values, depth + 1);
  }
  std::uint8_t* codes(std::size_t count, std::size_t depth) {
    scratch_.levels[depth].codes.resize(count);
    return scratch_.levels[depth].codes.data();
  }

  // Writes the codes, and gives the values whose code is 0.
  Values put_codes(Values values, std::size_t depth) {
    const std::uint8_t* code = scratch_.levels[depth].codes.data();
    U* strays = numbers_in<U>(scratch_.levels[depth].strays, values.size());
    const std::span all(code, values.size());
    U* next = strays;
    std::size_t done = 0;
    if constexpr (sizeof(U) == 4) done = avx2::pack(use_, all, true, values.data(), next);
    each_stray(all.subspan(done), [&, from = values.data() + done](std::size_t i) { *next++ = from[i]; });
    put_plane(use_, out_, all);
    return {strays, next};
  }

  bool whole(Values values) {
    put(out_.bytes, Filter::whole);
    const ByteSpan bytes = std::as_bytes(values);
    copy_numbers(out_.bytes.extend(bytes.size()), bytes.data(), bytes.size(), sizeof(U));
    out_.cut();
    return true;
  }

  bool planes(Values values, std::size_t depth) {
    put(out_.bytes, Filter::planes);
    const U first = values.empty() ? 0 : values[0];
    const U differing = vectorised<&differing_bits>(use_, values.data(), values.size());
    std::uint8_t* const plane = codes(values.size(), depth);
    for (unsigned shift = 0; shift < 8 * sizeof(U); shift += 8) {
      if ((differing >> shift & 0xFF) == 0) {
        put_constant_plane(out_, static_cast<std::uint8_t>(first >> shift));
        continue;
      }
      vectorised<&take_bytes>(use_, values.data(), values.size(), shift, plane);
      put_plane(use_, out_, {plane, values.size()});
    }
    return true;
  }

  bool delta(Values values, std::size_t depth) {
    put(out_.bytes, Filter::delta);
    put(out_.bytes, values[0]);
    const std::size_t count = values.size() - 1;
    U* const deltas = numbers_in<U>(scratch_.levels[depth].values, count);
    vectorised<&take_deltas>(use_, values.data(), count, deltas);
    nested({deltas, count}, depth);
    return true;
  }

  bool common(Values values, std::size_t depth) {
    // A table in which the first value to reach a slot keeps it: a frequent value is nearly always that one.
    constexpr std::size_t slots = 512;
    const auto slot_of = [](U value) { return static_cast<std::size_t>(value * 0x9E37'79B9'7F4A'7C15ULL >> 55); };
    std::array<U, slots> held{};
    std::array<std::uint16_t, slots> votes{};
    std::array<std::uint16_t, 256> taken{};
    std::size_t distinct = 0;
    const std::size_t probes = probe(values.size(), taken.size(), [&](std::size_t i) {
      const std::size_t slot = slot_of(values[i]);
      if (votes[slot] == 0) {
        held[slot] = values[i];
        taken[distinct++] = static_cast<std::uint16_t>(slot);
      }
      if (held[slot] == values[i]) ++votes[slot];
    });
    const auto rare =
        std::partition(taken.begin(), taken.begin() + distinct, [&](auto slot) { return votes[slot] > 2; });
    std::sort(taken.begin(), rare, [&](auto a, auto b) { return std::pair(votes[a], b) > std::pair(votes[b], a); });
    const auto chosen = std::span(taken).first(std::min<std::size_t>(rare - taken.begin(), most_common_values));
    std::size_t covered = 0;
    for (const std::uint16_t slot : chosen) covered += votes[slot];
    if (chosen.empty() || covered * 3 < probes) return false;

    put(out_.bytes, Filter::common);
    put(out_.bytes, static_cast<std::uint8_t>(chosen.size()));
    std::array<std::uint8_t, slots> code_of{};
    std::array<U, most_common_values> table{};
    std::uint8_t next = 0;
    for (const std::uint16_t slot : chosen) {
      put(out_.bytes, table[next] = held[slot]);
      code_of[slot] = ++next;
    }
    std::uint8_t* __restrict code = codes(values.size(), depth);
    std::size_t done = 0;
    if constexpr (sizeof(U) == 4) done = avx2::find_codes(use_, values, std::span(table).first(next), code);
    for (std::size_t i = done; i < values.size(); ++i) {
      const std::size_t slot = slot_of(values[i]);
      code[i] = static_cast<std::uint8_t>(code_of[slot] & (0 - unsigned{held[slot] == values[i]}));
    }
    planes(put_codes(values, depth), depth + 1);
    return true;
  }

  bool run(Values values, std::size_t depth) {
    std::array<U, 64> starts{};
    std::size_t count = 0;
    probe(values.size(), starts.size(), [&](std::size_t i) { starts[count++] = static_cast<U>(values[i] - i); });
    const auto found = std::span(starts).first(count);
    std::nth_element(found.begin(), found.begin() + count / 2, found.end());  // A majority holds the middle.
    const U start = starts[count / 2];
    if (count == 0 || std::ranges::count(found, start) * 4 < static_cast<std::ptrdiff_t>(count) * 3) return false;

    put(out_.bytes, Filter::run);
    put(out_.bytes, start);
    vectorised<&code_run>(use_, values.data(), values.size(), start, codes(values.size(), depth));
    nested(put_codes(values, depth), depth);
    return true;
  }

  bool steps(Values values, std::size_t depth) {
    std::size_t hits = 0;
    const std::size_t probes =
        probe(values.size() - 2, 64, [&](std::size_t i) { hits += step_code(&values[i + 2]) != 0 ? 1 : 0; });
    if (hits * 2 < probes) return false;

    put(out_.bytes, Filter::steps);
    std::uint8_t* const code = codes(values.size(), depth);
    code[0] = code[1] = 0;
    vectorised<&code_steps>(use_, values.data(), values.size(), code);
    nested(put_codes(values, depth), depth);
    return true;
  }

  // Adding this rounds a float to a whole number, and leaves that number in the low bits.
  static constexpr auto rounder = static_cast<FloatOf<U>>(sizeof(U) == 8 ? 0x1.8p52 : 0x1.8p23);
  static constexpr U grid_reach = static_cast<U>(sizeof(U) == 8 ? 0x7FFF'FFFF : 0x3F'FFFF);

  // The way back is exact and is compared bit for bit, so no rounding mode and no NaN can make this lose anything.
  static bool on_grid(U bits, FloatOf<U> scale, FloatOf<U> unit, U& whole) {
    whole = std::bit_cast<U>(std::bit_cast<FloatOf<U>>(bits) * scale + rounder) - std::bit_cast<U>(rounder);
    const bool in_reach = whole + grid_reach <= 2 * grid_reach;
    return in_reach & (std::bit_cast<U>(static_cast<FloatOf<U>>(static_cast<std::int32_t>(whole)) * unit) == bits);
  }

  bool grid(Values values, std::size_t depth) {
    // A finer grid has to gain a good share of the values to be worth its longer numbers.
    std::uint8_t shift = 0;
    std::size_t best = 0;
    std::size_t probes = 0;
    for (const std::uint8_t candidate :
         {std::uint8_t{0}, std::uint8_t{1}, std::uint8_t{2}, std::uint8_t{4}, std::uint8_t{8}}) {
      const auto scale = static_cast<FloatOf<U>>(1U << candidate);
      std::size_t hits = 0;
      U whole = 0;
      probes = probe(values.size(), 64, [&](std::size_t i) { hits += on_grid(values[i], scale, 1 / scale, whole); });
      if (hits <= best + probes / 8) continue;
      best = hits;
      shift = candidate;
    }
    if (best == 0 || best * 3 < probes) return false;

    put(out_.bytes, Filter::grid);
    put(out_.bytes, shift);
    const auto scale = static_cast<FloatOf<U>>(1U << shift);
    std::uint8_t* const code = codes(values.size(), depth);
    U* const wholes = numbers_in<U>(scratch_.levels[depth].values, values.size());
    vectorised<&code_grid>(use_, values.data(), values.size(), scale, wholes, code);
    return put_wholes(values, wholes, depth);
  }

  bool decimal(Values values, std::size_t depth) {
    std::array<U, 64> probed{};
    std::size_t probes = 0;
    probe(values.size(), probed.size(), [&](std::size_t i) { probed[probes++] = values[i]; });
    // Each further place costs every value over three bits, and a stray costs its whole width. With more places than
    // these, any float would pass for a decimal.
    constexpr std::uint8_t most_tried = sizeof(U) == 4 ? 4 : 8;
    constexpr std::size_t stray_cost = 3 * 8 * sizeof(U);
    U* const wholes = numbers_in<U>(scratch_.levels[depth].values, values.size());
    std::uint8_t* const code = codes(values.size(), depth);
    std::uint8_t places = 0;
    std::size_t least = probes * stray_cost * 2 / 3;
    for (std::uint8_t candidate = 1; candidate <= most_tried && 10 * probes * candidate < least; ++candidate) {
      to_decimal_wholes<U>(use_, std::span(probed).first(probes), candidate, wholes, code);
      const auto strays = static_cast<std::size_t>(std::count(code, code + probes, 0));
      const std::size_t cost = strays * stray_cost + 10 * probes * candidate;
      if (cost >= least) continue;
      least = cost;
      places = candidate;
    }
    if (places == 0) return false;

    put(out_.bytes, Filter::decimal);
    put(out_.bytes, places);
    to_decimal_wholes(use_, values, places, wholes, code);
    return put_wholes(values, wholes, depth);
  }

  // Writes the codes and the strays, and then the whole numbers of the values whose code is 1.
  bool put_wholes(Values values, U* wholes, std::size_t depth) {
    const std::uint8_t* const code = scratch_.levels[depth].codes.data();
    U* next = wholes;
    std::size_t done = 0;
    if constexpr (sizeof(U) == 4) done = avx2::pack(use_, {code, values.size()}, false, wholes, next);
    for (std::size_t i = done; i < values.size(); ++i) {
      *next = wholes[i];
      next += code[i];
    }
    planes(put_codes(values, depth), depth + 1);
    nested({wholes, next}, depth);
    return true;
  }

  const Recipe& recipe_;
  Body& out_;
  ColumnScratch& scratch_;
  Instructions use_;
};

}  // namespace

template <class U>
bool encode_column(std::span<const U> values, const Recipe& recipe, Body& out, ColumnScratch& scratch) {
  return ColumnEncoder<U>(recipe, out, scratch).encode(values, recipe[0], 0);
}

template bool encode_column(std::span<const std::uint8_t>, const Recipe&, Body&, ColumnScratch&);
template bool encode_column(std::span<const std::uint16_t>, const Recipe&, Body&, ColumnScratch&);
template bool encode_column(std::span<const std::uint32_t>, const Recipe&, Body&, ColumnScratch&);
template bool encode_column(std::span<const std::uint64_t>, const Recipe&, Body&, ColumnScratch&);

}  // namespace ecsnap::detail
