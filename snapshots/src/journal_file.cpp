#include "snapshots/journal_file.hpp"

#include <algorithm>
#include <random>

#include "ecsnap/archive/detail/checksum.hpp"
#include "ecsnap/archive/detail/signatures.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/snapshots/delta.hpp"
#include "snapshots/sources.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::uint32_t journal_version = 1;
constexpr std::string_view frame_marker = "FRM";
constexpr std::uint8_t keyframe_flag = 1;
constexpr std::uint8_t keep_all_flag = 2;

FrameHeader fields_of(ByteSpan bytes, std::uint64_t offset) {
  Cursor in(bytes);
  (void)in.take(frame_marker.size());
  const auto flags = in.get<std::uint8_t>();
  return {(flags & keyframe_flag) != 0,
          (flags & keep_all_flag) != 0,
          in.get<Tick>(),
          in.get<std::uint64_t>(),
          in.get<std::uint32_t>(),
          in.get<std::uint32_t>(),
          in.get<std::uint32_t>(),
          in.get<std::uint64_t>(),
          in.get<std::uint64_t>(),
          offset};
}

Result<std::optional<FrameHeader>> decode_frame_header(ByteSpan bytes, std::uint64_t offset) {
  if (bytes.size() < frame_header_size || !text_of(bytes).starts_with(frame_marker)) return std::nullopt;
  const FrameHeader header = fields_of(bytes, offset);
  const auto flags = load<std::uint8_t>(&bytes[frame_marker.size()]);
  if (header.seal != checksum(bytes.first(frame_header_size - 8), offset) || header.state_size > INT64_MAX)
    return std::nullopt;
  if (flags > (keyframe_flag | keep_all_flag))
    return fail(ErrorCode::newer, "it needs a newer ecsnap: the frame at offset ", offset, " has the flags ",
                int{flags});
  return header;
}

// A crash tears only the end, so a later frame of this journal shows that the damage is something else.
Result<void> check_is_tail(JournalFile& file, const JournalEnd& end, std::uint64_t search_from) {
  while (true) {
    ECSNAP_TRY_VALUE(later, file.find_header(search_from));
    if (!later) return {};
    if (later->salt == end.salt) {
      return fail(ErrorCode::corrupt, "the frame at offset ", end.offset, " is damaged, and tick ", later->tick,
                  " follows it; salvage keeps the ticks before the damage, and those from the next keyframe on");
    }
    search_from = later->offset + frame_header_size;
  }
}

}  // namespace

JournalEnd JournalEnd::start(Bytes& out) {
  const std::uint32_t salt = std::random_device()();
  const std::size_t first = out.size();
  out.append(bytes_of(journal_signature.bytes));
  put(out, journal_version);
  put(out, salt);
  const std::uint64_t seal = checksum(ByteSpan(out).subspan(first));
  put(out, seal);
  return {journal_header_size, salt, static_cast<std::uint32_t>(seal)};
}

void JournalEnd::add_frame(FrameHeader header, ByteSpan state, ByteSpan extra, Bytes& out) {
  header.state_size = state.size();
  header.extra_size = static_cast<std::uint32_t>(extra.size());
  header.offset = offset;
  Checksummer contents;
  contents.add(state);
  contents.add(extra);
  const std::size_t first = out.size();
  out.append(bytes_of(frame_marker));
  put(out, static_cast<std::uint8_t>((header.keyframe ? keyframe_flag : 0) | (header.keep_all ? keep_all_flag : 0)));
  put(out, header.tick);
  put(out, header.state_size);
  for (const std::uint32_t number : {header.extra_size, salt, link}) put(out, number);
  put(out, contents.value());
  put(out, header.seal = checksum(ByteSpan(out).subspan(first), offset));
  out.append(state);
  out.append(extra);
  pass(header);
}

void JournalEnd::pass(const FrameHeader& header) noexcept {
  offset = header.end();
  link = static_cast<std::uint32_t>(header.seal);
}

Result<JournalFile> JournalFile::open(const std::filesystem::path& path) {
  ECSNAP_TRY_VALUE(opened, File::open(path));
  const std::optional<std::uint64_t> size = opened.size();
  if (!size) return fail(ErrorCode::io, "a journal must be a regular file");
  JournalFile file;
  file.file_ = std::move(opened);
  file.size_ = *size;
  return file;
}

Result<ByteSpan> JournalFile::window_at(std::uint64_t offset, std::size_t least) {
  constexpr std::size_t window_size = std::size_t{128} << 10;
  if (offset >= size_) return ByteSpan();
  if (offset < window_offset_ || std::min(offset + least, size_) > window_offset_ + window_.size()) {
    window_.clear();
    window_offset_ = offset;
    ECSNAP_TRY(file_.seek(offset));
    const auto wanted = static_cast<std::size_t>(std::min<std::uint64_t>(window_size, size_ - offset));
    window_.reserve(wanted);
    while (window_.size() < wanted) {
      ECSNAP_TRY_VALUE(got, file_.read({window_.end(), wanted - window_.size()}));
      if (got == 0) break;  // A writer has cut off a torn tail.
      window_.extend(got);
    }
  }
  return ByteSpan(window_).subspan(static_cast<std::size_t>(offset - window_offset_));
}

