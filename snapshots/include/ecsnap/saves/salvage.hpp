// The options and the result of `Snapshotter::salvage`. Later releases add members only at the end.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ecsnap/archive/codec.hpp"
#include "ecsnap/archive/threads.hpp"
#include "ecsnap/core/entity.hpp"
#include "ecsnap/core/limits.hpp"
#include "ecsnap/core/manifest.hpp"

namespace ecsnap {

struct SalvageOptions {
  /// For the new file, as in `SaveOptions`.
  Codec codec = Codec::zstd;
  int level = 3;
  Threads threads = {};
  /// In place of the `Snapshotter`'s own. The damaged file is held in memory, and counts as `memory_bytes`.
  std::optional<Limits> limits = {};
  /// For the new file. Unset, it is that of the damaged one.
  std::optional<Format> format = {};
};

struct SalvageResult {
  /// Numbered as in the file before it was damaged.
  struct Rows {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    bool operator==(const Rows&) const = default;
  };
  /// A reference to something that was lost.
  struct Dangling {
    Entity owner;   ///< Null in a resource or a shared object.
    Entity target;  ///< Now dead for good. Null for a pointer to a shared object, which is now null too.
    bool operator==(const Dangling&) const = default;
  };
  struct Pool {
    std::string key;  ///< "id", or "id#instance".
    std::uint32_t kept = 0;
    std::vector<Rows> lost = {};
    bool holes_lost = false;
    std::vector<Dangling> dangling = {};
    bool resource = false;
    std::uint64_t bools_mended = 0;
  };
  struct WorldContents {
    std::string name;
    /// Its schemas are gone, so it is not in the new file, and its components are in neither count.
    bool lost = false;
    std::uint64_t entities_kept = 0;
    std::uint64_t entities_lost = 0;
    std::vector<Rows> lost_slots = {};  ///< Now retired. Their entities and components are gone.
    bool order_lost = false;            ///< Some entities are in the order of their slots, and not in their own.
    std::uint32_t free_slots_retired = 0;
    std::vector<Rows> lost_shared_objects = {};
    std::vector<Dangling> dangling_in_shared_objects = {};
    std::vector<Pool> pools = {};  ///< Resources too.
    std::uint64_t bools_mended_in_shared_objects = 0;
  };

  std::uint64_t bytes = 0;  ///< Of the new file.
  /// Rows of pools, with one for each resource.
  std::uint64_t components_kept = 0;
  std::uint64_t components_lost = 0;
  std::vector<WorldContents> worlds;
  /// One that lacks any of its bytes is left out.
  std::vector<std::string> lost_attachments;
  /// The manifest is gone, so A LOAD WILL RUN EVERY MIGRATION AGAIN. Gone with it are the metadata, the list of
  /// plugins, and the names of worlds and attachments, which are now their numbers.
  bool migrations_lost = false;
  /// Chunks with right checksums contradict each other, so values of another save may be among those kept.
  bool mixed = false;
  /// Bools that held neither 0 nor 1, as release 1.0 saved an uninitialised one. They are now true, which is no loss.
  std::uint64_t bools_mended = 0;
  /// How many bytes follow the end of the snapshot. None of them is in the new file.
  std::uint64_t trailing_bytes = 0;
  /// The offsets in the input at which further snapshots start among those bytes.
  std::vector<std::uint64_t> trailing_snapshots = {};
  /// The file's parity undid all of the damage.
  bool repaired = false;

  /// Whether the new file holds all that was saved, and nothing else.
  [[nodiscard]] bool complete() const noexcept;
  /// A line for each loss and repair, the gravest first, and then the counts. Long lists are cut short.
  [[nodiscard]] std::string message() const;
};

}  // namespace ecsnap
