// Undoes one burst of damage with a file's parity.
#pragma once

#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/core/detail/buffer.hpp"

namespace ecsnap::detail {

/// How many bytes `may_have_parity` looks at, at each end of a file.
inline constexpr std::size_t signature_size = 8;

/// False for what cannot be a snapshot with one burst of damage, so that it need not be read.
[[nodiscard]] bool may_have_parity(ByteSpan first, ByteSpan last, std::uint64_t size) noexcept;

/// Gives where the first whole footer ends, or the size of all if there is none.
[[nodiscard]] std::size_t first_snapshot_size(ByteSpan bytes) noexcept;

/// Gives `whole` the bytes that were saved. False if the file is whole already, has no parity, or has more damage than
/// that undoes. It fails only if `budget` has no room for the copy.
[[nodiscard]] Result<bool> repair(ByteSpan file, Budget& budget, Bytes& whole);

}  // namespace ecsnap::detail
