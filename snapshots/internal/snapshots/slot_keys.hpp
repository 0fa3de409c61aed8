// The metadata that `SaveSlots` adds to a save. It stays in the file, and no call gives it to the game.
#pragma once

#include <string>
#include <string_view>

#include "ecsnap/core/manifest.hpp"

namespace ecsnap::detail {

/// One more than the highest in the folder. Clocks jump, and copying a folder changes its times.
inline constexpr std::string_view slot_number_key = "ecsnap.slot";
/// The text of a `Lineage`, which starts with that number. Release 1.0 wrote none.
inline constexpr std::string_view slot_history_key = "ecsnap.history";

inline void erase_slot_keys(Metadata& metadata) noexcept {
  std::erase_if(metadata,
                [](const auto& entry) { return entry.first == slot_number_key || entry.first == slot_history_key; });
}

/// The text of a save's lineage, or else its number. Empty for a save that is no slot.
[[nodiscard]] inline std::string_view slot_record_in(const Metadata& metadata) {
  const auto number = metadata.find(slot_number_key);
  if (number == metadata.end()) return {};
  const auto history = metadata.find(slot_history_key);
  if (history == metadata.end()) return number->second;
  // A game on release 1.0 may have passed on the metadata of the save that it loaded.
  const std::string_view text = history->second;
  return text.substr(0, text.find(' ')) == number->second ? text : std::string_view(number->second);
}

}  // namespace ecsnap::detail
