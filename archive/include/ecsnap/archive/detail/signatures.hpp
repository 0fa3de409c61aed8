// The first bytes of each kind of file.
#pragma once

#include <string_view>

#include "ecsnap/core/error.hpp"

namespace ecsnap::detail {

struct Signature {
  std::string_view bytes;
  std::string_view kind;
  std::string_view advice;  ///< For one who has given such a file in place of another kind.
};

inline constexpr Signature snapshot_signature{"\211ECS\r\n\032\n", "snapshot", "it loads as it is"};
inline constexpr Signature delta_signature{"\211DLT", "delta", "patch its base with it"};
inline constexpr Signature journal_signature{
    "\211JNL\r\n\032\n", "journal", "give its path, with no gzip, to the command, a Journal or a JournalReader"};

/// Succeeds for bytes that start with the signature, or are the start of it. Fails with `empty`, with `corrupt` where
/// it is only damaged, or else with `foreign`.
[[nodiscard]] Result<void> check_signature(std::string_view start, const Signature& wanted);

}  // namespace ecsnap::detail
