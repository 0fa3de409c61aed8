// The few functions through which untyped code reaches into a value. Each template fills in only these.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <typeinfo>

#include "ecsnap/core/error.hpp"
#include "ecsnap/core/type_id.hpp"

namespace ecsnap {
class Serializer;
class TypeInfo;
}  // namespace ecsnap

namespace ecsnap::detail {

/// Bits that a formatter works out about a type.
using Facts = std::uint16_t;

/// A type that may not be described yet, since types can be recursive.
struct TypeRef {
  const TypeInfo& (*function)() = nullptr;
  const TypeInfo* known = nullptr;

  explicit operator bool() const noexcept { return function != nullptr || known != nullptr; }
  [[nodiscard]] const TypeInfo& get() const { return known != nullptr ? *known : function(); }
};

/// A borrowed callback that is given a value, and returns false to stop.
class Visitor {
 public:
  template <class Function>
  requires(!std::is_same_v<Function, Visitor>) Visitor(const Function& function)
  noexcept
      : state_(&function),
        call_([](const void* state, void* value) -> bool { return (*static_cast<const Function*>(state))(value); }) {}

  bool operator()(void* value) const { return call_(state_, value); }

 private:
  const void* state_;
  bool (*call_)(const void*, void*);
};

/// What moving an item into a list did.
struct Insertion {
  std::size_t compared = 1;  ///< With how many items; 0 for a key that is there already.
  bool last = true;          ///< False if a sorted list put the item before another.
  bool whole = true;         ///< False if the item lacked a part that has no default, and so was left out.
};

/// What decides where a list keeps its items.
enum class Placing : std::uint8_t {
  as_given,
  by_key,      ///< A comparator or a hasher, which may look through the pointers of a key.
  by_address,  ///< The standard library's own, of a key that is or holds a pointer.
};

/// For a comparator or a hasher that has state, which is not saved.
struct OrderOps {
  /// False for a null function, unless a `Factory` of the list gives another.
  bool (*make_callable)(void* list) = nullptr;
  /// A bit for each word of the state that seems to be an address.
  std::uint64_t (*addresses)(const void* list) = nullptr;
  /// Whether the items of `list` are in order by the comparator of `other`.
  bool (*same_order)(const void* list, const void* other) = nullptr;
  /// Whether two default lists' comparators point to different things, as they do if each points to its own object.
  bool (*other_addresses)(const void* list, const void* other) = nullptr;
  /// Whether the state is the same, byte for byte. `other` may be zeros where there is no list.
  bool (*same_state)(const void* list, const void* other) = nullptr;
};

struct ListOps {
  std::size_t (*size)(const void* list) = nullptr;
  /// Empties the list. A contiguous one then holds `count` default items; any other may make room for them.
  void (*reset)(void* list, std::size_t count) = nullptr;
  /// Set with `data`. Adds default items up to `count`, in room for `total`, so that none of them moves later.
  void (*grow)(void* list, std::size_t count, std::size_t total) = nullptr;
  /// Set where the items are contiguous, and then the next two are not.
  void* (*data)(void* list) = nullptr;
  bool (*each)(void* list, Visitor visit) = nullptr;
  Insertion (*insert)(void* list, void* item) = nullptr;
  /// Set for a heap. Makes it one after the last `insert`, and says whether it was one already.
  bool (*finish)(void* list) = nullptr;
  /// Set with a `placing`. Whether every item is where its key says, and so can be found.
  bool (*in_order)(const void* list) = nullptr;
  OrderOps order = {};
  Placing placing = Placing::as_given;
  bool hashed = false;         ///< The order of the items differs between runs.
  bool map = false;            ///< Items are pairs of a key and a value.
  std::uint8_t node_size = 0;  ///< What each item allocates beyond itself.
};

/// For an optional, index 0 is nothing and 1 is a value.
struct ChoiceOps {
  std::size_t (*index)(const void* choice) = nullptr;
  void* (*get)(void* choice) = nullptr;
  /// Gives the new default value, or null for nothing.
  void* (*emplace)(void* choice, std::size_t index) = nullptr;
  bool boxed = false;  ///< The value is on the heap.
};

/// For a type that is saved as another.
struct ProxyOps {
  /// Shows `visit` the stand-in of `value`, and gives its answer. Fails if the value has none.
  Result<bool> (*save)(const void* value, const Context& context, Visitor visit) = nullptr;
  Result<void> (*load)(void* value, void* stand_in, const Context& context) = nullptr;
  /// What `load` allocates. Null where that is no more than the stand-in has.
  std::uint64_t (*memory_for)(const void* stand_in) = nullptr;
  /// Stores the stand-ins of many values. Set where that is an entity, and making it cannot fail.
  void (*save_entities)(const std::byte* values, std::size_t stride, std::size_t count, std::byte* to,
                        std::size_t to_stride) = nullptr;
  std::uint64_t work = 0;  ///< The steps that either takes, where they are many.
};

struct SharedDeleter;
/// Gives an object its first owner.
using Adopt = std::shared_ptr<void> (*)(void* object, SharedDeleter deleter);

/// For `shared_ptr`, `weak_ptr`, and a `unique_ptr` to a base class. The `void*` of a pointee is its address as the
/// pointer's own item type.
struct PointerOps {
  void* (*get)(const void* pointer) = nullptr;
  /// Set for shared and weak pointers.
  std::shared_ptr<void> (*lock)(const void* pointer) = nullptr;
  void (*share)(void* pointer, const std::shared_ptr<void>& owner, void* pointee) = nullptr;
  /// Set for unique pointers.
  void (*own)(void* pointer, void* pointee) = nullptr;
  /// For a pointee of the item type itself. Null where that type is polymorphic.
  Adopt adopt = nullptr;
  bool weak = false;
  /// The pointee's class. It is described only if it is not polymorphic, and then it is the type's `item`.
  TypeId (*pointee)() noexcept = nullptr;
  /// The most derived class of a polymorphic pointee. Null in a build without RTTI.
  const std::type_info& (*class_of)(const void* pointee) = nullptr;
};

}  // namespace ecsnap::detail
