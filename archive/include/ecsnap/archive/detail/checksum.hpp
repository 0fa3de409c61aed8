#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "ecsnap/core/detail/buffer.hpp"

namespace ecsnap::detail {

/// XXH3, 64 bits.
[[nodiscard]] std::uint64_t checksum(ByteSpan bytes, std::uint64_t seed = 0) noexcept;

/// XXH3, 128 bits, as a little-endian number.
[[nodiscard]] std::array<std::uint8_t, 16> wide_checksum(ByteSpan bytes) noexcept;

/// `checksum` of bytes that come in pieces.
class Checksummer {
 public:
  Checksummer();
  void reset() noexcept;
  void add(ByteSpan bytes) noexcept;
  [[nodiscard]] std::uint64_t value() const noexcept;

 private:
  struct Free {
    void operator()(void* state) const noexcept;
  };
  std::unique_ptr<void, Free> state_;
};

}  // namespace ecsnap::detail
