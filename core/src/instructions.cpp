#include "ecsnap/core/detail/instructions.hpp"

#include <algorithm>

#if defined(__x86_64__) || defined(_M_X64)
#define ECSNAP_STREAMING
#include <immintrin.h>
#endif

// NOLINTBEGIN(portability-simd-intrinsics): each has a portable form beside it
namespace ecsnap::detail {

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
  std::copy_n(from.data(), from.size(), to);
}

void end_streaming() noexcept {
#ifdef ECSNAP_STREAMING
  _mm_sfence();
#endif
}

}  // namespace ecsnap::detail
// NOLINTEND(portability-simd-intrinsics)
