// The input of a binary target is a script for a file, and not the file itself. A script has separators in place of
// sizes and has no checksums, so that a mutation of any length gives a file that is whole, and reaches the checks
// behind those.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ecsnap::fuzz {

struct Script {
  /// Any bytes are a script.
  explicit Script(std::string_view input);

  std::uint8_t choice = 0;  ///< For the target, to choose its options by.
  std::string file;
  bool damaged = false;  ///< The script asked for bytes to be changed or cut after the checksums were made.
};

/// The script of a valid file. With `as_stored`, blocks keep their filters and compression, which are then what is
/// mutated.
[[nodiscard]] std::string script_of(std::string_view file, std::uint8_t choice, bool as_stored);

}  // namespace ecsnap::fuzz
