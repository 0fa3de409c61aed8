#include <algorithm>

#include "column.hpp"
#include "decimal_floats.hpp"
#include "plain_floats.hpp"
#include "planes.hpp"

namespace ecsnap::detail {
namespace {

// `condition ? a : b` without a branch, which codes in no order would mispredict.
template <class U>
U select(bool condition, U a, U b) {
  return static_cast<U>(b ^ ((a ^ b) & (U{0} - U{condition})));
}

template <class U>
class ColumnDecoder {
 public:
  using Values = std::span<U>;

  ColumnDecoder(Cursor& in, ColumnScratch& scratch) : in_(in), scratch_(scratch), use_(scratch.instructions) {}

  void decode(Values values, std::size_t depth) {
    const auto filter = in_.get<Filter>();
    if (!in_.ok() || depth == deepest_filter) return in_.fail();
    switch (filter) {
      case Filter::whole: return whole(values);
      case Filter::planes: return planes(values, depth);
      case Filter::delta: return delta(values, depth);
      case Filter::common: return common(values, depth);
      case Filter::run: return run(values, depth);
      case Filter::steps: return steps(values, depth);
      case Filter::grid:
        if constexpr (sizeof(U) >= 4) return grid(values, depth);
        break;
      case Filter::decimal:
        if constexpr (sizeof(U) >= 4)
          if (scratch_.more_filters) return decimal(values, depth);
        break;
      case Filter::dictionary:
        if (scratch_.more_filters && depth == 0 && !std::exchange(in_dictionary_, true)) return dictionary(values);
    }
    in_.fail();
  }

 private:
  struct Coded {
    const std::uint8_t* codes;
    const U* strays;  // With one more after them that may be read.
    std::size_t stray_count;
  };

  // Plain loops, for `vectorised`.
  static std::size_t count_zeros(const std::uint8_t* codes, std::size_t count) {
    constexpr std::size_t step = 224;  // A byte can count this many, and they fill whole vectors.
    std::size_t all = 0;
    for (; count >= step; count -= step, codes += step) {
      std::uint8_t zeros = 0;
      for (std::size_t i = 0; i < step; ++i) zeros = static_cast<std::uint8_t>(zeros - (codes[i] == 0 ? 0xFF : 0));
      all += zeros;
    }
    return all + static_cast<std::size_t>(std::count(codes, codes + count, 0));
  }
  template <class Code>
  static Code highest(const Code* codes, std::size_t count) {
    Code top = 0;
    for (std::size_t i = 0; i < count; ++i) top = std::max(top, codes[i]);
    return top;
  }
  template <bool First>
  static void add_plane(const std::uint8_t* __restrict plane, std::size_t count, unsigned shift, U* __restrict out) {
    for (std::size_t i = 0; i < count; ++i) out[i] = static_cast<U>((First ? 0 : out[i]) | U{plane[i]} << shift);
  }
  static void count_up(U next, std::size_t count, U* out) {
    for (std::size_t i = 0; i < count; ++i) out[i] = next++;
  }
  // Only numbers that the float holds exactly are allowed, so that no rounding mode can matter.
  static bool all_exact(const U* wholes, std::size_t count) {
    return all_within(wholes, count, static_cast<U>(sizeof(U) == 8 ? 0x7FFF'FFFF : 0xFF'FFFF));
  }
  static bool all_within(const U* wholes, std::size_t count, U reach) {
    U farthest = 0;
    for (std::size_t i = 0; i < count; ++i) farthest = std::max(farthest, static_cast<U>(wholes[i] + reach));
    return farthest <= 2 * reach;
  }

  void fill_strays(const Coded& coded, Values values) const {
    const std::span codes(coded.codes, values.size());
    const U* stray = coded.strays;
    std::size_t done = 0;
    if (coded.stray_count == 0) return;
    if constexpr (sizeof(U) == 4) done = avx2::fill_strays(use_, codes, stray, values.data());
    each_stray(codes.subspan(done), [&, to = values.data() + done](std::size_t i) { to[i] = *stray++; });
  }

  // Reads a plane of codes, none above `most`, and the column of the values whose code is 0.
  Coded take_codes(std::size_t count, std::uint8_t most, std::size_t depth) {
    ColumnScratch::Level& level = scratch_.levels[depth];
    Plane plane = take_plane(use_, in_, count, level.codes);
    if (plane.bytes == nullptr) {
      level.codes.resize(count);
      std::fill(level.codes.begin(), level.codes.end(), plane.constant);
      plane.bytes = level.codes.data();
    }
    const std::size_t stray_count = vectorised<&count_zeros>(use_, plane.bytes, count);
    if (vectorised<&highest<std::uint8_t>>(use_, plane.bytes, count) > most) in_.fail();
    return {plane.bytes, nested(level.strays, stray_count, depth), stray_count};
  }

  const U* nested(Bytes& room, std::size_t count, std::size_t depth) {
    U* values = numbers_in<U>(room, count);
    values[count] = 0;
    decode({values, count}, depth + 1);
    return values;
  }

  void whole(Values values) {
    const ByteSpan bytes = in_.take(values.size_bytes());
    copy_numbers(reinterpret_cast<std::byte*>(values.data()), bytes.data(), bytes.size(), sizeof(U));
  }

