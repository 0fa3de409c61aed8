#pragma once

#include <map>

#include "ecsnap/snapshots/link.hpp"

namespace ecsnap::detail {

/// The keys that a merge gives to its copy. A link that is loaded with these in its `Context` follows them.
struct RenewedKeys {
  std::map<Link, Link> by_old_key;
};

}  // namespace ecsnap::detail
