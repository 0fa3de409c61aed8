#pragma once

#include "ecsnap/core/formatter.hpp"

namespace ecsnap::detail {

/// Gives the codec of a hand-written formatter, which it borrows.
[[nodiscard]] Result<std::shared_ptr<const IRowCodec>> make_opaque_codec(const IBoxedFormatter& formatter);

}  // namespace ecsnap::detail
