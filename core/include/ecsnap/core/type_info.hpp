#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ecsnap/core/box.hpp"
#include "ecsnap/core/detail/access.hpp"
#include "ecsnap/core/detail/type_data.hpp"
#include "ecsnap/core/schema.hpp"
#include "ecsnap/core/traits.hpp"

namespace ecsnap {

/// A type as it is in memory. It is immutable, and drives the binary form, JSON, field evolution and the inspector.
/// `type_info<T>()` gives that of a C++ type, which lasts as long as the code of `T` is loaded.
class TypeInfo : public std::enable_shared_from_this<TypeInfo> {
 public:
  explicit TypeInfo(detail::TypeData data) : data_(std::move(data)) {}
  TypeInfo(const TypeInfo&) = delete;
  TypeInfo& operator=(const TypeInfo&) = delete;
  ~TypeInfo() = default;

  /// Gives a name that is the same on every platform: "f32", "list<entity>", or a struct's name without its namespace.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] TypeId id() const noexcept { return data_.value.id; }
  [[nodiscard]] std::size_t size() const noexcept { return id().size(); }
  /// Gives what the type is stored as. For a type that is saved as another, this and the next three describe that other
  /// type.
  [[nodiscard]] Kind kind() const { return stored().data_.kind; }
  [[nodiscard]] std::span<const Field> fields() const { return stored().data_.fields; }
  /// Gives the field of this name, or null.
  [[nodiscard]] const Field* field(std::string_view field_name) const;
  /// Gives what a container, an optional or a pointer holds, or the integer of an enumeration; otherwise null.
  [[nodiscard]] const TypeInfo* item() const;

  /// Gives the names under which a variant stores its alternatives: those of their types, with "#2" after a repeat.
  [[nodiscard]] std::span<const std::string> alternative_names() const;

  /// Makes a default value. The box is empty if the type has neither a default constructor nor a factory.
  [[nodiscard]] Box make() const;
  /// Gives the type as it is stored. Fails for a type that the format cannot describe, such as one with two fields of
  /// one name.
  [[nodiscard]] Result<Schema> schema() const;

  [[nodiscard]] const detail::TypeData& data() const noexcept { return data_; }

  /// Gives the place where a formatter keeps what it has worked out about the type, which starts as 0.
  [[nodiscard]] std::atomic<detail::Facts>& facts(detail::FactsKey /*only_ecsnap*/) const noexcept { return facts_; }

 protected:
  detail::TypeData data_;

 private:
  friend detail::TypeInfoAccess;

  [[nodiscard]] const TypeInfo& stored() const { return data_.proxy.save ? data_.item.get().stored() : *this; }

  void name_alternatives() const;

  // Made on first use, since an alternative may not be described yet when its variant is.
  mutable std::once_flag named_;
  mutable std::vector<std::string> alternative_names_;
  mutable std::vector<std::string> alternative_hints_;
  mutable std::atomic<detail::Facts> facts_ = 0;
};

namespace detail {

struct TypeInfoAccess {
  /// Gives, for each alternative of a variant, the hint that has its full name.
  static std::span<const std::string> alternative_hints(const TypeInfo& variant);
};

template <class T>
concept HasFactory = requires {
  Factory<T>::make();
};
template <class T>
concept Makeable = HasFactory<T> || std::is_default_constructible_v<T>;

template <class T>
T make_default() {
  if constexpr (HasFactory<T>) {
    return Factory<T>::make();
  } else {
    return T();
  }
}

template <class T>
void construct_defaults(const TypeInfo& type, void* first, std::size_t count) {
  struct Made {
    const TypeInfo& type;
    void* first;
    std::size_t count;
    ~Made() { type.data().value.destroy(first, count); }
  } made{type, first, 0};
  for (; made.count < count; ++made.count) {
    void* place = static_cast<T*>(first) + made.count;
    if constexpr (HasFactory<T>) {
      ::new (place) T(Factory<T>::make());
    } else {
      ::new (place) T();
    }
  }
  made.count = 0;
}

/// The C++ name of a type, without namespaces.
[[nodiscard]] std::string short_name(TypeId type);
/// Like `TypeInfo::name`, with namespaces, and with each container's own name: "std::set<walk::State>".
[[nodiscard]] std::string full_name(const TypeInfo& type);

}  // namespace detail
}  // namespace ecsnap
