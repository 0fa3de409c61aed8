#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "ecsnap/core/backend.hpp"

namespace ecsnap {

/// Bytes in memory, to write and to read. It has one position: `rewind` it between a save and a load.
class MemoryBackend final : public ISnapshotBackend {
 public:
  MemoryBackend() noexcept { set_window({}); }
  /// Borrows the bytes, which must outlive it. A write goes to a copy.
  explicit MemoryBackend(std::span<const std::byte> bytes) noexcept;
  /// Owns the bytes.
  explicit MemoryBackend(std::vector<std::byte>&& bytes) noexcept;

  /// Everything in it, whatever the position. Valid until the next write.
  [[nodiscard]] std::span<const std::byte> bytes() const noexcept { return {window_data(), window_length()}; }
  /// Empty and free of errors again, with its capacity kept.
  void clear() noexcept;

 private:
  Result<void> grow_window(std::size_t capacity) override;

  std::vector<std::byte> given_;
  detail::Allocation memory_;
};

}  // namespace ecsnap
