// Where a save is. These parameter types convert from what users have, and last only for the call.
#pragma once

#include <filesystem>
#include <type_traits>

#include "ecsnap/core/backend.hpp"
#include "ecsnap/saves/snapshot.hpp"

namespace ecsnap {

/// Where a file is written or read: a path or a backend.
class Location {
 public:
  template <class Path>
  requires std::is_constructible_v<std::filesystem::path, const Path&> Location(const Path& path) : path_(path) {}
  Location(ISnapshotBackend& backend) noexcept : backend_(&backend) {}
  Location(ISnapshotBackend&& backend) noexcept : backend_(&backend) {}

  /// Null for a path.
  [[nodiscard]] ISnapshotBackend* backend() const noexcept { return backend_; }
  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }

 protected:
  Location() = default;

 private:
  std::filesystem::path path_;
  ISnapshotBackend* backend_ = nullptr;
};

/// A path, or a backend that outlives the background work, and that nothing else uses until then.
class LastingLocation : public Location {
 public:
  using Location::Location;
  LastingLocation(ISnapshotBackend&&) = delete;
};

/// Where a load comes from: a path, a backend or a `Snapshot`.
class LoadSource : private Location {
 public:
  using Location::Location;
  LoadSource(const Snapshot& snapshot) noexcept : snapshot_(&snapshot) {}

  /// Null for a path or a backend.
  [[nodiscard]] const Snapshot* snapshot() const noexcept { return snapshot_; }
  /// For a snapshot, an empty path.
  [[nodiscard]] const Location& location() const noexcept { return *this; }
  using Location::backend;
  using Location::path;

 private:
  const Snapshot* snapshot_ = nullptr;
};

}  // namespace ecsnap
