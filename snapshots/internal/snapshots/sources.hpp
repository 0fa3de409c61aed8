// The sources that a call's arguments name.
#pragma once

#include <optional>

#include "ecsnap/archive/detail/archive.hpp"
#include "ecsnap/saves/detail/public_call.hpp"
#include "snapshots/snapshot_data.hpp"

namespace ecsnap::detail {

/// How much of a file is read, beyond what the sink wants.
enum class Reading : std::uint8_t {
  whole,     ///< Every checksum is checked.
  indexed,   ///< As `read_archive_indexed`.
  measured,  ///< As `read_archive_measured`.
};

/// The blocks of a file. A path must hold nothing after the snapshot; a backend is read to the snapshot's end. It
/// borrows the location and the budget.
class ArchiveSource final : public IBlockSource {
 public:
  ArchiveSource(const Location& from, Budget& budget, const Threads& threads, Reading reading = Reading::whole) noexcept
      : from_(from), budget_(budget), threads_(threads), reading_(reading) {}
  ArchiveSource(Location&&, Budget&, const Threads&, Reading = Reading::whole) = delete;

  /// Has `send` read this, which is the location's path, and not open the path again.
  void use_opened(File file) noexcept { opened_.emplace(std::move(file)); }
  /// Has `file` name this path, whose bytes a backend holds. It borrows the path.
  void stand_for(const std::filesystem::path& path) noexcept { stands_for_ = &path; }

  Result<void> send(IBlockSink& sink) override;
  [[nodiscard]] Threads threads() const noexcept override { return threads_; }
  [[nodiscard]] std::string file() const override;

  /// What the file holds, once `send` has succeeded.
  SnapshotInfo info;

 private:
  Result<void> read(ISnapshotBackend& in, IBlockSink& sink);

  const Location& from_;
  Budget& budget_;
  Threads threads_;
  Reading reading_;
  std::optional<File> opened_;
  const std::filesystem::path* stands_for_ = nullptr;
};

/// Fills new data from bytes that are one file and no more, on the calling thread.
[[nodiscard]] Result<void> read_snapshot_in(ByteSpan file, const Limits& limits, SnapshotData& data);

/// The source for a path, a backend or a `Snapshot`. It borrows the argument and the budget.
class OpenedSource {
 public:
  OpenedSource(const LoadSource& from, Budget& budget, const Threads& threads, Reading reading = Reading::whole);
  OpenedSource(LoadSource&&, Budget&, const Threads&, Reading = Reading::whole) = delete;

  [[nodiscard]] IBlockSource& blocks() noexcept { return file_ ? static_cast<IBlockSource&>(*file_) : *snapshot_; }

 private:
  std::optional<ArchiveSource> file_;
  std::optional<SnapshotSource> snapshot_;
};

/// Fails if a file has more bytes after the end of its snapshot, which has this size.
[[nodiscard]] Result<void> check_nothing_follows(ISnapshotBackend& in, std::uint64_t size);

/// Reads only the start of a file.
[[nodiscard]] Result<Manifest> read_source_manifest(const LoadSource& source, Budget& budget);

/// As long as a footer, which has an id of all the content.
using FileEnd = std::array<std::byte, 48>;
/// Reads the last bytes of a regular file, and goes back to its start.
[[nodiscard]] Result<FileEnd> read_file_end(File& file);

}  // namespace ecsnap::detail
