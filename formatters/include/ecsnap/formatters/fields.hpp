#pragma once

#include <cstddef>

#include "ecsnap/formatters/describe.hpp"
#include "ecsnap/formatters/detail/completeness.hpp"
#include "ecsnap/formatters/detail/preprocessor.hpp"
#include "ecsnap/formatters/detail/unions.hpp"

/// Describes a struct by its members: `ECSNAP_FIELDS(Position, x, y, z);`. Every member of an aggregate must be listed.
///
/// Put it in the type's own namespace, or in namespace `ecsnap` for a type that is not yours. For private members,
/// write `friend ECSNAP_FIELDS(...)` at the end of the class. For a template, write `template <class T>` before it,
/// and put a type that has a comma in parentheses.
#define ECSNAP_FIELDS(Type, ...)                                                                                    \
  ECSNAP_DETAIL_DESCRIBE(Type) {                                                                                    \
    using EcsnapSelf = ECSNAP_DETAIL_PP_BARE(Type);                                                                 \
    static_assert(                                                                                                  \
        ::ecsnap::detail::lists_every_member<EcsnapSelf ECSNAP_DETAIL_PP_EACH(ECSNAP_DETAIL_COUNT, __VA_ARGS__)>(), \
        "ecsnap: a member or a base is missing from ECSNAP_FIELDS; list it, or leave it out with ECSNAP_SKIP");     \
    ECSNAP_DETAIL_RELAX_WARNINGS                                                                                    \
    ::ecsnap::detail::check_unions<EcsnapSelf ECSNAP_DETAIL_PP_EACH(ECSNAP_DETAIL_COUNT, __VA_ARGS__)>(             \
        [](const auto& ecsnap_self) {                                                                               \
          /* NOLINTNEXTLINE(readability-identifier-naming) */                                                       \
          [[maybe_unused]] const ::ecsnap::detail::PartOfUnion ECSNAP_DETAIL_FIRST_NAME(__VA_ARGS__) = ecsnap_self; \
        });                                                                                                         \
    ECSNAP_DETAIL_PP_EACH(ECSNAP_DETAIL_ADD, __VA_ARGS__)                                                           \
    ECSNAP_DETAIL_RESTORE_WARNINGS                                                                                  \
  }                                                                                                                 \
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

#define ECSNAP_DETAIL_DESCRIBE(Type) \
  inline void ecsnap_describe        \
      [[maybe_unused]] ([[maybe_unused]] ::ecsnap::detail::Describing<ECSNAP_DETAIL_PP_BARE(Type)> & ecsnap_fields)
#define ECSNAP_DETAIL_ENUMERATOR(item) ECSNAP_DETAIL_PP_DISPATCH(ECSNAP_DETAIL_ENUMERATOR_, item)
#define ECSNAP_DETAIL_ENUMERATOR_PLAIN(name) ECSNAP_DETAIL_ENUMERATOR_WITH(name, )
#define ECSNAP_DETAIL_ENUMERATOR_WITH(name, ...) \
  ecsnap_fields.add_enumerator(#name, static_cast<std::uint64_t>(EcsnapSelf::name), {__VA_ARGS__});

#define ECSNAP_DETAIL_ADD(item) ECSNAP_DETAIL_PP_DISPATCH(ECSNAP_DETAIL_ADD_, item)
#define ECSNAP_DETAIL_ADD_PLAIN(name) \
  ecsnap_fields.add(#name, offsetof(EcsnapSelf, name), &::ecsnap::type_info<decltype(EcsnapSelf::name)>);
#define ECSNAP_DETAIL_ADD_WITH(name, ...) \
  ecsnap_fields.add(#name, offsetof(EcsnapSelf, name), &::ecsnap::type_info<decltype(EcsnapSelf::name)>, {__VA_ARGS__});
#define ECSNAP_DETAIL_ADD_HANDLE(name, ...)                                                                        \
  ecsnap_fields.add(#name, offsetof(EcsnapSelf, name), &::ecsnap::detail::handle_info<decltype(EcsnapSelf::name)>, \
                    {__VA_ARGS__});
#define ECSNAP_DETAIL_ADD_CASE(name, tag, ...)                                                                       \
  ecsnap_fields.add(                                                                                                 \
      #name, 0,                                                                                                      \
      ::ecsnap::detail::case_info<EcsnapSelf, decltype(EcsnapSelf::name), offsetof(EcsnapSelf, name)>(               \
          [](const EcsnapSelf& ecsnap_self) { return ::ecsnap::detail::is_one_of(ecsnap_self.tag, __VA_ARGS__); })); \
  ecsnap_fields.leave_out();
#define ECSNAP_DETAIL_ADD_SKIPPED(name) ecsnap_fields.leave_out();
#define ECSNAP_DETAIL_ADD_PARENT(...) \
  ecsnap_fields.add_base(::ecsnap::detail::base_offset<EcsnapSelf, __VA_ARGS__>(), ::ecsnap::type_info<__VA_ARGS__>());
#define ECSNAP_DETAIL_ADD_SKIPPED_PARENT(...) ecsnap_fields.leave_out();

#define ECSNAP_DETAIL_COUNT(item) ECSNAP_DETAIL_PP_DISPATCH(ECSNAP_DETAIL_COUNT_, item)
#define ECSNAP_DETAIL_COUNT_PLAIN(name) , decltype(&EcsnapSelf::name)
#define ECSNAP_DETAIL_COUNT_WITH(name, ...) ECSNAP_DETAIL_COUNT_PLAIN(name)
#define ECSNAP_DETAIL_COUNT_HANDLE(name, ...) ECSNAP_DETAIL_COUNT_PLAIN(name)
#define ECSNAP_DETAIL_COUNT_CASE(name, ...) ECSNAP_DETAIL_COUNT_PLAIN(name)
#define ECSNAP_DETAIL_COUNT_SKIPPED(name) , ::ecsnap::detail::SkippedMember<decltype(EcsnapSelf::name)>
#define ECSNAP_DETAIL_COUNT_PARENT(...) , ::ecsnap::detail::ListedBase<__VA_ARGS__>
#define ECSNAP_DETAIL_COUNT_SKIPPED_PARENT(...) ECSNAP_DETAIL_COUNT_PARENT(__VA_ARGS__)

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
      _Pragma("GCC diagnostic ignored \"-Wshadow\"")
#define ECSNAP_DETAIL_RESTORE_WARNINGS _Pragma("GCC diagnostic pop")
#else
#define ECSNAP_DETAIL_RELAX_WARNINGS __pragma(warning(push)) __pragma(warning(disable : 4458 4459))
#define ECSNAP_DETAIL_RESTORE_WARNINGS __pragma(warning(pop))
#endif
