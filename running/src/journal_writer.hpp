#pragma once

#include "ecsnap/saves/journal.hpp"
#include "snapshots/journal_file.hpp"

namespace ecsnap::detail {

/// The one writer of a journal's file. One thread uses it at a time.
class JournalWriter {
 public:
  /// Takes the file, which it makes if need be, checks it and syncs it. `ticks` gets those that it has.
  [[nodiscard]] static Result<JournalWriter> open(const std::filesystem::path& path, const JournalOptions& options,
                                                  const Limits& limits, std::vector<Tick>& ticks);

  /// Writes a keyframe or a delta. Says whether it started the file afresh, which syncs it too. After a failure the
  /// file has its earlier frames, and can take more unless it is `broken`.
  [[nodiscard]] Result<bool> write(const Snapshot& state, Tick tick, ByteSpan extra);
  [[nodiscard]] Result<void> sync();

  /// False where any open handle, such as a reader's, keeps the file from being started afresh.
  [[nodiscard]] bool replaces_open_file() const noexcept { return file_.can_be_replaced(); }

  /// A sync has failed, so nothing is known of what the disk holds.
  bool broken = false;
  std::uint64_t torn_bytes = 0;  ///< When it was opened.

 private:
  Result<File::Claim> claim();
  /// Gives false if it had to append the frame, since another program keeps the file from being replaced.
  Result<bool> start_afresh(const FrameHeader& header, ByteSpan state, ByteSpan extra);
  Result<void> open_again();
  Result<void> append(const FrameHeader& header, ByteSpan state, ByteSpan extra);

  std::filesystem::path path_;
  Limits limits_;
  bool keep_all_ = false;
  std::size_t keyframe_interval_ = 0;
  File claim_;
  File file_;
  JournalEnd end_;
  bool has_tail_ = false;  // Bytes may follow `end_`.
  std::optional<Snapshot> base_;
  std::size_t since_keyframe_ = 0;
  std::uint64_t keyframe_bytes_ = 0;
  std::uint64_t delta_bytes_ = 0;
};

}  // namespace ecsnap::detail
