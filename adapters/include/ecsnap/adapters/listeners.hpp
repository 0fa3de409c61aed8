#pragma once

#include <cstdint>

namespace ecsnap {

/// Whether a type's listeners in EnTT, or its observers in flecs, hear what ecsnap does to the type's rows.
enum class Listeners : std::uint8_t {
  run,
  mute,         ///< They hear nothing of a load or a restore, and hear the rows that a merge adds.
  mute_always,  ///< They hear nothing of a merge either.
};

}  // namespace ecsnap
