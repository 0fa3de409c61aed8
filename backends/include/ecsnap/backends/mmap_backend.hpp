#pragma once

#include <filesystem>
#include <optional>

#include "ecsnap/backends/detail/file.hpp"
#include "ecsnap/core/backend.hpp"

namespace ecsnap {

/// A file mapped into memory.
class MmapBackend final : public ISnapshotBackend {
 public:
  /// Read-only. If another process shortens the file meanwhile, the system raises SIGBUS: load a file that others may
  /// change by its path instead.
  [[nodiscard]] static Result<MmapBackend> open(const std::filesystem::path& path);

  /// Empty, to write and to read. Each `flush`, and so each save, replaces the file at `path` atomically with all
  /// that it holds. What is not flushed is discarded, and leaves the file as it was.
  [[nodiscard]] static Result<MmapBackend> create(const std::filesystem::path& path);

 private:
  explicit MmapBackend(std::filesystem::path path) noexcept : path_(std::move(path)) {}

  Result<void> grow_window(std::size_t capacity) override;
  Result<void> commit() override;
  Result<void> publish(detail::AtomicFile file);
  Result<void> extend(std::size_t capacity);

  std::filesystem::path path_;                 // As it was given, for messages.
  std::filesystem::path target_;               // What a flush replaces; empty if it is read-only.
  std::optional<detail::AtomicFile> pending_;  // Empty while the mapping is of a file that others can see.
  detail::Mapping mapping_;
};

}  // namespace ecsnap
