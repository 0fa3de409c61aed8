#pragma once

#include <cstddef>

#include "ecsnap/formatters/detail/members.hpp"
#include "ecsnap/formatters/detail/preprocessor.hpp"

/// Describes a struct by its members: `ECSNAP_FIELDS(Position, x, y, z);`. Every member of an aggregate must be listed.
///
/// Put it in the type's own namespace, or in namespace `ecsnap` for a type that is not yours. For private members,
/// write `friend ECSNAP_FIELDS(...)` at the end of the class, or see `ECSNAP_FRIEND`. For a template, write `template
/// <class T>` before it, and put a type that has a comma in parentheses.
#define ECSNAP_FIELDS(Type, ...)                                                                                    \
  ECSNAP_DETAIL_DESCRIBE(Type) {                                                                                    \
    ECSNAP_DETAIL_RELAX_WARNINGS                                                                                    \
    /* A template, since only there can a name be tried without an error. */                                        \
    [&]<class EcsnapSelf>(const EcsnapSelf*) {                                                                      \
      if constexpr (::std::is_enum_v<EcsnapSelf>) {                                                                 \
        static_assert(!::std::is_enum_v<EcsnapSelf>, "ecsnap: describe an enumeration with ECSNAP_ENUM");           \
      } else {                                                                                                      \
        using EcsnapFound = ::ecsnap::detail::Found<void ECSNAP_DETAIL_PP_EACH(ECSNAP_DETAIL_FIND, __VA_ARGS__)>;   \
        using EcsnapAdder [[maybe_unused]] = ::ecsnap::detail::Adder<::std::is_move_constructible_v<EcsnapSelf>>;   \
        [[maybe_unused]] const auto ecsnap_warn = [](const auto& ecsnap_self) {                                     \
          /* NOLINTNEXTLINE(readability-identifier-naming) */                                                       \
          [[maybe_unused]] const ::ecsnap::detail::PartOfUnion ECSNAP_DETAIL_FIRST_NAME(__VA_ARGS__) = ecsnap_self; \
        };                                                                                                          \
        if constexpr (!EcsnapFound::all) {                                                                          \
          EcsnapFound::report();                                                                                    \
        } else {                                                                                                    \
          if constexpr (EcsnapFound::addresses) {                                                                   \
            ::ecsnap::detail::check_list<EcsnapSelf ECSNAP_DETAIL_PP_EACH(ECSNAP_DETAIL_COUNT, __VA_ARGS__)>(       \
                ecsnap_warn);                                                                                       \
          } else {                                                                                                  \
            ::ecsnap::detail::check_list<EcsnapSelf ECSNAP_DETAIL_PP_EACH(ECSNAP_DETAIL_BITS, __VA_ARGS__)>(        \
                ecsnap_warn);                                                                                       \
          }                                                                                                         \
          ECSNAP_DETAIL_PP_EACH(ECSNAP_DETAIL_ADD, __VA_ARGS__)                                                     \
        }                                                                                                           \
      }                                                                                                             \
    }(ecsnap_type);                                                                                                 \
    ECSNAP_DETAIL_RESTORE_WARNINGS                                                                                  \
    return ecsnap_type;                                                                                             \
  }                                                                                                                 \
  static_assert(true)

/// Describes a type whose bytes are `count` values of `Item` and no more, such as a matrix with private members:
/// `ECSNAP_ARRAY(Matrix3, float, 9);`. It is placed like ECSNAP_FIELDS. Any other size is a compile error.
#define ECSNAP_ARRAY(Type, Item, count)                                                        \
  ECSNAP_DETAIL_DESCRIBE(Type) {                                                               \
    static_assert(sizeof(*ecsnap_type) == sizeof(ECSNAP_DETAIL_PP_BARE(Item)) * (count) &&     \
                      ::std::is_move_constructible_v<ECSNAP_DETAIL_PP_BARE(Type)>,             \
                  "ecsnap: ECSNAP_ARRAY takes a movable type that has the size of its items"); \
    ecsnap_fields.set_array(&::ecsnap::type_info<ECSNAP_DETAIL_PP_BARE(Item)>, (count));       \
    return ecsnap_type;                                                                        \
  }                                                                                            \
  static_assert(true)

