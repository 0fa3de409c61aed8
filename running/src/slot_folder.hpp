// The files of a folder of slots: their names and their order.
#pragma once

#include "ecsnap/saves/slots.hpp"
#include "slot_lineage.hpp"

namespace ecsnap::detail {

struct Slot {
  SlotInfo info;
  std::uint64_t number = 0;
  bool numbered = false;  ///< Otherwise its number is that of the last save that was written before it.
  bool has_thumbnail = false;
  std::optional<Lineage> lineage = {};
};

[[nodiscard]] Result<void> check_slot_name(std::string_view name);
[[nodiscard]] std::string autosave_name(std::uint64_t number);
/// Whether it is an autosave that was renamed, as a cloud drive does with one of two files of the same name.
[[nodiscard]] bool is_renamed_autosave(const Slot& slot);
/// Safe on every common file system.
[[nodiscard]] std::filesystem::path slot_file_name(std::string_view name);

/// In no order, and with nothing read. A missing folder has none.
[[nodiscard]] Result<std::vector<Slot>> find_slots(const std::filesystem::path& folder);
/// Newest first, with their manifests read.
[[nodiscard]] Result<std::vector<Slot>> read_slots(const std::filesystem::path& folder, const Limits& limits,
                                                   std::string_view thumbnail = {});

}  // namespace ecsnap::detail
