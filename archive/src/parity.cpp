#include "parity.hpp"

#include <algorithm>

#include "ecsnap/archive/detail/checksum.hpp"
#include "ecsnap/core/detail/instructions.hpp"

namespace ecsnap::detail {
namespace {

void add_bytes(std::byte* __restrict sums, const std::byte* __restrict bytes, std::size_t count) noexcept {
  for (std::size_t i = 0; i < count; ++i) sums[i] ^= bytes[i];
}

}  // namespace

// It is at least a five-hundredth of the file, and undoes a burst of half its size.
std::size_t stripe_size(std::uint64_t other_bytes) noexcept {
  std::size_t size = smallest_stripe;
  while (size < largest_stripe && std::uint64_t{499} * size < other_bytes) size *= 2;
  return size;
}

ChunkHeader parity_header(ByteSpan stripe) noexcept {
  const auto size = static_cast<std::uint32_t>(stripe.size());
  return {.type = ChunkType::parity, .stored_size = size, .decoded_size = size, .payload_checksum = checksum(stripe)};
}

void ParitySum::add(std::uint64_t offset, ByteSpan bytes) {
  while (!bytes.empty()) {
    const auto place = static_cast<std::size_t>(offset % most_);
    const std::size_t count = std::min(bytes.size(), most_ - place);
    if (place + count > sums_.size()) sums_.extend_zeroed(place + count - sums_.size());
    vectorised<&add_bytes>(best_instructions(), sums_.data() + place, bytes.data(), count);
    offset += count;
    bytes = bytes.subspan(count);
  }
}

Bytes ParitySum::fold(std::size_t size, std::uint64_t offset) const {
  Bytes folded;
  folded.extend_zeroed(size);
  for (std::size_t place = 0; place < sums_.size(); place += size)
    add_bytes(folded.data(), sums_.data() + place, std::min(size, sums_.size() - place));
  std::rotate(folded.begin(), folded.begin() + offset % size, folded.end());
  return folded;
}

}  // namespace ecsnap::detail
