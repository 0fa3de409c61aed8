#include "ecsnap/core/detail/instructions.hpp"

#include <algorithm>

#if defined(__x86_64__) || defined(_M_X64)
#define ECSNAP_STREAMING
#include <immintrin.h>
#endif

// NOLINTBEGIN(portability-simd-intrinsics): each has a portable form beside it
namespace ecsnap::detail {
namespace {

#ifdef ECSNAP_DETAIL_AVX2
ECSNAP_DETAIL_AVX2 bool split_eights(const std::byte* ids, std::size_t count, unsigned index_bits,
                                     std::span<const std::uint8_t> tags, std::uint32_t* indices) noexcept {
  const __m256i mask = _mm256_set1_epi32(static_cast<int>((1U << index_bits) - 1));
  const __m256i last = _mm256_set1_epi32(static_cast<int>(tags.size() - 1));
  const __m128i shift = _mm_cvtsi32_si128(static_cast<int>(index_bits));
  __m256i wrong = _mm256_setzero_si256();
  for (std::size_t i = 0; i < count; i += 8) {
    const __m256i id = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(ids + 4 * i));
    const __m256i index = _mm256_and_si256(id, mask);
    const __m256i within = _mm256_min_epu32(index, last);
    const __m256i tag = _mm256_and_si256(_mm256_i32gather_epi32(reinterpret_cast<const int*>(tags.data()), within, 1),
                                         _mm256_set1_epi32(0xFF));
    const __m256i wanted = _mm256_add_epi32(_mm256_srl_epi32(id, shift), _mm256_set1_epi32(1));
    wrong = _mm256_or_si256(wrong, _mm256_or_si256(_mm256_xor_si256(tag, wanted), _mm256_xor_si256(index, within)));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(indices + i), index);
  }
  return _mm256_testz_si256(wrong, wrong) != 0;
}
#endif

}  // namespace

Instructions best_instructions() noexcept {
#ifdef ECSNAP_DETAIL_AVX2
  // The first call is for a save from the constructor of a global.
  static const bool avx2 = [] {
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt");
  }();
  if (avx2) return Instructions::avx2;
#endif
  return Instructions::portable;
}

void copy_streaming(std::byte* to, ByteSpan from) noexcept {
#ifdef ECSNAP_STREAMING
  constexpr std::size_t line = 64;
  if (from.size() >= 16 * line) {
    const std::size_t head = (0 - reinterpret_cast<std::uintptr_t>(to)) % line;
    to = std::copy_n(from.data(), head, to);
    for (from = from.subspan(head); from.size() >= line; from = from.subspan(line), to += line) {
      for (std::size_t i = 0; i < line; i += 16) {
        _mm_stream_si128(reinterpret_cast<__m128i*>(to + i),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(from.data() + i)));
      }
    }
  }
#endif
  std::ranges::copy(from, to);
}

void end_streaming() noexcept {
#ifdef ECSNAP_STREAMING
  _mm_sfence();
#endif
}

bool split_ids([[maybe_unused]] Instructions use, ByteSpan ids, unsigned index_bits, std::span<const std::uint8_t> tags,
               std::uint32_t* indices) noexcept {
  const std::size_t count = ids.size() / 4;
  std::size_t i = 0;
  bool right = true;
#ifdef ECSNAP_DETAIL_AVX2
  if (use == Instructions::avx2 && !tags.empty()) {
    i = count / 8 * 8;
    right = split_eights(ids.data(), i, index_bits, tags, indices);
  }
#endif
  for (; i < count; ++i) {
    std::uint32_t id = 0;
    std::memcpy(&id, ids.data() + 4 * i, 4);
    const std::uint32_t index = indices[i] = id & ((1U << index_bits) - 1);
    right &= index < tags.size() && tags[index] == (id >> index_bits) + 1;
  }
  return right;
}

}  // namespace ecsnap::detail
// NOLINTEND(portability-simd-intrinsics)
