#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <type_traits>

#include "ecsnap/core/entity.hpp"
#include "ecsnap/core/error.hpp"
#include "ecsnap/core/type_id.hpp"

namespace ecsnap {

enum class Operation : std::uint8_t {
  save,     ///< A save, a capture or a hash.
  load,     ///< Everything is replaced.
  restore,  ///< Likewise, but entities that are alive on both sides keep their transient components.
  merge,    ///< Entities are added.
};

/// What a hook is told. It lasts only for the call.
struct HookCall {
  Operation operation = Operation::load;
  Context live_world = {};
  Context caller_context = {};
  std::string_view world_name = {};
  /// The owner of the component, by its handle in the live world. Null for a resource, and in a hook of the world.
  Entity entity = {};
  /// False before commit, and in `after_commit` when the commit did not happen after all.
  bool committed = false;

  /// Gives the live world, or null if it is of another type. A world that was passed as const is found only as const.
  template <class T>
  [[nodiscard]] T* world() const noexcept {
    return live_world.get<T>();
  }
  /// Gives the context in the caller's options, or null if there is none of this type.
  template <class T>
  [[nodiscard]] T* context() const noexcept {
    return caller_context.get<T>();
  }
};

namespace detail {

/// Calls user code that returns a `Result<void>` or nothing.
template <class Function, class... Arguments>
Result<void> call_for_result(Function& function, Arguments&&... arguments) {
  if constexpr (std::is_void_v<std::invoke_result_t<Function&, Arguments...>>) {
    std::invoke(function, std::forward<Arguments>(arguments)...);
    return {};
  } else {
    return std::invoke(function, std::forward<Arguments>(arguments)...);
  }
}

}  // namespace detail
}  // namespace ecsnap
