#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include "ecsnap/core/detail/access.hpp"
#include "ecsnap/core/detail/type_key.hpp"

namespace ecsnap {

/// Identifies a C++ type without RTTI. A type has the same id in the program and in its plugins: its name, size and
/// alignment. Local and anonymous types equal only themselves. An id is valid while the code that made it is loaded.
class TypeId {
 public:
  /// Gives the id of `T`, without its `const` or `volatile`.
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

  /// Gives the C++ name, which is the same from every compiler and standard library.
  [[nodiscard]] std::string name() const { return normalised_name(key_->spelling); }
  /// Give the `sizeof` and the `alignof` of the type, and a hash of its name.
  [[nodiscard]] std::size_t size() const noexcept { return key_->size; }
  [[nodiscard]] std::size_t alignment() const noexcept { return key_->alignment; }
  [[nodiscard]] std::uint64_t hash() const noexcept { return key_->hash; }

  /// Turns a type's name as any compiler spells it, such as one that an ECS has recorded, into what `name` gives.
  [[nodiscard]] static std::string normalised_name(std::string_view spelling);

  friend bool operator==(TypeId left, TypeId right) noexcept {
    const detail::TypeKey& a = *left.key_;
    const detail::TypeKey& b = *right.key_;
    // One module has one key for a type, so two keys from the same module are two types with one name.
    return &a == &b || (a.hash == b.hash && a.module != b.module && a.module != nullptr && b.module != nullptr &&
                        a.size == b.size && a.alignment == b.alignment);
  }

 private:
  friend detail::TypeIdAccess;

  const detail::TypeKey* key_;
};

namespace detail {
struct ContextAccess;
struct RenewedKeys;
}  // namespace detail

/// A borrowed object of any type, which a caller hands to its own formatters and hooks.
class Context {
 public:
  Context() = default;
  template <class T>
  Context(T* object) noexcept : own_{TypeId::of<T>(), object, std::is_const_v<T>} {}

  /// Gives the object, or null if it is not a `T`. A const one is found only as const.
  template <class T>
  [[nodiscard]] T* get() const noexcept {
    return static_cast<T*>(own_.find(TypeId::of<T>(), std::is_const_v<T>));
  }
  /// In a `SaveAs`, gives the live world that is being saved or loaded, or null if it is not a `T`. During a load the
  /// world is still the old one, so keep its address and no more.
  template <class T>
  [[nodiscard]] T* world() const noexcept {
    return static_cast<T*>(world_.find(TypeId::of<T>(), std::is_const_v<T>));
  }
  /// Gives a context in which the object is const.
  [[nodiscard]] Context as_const() const noexcept {
    Context copy = *this;
    copy.own_.is_const = true;
    return copy;
  }

 private:
  friend detail::ContextAccess;

  static constexpr detail::TypeKey none{};
  struct Borrowed {
    TypeId type;
    const void* object;
    bool is_const;

    [[nodiscard]] void* find(TypeId wanted, bool as_const) const noexcept {
      return type == wanted && (as_const || !is_const) ? const_cast<void*>(object) : nullptr;
    }
  };

  Borrowed own_{TypeId(none), nullptr, false};
  Borrowed world_{TypeId(none), nullptr, false};
  const detail::RenewedKeys* renewed_keys_ = nullptr;
};

namespace detail {

struct ContextAccess {
  /// Gives a context whose `world` is the object of `world`, unless `context` has a world already.
  static Context with_world(Context context, const Context& world) noexcept {
    if (context.world_.object == nullptr) context.world_ = world.own_;
    return context;
  }
  static const RenewedKeys* renewed_keys(const Context& context) noexcept { return context.renewed_keys_; }
  static void set_renewed_keys(Context& context, const RenewedKeys* keys) noexcept { context.renewed_keys_ = keys; }
};

struct TypeIdAccess {
  static const TypeKey& key(TypeId type) noexcept { return *type.key_; }
};
inline const TypeKey& key_of(TypeId type) noexcept { return TypeIdAccess::key(type); }

}  // namespace detail
}  // namespace ecsnap
