// All that ecsnap assumes of the compiler and the standard library beyond what the language promises. Each assumption
// has a case in tests/formatters/abi_test.cpp, so run that first on a new toolchain.
#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <utility>

#include "ecsnap/core/detail/buffer.hpp"

namespace ecsnap::detail::abi {

/// Gives the first word of a polymorphic object, or of a polymorphic base of one. It is taken to point to the virtual
/// table, and so to tell the most derived class without RTTI. One class may have a table in each library, and without
/// RTTI a linker may give two classes the same one.
[[nodiscard]] inline const void* vtable_of(const void* object) noexcept {
  const void* vtable = nullptr;
  std::memcpy(&vtable, object, sizeof vtable);
  return vtable;
}

/// Storage for a `T` that is never constructed, to find where its parts would lie. Naming a member, a tuple's item or a
/// base that is not virtual is taken to be arithmetic on the address alone.
template <class T>
class Unmade {
 public:
  /// Only addresses may be taken in it.
  [[nodiscard]] T& object() const noexcept { return *reinterpret_cast<T*>(room_.data()); }
  [[nodiscard]] std::size_t offset_of(const volatile void* part) const noexcept {
    return static_cast<std::size_t>(static_cast<const volatile std::byte*>(part) - room_.data());
  }

 private:
  Allocation room_{sizeof(T), alignof(T)};
};

/// Describes the items of a map. Those have a const key, and are taken to be laid out like the pair that has not.
template <class Key, class Mapped>
struct MapItem {
  using type = std::pair<Key, Mapped>;
  static_assert(sizeof(type) == sizeof(std::pair<const Key, Mapped>));
};

/// Gives the base `enable_shared_from_this` of an object. It is taken to be one `weak_ptr`, whose bytes may be moved
/// out and back in, and whose empty state is all zeros.
template <class Self>
void* owner_link_of(std::enable_shared_from_this<Self>* base) noexcept {
  static_assert(sizeof *base == sizeof(std::weak_ptr<void>));
  return base;
}

/// Gives the position of a Mersenne twister where its text does not, and otherwise 0. libc++ keeps that in its last
/// member. It only makes a save's bytes equal those of libstdc++: the draws that follow are right without it.
template <class Engine>
std::size_t unprinted_position([[maybe_unused]] const Engine& engine) noexcept {
  std::size_t position = 0;
#ifdef _LIBCPP_VERSION
  // It follows the state directly. Padding may follow it, where a word is wider than a size.
  const std::size_t state_bytes = Engine::state_size * sizeof(typename Engine::result_type);
  std::memcpy(&position, reinterpret_cast<const std::byte*>(&engine) + state_bytes, sizeof position);
#endif
  return position;
}

/// Whether the library ends the program when it reads a distribution whose parameter is out of range. Elsewhere a game
/// may well have saved one, such as a deviation of 0, and that has to load. Like the library's own check, this must be
/// the same in every source that saves a distribution, or else the linker chooses.
#ifdef _GLIBCXX_ASSERTIONS
constexpr bool asserts_parameters = true;
#else
constexpr bool asserts_parameters = false;
#endif

}  // namespace ecsnap::detail::abi
