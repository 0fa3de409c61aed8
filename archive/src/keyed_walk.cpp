#include "keyed_walk.hpp"

namespace ecsnap::detail {
namespace {

std::uint64_t step_between(std::uint64_t before, std::uint64_t value) {
  return zigzag(static_cast<std::int64_t>(static_cast<std::uint64_t>(unzigzag(value)) -
                                          static_cast<std::uint64_t>(unzigzag(before))));
}

}  // namespace

void put_heads_and_tails(std::span<const std::uint64_t> values, Bytes& heads, Bytes& tails) {
  std::size_t whole_bits = 0;
  std::size_t step_bits = 0;
  for (std::uint64_t before = 0; const std::uint64_t value : values) {
    whole_bits += static_cast<std::size_t>(std::bit_width(value));
    step_bits += static_cast<std::size_t>(std::bit_width(step_between(std::exchange(before, value), value)));
  }
  const bool steps = step_bits < whole_bits - whole_bits / 8;
  put<std::uint8_t>(heads, steps ? 1 : 0);
  for (std::uint64_t before = 0; const std::uint64_t value : values) {
    const std::uint64_t stored = steps ? step_between(std::exchange(before, value), value) : value;
    put(heads, static_cast<std::uint8_t>(stored < 0x80 ? stored : stored | 0x80));
    if (stored >= 0x80) put_varint(tails, stored >> 7);
  }
}

}  // namespace ecsnap::detail