  void planes(Values values, std::size_t depth) {
    U* const out = values.data();
    U constant = 0;
    bool filled = false;
    for (unsigned shift = 0; shift < 8 * sizeof(U); shift += 8) {
      const Plane plane = take_plane(use_, in_, values.size(), scratch_.levels[depth].codes);
      if (plane.bytes == nullptr) {
        constant |= static_cast<U>(U{plane.constant} << shift);
      } else if (std::exchange(filled, true)) {
        vectorised<&add_plane<false>>(use_, plane.bytes, values.size(), shift, out);
      } else {
        vectorised<&add_plane<true>>(use_, plane.bytes, values.size(), shift, out);
      }
    }
    if (!filled) {
      std::fill_n(out, values.size(), constant);
    } else if (constant != 0) {
      for (std::size_t i = 0; i < values.size(); ++i) out[i] |= constant;
    }
  }

  void delta(Values values, std::size_t depth) {
    if (values.empty()) return in_.fail();
    U value = values[0] = in_.get<U>();
    decode(values.subspan(1), depth + 1);
    if (!in_.ok()) return;
    std::size_t done = 0;
    if constexpr (sizeof(U) == 4) done = avx2::add_steps(use_, values.subspan(1), value);
    for (U& step : values.subspan(1 + done)) step = value = static_cast<U>(value + (step >> 1 ^ (U{0} - (step & 1))));
  }

  void common(Values values, std::size_t depth) {
    std::array<U, most_common_values + 1> table{};
    const auto count = in_.get<std::uint8_t>();
    if (count > most_common_values) return in_.fail();
    for (std::size_t i = 1; i <= count; ++i) table[i] = in_.get<U>();
    const Coded coded = take_codes(values.size(), count, depth);
    if (!in_.ok()) return;
    std::size_t done = 0;
    if constexpr (sizeof(U) == 4) done = avx2::look_up(use_, {coded.codes, values.size()}, table.data(), values.data());
    for (std::size_t i = done; i < values.size(); ++i) values[i] = table[coded.codes[i]];
    fill_strays(coded, values);
  }

  void run(Values values, std::size_t depth) {
    const U first = in_.get<U>();
    const Coded coded = take_codes(values.size(), 1, depth);
    if (!in_.ok()) return;
    vectorised<&count_up>(use_, first, values.size(), values.data());
    fill_strays(coded, values);
  }

  void steps(Values values, std::size_t depth) {
    auto [codes, strays, stray_count] = take_codes(values.size(), 0xFF, depth);
    if (!in_.ok()) return;
    U near = 0;
    U far = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::uint8_t code = codes[i];
      // All that does not depend on the value just before is worked out first, off the chain from row to row.
      const U rest = select(code == 0, *strays, static_cast<U>(select<U>(code >= 128, far, 0) + (code & 127)));
      far = near;
      values[i] = near = static_cast<U>(rest + select<U>(static_cast<std::uint8_t>(code - 1) < 127, near, 0));
      strays += code == 0;
    }
  }

  void grid(Values values, std::size_t depth) {
    const auto shift = in_.get<std::uint8_t>();
    if (shift > 30) return in_.fail();
    const Coded coded = take_codes(values.size(), 1, depth);
    const std::size_t count = values.size() - coded.stray_count;
    const U* wholes = nested(scratch_.levels[depth].values, count, depth);
    if (!in_.ok()) return;
    if (!vectorised<&all_exact>(use_, wholes, count)) return in_.fail();
    const FloatOf<U> unit = 1 / static_cast<FloatOf<U>>(1U << shift);
    std::size_t done = 0;
    if constexpr (sizeof(U) == 4)
      done = avx2::spread_grid(use_, {coded.codes, values.size()}, wholes, unit, values.data());
    for (std::size_t i = done; i < values.size(); ++i) {
      values[i] = std::bit_cast<U>(static_cast<FloatOf<U>>(static_cast<std::int32_t>(*wholes)) * unit);
      wholes += coded.codes[i];
    }
    fill_strays(coded, values);
  }

  void decimal(Values values, std::size_t depth) {
    const auto places = in_.get<std::uint8_t>();
    if (places > most_decimal_places) return in_.fail();
    const Coded coded = take_codes(values.size(), 1, depth);
    const std::size_t count = values.size() - coded.stray_count;
    U* floats = coded.stray_count == 0 ? values.data() : numbers_in<U>(scratch_.levels[depth].values, count);
    decode({floats, count}, depth + 1);
    if (!in_.ok()) return;
    if (!vectorised<&all_within>(use_, floats, count, U{0x7FFF'FFFF})) return in_.fail();
    const PlainFloats plain;
    from_decimal_wholes<U>(use_, {floats, count}, places);
    if (coded.stray_count == 0) return;
    floats[count] = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = *floats;
      floats += coded.codes[i];
    }
    fill_strays(coded, values);
  }

  void dictionary(Values values) {
    const auto size = static_cast<std::size_t>(in_.varint(values.size()));
    U* const table = numbers_in<U>(scratch_.dictionary, size);
    decode({table, size}, 0);
    decode(values, 0);
    if (!in_.ok()) return;
    if (vectorised<&highest<U>>(use_, values.data(), values.size()) >= size) return in_.fail();
    for (U& value : values) value = table[value];
  }

  Cursor& in_;
  ColumnScratch& scratch_;
  Instructions use_;
  bool in_dictionary_ = false;
};

}  // namespace

template <class U>
void decode_column(Cursor& in, std::span<U> values, ColumnScratch& scratch) {
  ColumnDecoder<U>(in, scratch).decode(values, 0);
}

template void decode_column(Cursor&, std::span<std::uint8_t>, ColumnScratch&);
template void decode_column(Cursor&, std::span<std::uint16_t>, ColumnScratch&);
template void decode_column(Cursor&, std::span<std::uint32_t>, ColumnScratch&);
template void decode_column(Cursor&, std::span<std::uint64_t>, ColumnScratch&);

}  // namespace ecsnap::detail
