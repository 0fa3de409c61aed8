#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ecsnap/adapters/listeners.hpp"

namespace ecsnap {

/// When a load fills the pools of a type.
enum class FillOrder : std::uint8_t {
  normal,
  early,  ///< Before any listener of another type runs, for listeners that read it. It is also emptied after them.
  late,   ///< After all others, even those that groups own.
};

/// The argument of `bind<entt::registry>`. A bound type is saved from its default pool and from `ctx()`.
struct EnttOptions {
  /// More pools and `ctx()` variables of the type, whose ids are `entt::hashed_string`s of these. EnTT keeps no names.
  std::vector<std::string> names = {};
  FillOrder fill = FillOrder::normal;
  /// Unset, they do as an earlier `bind` of the type has said, or else they run. Groups always hear.
  std::optional<Listeners> listeners = {};
};

}  // namespace ecsnap
