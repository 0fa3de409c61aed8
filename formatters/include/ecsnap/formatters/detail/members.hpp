// What ECSNAP_FIELDS does with the names in its list.
#pragma once

#include <cstddef>
#include <type_traits>

#include "ecsnap/formatters/describe.hpp"
#include "ecsnap/formatters/detail/completeness.hpp"
#include "ecsnap/formatters/detail/unions.hpp"

namespace ecsnap::detail {

/// `Name` is a class that is named after the member, so that an error shows it. A bit-field has no address.
template <class Name, bool Exists, bool HasAddress>
struct Named;

// The assertions are here and not in the macro, whose every level the compiler would print.
template <class Name, bool Exists>
constexpr void check_member() {
  static_assert(Exists,
                "ecsnap: ECSNAP_FIELDS names a member that is misspelt or private; for a private one, write "
                "'friend ECSNAP_FIELDS(...)' or ECSNAP_FRIEND in the class");
}

template <class Nothing, class... Members>
struct Found;
template <class... Name, bool... Exists, bool... HasAddress>
struct Found<void, Named<Name, Exists, HasAddress>...> {
  static constexpr bool all = (Exists && ...);
  static constexpr bool addresses = (HasAddress && ...);
  static constexpr void report() { (check_member<Name, Exists>(), ...); }
};

template <class T, class... Items, class Warn>
void check_list([[maybe_unused]] Warn warn) noexcept {
  constexpr bool complete = lists_every_member<T, Items...>();
  static_assert(complete,
                "ecsnap: a member or a base is missing from ECSNAP_FIELDS; list it, or leave it out with ECSNAP_SKIP");
  // This instantiates `warn`, which is never called.
  if constexpr (complete && !covers_unions<T, Items...>()) (void)static_cast<void (*)(const T&)>(warn);
}

[[nodiscard]] tl::unexpected<Error> refuse_bit_field();

/// The place of a bit-field is its whole struct. `Access` sets the field unless it is given null, and gives its value.
template <class T, class Member, class Access>
struct BitField {
  static Member get(const void* address) {
    return Access()(*static_cast<T*>(const_cast<void*>(address)), static_cast<const Member*>(nullptr));
  }
  static Result<void> put(void* address, const Member& value) {
    const Member before = get(address);
    if (Access()(*static_cast<T*>(address), &value) == value) return {};
    Access()(*static_cast<T*>(address), &before);
    return refuse_bit_field();
  }
  static const TypeInfo& info() {
    static const StaticTypeInfo held([] {
      TypeData data{make_unmoved_type<Member>()};
      describe_proxy<Member, AsItself<Member>, BitField>(data);
      return data;
    });
    return *held.info;
  }
};

/// Adds the members of a type. Those of an immovable one also get a way to be moved.
template <bool Movable>
struct Adder {
  template <class Member>
  static void add_move([[maybe_unused]] FieldList& list, [[maybe_unused]] std::size_t offset) {
    if constexpr (!Movable && !std::is_const_v<Member>) {
      list.add_move(
          {offset, [](void* to, void* from) { move_into(*static_cast<Member*>(to), *static_cast<Member*>(from)); }});
    }
  }

  template <class Member>
  static void add(FieldList& list, const char* name, std::size_t offset, const FieldOptions& options) {
    list.add(name, offset, &type_info<Member>, options);
    if constexpr (!Movable) add_move<Member>(list, offset);
  }

  template <class Member>
  static void add_handle(FieldList& list, const char* name, std::size_t offset, const FieldOptions& options) {
    list.add(name, offset, &handle_info<Member>, options);
    add_move<Member>(list, offset);
  }

  template <class T, class Member, class Access>
  static void add_bit_field(FieldList& list, const char* name, Access /*access*/, const FieldOptions& options) {
    if constexpr (std::is_const_v<Member> || std::is_reference_v<Member>) {
      list.add(name, 0, &type_info<Member>);  // Which refuses it.
    } else {
      using Bits = BitField<T, Member, Access>;
      list.add(name, 0, &Bits::info, options);
      if constexpr (!Movable) list.add_move({0, [](void* to, void* from) { (void)Bits::put(to, Bits::get(from)); }});
    }
  }

  template <class T, class Member, std::size_t Offset, class Chosen>
  static void add_case(FieldList& list, const char* name, Chosen /*chosen*/) {
    list.add(name, 0, &describe_case<T, Member, Offset, Chosen>);
    list.leave_out();
    if constexpr (!Movable)
      list.add_move({Offset, [](void* to, void* from) { std::memcpy(to, from, sizeof(Member)); }});
  }

  template <class T, class Base>
  static void add_base(FieldList& list) {
    list.add_base(base_offset<T, Base>(), type_info<Base>());
    add_move<Base>(list, base_offset<T, Base>());
  }
};

}  // namespace ecsnap::detail
