// The parameter types of `Snapshotter`. They convert from what users have, and last only for the call.
#pragma once

#include <filesystem>
#include <memory>
#include <type_traits>

#include "ecsnap/core/adapter.hpp"
#include "ecsnap/core/backend.hpp"
#include "ecsnap/saves/snapshot.hpp"

namespace ecsnap {

/// Where a save goes: a path or a backend.
class Target {
 public:
  template <class Path>
  requires std::is_constructible_v<std::filesystem::path, const Path&> Target(const Path& path) : path_(path) {}
  Target(ISnapshotBackend& backend) noexcept : backend_(&backend) {}
  Target(ISnapshotBackend&& backend) noexcept : backend_(&backend) {}

  /// Null for a path.
  [[nodiscard]] ISnapshotBackend* backend() const noexcept { return backend_; }
  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }

 protected:
  Target() = default;

 private:
  std::filesystem::path path_;
  ISnapshotBackend* backend_ = nullptr;
};

/// Where a load comes from: a path, a backend or a `Snapshot`.
class Source : public Target {
 public:
  using Target::Target;
  Source(const Snapshot& snapshot) noexcept : snapshot_(&snapshot) {}

  /// Null for a path or a backend.
  [[nodiscard]] const Snapshot* snapshot() const noexcept { return snapshot_; }

 private:
  const Snapshot* snapshot_ = nullptr;
};

/// A world to read: a `World` or an adapter.
class ConstWorldRef {
 public:
  ConstWorldRef(const World& world) noexcept : world_(const_cast<World*>(&world)) {}
  ConstWorldRef(IWorldAdapter& adapter) noexcept : other_(&adapter) {}
  ConstWorldRef(IWorldAdapter&& adapter) noexcept : other_(&adapter) {}

  [[nodiscard]] IWorldAdapter& adapter() const noexcept { return other_ != nullptr ? *other_ : world_; }

 private:
  mutable detail::WorldAdapter world_{nullptr};
  IWorldAdapter* other_ = nullptr;
};

/// A world to change.
class WorldRef : public ConstWorldRef {
 public:
  WorldRef(World& world) noexcept : ConstWorldRef(world) {}
  WorldRef(IWorldAdapter& adapter) noexcept : ConstWorldRef(adapter) {}
  WorldRef(IWorldAdapter&& adapter) noexcept : ConstWorldRef(adapter) {}
};

}  // namespace ecsnap
