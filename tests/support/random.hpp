#pragma once

#include <cstdint>
#include <string>

namespace ecsnap::test {

/// SplitMix64. Unlike the standard distributions, it gives the same numbers on every platform.
class Random {
 public:
  explicit Random(std::uint64_t seed) noexcept : state_(seed) {}

  std::uint64_t next() noexcept {
    std::uint64_t bits = state_ += 0x9E37'79B9'7F4A'7C15;
    bits = (bits ^ bits >> 30) * 0xBF58'476D'1CE4'E5B9;
    bits = (bits ^ bits >> 27) * 0x94D0'49BB'1331'11EB;
    return bits ^ bits >> 31;
  }
  std::uint32_t below(std::uint64_t end) noexcept { return static_cast<std::uint32_t>(next() % end); }
  bool one_in(std::uint64_t count) noexcept { return below(count) == 0; }
  /// Any bytes, not only letters.
  std::string text(std::size_t size) {
    std::string made(size, '\0');
    for (char *at = made.data(), *end = at + size; at != end; ++at) *at = static_cast<char>(next());
    return made;
  }

 private:
  std::uint64_t state_;
};

}  // namespace ecsnap::test
