// The histories in a folder of slots.
//
// A cloud drive can put the saves of several machines in one folder, where neither numbers nor times say which progress
// a save holds. So each save records its lineage, and a save that no other follows is the newest of a history.
//
// A new save follows the save that its world was loaded from. It also follows the newest save of this machine that went
// on from there, or the newest of all for a new game, since the player has left that behind by choice. So the saves of
// one machine are one history, whatever was loaded, and another machine's save is followed only once it is loaded.
#pragma once

#include <mutex>

#include "slot_folder.hpp"

namespace ecsnap::detail {

/// The save that a `SaveSlots` loaded or wrote last. It stands in where a world does not know its own origin, as after
/// loading a file that is no slot, or in a game that builds a world for each save.
class SlotMemory {
 public:
  struct Last {
    std::string record;  ///< As `slot_record_in` gives it.
    bool written = false;
    bool contested = false;  ///< It was loaded beside other histories, so the player may have chosen one of those.
  };
  [[nodiscard]] Last get() const;
  void set(Last last) noexcept;

 private:
  mutable std::mutex mutex_;
  Last last_;
};

/// Gives the saves of release 1.0, which have only numbers, the lineages that their numbers and times suggest.
/// `slots` are newest first, as below, and `autosaves` is how many a machine keeps.
[[nodiscard]] Result<void> infer_lineages(std::vector<Slot>& slots, std::size_t autosaves);

/// That of a new save with this number. `origin` is the record of the save that its world was loaded from.
[[nodiscard]] Lineage next_lineage(const std::vector<Slot>& slots, const std::filesystem::path& folder,
                                   std::uint64_t number, std::string_view origin, const SlotMemory::Last& last);

/// The newest save of each history, newest first. Slots with an error are passed over.
[[nodiscard]] std::vector<const Slot*> newest_of_histories(const std::vector<Slot>& slots);

}  // namespace ecsnap::detail
