// The frames of a journal. docs/format.md gives the bytes.
#pragma once

#include <functional>
#include <optional>

#include "ecsnap/backends/detail/file.hpp"
#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/snapshots/journal_reader.hpp"

namespace ecsnap::detail {

inline constexpr std::size_t journal_header_size = 24;
inline constexpr std::size_t frame_header_size = 48;
/// The most deltas that may follow one keyframe.
inline constexpr std::size_t longest_chain = 4096;

struct FrameHeader {
  bool keyframe = false;
  bool keep_all = false;
  Tick tick = 0;
  std::uint64_t state_size = 0;  ///< Of the snapshot or the delta. The game's own bytes follow that.
  std::uint32_t extra_size = 0;
  // The rest tie it to its place.
  std::uint32_t salt = 0;
  std::uint32_t link = 0;
  std::uint64_t checksum = 0;
  std::uint64_t seal = 0;
  std::uint64_t offset = 0;

  [[nodiscard]] std::uint64_t end() const noexcept { return offset + frame_header_size + state_size + extra_size; }
};

/// Where the next frame goes, and what it has to name.
struct JournalEnd {
  /// Appends a file header with a new salt, and gives the end of a journal that has only that.
  [[nodiscard]] static JournalEnd start(Bytes& out);
  /// Appends a frame that follows here, and moves past it. Only the header's first members count.
  void add_frame(FrameHeader header, ByteSpan state, ByteSpan extra, Bytes& out);
  [[nodiscard]] bool leads_to(const FrameHeader& header) const noexcept {
    return header.salt == salt && header.link == link;
  }
  void pass(const FrameHeader& header) noexcept;

  std::uint64_t offset = 0;
  std::uint32_t salt = 0;
  std::uint32_t link = 0;
};

/// A journal as far as it went when it was opened. Its calls fail with `io`, `newer` or `limit`, and say so if
/// otherwise.
class JournalFile {
 public:
  [[nodiscard]] static Result<JournalFile> open(const std::filesystem::path& path);

  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }
  /// Also fails with `empty`, `foreign`, `truncated` or `corrupt`.
  [[nodiscard]] Result<JournalEnd> read_start();
  /// Empty unless a valid header is there. The rest of its frame may be missing.
  [[nodiscard]] Result<std::optional<FrameHeader>> header_at(std::uint64_t offset);
  /// Gives the fields of a header that may be damaged.
  [[nodiscard]] Result<FrameHeader> unchecked_header_at(std::uint64_t offset);
  /// Says whether the rest is there, and has the right checksum.
  [[nodiscard]] Result<bool> is_whole(const FrameHeader& header);
  /// Gives the first valid header from this offset on.
  [[nodiscard]] Result<std::optional<FrameHeader>> find_header(std::uint64_t from);
  /// Gives the bytes after a header as they are, and fails with `truncated` if some are missing.
  [[nodiscard]] Result<Bytes> read_contents(const FrameHeader& header, const Limits& limits);

 private:
  /// Gives the bytes from an offset on: at least `least` of them, unless the file ends sooner.
  Result<ByteSpan> window_at(std::uint64_t offset, std::size_t least);

  File file_;
  std::uint64_t size_ = 0;
  Bytes window_;
  std::uint64_t window_offset_ = 0;
};

/// The whole frames of a journal, in the order of the file.
struct JournalIndex {
  /// Goes on from `end`. Fails with `corrupt` where damage is no torn tail.
  [[nodiscard]] Result<void> extend(JournalFile& file, const Limits& limits);

  std::vector<FrameHeader> frames;
  JournalEnd end;
  std::uint64_t torn_bytes = 0;
  std::size_t chain = 0;  ///< The deltas since the last keyframe.
};

/// As `is_journal`, but running out of memory throws, and is not taken for a no.
[[nodiscard]] bool starts_as_journal(const std::filesystem::path& path);

/// Gives the state that a frame holds. `before` is that of the frame before, which a keyframe does not need.
[[nodiscard]] Result<Snapshot> state_of_frame(const FrameHeader& header, ByteSpan contents, const Snapshot& before,
                                              const Limits& limits);

/// Adds a tick to those in ascending order. It replaces any that are not earlier.
template <class Item, class TickOf>
void add_tick(std::vector<Item>& all, Item added, TickOf tick_of) {
  while (!all.empty() && std::invoke(tick_of, all.back()) >= std::invoke(tick_of, added)) all.pop_back();
  all.push_back(std::move(added));
}

}  // namespace ecsnap::detail
