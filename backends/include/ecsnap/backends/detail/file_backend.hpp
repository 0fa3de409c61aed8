// What a save to a path and a load from one use. Neither maps the file, so a full disk or a file that shrinks gives an
// error and not a signal.
#pragma once

#include "ecsnap/backends/detail/file.hpp"
#include "ecsnap/core/backend.hpp"

namespace ecsnap::detail {

/// Fails if the file is written while it is read, which a format with no checksums would not show.
class FileReader final : public ISnapshotBackend {
 public:
  explicit FileReader(File file) noexcept : file_(std::move(file)), stamp_(file_.size() ? file_.stamp() : 0) {}

 private:
  Result<std::size_t> read_some(std::span<std::byte> bytes) override;
  Result<void> seek_to(std::uint64_t new_position) override { return file_.seek(new_position); }
  std::optional<std::uint64_t> total_length() override { return file_.size(); }

  File file_;
  std::uint64_t stamp_;  // 0 for a pipe or a device.
};

/// `flush` replaces the target, once.
class FileWriter final : public ISnapshotBackend {
 public:
  explicit FileWriter(AtomicFile file) noexcept : file_(std::move(file)) {}

 private:
  Result<std::size_t> write_some(std::span<const std::byte> bytes) override;
  Result<void> commit() override;
  Result<void> drain();

  AtomicFile file_;
  Bytes small_writes_;
};

/// Fills a new file, for a caller that writes in large pieces. `flush` syncs and closes it.
class NewFileWriter final : public ISnapshotBackend {
 public:
  explicit NewFileWriter(File file) noexcept : file_(std::move(file)) {}

 private:
  Result<std::size_t> write_some(std::span<const std::byte> bytes) override { return file_.write(bytes); }
  Result<void> commit() override;

  File file_;
};

}  // namespace ecsnap::detail
