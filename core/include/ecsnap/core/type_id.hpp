#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "ecsnap/core/detail/module.hpp"

namespace ecsnap {

class TypeId;

namespace detail {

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

/// The same name from every compiler and standard library.
[[nodiscard]] std::string normalised_name(std::string_view spelling);

[[nodiscard]] TypeKey make_type_key(std::string_view spelling, std::size_t size, std::size_t alignment,
                                    const Module& module) noexcept;

inline const TypeKey& key_of(TypeId type) noexcept;

}  // namespace detail

/// Identifies a C++ type without RTTI. A type has the same id in the program and in its plugins: its name, size and
/// alignment. Local and anonymous types equal only themselves. An id is valid while the code that made it is loaded.
class TypeId {
 public:
  template <class T>
  [[nodiscard]] static TypeId of() noexcept {
    if constexpr (!std::is_same_v<T, std::remove_cv_t<T>>) {
      return of<std::remove_cv_t<T>>();
    } else {
      static const detail::TypeKey key =
          detail::make_type_key(detail::spelling_of<T>(), sizeof(T), alignof(T), detail::this_module());
      return TypeId(key);
    }
  }
  explicit TypeId(const detail::TypeKey& key) noexcept : key_(&key) {}

  [[nodiscard]] std::string name() const { return detail::normalised_name(key_->spelling); }
  [[nodiscard]] std::size_t size() const noexcept { return key_->size; }
  [[nodiscard]] std::size_t alignment() const noexcept { return key_->alignment; }
  [[nodiscard]] std::uint64_t hash() const noexcept { return key_->hash; }

  friend const detail::TypeKey& detail::key_of(TypeId type) noexcept;
  friend bool operator==(TypeId left, TypeId right) noexcept {
    const detail::TypeKey& a = *left.key_;
    const detail::TypeKey& b = *right.key_;
    // One module has one key for a type, so two keys from the same module are two types with one name.
    return &a == &b || (a.hash == b.hash && a.module != b.module && a.module != nullptr && b.module != nullptr &&
                        a.size == b.size && a.alignment == b.alignment);
  }

 private:
  const detail::TypeKey* key_;
};

inline const detail::TypeKey& detail::key_of(TypeId type) noexcept { return *type.key_; }

/// A borrowed object of any type, which a caller hands to its own formatters and hooks.
class Context {
 public:
  Context() = default;
  template <class T>
  Context(T* object) noexcept : type_(TypeId::of<T>()), object_(object), const_(std::is_const_v<T>) {}

  /// Null unless the object is a `T`. A const one is found only as const.
  template <class T>
  [[nodiscard]] T* get() const noexcept {
    const bool found = type_ == TypeId::of<T>() && (std::is_const_v<T> || !const_);
    return found ? static_cast<T*>(const_cast<void*>(object_)) : nullptr;
  }
  [[nodiscard]] Context as_const() const noexcept {
    Context copy = *this;
    copy.const_ = true;
    return copy;
  }

 private:
  static constexpr detail::TypeKey none{};
  TypeId type_{none};
  const void* object_ = nullptr;
  bool const_ = false;
};

}  // namespace ecsnap
