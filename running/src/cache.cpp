#include "ecsnap/saves/cache.hpp"

#include <algorithm>
#include <condition_variable>
#include <list>
#include <mutex>

#include "saves/state.hpp"
#include "snapshots/snapshot_data.hpp"
#include "snapshots/sources.hpp"

namespace ecsnap {
namespace detail {

/// Times are coarse and can be set, so the end of the file counts too.
struct FileVersion {
  std::uint64_t stamp = 0;
  FileEnd end{};
  bool operator==(const FileVersion&) const = default;
};

namespace {

// Empty for a pipe or a device.
Result<std::optional<FileVersion>> version_of(File& file) {
  if (!file.size()) return std::nullopt;
  const std::uint64_t stamp = file.stamp();
  ECSNAP_TRY_VALUE(end, read_file_end(file));
  return FileVersion{stamp, end};
}

}  // namespace
}  // namespace detail

struct SnapshotCache::State {
  struct Entry {
    std::filesystem::path file;
    detail::FileVersion version = {};
    Snapshot snapshot = {};
    std::size_t bytes = 0;
  };

  State(const detail::SnapshotterState& its_snap, std::size_t most) : snap(its_snap), most_bytes(most) {}

  Result<Snapshot> read(const std::filesystem::path& path, const LoadOptions& options) {
    std::list<Entry> wanted{{detail::resolved_path(path)}};
    Entry& entry = wanted.front();
    detail::Budget budget = snap.registries.budget_for(options);
    const auto turn = take_turn(entry.file);
    const detail::ScopeExit end_turn([&] {
      const std::lock_guard lock(mutex);
      reading.erase(turn);
      turn_ended.notify_all();
    });
    detail::ScopeExit forget_old([&] { forget(entry.file); });
    ECSNAP_TRY_VALUE(file, detail::File::open(path));
    ECSNAP_TRY_VALUE(version, detail::version_of(file));
    if (version) entry.version = *version;
    if (std::optional<Snapshot> kept = find(entry)) {
      forget_old.dismiss();
      ECSNAP_TRY(charge_snapshot(detail::data_of(*kept), budget));
      return std::move(*kept);
    }

    const Location location(path);
    detail::ArchiveSource source(location, budget, snap.threads_for(options.threads));
    source.use_opened(std::move(file));
    ECSNAP_TRY_VALUE(snapshot, collect_snapshot(source));
    entry.snapshot = snapshot;
    entry.bytes = static_cast<std::size_t>(std::min<std::uint64_t>(
        budget.used(detail::Cost::decoded_bytes) + budget.used(detail::Cost::memory_bytes), SIZE_MAX));
    if (!version || entry.bytes > most_bytes) return snapshot;
    forget(entry.file);
    forget_old.dismiss();
    keep(wanted);
    return snapshot;
  }

  std::list<std::filesystem::path>::iterator take_turn(const std::filesystem::path& file) {
    std::unique_lock lock(mutex);
    turn_ended.wait(lock, [&] { return std::ranges::find(reading, file) == reading.end(); });
    return reading.insert(reading.end(), file);
  }

  std::optional<Snapshot> find(const Entry& wanted) {
    const std::lock_guard lock(mutex);
    const auto found = std::ranges::find(entries, wanted.file, &Entry::file);
    const bool hit = found != entries.end() && found->version == wanted.version;
    if (!hit) {
      ++counts.misses;
      return std::nullopt;
    }
    ++counts.hits;
    entries.splice(entries.begin(), entries, found);
    return found->snapshot;
  }

  void keep(std::list<Entry>& one) noexcept {
    const std::lock_guard lock(mutex);
    for (; counts.bytes > most_bytes - one.front().bytes; entries.pop_back()) counts.bytes -= entries.back().bytes;
    counts.bytes += one.front().bytes;
    entries.splice(entries.begin(), one);
  }

  void forget(const std::filesystem::path& file) noexcept {
    const std::lock_guard lock(mutex);
    const auto found = std::ranges::find(entries, file, &Entry::file);
    if (found == entries.end()) return;
    counts.bytes -= found->bytes;
    entries.erase(found);
  }

  const detail::SnapshotterState& snap;
  std::size_t most_bytes;
  std::mutex mutex;
  std::condition_variable turn_ended;
  std::list<Entry> entries;  // The one that was used last comes first.
  std::list<std::filesystem::path> reading;
  Counts counts;
};

SnapshotCache::SnapshotCache(const Snapshotter& snap, const CacheOptions& options)
    : state_(std::make_unique<State>(detail::state_of(snap), options.capacity_bytes)) {}
SnapshotCache::SnapshotCache(SnapshotCache&& other) noexcept = default;
SnapshotCache& SnapshotCache::operator=(SnapshotCache&& other) noexcept = default;
SnapshotCache::~SnapshotCache() = default;

Result<Snapshot> SnapshotCache::read(const std::filesystem::path& path, const LoadOptions& options) noexcept {
  return detail::guarded([&] { return state_->snap.call_on(path, [&] { return state_->read(path, options); }); });
}

void SnapshotCache::clear() noexcept {
  const std::lock_guard lock(state_->mutex);
  state_->entries.clear();
  state_->counts.bytes = 0;
}

// With no memory to work out which file it is, all of them go.
void SnapshotCache::clear(const std::filesystem::path& path) noexcept {
  const Result<void> forgotten = detail::guarded([&]() -> Result<void> {
    state_->forget(detail::resolved_path(path));
    return {};
  });
  if (!forgotten) clear();
}

SnapshotCache::Counts SnapshotCache::counts() const noexcept {
  const std::lock_guard lock(state_->mutex);
  Counts now = state_->counts;
  now.files = state_->entries.size();
  return now;
}

}  // namespace ecsnap