/// In ECSNAP_FIELDS, a member with options: `ECSNAP_FIELD(hp_, .name = "hp", .read_only = true, .formerly = {"life"})`.
#define ECSNAP_FIELD(member, ...) (WITH, member, __VA_ARGS__)
/// In ECSNAP_FIELDS, an integer that refers to an entity, with the same options. 64 bits hold the index, low, and the
/// generation; fewer hold the index alone. All ones is null.
#define ECSNAP_ENTITY(member, ...) (HANDLE, member, __VA_ARGS__)
/// In ECSNAP_FIELDS, a member of an anonymous union, which is saved while the member `tag` has one of these values:
/// `ECSNAP_FIELDS(Reward, kind, ECSNAP_CASE(count, kind, Kind::item), ECSNAP_CASE(amount, kind, Kind::gold));`.
#define ECSNAP_CASE(member, tag, ...) (CASE, member, tag, __VA_ARGS__)
/// In ECSNAP_FIELDS, a member that is not saved. A load leaves it at its default.
#define ECSNAP_SKIP(member) (SKIPPED, member)
/// In ECSNAP_FIELDS, a base class that is saved, and one that is not.
#define ECSNAP_BASE(...) (PARENT, __VA_ARGS__)
#define ECSNAP_SKIP_BASE(...) (SKIPPED_PARENT, __VA_ARGS__)

/// Names the values of an enumeration, so that they load by name: `ECSNAP_ENUM(Mode, idle, walk);`. A value that
/// was renamed is listed as `ECSNAP_FIELD(walk, .formerly = {"stroll"})`.
#define ECSNAP_ENUM(Type, ...)                                   \
  ECSNAP_DETAIL_DESCRIBE(Type) {                                 \
    using EcsnapSelf = ECSNAP_DETAIL_PP_BARE(Type);              \
    ECSNAP_DETAIL_PP_EACH(ECSNAP_DETAIL_ENUMERATOR, __VA_ARGS__) \
    return ecsnap_type;                                          \
  }                                                              \
  static_assert(true)

/// Gives the names that a type had as an alternative of a variant: `ECSNAP_FORMERLY(Walk, "Stroll");`. Put it in the
/// type's own namespace, or in namespace `ecsnap`, before the type is first used with ecsnap.
#define ECSNAP_FORMERLY(Type, ...)                                                                \
  inline void ecsnap_rename                                                                       \
      [[maybe_unused]] (::ecsnap::detail::Renaming<ECSNAP_DETAIL_PP_BARE(Type)> & ecsnap_names) { \
    ecsnap_names.add_former_names({__VA_ARGS__});                                                 \
  }                                                                                               \
  static_assert(true)

// It takes and gives a pointer, so that a derived class finds it and can tell for which base it was written.
#define ECSNAP_DETAIL_DESCRIBE(Type)                                     \
  inline const ECSNAP_DETAIL_PP_BARE(Type) * ecsnap_describe             \
      [[maybe_unused]] (const ECSNAP_DETAIL_PP_BARE(Type) * ecsnap_type, \
                        [[maybe_unused]] ::ecsnap::detail::Description & ecsnap_fields)
