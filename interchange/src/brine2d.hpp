// Brine2D's JSON is read as ecsnap's own, but for this.
#pragma once

#include "json_fields.hpp"

namespace ecsnap::detail {

/// Brine2D writes each component's owner into it by accident, and with that the whole world again. This removes that
/// member, and says whether there was one. A game's own member of the same name stays.
inline bool drop_owner_dump(Json& component, std::uint32_t owner) {
  return std::erase_if(component.items, [&](const Json& one) {
           if (!same_letters(one.key, "entity") || member(one, "isRoot") == nullptr || member(one, "id") == nullptr)
             return false;
           return count_in(member(one, "id"), UINT32_MAX) == owner;
         }) != 0;
}

}  // namespace ecsnap::detail
