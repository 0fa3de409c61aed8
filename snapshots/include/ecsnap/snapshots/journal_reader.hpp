#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "ecsnap/core/error.hpp"
#include "ecsnap/core/limits.hpp"
#include "ecsnap/saves/snapshot.hpp"

namespace ecsnap {

/// The game's own number for a moment.
using Tick = std::int64_t;

/// One tick of a journal.
struct JournalFrame {
  Tick tick = 0;
  bool keyframe = false;  ///< It is a whole snapshot, and not a delta from the frame before.
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;        ///< All that it takes in the file.
  std::uint64_t extra_bytes = 0;  ///< Those among them that are the game's own.
};

/// Reads a journal, with no `Snapshotter` and no types, even while a `Journal` writes it. One thread uses it at a time.
class JournalReader {
 public:
  /// Checks every frame's checksum. A torn tail is no failure. Fails with `corrupt` for damage before that, and with
  /// `not_found`, `foreign`, `truncated`, `newer`, `limit` or `io`. `limits` hold for each tick.
  [[nodiscard]] static Result<JournalReader> open(const std::filesystem::path& path,
                                                  const Limits& limits = {}) noexcept;
  /// The one moved from may only be assigned to or destroyed.
  JournalReader(JournalReader&& other) noexcept;
  JournalReader& operator=(JournalReader&& other) noexcept;
  ~JournalReader();

  /// Takes in what has been written since. It fails as `open` does, and then changes nothing.
  [[nodiscard]] Result<void> refresh() noexcept;

  /// Gives the ticks, in ascending order. They last until `refresh`.
  [[nodiscard]] std::span<const JournalFrame> frames() const noexcept;
  /// Gives how many bytes follow the last whole frame: what a crash left, or what is being written now.
  [[nodiscard]] std::uint64_t torn_bytes() const noexcept;

  /// Gives the state of a tick. That takes one patch for the tick after the last that was asked for, and otherwise one
  /// for each frame since a keyframe. Fails with `not_found` if there is no such tick, or as a read does.
  [[nodiscard]] Result<Snapshot> snapshot(Tick tick) noexcept;
  /// Gives the game's own bytes of a tick, and fails alike.
  [[nodiscard]] Result<std::vector<std::byte>> extra(Tick tick) noexcept;

 private:
  struct State;
  explicit JournalReader(std::unique_ptr<State> state) noexcept;

  std::unique_ptr<State> state_;
};

/// Says whether a file starts as a journal does. False too if it cannot be read.
[[nodiscard]] bool is_journal(const std::filesystem::path& path) noexcept;

struct JournalSalvage {
  /// Bytes of the damaged file that gave no tick.
  struct Gap {
    std::uint64_t offset = 0;
    std::uint64_t bytes = 0;
    std::optional<Tick> after;   ///< The last tick that was kept before them.
    std::optional<Tick> before;  ///< The first that was kept after them.
  };

  std::uint64_t frames_kept = 0;
  std::uint64_t keyframes_repaired = 0;  ///< Those that their parity made whole.
  std::vector<Gap> gaps;
};

/// Writes a new journal with every tick that can still be had: after damage, those from the next keyframe on. Fails if
/// none is left, if `out` is a journal, or as `JournalReader::open` does for another cause than damage.
[[nodiscard]] Result<JournalSalvage> salvage_journal(const std::filesystem::path& damaged,
                                                     const std::filesystem::path& out,
                                                     const Limits& limits = {}) noexcept;

}  // namespace ecsnap