#define ECSNAP_DETAIL_ENUMERATOR(item) ECSNAP_DETAIL_PP_DISPATCH(ECSNAP_DETAIL_ENUMERATOR_, item)
#define ECSNAP_DETAIL_ENUMERATOR_PLAIN(name) ECSNAP_DETAIL_ENUMERATOR_WITH(name, )
#define ECSNAP_DETAIL_ENUMERATOR_WITH(name, ...) \
  ecsnap_fields.add_enumerator(#name, static_cast<std::uint64_t>(EcsnapSelf::name), {__VA_ARGS__});

#define ECSNAP_DETAIL_FIND(item) ECSNAP_DETAIL_PP_DISPATCH(ECSNAP_DETAIL_FIND_, item)
#define ECSNAP_DETAIL_FIND_PLAIN(name) \
  ECSNAP_DETAIL_FIND_NAME(             \
      name, requires { &EcsnapSelf::name; })
#define ECSNAP_DETAIL_FIND_WITH(name, ...) ECSNAP_DETAIL_FIND_PLAIN(name)
#define ECSNAP_DETAIL_FIND_HANDLE(name, ...) ECSNAP_DETAIL_FIND_PLAIN(name)
#define ECSNAP_DETAIL_FIND_CASE(name, ...) ECSNAP_DETAIL_FIND_PLAIN(name)
#define ECSNAP_DETAIL_FIND_SKIPPED(name) ECSNAP_DETAIL_FIND_NAME(name, true)
#define ECSNAP_DETAIL_FIND_PARENT(...)
#define ECSNAP_DETAIL_FIND_SKIPPED_PARENT(...)
#define ECSNAP_DETAIL_FIND_NAME(name, has_address)                                                            \
  , ::ecsnap::detail::Named < struct member_##name, requires(EcsnapSelf * ecsnap_self) { ecsnap_self->name; } \
  , has_address >

#define ECSNAP_DETAIL_ADD(item) ECSNAP_DETAIL_PP_DISPATCH(ECSNAP_DETAIL_ADD_, item)
#define ECSNAP_DETAIL_ADD_PLAIN(name) ECSNAP_DETAIL_ADD_WITH(name, )
#define ECSNAP_DETAIL_ADD_WITH(name, ...)                                                                   \
  if constexpr (requires { &EcsnapSelf::name; }) {                                                          \
    EcsnapAdder::template add<decltype(EcsnapSelf::name)>(ecsnap_fields, #name, offsetof(EcsnapSelf, name), \
                                                          {__VA_ARGS__});                                   \
  } else {                                                                                                  \
    EcsnapAdder::template add_bit_field<EcsnapSelf, decltype(EcsnapSelf::name)>(                            \
        ecsnap_fields, #name,                                                                               \
        [](auto& ecsnap_self, const auto* ecsnap_new) {                                                     \
          if (ecsnap_new != nullptr) ecsnap_self.name = *ecsnap_new;                                        \
          return ecsnap_self.name;                                                                          \
        },                                                                                                  \
        {__VA_ARGS__});                                                                                     \
  }
#define ECSNAP_DETAIL_ADD_HANDLE(name, ...)                                                                      \
  EcsnapAdder::template add_handle<decltype(EcsnapSelf::name)>(ecsnap_fields, #name, offsetof(EcsnapSelf, name), \
                                                               {__VA_ARGS__});
#define ECSNAP_DETAIL_ADD_CASE(name, tag, ...)                                                        \
  EcsnapAdder::template add_case<EcsnapSelf, decltype(EcsnapSelf::name), offsetof(EcsnapSelf, name)>( \
      ecsnap_fields, #name,                                                                           \
      [](const EcsnapSelf& ecsnap_self) { return ::ecsnap::detail::is_one_of(ecsnap_self.tag, __VA_ARGS__); });
#define ECSNAP_DETAIL_ADD_SKIPPED(name) ecsnap_fields.leave_out();
#define ECSNAP_DETAIL_ADD_PARENT(...) EcsnapAdder::template add_base<EcsnapSelf, __VA_ARGS__>(ecsnap_fields);
#define ECSNAP_DETAIL_ADD_SKIPPED_PARENT(...) ecsnap_fields.leave_out();

#define ECSNAP_DETAIL_COUNT(item) ECSNAP_DETAIL_PP_DISPATCH(ECSNAP_DETAIL_COUNT_, item)
#define ECSNAP_DETAIL_COUNT_PLAIN(name) , decltype(&EcsnapSelf::name)
#define ECSNAP_DETAIL_COUNT_WITH(name, ...) ECSNAP_DETAIL_COUNT_PLAIN(name)
#define ECSNAP_DETAIL_COUNT_HANDLE(name, ...) ECSNAP_DETAIL_COUNT_PLAIN(name)
#define ECSNAP_DETAIL_COUNT_CASE(name, ...) ECSNAP_DETAIL_COUNT_PLAIN(name)
#define ECSNAP_DETAIL_COUNT_SKIPPED(name) , ::ecsnap::detail::SkippedMember<decltype(EcsnapSelf::name)>
#define ECSNAP_DETAIL_COUNT_PARENT(...) , ::ecsnap::detail::ListedBase<__VA_ARGS__>
#define ECSNAP_DETAIL_COUNT_SKIPPED_PARENT(...) ECSNAP_DETAIL_COUNT_PARENT(__VA_ARGS__)

// With a bit-field in the list, members are counted by their types alone.
#define ECSNAP_DETAIL_BITS(item) ECSNAP_DETAIL_PP_DISPATCH(ECSNAP_DETAIL_BITS_, item)
#define ECSNAP_DETAIL_BITS_PLAIN(name) ECSNAP_DETAIL_COUNT_SKIPPED(name)
#define ECSNAP_DETAIL_BITS_WITH(name, ...) ECSNAP_DETAIL_COUNT_SKIPPED(name)
#define ECSNAP_DETAIL_BITS_HANDLE(name, ...) ECSNAP_DETAIL_COUNT_SKIPPED(name)
#define ECSNAP_DETAIL_BITS_CASE(name, ...) ECSNAP_DETAIL_COUNT_SKIPPED(name)
#define ECSNAP_DETAIL_BITS_SKIPPED(name) ECSNAP_DETAIL_COUNT_SKIPPED(name)
#define ECSNAP_DETAIL_BITS_PARENT(...) ECSNAP_DETAIL_COUNT_PARENT(__VA_ARGS__)
#define ECSNAP_DETAIL_BITS_SKIPPED_PARENT(...) ECSNAP_DETAIL_COUNT_PARENT(__VA_ARGS__)

#define ECSNAP_DETAIL_FIRST_NAME(...) \
  ECSNAP_DETAIL_PP_FIRST(ECSNAP_DETAIL_PP_EACH(ECSNAP_DETAIL_NAME, __VA_ARGS__) ecsnap_none)
#define ECSNAP_DETAIL_NAME(item) ECSNAP_DETAIL_PP_DISPATCH(ECSNAP_DETAIL_NAME_, item)
#define ECSNAP_DETAIL_NAME_PLAIN(name) name,
#define ECSNAP_DETAIL_NAME_WITH(name, ...) ECSNAP_DETAIL_NAME_PLAIN(name)
#define ECSNAP_DETAIL_NAME_HANDLE(name, ...) ECSNAP_DETAIL_NAME_PLAIN(name)
#define ECSNAP_DETAIL_NAME_CASE(name, ...) ECSNAP_DETAIL_NAME_PLAIN(name)
#define ECSNAP_DETAIL_NAME_SKIPPED(name)
#define ECSNAP_DETAIL_NAME_PARENT(...)
#define ECSNAP_DETAIL_NAME_SKIPPED_PARENT(...)

// Every compiler supports offsetof on a class with private members or bases, as long as no base is virtual.
#if defined(__GNUC__)
#define ECSNAP_DETAIL_RELAX_WARNINGS                                                      \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Winvalid-offsetof\"") \
      _Pragma("GCC diagnostic ignored \"-Wshadow\"") _Pragma("GCC diagnostic ignored \"-Wconversion\"")
#define ECSNAP_DETAIL_RESTORE_WARNINGS _Pragma("GCC diagnostic pop")
#else
#define ECSNAP_DETAIL_RELAX_WARNINGS __pragma(warning(push)) __pragma(warning(disable : 4458 4459))
#define ECSNAP_DETAIL_RESTORE_WARNINGS __pragma(warning(pop))
#endif
