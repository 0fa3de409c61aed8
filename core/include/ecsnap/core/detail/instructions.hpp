// Vector instructions that are chosen at run time. Every choice gives the same results.
#pragma once

#include <cstdint>
#include <span>

#include "ecsnap/core/detail/buffer.hpp"

// g++ for Windows does not align its stack for these, and clang-cl does not link the code that detects them.
#if defined(__x86_64__) && !defined(_MSC_VER) && (defined(__clang__) || (defined(__GNUC__) && !defined(_WIN32)))
#define ECSNAP_DETAIL_AVX2 __attribute__((target("avx2,popcnt")))
#endif

namespace ecsnap::detail {

enum class Instructions : std::uint8_t { portable, avx2 };

/// The best that this processor has.
[[nodiscard]] Instructions best_instructions() noexcept;

#ifdef ECSNAP_DETAIL_AVX2
template <auto Loop, class... Arguments>
ECSNAP_DETAIL_AVX2 __attribute__((flatten)) auto with_avx2(Arguments... arguments) {
  return Loop(arguments...);
}
#endif

/// Calls a plain loop, as the compiler has vectorised it for these instructions.
template <auto Loop, class... Arguments>
auto vectorised([[maybe_unused]] Instructions use, Arguments... arguments) {
#ifdef ECSNAP_DETAIL_AVX2
  if (use == Instructions::avx2) return with_avx2<Loop>(arguments...);
#endif
  return Loop(arguments...);
}

/// What has been written beyond this much will have left the cache before anyone reads it.
inline constexpr std::size_t cacheable_bytes = std::size_t{4} << 20;
/// A copy that passes the cache by, and so need not read the memory that it fills. Call `end_streaming` before another
/// thread may look at that.
void copy_streaming(std::byte* to, ByteSpan from) noexcept;
void end_streaming() noexcept;

}  // namespace ecsnap::detail
