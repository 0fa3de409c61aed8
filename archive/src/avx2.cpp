#include "avx2.hpp"

#include <array>
#include <bit>

#ifdef ECSNAP_DETAIL_AVX2
#include <immintrin.h>
#define ECSNAP_WITH_AVX2(name, ...) (use == Instructions::avx2 ? wide::name(__VA_ARGS__) : 0)
#else
#define ECSNAP_WITH_AVX2(name, ...) [](const auto&...) { return std::size_t{0}; }(use, __VA_ARGS__)
#endif

namespace ecsnap::detail::avx2 {

#ifdef ECSNAP_DETAIL_AVX2
// NOLINTBEGIN(portability-simd-intrinsics): the callers have the portable form
namespace {
namespace wide {

// For each set of eight lanes, a byte for each lane that says which lane it takes.
using Moves = std::array<std::uint64_t, 256>;

constexpr Moves make_moves(bool packing) {
  Moves moves{};
  for (unsigned set = 0; set < moves.size(); ++set) {
    for (std::uint64_t lane = 0, packed = 0; lane < 8; ++lane) {
      if ((set >> lane & 1) == 0) continue;
      moves[set] |= packing ? lane << 8 * packed : packed << 8 * lane;
      ++packed;
    }
  }
  return moves;
}
constexpr Moves packings = make_moves(true);
constexpr Moves spreadings = make_moves(false);

ECSNAP_DETAIL_AVX2 inline __m256i get(const void* from) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(from));
}
ECSNAP_DETAIL_AVX2 inline void set(void* to, __m256i values) { _mm256_storeu_si256(static_cast<__m256i*>(to), values); }
ECSNAP_DETAIL_AVX2 inline __m256i widen(const void* bytes) {
  return _mm256_cvtepu8_epi32(_mm_loadl_epi64(static_cast<const __m128i*>(bytes)));
}
ECSNAP_DETAIL_AVX2 inline __m256i zeros_in(const std::uint8_t* codes) {
  return _mm256_cmpeq_epi32(widen(codes), _mm256_setzero_si256());
}
ECSNAP_DETAIL_AVX2 inline unsigned lanes_of(__m256i mask) {
  return static_cast<unsigned>(_mm256_movemask_ps(_mm256_castsi256_ps(mask)));
}
ECSNAP_DETAIL_AVX2 inline __m256i spread(const std::uint32_t*& packed, unsigned lanes) {
  const __m256i values = _mm256_permutevar8x32_epi32(get(packed), widen(&spreadings[lanes]));
  packed += __builtin_popcount(lanes);
  return values;
}

ECSNAP_DETAIL_AVX2 std::size_t pack(Codes codes, bool zeros, const std::uint32_t* values, std::uint32_t*& to) {
  const unsigned flip = zeros ? 0 : 0xFF;
  std::uint32_t* next = to;
  std::size_t i = 0;
  for (; i + 8 <= codes.size(); i += 8) {
    const unsigned lanes = lanes_of(zeros_in(&codes[i])) ^ flip;
    set(next, _mm256_permutevar8x32_epi32(get(values + i), widen(&packings[lanes])));
    next += __builtin_popcount(lanes);
  }
  to = next;
  return i;
}

ECSNAP_DETAIL_AVX2 std::size_t fill_strays(Codes codes, const std::uint32_t*& strays, std::uint32_t* values) {
  const std::uint32_t* next = strays;
  std::size_t i = 0;
  for (; i + 8 <= codes.size(); i += 8) {
    const __m256i zeros = zeros_in(&codes[i]);
    set(values + i, _mm256_blendv_epi8(get(values + i), spread(next, lanes_of(zeros)), zeros));
  }
  strays = next;
  return i;
}

ECSNAP_DETAIL_AVX2 std::size_t find_codes(std::span<const std::uint32_t> values, std::span<const std::uint32_t> common,
                                          std::uint8_t* codes) {
  std::size_t i = 0;
  for (; i + 32 <= values.size(); i += 32) {
    const __m256i a = get(&values[i]), b = get(&values[i + 8]), c = get(&values[i + 16]), d = get(&values[i + 24]);
    __m256i found = _mm256_setzero_si256();
    __m256i code = found;
    for (const std::uint32_t one : common) {
      const __m256i wanted = _mm256_set1_epi32(static_cast<int>(one));
      const __m256i same =
          _mm256_packs_epi16(_mm256_packs_epi32(_mm256_cmpeq_epi32(a, wanted), _mm256_cmpeq_epi32(b, wanted)),
                             _mm256_packs_epi32(_mm256_cmpeq_epi32(c, wanted), _mm256_cmpeq_epi32(d, wanted)));
      code = _mm256_add_epi8(code, _mm256_set1_epi8(1));
      found = _mm256_or_si256(found, _mm256_and_si256(same, code));
    }
    // Packing works within each half, which leaves groups of four out of order.
    set(codes + i, _mm256_permutevar8x32_epi32(found, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
  }
  return i;
}

ECSNAP_DETAIL_AVX2 std::size_t look_up(Codes codes, const std::uint32_t* table, std::uint32_t* values) {
  const __m256i low = get(table), high = get(table + 8);
  std::size_t i = 0;
  for (; i + 8 <= codes.size(); i += 8) {
    const __m256i code = widen(&codes[i]);
    set(values + i, _mm256_blendv_epi8(_mm256_permutevar8x32_epi32(low, code), _mm256_permutevar8x32_epi32(high, code),
                                       _mm256_cmpgt_epi32(code, _mm256_set1_epi32(7))));
  }
  return i;
}

// Every lane takes a real number or the 0 after the last, so no conversion is inexact.
ECSNAP_DETAIL_AVX2 std::size_t spread_grid(Codes codes, const std::uint32_t*& wholes, float unit,
                                           std::uint32_t* values) {
  const std::uint32_t* next = wholes;
  std::size_t i = 0;
  for (; i + 8 <= codes.size(); i += 8) {
    const __m256 numbers = _mm256_cvtepi32_ps(spread(next, lanes_of(zeros_in(&codes[i])) ^ 0xFF));
    set(values + i, _mm256_castps_si256(_mm256_mul_ps(numbers, _mm256_set1_ps(unit))));
  }
  wholes = next;
  return i;
}

ECSNAP_DETAIL_AVX2 std::size_t add_steps(std::span<std::uint32_t> steps, std::uint32_t& last) {
  __m256i before = _mm256_set1_epi32(static_cast<int>(last));
  std::size_t i = 0;
  for (; i + 8 <= steps.size(); i += 8) {
    const __m256i coded = get(&steps[i]);
    __m256i sum = _mm256_xor_si256(_mm256_srli_epi32(coded, 1), _mm256_srai_epi32(_mm256_slli_epi32(coded, 31), 31));
    sum = _mm256_add_epi32(sum, _mm256_slli_si256(sum, 4));
    sum = _mm256_add_epi32(sum, _mm256_slli_si256(sum, 8));
    sum = _mm256_add_epi32(sum, _mm256_shuffle_epi32(_mm256_permute2x128_si256(sum, sum, 0x08), 0xFF));
    set(&steps[i], _mm256_add_epi32(sum, before));
    before = _mm256_add_epi32(before, _mm256_permutevar8x32_epi32(sum, _mm256_set1_epi32(7)));
  }
  last = static_cast<std::uint32_t>(_mm256_cvtsi256_si32(before));
  return i;
}

// Each half is a square of four by four.
ECSNAP_DETAIL_AVX2 inline void transpose(__m256i (&lines)[4]) {
  const __m256i a = _mm256_unpacklo_epi32(lines[0], lines[1]), b = _mm256_unpackhi_epi32(lines[0], lines[1]);
  const __m256i c = _mm256_unpacklo_epi32(lines[2], lines[3]), d = _mm256_unpackhi_epi32(lines[2], lines[3]);
  lines[0] = _mm256_unpacklo_epi64(a, c);
  lines[1] = _mm256_unpackhi_epi64(a, c);
  lines[2] = _mm256_unpacklo_epi64(b, d);
  lines[3] = _mm256_unpackhi_epi64(b, d);
}

// It reads four columns whether or not there are, which the last row does not allow.
ECSNAP_DETAIL_AVX2 std::size_t split_columns(ColumnGroup<const std::byte> group) {
  std::size_t row = 0;
  for (; row + 8 < group.rows; row += 8) {
    __m256i lines[4];
    for (std::size_t i = 0; i < 4; ++i) {
      const std::byte* const from = group.first + (row + i) * group.stride;
      lines[i] = _mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(from + 4 * group.stride),
                                     reinterpret_cast<const __m128i*>(from));
    }
    transpose(lines);
    for (std::size_t i = 0; i < 4; ++i)
      if (i < group.columns) set(group.apart + i * group.pitch + row, lines[i]);
  }
  return row;
}

ECSNAP_DETAIL_AVX2 inline void put_row(std::byte* to, __m128i row, std::size_t columns) {
  if (columns == 4) return _mm_storeu_si128(reinterpret_cast<__m128i*>(to), row);
  _mm_storel_epi64(reinterpret_cast<__m128i*>(to), row);
  if (const int third = _mm_extract_epi32(row, 2); columns == 3) std::memcpy(to + 8, &third, 4);
}

ECSNAP_DETAIL_AVX2 std::size_t join_columns(ColumnGroup<std::byte> group) {
  std::size_t row = 0;
  for (; row + 8 <= group.rows; row += 8) {
    __m256i lines[4];
    for (std::size_t i = 0; i < 4; ++i) lines[i] = get(group.apart + (i < group.columns ? i : 0) * group.pitch + row);
    transpose(lines);
    for (std::size_t i = 0; i < 4; ++i) {
      std::byte* const to = group.first + (row + i) * group.stride;
      put_row(to, _mm256_castsi256_si128(lines[i]), group.columns);
      put_row(to + 4 * group.stride, _mm256_extracti128_si256(lines[i], 1), group.columns);
    }
  }
  return row;
}

}  // namespace wide
}  // namespace
// NOLINTEND(portability-simd-intrinsics)
#endif

