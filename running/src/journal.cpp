#include "ecsnap/saves/journal.hpp"

#include <algorithm>

#include "ecsnap/snapshots/verify.hpp"
#include "journal_backlog.hpp"
#include "saves/state.hpp"

namespace ecsnap {

struct Journal::State {
  State(const Snapshotter& its_snap, const std::filesystem::path& its_path, const JournalOptions& options)
      : snap(its_snap),
        path(its_path),
        lasting_path(detail::absolute_path(its_path)),
        capturing{.allow_dropped = options.allow_dropped, .context = options.context} {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (backlog) backlog->stop();
  }

  template <class Capture>
  Result<void> append(Tick tick, std::span<const std::byte> extra, Capture capture) noexcept {
    return detail::public_call(path, [&]() -> Result<void> {
      if (extra.size() > UINT32_MAX)
        return detail::fail(ErrorCode::invalid_argument, "a tick takes less than 4 GiB of extra bytes");
      ECSNAP_TRY(backlog->make_room());
      ECSNAP_TRY_VALUE(state, capture());
      is_read = false;
      if (reader_is_in_the_way) reader.reset();
      return backlog->add(std::move(state), tick, extra);
    });
  }

  Result<JournalReader*> read() {
    backlog->wait_until_written();
    if (!reader) {
      ECSNAP_TRY_VALUE(opened, JournalReader::open(lasting_path, snap.limits()));
      reader.emplace(std::move(opened));
    } else if (!is_read) {
      ECSNAP_TRY(reader->refresh());
    }
    is_read = true;
    return &*reader;
  }

  /// Opens a reader in `room` that has other limits than the `Snapshotter`'s.
  Result<JournalReader*> read_within(const Limits& limits, std::optional<JournalReader>& room) const {
    backlog->wait_until_written();
    ECSNAP_TRY_VALUE(opened, JournalReader::open(lasting_path, limits));
    return &room.emplace(std::move(opened));
  }

  template <class Target>
  Result<JournalLoad> load_latest(Target& target, const LoadOptions& options) noexcept {
    return detail::guarded([&]() -> Result<JournalLoad> {
      std::optional<JournalReader> bounded;
      ECSNAP_TRY_VALUE(file, options.limits ? read_within(*options.limits, bounded) : read());
      if (file->frames().empty())
        return detail::fail(ErrorCode::not_found, detail::display(path), ": the journal has no tick");
      JournalLoad result;
      result.tick = file->frames().back().tick;
      result.torn_bytes = torn_bytes;
      ECSNAP_TRY_VALUE(state, file->snapshot(result.tick));
      ECSNAP_TRY_VALUE(extra, file->extra(result.tick));
      result.extra = std::move(extra);
      ECSNAP_TRY_VALUE(loaded, detail::public_call(path, [&] { return snap.load(target, state, options); }));
      static_cast<LoadResult&>(result) = std::move(loaded);
      return result;
    });
  }

