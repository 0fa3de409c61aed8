#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ecsnap/core/detail/type_ops.hpp"
#include "ecsnap/core/formatter.hpp"
#include "ecsnap/core/hook_call.hpp"
#include "ecsnap/core/manifest.hpp"

namespace ecsnap::detail {

class Pool;

using MakeFormatter = std::unique_ptr<IBoxedFormatter> (*)();
using ComponentHook = std::function<Result<void>(void* value, const HookCall&)>;

/// All that is registered about one type.
struct Component {
  /// How a type with live handles is saved as another.
  struct StandIn {
    const Component* stored = nullptr;
    /// Shows `visit` the stand-in of `value`.
    std::function<bool(const void* value, const Context&, Visitor visit)> save;
    std::function<Result<void>(void* stand_in, const HookCall&, Pool& to, std::uint32_t owner)> build;
  };
  /// What an adapter keeps about this type.
  struct Binding {
    TypeId store;  ///< The key: the class of `data`.
    std::shared_ptr<const void> data;
  };

  explicit Component(const ValueType& value_type) : pin(value_type), type(&value_type) {}

  /// The entry that has the id and the formatter.
  [[nodiscard]] const Component& stored() const noexcept { return stand_in ? *stand_in->stored : *this; }
  /// Null if there is none under this key.
  [[nodiscard]] const void* binding(TypeId key) const noexcept;
  void set_binding(TypeId key, std::shared_ptr<const void> data);

  TypePin pin;
  const ValueType* type;
  std::optional<std::string> id;
  std::vector<std::string> former_ids;
  std::string owner;
  bool transient = false;
  bool built_in = false;

  std::unique_ptr<IBoxedFormatter> formatter;
  std::optional<TypeId> formatter_class;  ///< Set unless the formatter is the type's default.
  std::string declared_id;                ///< What the formatter says that the id is.
  std::shared_ptr<const IRowCodec> codec;
  Schema schema;  ///< The codec's. Snapshots share it, so it is never a plugin's own object.

  std::optional<StandIn> stand_in;
  const Component* stands_for = nullptr;
  SceneRole role = SceneRole::none;
  std::string role_field;
  ComponentHook awake;
  ComponentHook start;
  std::vector<Binding> bindings;
  /// Each type whose id is made from this one's, and the word that tells it apart.
  std::vector<std::pair<Component*, std::string>> companions;
  /// Each library whose headers a binding was compiled with, and its version.
  std::map<std::string, std::string> built_with;
};

/// A class that pointers to one of its bases, or to itself, may point to.
struct DerivedType {
  TypePin pin;
  std::string id;
  std::string owner;
  const TypeInfo* type = nullptr;
  TypeId base;
  std::ptrdiff_t base_offset = 0;
  /// The first word of the base part. It tells classes apart without RTTI, and a subclass does not inherit it.
  const void* vtable = nullptr;
  void* (*make)() = nullptr;
  Adopt adopt = nullptr;
  /// Null without RTTI. It finds the class where another library made the object, with a virtual table of its own.
  const std::type_info* rtti = nullptr;
  std::vector<std::string> former_ids = {};

  /// Today's id, or a former one.
  [[nodiscard]] bool has_id(std::string_view other) const noexcept;
};

/// A point of customisation, which only a caller of `add_derived` needs: `make<Base>()` gives the entry of `Derived`.
template <class Derived>
struct DerivedEntry;

/// Other registrations, which refer to those of a table and so can contradict them.
class IConflictSource {
 public:
  virtual ~IConflictSource() = default;
  virtual void add_conflicts(std::vector<Error>& conflicts) const = 0;
};

class ComponentTable {
 public:
  [[nodiscard]] const Component* find(TypeId type) const noexcept;
  /// By its id, or by a former one.
  [[nodiscard]] const Component* find(std::string_view id) const noexcept;
  /// The component that plays this part: the game's own if it names one, and otherwise the built-in one.
  [[nodiscard]] const Component* find(SceneRole role) const noexcept;
  [[nodiscard]] const std::vector<std::unique_ptr<Component>>& all() const noexcept { return components_; }
  /// By its id, or by a former one.
  [[nodiscard]] const DerivedType* find_derived(TypeId base, std::string_view id) const noexcept;
  [[nodiscard]] const DerivedType* find_derived(TypeId base, const std::type_info& rtti) const noexcept;
  [[nodiscard]] const DerivedType* find_derived(TypeId base, const void* vtable) const noexcept;
  [[nodiscard]] const std::vector<std::unique_ptr<DerivedType>>& derived() const noexcept { return derived_; }
  /// Whether the type was declared transient, by type or by name.
  [[nodiscard]] bool is_transient(TypeId type) const noexcept;
  [[nodiscard]] bool has_transient_name(std::uint64_t name_hash) const noexcept;

  void add_transient_name(std::string_view cpp_name);
  Component& assure(const ValueType& type);
  void set_id(Component& component, std::string_view id);
  void add_former_id(Component& component, std::string_view id);
  void add_companion(Component& component, Component& companion, std::string_view word);
  void set_formatter(Component& component, std::unique_ptr<IBoxedFormatter> formatter);
  void set_role(Component& component, SceneRole role, std::string_view field);
  void set_stand_in(Component& live, Component& stored, Component::StandIn how);
  void add_derived(DerivedType type, std::string_view id, const std::vector<std::string>& former_ids);
  void record_conflict(std::string message);
  [[nodiscard]] std::vector<Error> conflicts() const;

  /// Moves in all that `other` holds, under this owner, or nothing if an id or a type is in both.
  [[nodiscard]] Result<void> absorb(ComponentTable& other, const std::string& owner);
  /// Moves all that has this owner to `other`, which must be empty.
  void extract(std::string_view owner, ComponentTable& other);

  /// Grows with every change, so that what was worked out from the table can be kept until then.
  std::uint64_t revision = 0;
  /// Borrowed, or null. Its conflicts are listed with the table's own.
  const IConflictSource* dependents = nullptr;

 private:
  struct TransientName {
    std::uint64_t hash;
    std::string owner;
  };

  void claim_id(Component& component, std::string_view id);

  std::vector<std::unique_ptr<Component>> components_;
  std::vector<std::unique_ptr<DerivedType>> derived_;
  std::multimap<std::uint64_t, Component*> by_type_;
  std::map<std::string, Component*, std::less<>> by_id_;
  std::vector<TransientName> transient_names_;
  std::vector<Error> conflicts_;
};

/// Such as "plugin 'com.mod.weather'", or "the game".
[[nodiscard]] std::string owner_name(std::string_view owner);

/// An id without its version suffix, such as ".v2", and that version; 0 if it has none.
[[nodiscard]] std::pair<std::string_view, std::uint64_t> split_version(std::string_view id) noexcept;

}  // namespace ecsnap::detail
