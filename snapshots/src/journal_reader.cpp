#include "ecsnap/snapshots/journal_reader.hpp"

#include <algorithm>

#include "ecsnap/archive/detail/checksum.hpp"
#include "ecsnap/backends/files.hpp"
#include "ecsnap/saves/detail/public_call.hpp"
#include "snapshots/journal_file.hpp"

namespace ecsnap {

struct JournalReader::State {
  /// Gives the place of a tick's frame in the index.
  [[nodiscard]] Result<std::size_t> find(Tick tick) const {
    const auto found = std::ranges::lower_bound(ticks, tick, {}, &JournalFrame::tick);
    if (ticks.empty()) return detail::fail(ErrorCode::not_found, "the journal has no tick ", tick, "; it is empty");
    if (found == ticks.end() || found->tick != tick) {
      return detail::fail(ErrorCode::not_found, "the journal has no tick ", tick, "; its oldest is ",
                          ticks.front().tick, " and its newest ", ticks.back().tick);
    }
    return std::ranges::lower_bound(index.frames, found->offset, {}, &detail::FrameHeader::offset) -
           index.frames.begin();
  }

  Result<Snapshot> seek(std::size_t place) {
    std::size_t next = place + 1;
    while (next - 1 != last_place && !index.frames[--next].keyframe) continue;
    for (; next <= place; ++next) {
      const detail::FrameHeader& header = index.frames[next];
      Result<Snapshot> state = file.read_contents(header, limits).and_then([&](const detail::Bytes& contents) {
        return state_of_frame(header, contents, last, limits);
      });
      if (!state)
        return failure(
            state.error().within(detail::concat("tick ", header.tick, " (frame at offset ", header.offset, ")")));
      last = std::move(*state);
      last_place = next;
    }
    return last;
  }

  std::filesystem::path path;
  std::filesystem::path lasting_path;
  Limits limits;
  detail::JournalFile file = {};
  detail::JournalIndex index = {};
  std::vector<JournalFrame> ticks = {};
  Snapshot last = {};
  std::optional<std::size_t> last_place = {};
};

JournalReader::JournalReader(std::unique_ptr<State> state) noexcept : state_(std::move(state)) {}
JournalReader::JournalReader(JournalReader&& other) noexcept = default;
JournalReader& JournalReader::operator=(JournalReader&& other) noexcept = default;
JournalReader::~JournalReader() = default;

Result<JournalReader> JournalReader::open(const std::filesystem::path& path, const Limits& limits) noexcept {
  return detail::guarded([&]() -> Result<JournalReader> {
    JournalReader reader(std::make_unique<State>(State{path, detail::absolute_path(path), limits}));
    ECSNAP_TRY(reader.refresh());
    return reader;
  });
}

Result<void> JournalReader::refresh() noexcept {
  State& state = *state_;
  return detail::public_call(state.path, [&]() -> Result<void> {
    ECSNAP_TRY_VALUE(file, detail::JournalFile::open(state.lasting_path));
    // Compaction makes a new file, and a failed write takes a frame back.
    bool goes_on = !state.index.frames.empty() && file.size() >= state.index.end.offset;
    if (goes_on) {
      ECSNAP_TRY_VALUE(header, file.header_at(state.index.frames.back().offset));
      goes_on = header && header->seal == state.index.frames.back().seal;
    }
    detail::JournalIndex index = goes_on ? state.index : detail::JournalIndex();
    ECSNAP_TRY(index.extend(file, state.limits));
    std::vector<JournalFrame> ticks;
    for (const detail::FrameHeader& one : index.frames)
      detail::add_tick(ticks, {one.tick, one.keyframe, one.offset, one.end() - one.offset, one.extra_size},
                       &JournalFrame::tick);
    state.file = std::move(file);
    state.index = std::move(index);
    state.ticks = std::move(ticks);
    if (!goes_on) state.last_place.reset();
    return {};
  });
}

std::span<const JournalFrame> JournalReader::frames() const noexcept { return state_->ticks; }
std::uint64_t JournalReader::torn_bytes() const noexcept { return state_->index.torn_bytes; }

Result<Snapshot> JournalReader::snapshot(Tick tick) noexcept {
  return detail::public_call(state_->path, [&]() -> Result<Snapshot> {
    ECSNAP_TRY_VALUE(place, state_->find(tick));
    return state_->seek(place);
  });
}

Result<std::vector<std::byte>> JournalReader::extra(Tick tick) noexcept {
  return detail::public_call(state_->path, [&]() -> Result<std::vector<std::byte>> {
    ECSNAP_TRY_VALUE(place, state_->find(tick));
    const detail::FrameHeader& header = state_->index.frames[place];
    ECSNAP_TRY_VALUE(contents, state_->file.read_contents(header, state_->limits));
    if (detail::checksum(contents) != header.checksum)
      return detail::fail(ErrorCode::corrupt, "the frame at offset ", header.offset, " fails its checksum");
    return std::vector<std::byte>(contents.end() - header.extra_size, contents.end());
  });
}

bool detail::starts_as_journal(const std::filesystem::path& path) {
  // Opening a pipe would take its writer's bytes.
  if (kind_of_path(path) != PathKind::file) return false;
  Result<JournalFile> file = JournalFile::open(path);
  if (!file) return false;
  const Result<JournalEnd> start = file->read_start();
  if (start || start.error().code == ErrorCode::corrupt || start.error().code == ErrorCode::newer) return true;
  const Result<std::optional<FrameHeader>> first = file->header_at(journal_header_size);
  return first && (first->has_value() || (start.error().code == ErrorCode::truncated && file->size() > 1));
}

bool is_journal(const std::filesystem::path& path) noexcept {
  return detail::guarded([&]() -> Result<bool> { return detail::starts_as_journal(path); }).value_or(false);
}

}  // namespace ecsnap
