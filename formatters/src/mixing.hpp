// Digests that are the same on every platform. They order things, and need not resist an attacker.
#pragma once

#include <cstdint>
#include <string_view>

namespace ecsnap::detail {

[[nodiscard]] constexpr std::uint64_t mixed(std::uint64_t digest, std::uint64_t next) noexcept {
  std::uint64_t bits = (digest ^ digest >> 29) * 0xBF58'476D'1CE4'E5B9 + next + 0x9E37'79B9'7F4A'7C15;
  bits = (bits ^ bits >> 32) * 0x94D0'49BB'1331'11EB;
  return bits ^ bits >> 31;
}

[[nodiscard]] constexpr std::uint64_t mixed(std::uint64_t digest, std::string_view bytes) noexcept {
  std::uint64_t word = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    word = word << 8 | static_cast<unsigned char>(bytes[i]);
    if (i % 8 == 7) digest = mixed(digest, word);
  }
  return mixed(mixed(digest, word), bytes.size());
}

}  // namespace ecsnap::detail
