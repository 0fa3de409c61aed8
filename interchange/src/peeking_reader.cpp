#include "peeking_reader.hpp"

#include <algorithm>

namespace ecsnap::detail {

PeekingReader::PeekingReader(ISnapshotBackend& in, Progress progress)
    : in_(in), progress_(std::move(progress)), origin_(in.position()), length_(in.length()), start_(64, '\0') {
  if (length_) *length_ -= std::min(*length_, origin_);
  start_.resize(BackendAccess::read_up_to(in_, std::as_writable_bytes(std::span(start_))));
  if (const auto& cause = in_.error()) fail(*cause);
}

Result<std::size_t> PeekingReader::read_some(std::span<std::byte> bytes) {
  if (position() < start_.size())
    return start_.copy(reinterpret_cast<char*>(bytes.data()), bytes.size(), static_cast<std::size_t>(position()));
  const std::size_t size = BackendAccess::read_up_to(in_, bytes);
  // Latched and not returned, which would name the offset twice.
  if (const auto& cause = in_.error()) fail(*cause);
  constexpr std::uint64_t step = 64 << 10;
  if (position() + size >= reported_ + step) report(position() + size);
  return size;
}

Result<void> PeekingReader::seek_to(std::uint64_t new_position) {
  (void)in_.seek(origin_ + std::max<std::uint64_t>(new_position, start_.size()));
  if (const auto& cause = in_.error()) return failure(*cause);
  reported_ = new_position;
  return {};
}

void PeekingReader::report(std::uint64_t done) {
  if (std::exchange(reported_, done) != done && progress_) progress_(done, length_.value_or(0));
}

}  // namespace ecsnap::detail
