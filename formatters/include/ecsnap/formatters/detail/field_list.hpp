// What the macros of fields.hpp fill in, and how their functions are found.
#pragma once

#include <initializer_list>
#include <string_view>
#include <type_traits>

#include "ecsnap/core/type_info.hpp"
#include "ecsnap/friend.hpp"

namespace ecsnap {

/// Gives the description of a type that ecsnap can save without a hand-written formatter. Any other is a compile error.
template <class T>
const TypeInfo& type_info();

namespace detail {

/// `type_info` of a type that a load has to make by itself: a component, an item, an alternative or a pointee.
template <class T>
const TypeInfo& made_type_info() {
  static_assert(Makeable<T>, "ecsnap: this type has no default constructor; specialise ecsnap::Factory for it");
  return type_info<T>();
}

/// Holds a description for as long as its module is loaded. In the program itself it is never destroyed, so that a
/// save can run from the destructor of a global.
class StaticTypeInfo {
 public:
  explicit StaticTypeInfo(TypeData (*describe)());
  StaticTypeInfo(const StaticTypeInfo&) = delete;
  StaticTypeInfo& operator=(const StaticTypeInfo&) = delete;
  ~StaticTypeInfo();

  const TypeInfo* info;
};

/// What ECSNAP_FIELD can say about a member.
struct FieldOptions {
  std::string_view name = {};  ///< The name in the file, if that is not the member's own.
  bool read_only = false;
  std::initializer_list<std::string_view> formerly = {};
};

class FieldList {
 public:
  explicit FieldList(TypeData& data) noexcept : data_(data) {}
  void add(const char* name, std::size_t offset, const TypeInfo& (*type)(), const FieldOptions& options = {});
  /// The fields of a described base become the type's own. Any other base is one field, named "base".
  void add_base(std::size_t offset, const TypeInfo& base);
  /// The type's bytes are an array.
  void set_array(const TypeInfo& (*item)(), std::size_t count) noexcept;
  void add_move(MemberMove move);
  void leave_out() noexcept { data_.all_listed = false; }
  void add_enumerator(const char* name, std::uint64_t value, const FieldOptions& options = {});
  void add_former_names(std::initializer_list<std::string_view> names);

 private:
  TypeData& data_;
};

template <class>
struct Describing : FieldList {
  using FieldList::FieldList;
};

/// Carries `T`, so that look-up finds the `ecsnap_rename` of exactly that type, in its namespace or in `ecsnap`.
template <class T, class = Entity>
struct Renaming : FieldList {
  using FieldList::FieldList;
};

/// The nearest of `T` and its bases that a macro describes.
template <class T>
using NearestListed = std::remove_const_t<
    std::remove_pointer_t<decltype(ecsnap_describe(std::declval<const T*>(), std::declval<Description&>()))>>;

template <class T>
concept HasFields = std::is_same_v<NearestListed<T>, T>;

}  // namespace detail
}  // namespace ecsnap
