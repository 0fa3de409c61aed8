#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>

#include "ecsnap/saves/snapshotter.hpp"
#include "ecsnap/snapshots/journal_reader.hpp"

namespace ecsnap {

struct JournalOptions {
  /// Keeps every tick, as a replay. Otherwise each keyframe starts the file afresh. A journal that has kept all goes on
  /// doing so.
  bool keep_all = false;
  /// How long an appended tick may be without being on the disk, as long as the disk keeps up.
  std::chrono::milliseconds sync_interval = std::chrono::seconds(1);
  /// The most frames from one keyframe to the next, from 1 to 4,096. A keyframe also comes once the deltas since the
  /// last are four times its size.
  std::size_t keyframe_interval = 256;
  /// `append` waits while the ticks that are not written yet take this much memory.
  std::size_t backlog_bytes = std::size_t{128} << 20;
  /// As in `SaveOptions`. With one thread, or a job system, there is no timer, so it syncs whenever it has caught up.
  Threads threads = {};
  Context context = {};
  bool allow_dropped = false;
};

struct JournalLoad : LoadResult {
  Tick tick = 0;
  /// What followed the last whole frame when the journal was opened. The first `append` removes it.
  std::uint64_t torn_bytes = 0;
  std::vector<std::byte> extra;  ///< The game's own bytes of that tick.
};

/// One file of ticks, for recovery after a crash, or as a replay. It borrows the `Snapshotter`. One thread uses it at a
/// time.
class Journal {
 public:
  /// Opens a journal as its one writer, or makes an empty one. Fails with `in_use` while another writer has it, with
  /// `invalid_argument` for options that are out of range, or as `JournalReader::open` does.
  [[nodiscard]] static Result<Journal> open(const Snapshotter& snap, const std::filesystem::path& path,
                                            const JournalOptions& options = {}) noexcept;
  /// The one moved from may only be assigned to or destroyed.
  Journal(Journal&& other) noexcept;
  Journal& operator=(Journal&& other) noexcept;
  /// Flushes, but cannot report a failure.
  ~Journal();

  /// Captures the worlds as those of `tick`, with some bytes of the game's own, and leaves the writing to another
  /// thread. That tick and any later ones that the journal had are replaced. It fails as `capture` does, or with the
  /// error that lost a tick, which it names; a later tick is taken all the same. After a failed sync it always fails.
  [[nodiscard]] Result<void> append(const Worlds& worlds, Tick tick, std::span<const std::byte> extra = {}) noexcept;
  /// The same for a snapshot, which may have metadata and attachments.
  [[nodiscard]] Result<void> append(const Snapshot& snapshot, Tick tick,
                                    std::span<const std::byte> extra = {}) noexcept;
  /// Waits until all that was appended is on the disk. Fails if some of it is not.
  [[nodiscard]] Result<void> flush() noexcept;
  /// Gives the tick that a crash or a power cut would leave as the newest, at least.
  [[nodiscard]] std::optional<Tick> durable() const noexcept;

  /// Loads the newest tick, through migrations. Fails with `not_found` if there is none, or as a load does.
  [[nodiscard]] Result<JournalLoad> load_latest(const WorldRef& world, const LoadOptions& options = {}) noexcept;
  [[nodiscard]] Result<JournalLoad> load_latest(Model& model, const LoadOptions& options = {}) noexcept;
  /// These two are as in `JournalReader`. Like `load_latest`, they first wait for what was appended to be written.
  [[nodiscard]] Result<Snapshot> snapshot(Tick tick) noexcept;
  [[nodiscard]] Result<std::vector<std::byte>> extra(Tick tick) noexcept;

  /// These are as in `History`, and count what is still to be written.
  [[nodiscard]] bool contains(Tick tick) const noexcept;
  [[nodiscard]] std::optional<Tick> oldest() const noexcept;
  [[nodiscard]] std::optional<Tick> newest() const noexcept;
  [[nodiscard]] std::optional<Tick> before(Tick tick) const noexcept;
  [[nodiscard]] std::optional<Tick> after(Tick tick) const noexcept;
  [[nodiscard]] std::size_t size() const noexcept;

 private:
  struct State;
  explicit Journal(std::unique_ptr<State> state) noexcept;

  std::unique_ptr<State> state_;
};

}  // namespace ecsnap
