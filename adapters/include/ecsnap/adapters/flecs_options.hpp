#pragma once

#include <optional>

#include "ecsnap/adapters/listeners.hpp"

namespace ecsnap {

/// The argument of `bind<flecs::world>` and of `add_reflected`.
struct FlecsOptions {
  /// For the observers of the type, and of the pairs that it is the relation of. Unset, they do as an earlier binding
  /// of the type has said, or else they run. Hooks always run.
  std::optional<Listeners> listeners = {};
};

}  // namespace ecsnap
