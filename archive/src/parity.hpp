// The stripe with which one burst of damage is undone. docs/format.md gives the bytes.
#pragma once

#include "chunk.hpp"

namespace ecsnap::detail {

inline constexpr std::size_t smallest_stripe = 128;
inline constexpr std::size_t largest_stripe = std::size_t{1} << 20;

/// The size of the stripe in a file that has this many other bytes.
[[nodiscard]] std::size_t stripe_size(std::uint64_t other_bytes) noexcept;

/// The header of the chunk that holds a stripe.
[[nodiscard]] ChunkHeader parity_header(ByteSpan stripe) noexcept;

/// Sums the bytes of a file whose size is not known yet: the XOR of those whose offsets are equal modulo its own size.
class ParitySum {
 public:
  /// `most` is a power of two, and the largest size that `fold` may be asked for.
  explicit ParitySum(std::size_t most = largest_stripe) noexcept : most_(most) {}

  void clear() noexcept { sums_.clear(); }
  void add(std::uint64_t offset, ByteSpan bytes);
  /// Gives the sum modulo `size`, a power of two, with that of the byte at `offset` first.
  [[nodiscard]] Bytes fold(std::size_t size, std::uint64_t offset) const;

 private:
  std::size_t most_;
  Bytes sums_;
};

}  // namespace ecsnap::detail