Result<JournalEnd> JournalFile::read_start() {
  ECSNAP_TRY_VALUE(bytes, window_at(0, journal_header_size));
  ECSNAP_TRY(check_signature(text_of(bytes), journal_signature));
  if (bytes.size() < journal_header_size)
    return fail(ErrorCode::truncated, "it is cut off at offset ", bytes.size(), ", inside the journal's header");
  const auto seal = load<std::uint64_t>(&bytes[16]);
  if (seal != checksum(bytes.first(16))) return fail(ErrorCode::corrupt, "the journal's header fails its checksum");
  if (const auto version = load<std::uint32_t>(&bytes[8]); version != journal_version)
    return fail(ErrorCode::newer, "it needs a newer ecsnap: the journal has version ", version);
  return JournalEnd{journal_header_size, load<std::uint32_t>(&bytes[12]), static_cast<std::uint32_t>(seal)};
}

Result<std::optional<FrameHeader>> JournalFile::header_at(std::uint64_t offset) {
  ECSNAP_TRY_VALUE(bytes, window_at(offset, frame_header_size));
  return decode_frame_header(bytes, offset);
}

Result<FrameHeader> JournalFile::unchecked_header_at(std::uint64_t offset) {
  return window_at(offset, frame_header_size).map([&](ByteSpan bytes) { return fields_of(bytes, offset); });
}

Result<bool> JournalFile::is_whole(const FrameHeader& header) {
  if (header.end() > size_) return false;
  Checksummer contents;
  for (std::uint64_t at = header.offset + frame_header_size; at < header.end();) {
    ECSNAP_TRY_VALUE(bytes, window_at(at, 1));
    if (bytes.empty()) return false;
    contents.add(bytes.first(static_cast<std::size_t>(std::min<std::uint64_t>(bytes.size(), header.end() - at))));
    at += bytes.size();
  }
  return contents.value() == header.checksum;
}

Result<std::optional<FrameHeader>> JournalFile::find_header(std::uint64_t from) {
  while (true) {
    ECSNAP_TRY_VALUE(bytes, window_at(from, frame_header_size));
    if (bytes.size() < frame_header_size) return std::nullopt;
    const std::size_t skipped = std::min(text_of(bytes).find(frame_marker), bytes.size() - frame_marker.size());
    ECSNAP_TRY_VALUE(header, header_at(from + skipped));
    if (header) return header;
    from += skipped + 1;
  }
}

Result<Bytes> JournalFile::read_contents(const FrameHeader& header, const Limits& limits) {
  const std::uint64_t start = header.offset + frame_header_size;
  const auto cut_off = [&] { return fail(ErrorCode::truncated, "the frame at offset ", header.offset, " is cut off"); };
  if (header.end() > size_) return cut_off();
  ECSNAP_TRY(Budget(limits).charge(Cost::memory_bytes, header.end() - start));
  const auto size = static_cast<std::size_t>(header.end() - start);
  Bytes contents;
  contents.reserve(size);
  while (contents.size() < size) {
    ECSNAP_TRY_VALUE(bytes, window_at(start + contents.size(), 1));
    if (bytes.empty()) return cut_off();
    contents.append(bytes.first(std::min(bytes.size(), size - contents.size())));
  }
  return contents;
}

Result<void> JournalIndex::extend(JournalFile& file, const Limits& limits) {
  torn_bytes = 0;
  // A journal is an empty file until its first frame is written.
  if (file.size() == 0) return {};
  if (end.offset == 0) {
    ECSNAP_TRY_VALUE(start, file.read_start());
    end = start;
  }
  while (end.offset < file.size()) {
    ECSNAP_TRY_VALUE(header, file.header_at(end.offset));
    if (header && !end.leads_to(*header)) break;  // It is left over from a course that was cut off.
    ECSNAP_TRY_VALUE(whole, header ? file.is_whole(*header) : Result<bool>(false));
    if (!whole) {
      ECSNAP_TRY(check_is_tail(file, end, header ? header->end() : end.offset + 1));
      if (frames.empty() && (header ? header->end() : end.offset + frame_header_size) <= file.size())
        return fail(ErrorCode::corrupt, "its first frame is damaged; salvage may repair it");
      break;
    }
    chain = header->keyframe ? 0 : chain + 1;
    if (chain > longest_chain || chain > frames.size())
      return fail(ErrorCode::corrupt, "no keyframe is near enough before the frame at offset ", end.offset);
    ECSNAP_TRY(Budget(limits).charge(Cost::memory_bytes, (frames.size() + 1) * memory_cost::found_chunk));
    frames.push_back(*header);
    end.pass(*header);
  }
  // The first frame is in the file before that gets its name, so no crash tears it.
  if (frames.empty())
    return fail(ErrorCode::truncated, "it is cut off at offset ", file.size(), ", in its first frame");
  torn_bytes = file.size() - end.offset;
  return {};
}

Result<Snapshot> state_of_frame(const FrameHeader& header, ByteSpan contents, const Snapshot& before,
                                const Limits& limits) {
  if (checksum(contents) != header.checksum) return fail(ErrorCode::corrupt, "its checksum fails");
  const ByteSpan state = contents.first(static_cast<std::size_t>(header.state_size));
  if (header.keyframe) {
    const auto data = std::make_shared<SnapshotData>();
    return read_snapshot_in(state, limits, *data).map([&] { return Snapshot(data); });
  }
  ECSNAP_TRY_VALUE(delta, Delta::read(state, limits));
  return delta.patch(before).map_error([](Error error) {
    if (error.code == ErrorCode::wrong_base) error.code = ErrorCode::corrupt;
    return error;
  });
}

}  // namespace ecsnap::detail
