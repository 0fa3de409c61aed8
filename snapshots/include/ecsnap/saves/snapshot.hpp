#pragma once

#include <memory>
#include <span>
#include <string>

#include "ecsnap/core/manifest.hpp"

namespace ecsnap {

class Snapshot;

namespace detail {
struct SnapshotData;
inline const SnapshotData& data_of(const Snapshot& snapshot) noexcept;

}  // namespace detail

/// Saved state in memory, uncompressed. It is immutable, cheap to copy, and safe to share between threads. It needs
/// neither the world nor the `Snapshotter` that it came from.
class Snapshot {
 public:
  /// Holds no world, so loading it fails.
  Snapshot() = default;
  explicit Snapshot(std::shared_ptr<const detail::SnapshotData> data) noexcept : data_(std::move(data)) {}

  [[nodiscard]] const Manifest& manifest() const noexcept;
  /// The size of its data.
  [[nodiscard]] std::size_t size_bytes() const noexcept;
  /// The types that `capture` was allowed to leave out.
  [[nodiscard]] std::span<const std::string> dropped() const noexcept;
  [[nodiscard]] bool complete() const noexcept { return dropped().empty(); }

 private:
  friend const detail::SnapshotData& detail::data_of(const Snapshot& snapshot) noexcept;
  [[nodiscard]] const detail::SnapshotData& data() const noexcept;

  std::shared_ptr<const detail::SnapshotData> data_;
};

inline const detail::SnapshotData& detail::data_of(const Snapshot& snapshot) noexcept { return snapshot.data(); }

}  // namespace ecsnap