  const Snapshotter& snap;
  std::filesystem::path path;
  std::filesystem::path lasting_path;
  SaveOptions capturing;
  std::uint64_t torn_bytes = 0;
  std::shared_ptr<detail::JournalBacklog> backlog;
  std::optional<JournalReader> reader;
  bool reader_is_in_the_way = false;  ///< Its open file would keep the journal from being started afresh.
  bool is_read = false;               ///< The reader knows all that was appended.
};

Journal::Journal(std::unique_ptr<State> state) noexcept : state_(std::move(state)) {}
Journal::Journal(Journal&& other) noexcept = default;
Journal& Journal::operator=(Journal&& other) noexcept = default;
Journal::~Journal() = default;

Result<Journal> Journal::open(const Snapshotter& snap, const std::filesystem::path& path,
                              const JournalOptions& options) noexcept {
  return detail::public_call(path, [&]() -> Result<Journal> {
    if (options.keyframe_interval == 0 || options.keyframe_interval > detail::longest_chain) {
      return detail::fail(ErrorCode::invalid_argument, "JournalOptions::keyframe_interval is ",
                          options.keyframe_interval, "; it must be from 1 to ", detail::longest_chain);
    }
    if (options.sync_interval.count() < 0 || options.sync_interval > std::chrono::hours(24))
      return detail::fail(ErrorCode::invalid_argument, "JournalOptions::sync_interval must be from 0 to 24 hours");
    auto state = std::make_unique<State>(snap, path, options);
    std::vector<Tick> ticks;
    ECSNAP_TRY_VALUE(writer, detail::JournalWriter::open(path, options, snap.limits(), ticks));
    state->torn_bytes = writer.torn_bytes;
    state->reader_is_in_the_way = !options.keep_all && !writer.replaces_open_file();
    state->backlog = std::make_shared<detail::JournalBacklog>(std::move(writer), std::move(ticks), options,
                                                              detail::state_of(snap).threads_for(options.threads));
    state->backlog->start();
    return Journal(std::move(state));
  });
}

Result<void> Journal::append(const Worlds& worlds, Tick tick, std::span<const std::byte> extra) noexcept {
  return state_->append(tick, extra, [&]() -> Result<Snapshot> {
    const std::shared_ptr<detail::SnapshotData> data = state_->backlog->spare_data();
    ECSNAP_TRY(detail::SourceLoan(detail::state_of(state_->snap))->capture(worlds, state_->capturing, *data));
    return Snapshot(data);
  });
}

Result<void> Journal::append(const Snapshot& snapshot, Tick tick, std::span<const std::byte> extra) noexcept {
  return state_->append(tick, extra, [&]() -> Result<Snapshot> {
    // What a capture has not counted and checked could be a tick that does not load.
    const detail::SnapshotData& data = detail::data_of(snapshot);
    if (data.catalogs.empty()) return detail::fail(ErrorCode::invalid_argument, "the snapshot holds no world");
    if (!data.spent || data.spent->limits() != state_->snap.limits())
      ECSNAP_TRY(verify(snapshot, state_->snap.limits()));
    return snapshot;
  });
}

Result<void> Journal::flush() noexcept {
  return detail::public_call(state_->path, [&] { return state_->backlog->flush(); });
}

std::optional<Tick> Journal::durable() const noexcept { return state_->backlog->durable(); }

Result<JournalLoad> Journal::load_latest(const WorldRef& world, const LoadOptions& options) noexcept {
  return state_->load_latest(world, options);
}

Result<JournalLoad> Journal::load_latest(Model& model, const LoadOptions& options) noexcept {
  return state_->load_latest(model, options);
}

Result<Snapshot> Journal::snapshot(Tick tick) noexcept {
  return detail::guarded(
      [&] { return state_->read().and_then([&](JournalReader* file) { return file->snapshot(tick); }); });
}

Result<std::vector<std::byte>> Journal::extra(Tick tick) noexcept {
  return detail::guarded(
      [&] { return state_->read().and_then([&](JournalReader* file) { return file->extra(tick); }); });
}

bool Journal::contains(Tick tick) const noexcept {
  return state_->backlog->with_ticks([&](auto ticks) { return std::ranges::binary_search(ticks, tick); });
}

std::optional<Tick> Journal::oldest() const noexcept {
  return state_->backlog->with_ticks(
      [](auto ticks) { return ticks.empty() ? std::nullopt : std::optional(ticks.front()); });
}

std::optional<Tick> Journal::newest() const noexcept {
  return state_->backlog->with_ticks(
      [](auto ticks) { return ticks.empty() ? std::nullopt : std::optional(ticks.back()); });
}

std::optional<Tick> Journal::before(Tick tick) const noexcept {
  return state_->backlog->with_ticks([&](auto ticks) {
    const auto next = std::ranges::lower_bound(ticks, tick);
    return next == ticks.begin() ? std::nullopt : std::optional(next[-1]);
  });
}

std::optional<Tick> Journal::after(Tick tick) const noexcept {
  return state_->backlog->with_ticks([&](auto ticks) {
    const auto next = std::ranges::upper_bound(ticks, tick);
    return next == ticks.end() ? std::nullopt : std::optional(*next);
  });
}

std::size_t Journal::size() const noexcept {
  return state_->backlog->with_ticks([](auto ticks) { return ticks.size(); });
}

}  // namespace ecsnap
