// All that a game's own header needs, so that its description can stand in a source file. It includes no other library.
#pragma once

#include "ecsnap/core/traits.hpp"

namespace ecsnap {
struct Entity;
namespace detail {
template <class>
struct Describing;
/// The argument adds namespace `ecsnap` to the search for an `ecsnap_describe`, for types that are not the user's.
using Description = Describing<Entity>;
}  // namespace detail
}  // namespace ecsnap

/// In a class, lets an `ECSNAP_FIELDS` in the class's namespace list private members: `ECSNAP_FRIEND(Account);`. In a
/// template, write the template's own `template <...>` before it. A program that saves the class and has no such list
/// fails to link.
#define ECSNAP_FRIEND(...) friend const __VA_ARGS__* ecsnap_describe(const __VA_ARGS__*, ::ecsnap::detail::Description&)