std::size_t pack(Instructions use, Codes codes, bool zeros, const std::uint32_t* values, std::uint32_t*& to) noexcept {
  return ECSNAP_WITH_AVX2(pack, codes, zeros, values, to);
}

std::size_t fill_strays(Instructions use, Codes codes, const std::uint32_t*& strays, std::uint32_t* values) noexcept {
  return ECSNAP_WITH_AVX2(fill_strays, codes, strays, values);
}

std::size_t find_codes(Instructions use, std::span<const std::uint32_t> values, std::span<const std::uint32_t> common,
                       std::uint8_t* codes) noexcept {
  return ECSNAP_WITH_AVX2(find_codes, values, common, codes);
}

std::size_t look_up(Instructions use, Codes codes, const std::uint32_t* table, std::uint32_t* values) noexcept {
  return ECSNAP_WITH_AVX2(look_up, codes, table, values);
}

std::size_t spread_grid(Instructions use, Codes codes, const std::uint32_t*& wholes, float unit,
                        std::uint32_t* values) noexcept {
  return ECSNAP_WITH_AVX2(spread_grid, codes, wholes, unit, values);
}

std::size_t add_steps(Instructions use, std::span<std::uint32_t> steps, std::uint32_t& last) noexcept {
  return ECSNAP_WITH_AVX2(add_steps, steps, last);
}

std::size_t split_columns(Instructions use, const ColumnGroup<const std::byte>& group) noexcept {
  return ECSNAP_WITH_AVX2(split_columns, group);
}

std::size_t join_columns(Instructions use, const ColumnGroup<std::byte>& group) noexcept {
  return ECSNAP_WITH_AVX2(join_columns, group);
}

}  // namespace ecsnap::detail::avx2
