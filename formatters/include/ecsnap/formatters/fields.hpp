#pragma once

#include <cstddef>

#include "ecsnap/formatters/describe.hpp"
#include "ecsnap/formatters/detail/preprocessor.hpp"

/// Describes a struct by its members: `ECSNAP_FIELDS(Position, x, y, z);`. Put it in the type's own namespace.
#define ECSNAP_FIELDS(Type, ...)                                                                               \
  inline void ecsnap_describe                                                                                  \
      [[maybe_unused]] ([[maybe_unused]] ::ecsnap::detail::Describing<ECSNAP_PP_BARE(Type)> & ecsnap_fields) { \
    using EcsnapSelf [[maybe_unused]] = ECSNAP_PP_BARE(Type);                                                  \
    ECSNAP_DETAIL_ALLOW_OFFSETOF                                                                               \
    ECSNAP_PP_EACH(ECSNAP_DETAIL_ADD, __VA_ARGS__)                                                             \
    ECSNAP_DETAIL_RESTORE_WARNINGS                                                                             \
  }                                                                                                            \
  static_assert(true)

#define ECSNAP_DETAIL_ADD(item) ECSNAP_PP_DISPATCH(ECSNAP_DETAIL_ADD_, item)
#define ECSNAP_DETAIL_ADD_PLAIN(name) \
  ecsnap_fields.add(#name, offsetof(EcsnapSelf, name), &::ecsnap::type_info<decltype(EcsnapSelf::name)>);

// Every compiler supports offsetof on a class with private members or bases, as long as no base is virtual.
#if defined(__GNUC__)
#define ECSNAP_DETAIL_ALLOW_OFFSETOF \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Winvalid-offsetof\"")
#define ECSNAP_DETAIL_RESTORE_WARNINGS _Pragma("GCC diagnostic pop")
#else
#define ECSNAP_DETAIL_ALLOW_OFFSETOF
#define ECSNAP_DETAIL_RESTORE_WARNINGS
#endif
