#pragma once

#include "progress.hpp"

namespace ecsnap::detail {

/// Another backend from its present position on, with its first bytes read ahead, so that even a pipe can be looked at
/// before it is read. It reports how far it has come.
class PeekingReader final : public ISnapshotBackend {
 public:
  PeekingReader(ISnapshotBackend& in, Progress progress);

  /// The first 64 bytes, or all that there are.
  [[nodiscard]] std::string_view start() const noexcept { return start_; }
  /// Reports the position, unless that has been done.
  void report() { report(position()); }

 private:
  Result<std::size_t> read_some(std::span<std::byte> bytes) override;
  Result<void> seek_to(std::uint64_t new_position) override;
  std::optional<std::uint64_t> total_length() override { return length_; }
  void report(std::uint64_t done);

  ISnapshotBackend& in_;
  Progress progress_;
  std::uint64_t origin_;
  std::optional<std::uint64_t> length_;
  std::string start_;
  std::uint64_t reported_ = 0;
};

}  // namespace ecsnap::detail
