// What a `TypeId` points to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "ecsnap/core/detail/module.hpp"

namespace ecsnap::detail {

struct TypeKey {
  std::string_view spelling;  ///< The name as the compiler spells it.
  std::uint64_t hash = 0;     ///< Of the normalised name.
  std::size_t size = 0;
  std::size_t alignment = 0;
  const Module* module = nullptr;  ///< Null where the address of this key is the type's whole identity.
};

template <class T>
constexpr const char* signature() noexcept {
#if defined(_MSC_VER) && !defined(__clang__)
  return __FUNCSIG__;
#else
  return __PRETTY_FUNCTION__;
#endif
}

/// The name of `T` as this compiler spells it. It is cut out at compile time, since the library may have been built by
/// another compiler.
template <class T>
consteval std::string_view spelling_of() noexcept {
  const std::string_view known = signature<double>();
  const std::string_view text = signature<T>();
  return text.substr(known.find("double"), text.size() - known.size() + 6);
}

/// Gives the `hash` of a type of this name.
[[nodiscard]] std::uint64_t hash_of_name(std::string_view spelling) noexcept;
[[nodiscard]] TypeKey make_type_key(std::string_view spelling, std::size_t size, std::size_t alignment,
                                    const Module& module) noexcept;

}  // namespace ecsnap::detail
