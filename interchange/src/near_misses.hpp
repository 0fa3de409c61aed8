// An id that nothing knows is no error, since it may be a mod's. One that is nearly a known id is worth a warning.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "draft.hpp"

namespace ecsnap::detail {

/// The known id of which `id` may be a slip of the keys, or a part without its version or its prefix; or else empty.
[[nodiscard]] std::string_view nearly_known(std::string_view id, std::span<const std::string_view> known);

/// A pool of one world in JSON.
struct IdUse {
  std::string_view id;
  bool has_schema = false;
  std::size_t rows = 0;
  std::uint64_t line = 0;  ///< Where it first comes.
};

/// A warning for each pool with no schema whose id is nearly that of one with a schema, or of a commoner one.
[[nodiscard]] std::vector<IdWarning> near_misses(std::vector<IdUse> pools);

}  // namespace ecsnap::detail
