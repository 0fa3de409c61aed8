#include "journal_writer.hpp"

#include "ecsnap/backends/memory_backend.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/snapshots/delta.hpp"
#include "snapshots/writing.hpp"

namespace ecsnap::detail {
namespace {

Result<void> write_all(File& file, ByteSpan bytes) {
  while (!bytes.empty()) {
    ECSNAP_TRY_VALUE(done, file.write(bytes));
    bytes = bytes.subspan(done);
  }
  return {};
}

}  // namespace

Result<JournalWriter> JournalWriter::open(const std::filesystem::path& path, const JournalOptions& options,
                                          const Limits& limits, std::vector<Tick>& ticks) {
  JournalWriter writer;
  ECSNAP_TRY(check_path(path));
  writer.path_ = absolute_path(path);
  writer.limits_ = limits;
  writer.keyframe_interval_ = options.keyframe_interval;
  ECSNAP_TRY(make_folders(writer.path_.parent_path()));
  ECSNAP_TRY_VALUE(file, File::open_to_write(writer.path_));
  writer.file_ = std::move(file);
  ECSNAP_TRY_VALUE(claim, writer.claim());
  const bool refused = claim == File::Claim::refused;
  // A writer that starts afresh lets go of the old file, which the path then no longer names.
  ECSNAP_TRY_VALUE(named, File::open(writer.path_));
  const std::array stamps = {named.stamp(), writer.file_.stamp()};
  if (stamps[0] == File::no_stamp || stamps[1] == File::no_stamp) return fail(ErrorCode::io, "cannot look at it");
  if (refused || stamps[0] != stamps[1])
    return fail(ErrorCode::in_use, "another Journal is writing it; a JournalReader can read it meanwhile");
  ECSNAP_TRY_VALUE(contents, JournalFile::open(writer.path_));
  JournalIndex index;
  ECSNAP_TRY(index.extend(contents, limits));
  for (const FrameHeader& frame : index.frames) add_tick(ticks, frame.tick, std::identity());
  writer.keep_all_ = options.keep_all || (!index.frames.empty() && index.frames.back().keep_all);
  writer.end_ = index.frames.empty() ? JournalEnd() : index.end;
  writer.torn_bytes = index.torn_bytes;
  writer.has_tail_ = index.torn_bytes != 0;
  // A writer that was killed may have left its last frames, and its file's name, only in the system's memory.
  if (!index.frames.empty()) {
    ECSNAP_TRY(writer.sync());
    ECSNAP_TRY(sync_folder(resolved_path(writer.path_).parent_path()));
  }
  remove_leftovers(writer.path_.parent_path());
  return writer;
}

// Where the journal must be closed to be replaced, a claim on it would lapse meanwhile.
Result<File::Claim> JournalWriter::claim() {
  if (replaces_open_file()) return file_.claim(claim_);
  ECSNAP_TRY_VALUE(lock, File::open_to_write(resolved_path(path_) += ".lock"));
  return lock.claim(claim_);
}

Result<bool> JournalWriter::write(const Snapshot& state, Tick tick, ByteSpan extra) {
  constexpr std::uint64_t most_growth = 4;
  const bool keyframe = !base_ || since_keyframe_ >= keyframe_interval_ || delta_bytes_ > most_growth * keyframe_bytes_;
  const FrameHeader header{keyframe, keep_all_, tick};
  bool afresh = false;
  if (keyframe) {
    MemoryBackend file;
    ECSNAP_TRY(write_snapshot_as_it_is(data_of(state), file, true, limits_));
    if (keep_all_ && end_.offset != 0) {
      ECSNAP_TRY(append(header, file.bytes(), extra));
    } else {
      ECSNAP_TRY_VALUE(replaced, start_afresh(header, file.bytes(), extra));
      afresh = replaced;
    }
    keyframe_bytes_ = file.bytes().size();
    delta_bytes_ = since_keyframe_ = 0;
  } else {
    ECSNAP_TRY_VALUE(delta, Delta::between(*base_, state, limits_));
    ECSNAP_TRY(append(header, delta.bytes(), extra));
    delta_bytes_ += delta.bytes().size();
  }
  ++since_keyframe_;
  base_ = state;
  return afresh;
}

Result<bool> JournalWriter::start_afresh(const FrameHeader& header, ByteSpan state, ByteSpan extra) {
  Bytes bytes;
  JournalEnd end = JournalEnd::start(bytes);
  end.add_frame(header, state, extra, bytes);
  ECSNAP_TRY_VALUE(fresh, AtomicFile::create(path_));
  ECSNAP_TRY(write_all(fresh.file(), bytes));
  broken = true;
  if (replaces_open_file()) {
    ECSNAP_TRY(fresh.commit(&claim_));
  } else {
    file_ = File();
    // The first frame is worth a wait, since a crash can cut it off if it is appended.
    const Result<void> replaced = fresh.commit(nullptr, end_.offset == 0 ? IfInUse::wait : IfInUse::fail);
    if (!replaced && replaced.error().code == ErrorCode::not_durable) return failure(replaced.error());
    if (!replaced) {
      ECSNAP_TRY(open_again());
      ECSNAP_TRY(append(header, state, extra));
      return false;
    }
  }
  ECSNAP_TRY(open_again());
  has_tail_ = false;
  end_ = end;
  return true;
}

Result<void> JournalWriter::open_again() {
  ECSNAP_TRY_VALUE(file, File::open_to_write(path_));
  file_ = std::move(file);
  broken = false;
  return {};
}

Result<void> JournalWriter::append(const FrameHeader& header, ByteSpan state, ByteSpan extra) {
  Bytes bytes;
  JournalEnd end = end_.offset == 0 ? JournalEnd::start(bytes) : end_;
  end.add_frame(header, state, extra, bytes);
  // With a sync, so that no power cut can leave old frames behind new ones.
  if (has_tail_) {
    ECSNAP_TRY(file_.truncate(end_.offset));
    ECSNAP_TRY(sync());
  }
  has_tail_ = true;
  ECSNAP_TRY(file_.seek(end_.offset));
  ECSNAP_TRY(write_all(file_, bytes));
  has_tail_ = false;
  end_ = end;
  return {};
}

Result<void> JournalWriter::sync() {
  broken = true;
  ECSNAP_TRY(file_.sync());
  const Result<File> named = File::open(path_);
  if (named ? named->stamp() != file_.stamp() : named.error().code == ErrorCode::not_found)
    return fail(ErrorCode::io, "its file has been removed or replaced");
  broken = false;
  return {};
}

}  // namespace ecsnap::detail
