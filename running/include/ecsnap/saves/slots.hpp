#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ecsnap/saves/snapshotter.hpp"

namespace ecsnap {

namespace detail {
class SlotMemory;
}

struct SlotOptions {
  /// How many autosaves are kept, besides the newest of each other history. At least 1.
  std::size_t autosaves = 3;
  /// The attachment that `list` gives. Empty for none.
  std::string thumbnail = "thumbnail";
};

struct SlotInfo {
  std::string name;
  std::filesystem::path path;
  bool autosave = false;
  std::uint64_t bytes = 0;
  std::filesystem::file_time_type written = {};
  Metadata metadata = {};
  std::vector<std::byte> thumbnail = {};
  /// Why it could not be read, or loaded.
  std::optional<Error> error = {};
};

struct LatestResult : LoadResult {
  std::string name;
  /// The later saves that were damaged, newest first. Tell the player of them.
  std::vector<SlotInfo> skipped;
  /// The newest save of each history that the loaded one does not carry on from, as when two machines share the folder
  /// and both have played on. It may hold later progress, so let the player choose. Each is kept, and listed here,
  /// until it is removed or play goes on from it. The entries have no thumbnails.
  std::vector<SlotInfo> other_histories = {};
  /// The save was damaged, and its parity gave back the exact state. The file is as it was, so save again soon.
  bool repaired = false;
};

/// A folder of named saves and rotating autosaves, which is made by the first save. It borrows the `Snapshotter`.
/// All calls are safe from many threads and processes. Saves land in the order of the calls.
class SaveSlots {
 public:
  SaveSlots(const Snapshotter& snap, const std::filesystem::path& folder, SlotOptions options = {});

  /// As `Snapshotter::save`. A name is any text of 1 to 80 bytes. It fails with `conflict` if another slot's name
  /// differs only in case, since some file systems would take that for the same.
  [[nodiscard]] Result<SaveResult> save(const Worlds& worlds, std::string_view name,
                                        const SaveOptions& options = {}) const noexcept;
  [[nodiscard]] Result<Background<SaveResult>> save_in_background(const Worlds& worlds, std::string_view name,
                                                                  const SaveOptions& options = {}) const noexcept;
  /// Writes a new "autosave-N", and only once that is safe on the disk removes the oldest. It never removes
  /// the newest save of another history.
  [[nodiscard]] Result<SaveResult> autosave(const Worlds& worlds, const SaveOptions& options = {}) const noexcept;
  [[nodiscard]] Result<Background<SaveResult>> autosave_in_background(const Worlds& worlds,
                                                                      const SaveOptions& options = {}) const noexcept;

  /// The saves that have landed, newest first, and those that cannot be read too. It reads only each one's manifest
  /// and thumbnail, so it sees no damage elsewhere. The options give the limits.
  [[nodiscard]] Result<std::vector<SlotInfo>> list(const LoadOptions& options = {}) const noexcept;
  /// The file of a slot, for `load`, `merge` or `read_in_background`.
  [[nodiscard]] Result<std::filesystem::path> find(std::string_view name) const noexcept;
  /// Loads the newest save that is not damaged. Any other failure, such as a save from a newer build, ends the search,
  /// since going back would lose progress that can still be had. It fails with `not_found` only if there is no save.
  [[nodiscard]] Result<LatestResult> load_latest(const WorldRef& world, const LoadOptions& options = {}) const noexcept;
  [[nodiscard]] Result<LatestResult> load_latest(Model& model, const LoadOptions& options = {}) const noexcept;
  [[nodiscard]] Result<void> remove(std::string_view name) const noexcept;

 private:
  const detail::SnapshotterState* snap_;
  std::filesystem::path folder_;
  SlotOptions options_;
  std::shared_ptr<detail::SlotMemory> memory_;
};

}  // namespace ecsnap
