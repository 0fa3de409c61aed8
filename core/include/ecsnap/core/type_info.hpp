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
#include "ecsnap/core/detail/type_ops.hpp"
#include "ecsnap/core/schema.hpp"
#include "ecsnap/core/traits.hpp"

namespace ecsnap {

/// A member of a struct or a tuple, or an alternative of a variant.
struct Field {
  std::string name;
  detail::TypeRef reference;
  std::size_t offset = 0;
  bool read_only = false;  ///< Tools may show it but not set it. It is saved and loaded like any other.
  std::vector<std::string> formerly = {};

  [[nodiscard]] const TypeInfo& type() const { return reference.get(); }
};

namespace detail {

/// Makes `count` default values, or none if it throws.
using Construct = void (*)(const TypeInfo&, void* first, std::size_t count);

struct FactsKey {};

struct TypeData {
  ValueType value;                ///< It can move only a type that was built at run time.
  Kind kind = Kind::structure;    ///< Unused where there is a `proxy`.
  std::string name = {};          ///< Empty where it follows from the parts.
  std::string hint = {};          ///< See hints.hpp.
  bool trivial = false;           ///< Any copy of its bytes is a value.
  bool all_listed = false;        ///< An aggregate that has no base, and no member but its `fields`.
  Construct construct = nullptr;  ///< Null where the type has no default and no factory.
  std::vector<Field> fields = {};
  std::vector<Schema::Enumerator> enumerators = {};
  std::vector<Schema::Enumerator> former_enumerators = {};
  std::vector<std::string> formerly = {};  ///< The names that the type had as an alternative.
  TypeRef item = {};          ///< Of a container, an optional, an enumeration or a pointer; a proxy's stand-in.
  std::size_t count = 0;      ///< The length of an array.
  std::size_t heap_size = 0;  ///< What even an empty value allocates.
  ListOps list = {};
  ChoiceOps choice = {};
  ProxyOps proxy = {};
  PointerOps pointer = {};
  void (*serialize)(void* value, Serializer&) = nullptr;
  void* (*owner_link)(void* value) = nullptr;  ///< Finds the base `enable_shared_from_this`, where there is one.
};

}  // namespace detail

/// A type as it is in memory. It is immutable, and drives the binary form, JSON, field evolution and the inspector.
/// `type_info<T>()` gives that of a C++ type, which lasts as long as the code of `T` is loaded.
class TypeInfo : public std::enable_shared_from_this<TypeInfo> {
 public:
  explicit TypeInfo(detail::TypeData data) : data_(std::move(data)) {}
  TypeInfo(const TypeInfo&) = delete;
  TypeInfo& operator=(const TypeInfo&) = delete;
  ~TypeInfo() = default;

  /// The same on every platform: "f32", "list<entity>", or a struct's name without its namespace.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] TypeId id() const noexcept { return data_.value.id; }
  [[nodiscard]] std::size_t size() const noexcept { return id().size(); }
  /// For a type that is saved as another, this and the next three describe that other type.
  [[nodiscard]] Kind kind() const { return stored().data_.kind; }
  [[nodiscard]] std::span<const Field> fields() const { return stored().data_.fields; }
  /// Null if there is no such field.
  [[nodiscard]] const Field* field(std::string_view field_name) const;
  /// What a container, an optional or a pointer holds, or the integer of an enumeration; otherwise null.
  [[nodiscard]] const TypeInfo* item() const;

  /// The names under which a variant stores its alternatives: those of their types, with "#2" after a repeat.
  [[nodiscard]] std::span<const std::string> alternative_names() const;
  /// For each alternative, the hint that has its full name.
  [[nodiscard]] std::span<const std::string> alternative_hints() const;

  /// A default value, or an empty box if the type has neither a default constructor nor a factory.
  [[nodiscard]] Box make() const;
  /// Fails for a type that the format cannot describe, such as one with two fields of one name.
  [[nodiscard]] Result<Schema> schema() const;

  [[nodiscard]] const detail::TypeData& data() const noexcept { return data_; }

  /// Where formatters/ keeps what it has worked out about the type, or 0.
  [[nodiscard]] std::atomic<detail::Facts>& facts(detail::FactsKey /*only_ecsnap*/) const noexcept { return facts_; }

 protected:
  detail::TypeData data_;

 private:
  [[nodiscard]] const TypeInfo& stored() const { return data_.proxy.save ? data_.item.get().stored() : *this; }

  void name_alternatives() const;

  // Made on first use, since an alternative may not be described yet when its variant is.
  mutable std::once_flag named_;
  mutable std::vector<std::string> alternative_names_;
  mutable std::vector<std::string> alternative_hints_;
  mutable std::atomic<detail::Facts> facts_ = 0;
};

namespace detail {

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
