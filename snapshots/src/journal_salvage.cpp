#include "ecsnap/archive/detail/checksum.hpp"
#include "ecsnap/archive/detail/damaged_file.hpp"
#include "ecsnap/archive/detail/repair.hpp"
#include "ecsnap/saves/detail/public_call.hpp"
#include "snapshots/journal_file.hpp"

namespace ecsnap {
namespace detail {
namespace {

class JournalSalvager {
 public:
  JournalSalvager(JournalFile& file, const Limits& limits) noexcept : file_(file), limits_(limits) {}

  /// Fails unless it is a journal, which may be a damaged one.
  Result<void> begin() {
    const Result<JournalEnd> start = file_.read_start();
    if (start) salt_ = start->salt;
    if (start || start.error().code == ErrorCode::corrupt) return {};
    if (start.error().code != ErrorCode::foreign) return failure(start.error());
    ECSNAP_TRY_VALUE(first, file_.find_header(0));
    return first ? Result<void>() : failure(start.error());
  }

  Result<void> copy(ISnapshotBackend& out) {
    Bytes bytes;
    JournalEnd end = JournalEnd::start(bytes);
    ECSNAP_TRY(rebuild_first(end, bytes));
    if (last_) {
      out.write_bytes(bytes);
      bytes.clear();
    }
    for (std::uint64_t offset = last_ ? last_->end() : journal_header_size;;) {
      ECSNAP_TRY_VALUE(header, file_.find_header(offset));
      if (!header) break;
      ECSNAP_TRY_VALUE(contents, take(*header));
      // A frame that is cut short may have been written over, so the next can start inside it.
      offset = contents ? header->end() : header->offset + frame_header_size;
      if (!contents) continue;
      const auto state_size = static_cast<std::size_t>(header->state_size);
      end.add_frame(*header, ByteSpan(*contents).first(state_size), ByteSpan(*contents).subspan(state_size), bytes);
      out.write_bytes(bytes);
      bytes.clear();
    }
    if (!last_) return fail(ErrorCode::corrupt, "nothing can be recovered: no keyframe is whole");
    if (last_->end() != file_.size())
      result.gaps.push_back({last_->end(), file_.size() - last_->end(), last_->tick, {}});
    return {};
  }

  JournalSalvage result;

 private:
  // The first keyframe is often the only one, and its place is known, so it can do without its header.
  Result<void> rebuild_first(JournalEnd& end, Bytes& out) {
    constexpr std::size_t start = journal_header_size + frame_header_size;
    ECSNAP_TRY_VALUE(next, file_.find_header(journal_header_size));
    const std::uint64_t stop = next ? next->offset : file_.size();
    if (stop <= start) return {};
    ECSNAP_TRY_VALUE(stored, file_.unchecked_header_at(journal_header_size));
    FrameHeader header{.keyframe = true, .state_size = stop - start, .offset = journal_header_size};
    ECSNAP_TRY_VALUE(contents, file_.read_contents(header, limits_));
    const std::size_t size = first_snapshot_size(contents);
    ECSNAP_TRY(repair_in_place({contents.data(), size}));
    header.state_size = size;
    header.checksum = checksum(ByteSpan(contents).first(size));
    const Result<Snapshot> state = state_of_frame(header, ByteSpan(contents).first(size), {}, limits_);
    ECSNAP_TRY_VALUE(kept, usable(state ? Result<void>() : failure(state.error())));
    if (!kept) return {};

    header.keep_all = next ? next->keep_all : stored.keep_all;
    header.tick = next && next->tick <= stored.tick ? std::max<Tick>(next->tick, INT64_MIN + 1) - 1 : stored.tick;
    const ByteSpan extra = checksum(contents) == stored.checksum ? ByteSpan(contents).subspan(size) : ByteSpan();
    end.add_frame(header, ByteSpan(contents).first(size), extra, out);
    result.gaps.push_back(
        {journal_header_size, frame_header_size + contents.size() - size - extra.size(), {}, header.tick});
    ++result.frames_kept;
    state_ = *state;
    // A delta names its base, so it needs no link to show that it follows.
    header.state_size = stop - start;
    header.seal = next ? next->link : 0;
    last_ = header;
    return {};
  }

  Result<void> repair_in_place(std::span<std::byte> state) const {
    Budget budget(limits_);
    Bytes whole;
    ECSNAP_TRY_VALUE(repaired, repair(state, budget, whole));
    if (repaired && whole.size() == state.size()) std::copy_n(whole.data(), whole.size(), state.data());
    return {};
  }

  // Gives the frame's contents if it is kept.
  Result<std::optional<Bytes>> take(const FrameHeader& header) {
    const bool adjacent = last_ && last_->end() == header.offset;
    const bool follows = adjacent && header.link == static_cast<std::uint32_t>(last_->seal);
    if (adjacent && !follows) is_stale_ = true;
    if (is_stale_ || header.salt != salt_.value_or(header.salt) || header.end() > file_.size()) return std::nullopt;
    if (!header.keyframe && (!follows || chain_ == longest_chain)) return std::nullopt;
    // Frames that overlap could each ask for most of the file.
    if ((read_ += header.end() - header.offset) > 4 * file_.size()) return std::nullopt;
    ECSNAP_TRY_VALUE(contents, file_.read_contents(header, limits_));
    const bool damaged = header.keyframe && checksum(contents) != header.checksum;
    if (damaged) ECSNAP_TRY(repair_in_place({contents.data(), static_cast<std::size_t>(header.state_size)}));
    const Result<Snapshot> state = state_of_frame(header, contents, state_, limits_);
    ECSNAP_TRY_VALUE(kept, usable(state ? Result<void>() : failure(state.error())));
    if (!kept) return std::nullopt;

    const std::uint64_t expected = last_ ? last_->end() : journal_header_size;
    if (header.offset != expected)
      result.gaps.push_back(
          {expected, header.offset - expected, last_ ? std::optional(last_->tick) : std::nullopt, header.tick});
    ++result.frames_kept;
    result.keyframes_repaired += damaged ? 1 : 0;
    chain_ = header.keyframe ? 0 : chain_ + 1;
    state_ = *state;
    salt_ = header.salt;
    last_ = header;
    return std::optional(std::move(contents));
  }

  JournalFile& file_;
  const Limits& limits_;
  std::optional<std::uint32_t> salt_;
  std::optional<FrameHeader> last_;  // That was kept.
  Snapshot state_;
  std::size_t chain_ = 0;
  std::uint64_t read_ = 0;
  bool is_stale_ = false;  // All from here on is left over from a course that was cut off.
};

}  // namespace
}  // namespace detail

Result<JournalSalvage> salvage_journal(const std::filesystem::path& damaged, const std::filesystem::path& out,
                                       const Limits& limits) noexcept {
  return detail::public_call(damaged, [&]() -> Result<JournalSalvage> {
    if (detail::same_file(out, detail::lasting_name(damaged)))
      return detail::fail(ErrorCode::invalid_argument, "salvage never replaces the damaged file; give it another");
    ECSNAP_TRY_VALUE(file, detail::JournalFile::open(damaged));
    detail::JournalSalvager salvager(file, limits);
    ECSNAP_TRY(salvager.begin());
    Result<void> copied;
    Result<void> written =
        detail::write_whole(out, [&](ISnapshotBackend& backend) { return copied = salvager.copy(backend); });
    if (copied && !written) detail::name_file(written.error(), out);
    ECSNAP_TRY(written);
    return std::move(salvager.result);
  });
}

}  // namespace ecsnap
