#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "ecsnap/saves/snapshotter.hpp"

namespace ecsnap {

struct CacheOptions {
  /// To stay within it, the cache drops the file that was used longest ago. A larger file is read and not kept.
  std::size_t capacity_bytes = std::size_t{256} << 20;
};

/// Keeps the snapshots of files, so that one that is loaded many times is checked and decompressed once. It borrows the
/// `Snapshotter`. All calls are safe from many threads, and those that want the same file wait for one read.
class SnapshotCache {
 public:
  struct Counts {
    std::size_t files = 0;  ///< Those that are kept now.
    std::size_t bytes = 0;
    std::uint64_t hits = 0;
    std::uint64_t misses = 0;
  };

  explicit SnapshotCache(const Snapshotter& snap, const CacheOptions& options = {});
  /// The one moved from may only be assigned to or destroyed.
  SnapshotCache(SnapshotCache&& other) noexcept;
  SnapshotCache& operator=(SnapshotCache&& other) noexcept;
  ~SnapshotCache();

  /// As `Snapshotter::read`, so it keeps the whole file, and uses only the options `limits` and `threads`. Each call
  /// looks at the file's time, size and content id, and reads it again if one has changed. Failures are not kept.
  [[nodiscard]] Result<Snapshot> read(const std::filesystem::path& path, const LoadOptions& options = {}) noexcept;

  /// Snapshots that it has given out stay valid.
  void clear() noexcept;
  void clear(const std::filesystem::path& path) noexcept;
  [[nodiscard]] Counts counts() const noexcept;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ecsnap
