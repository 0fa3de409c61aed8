// What becomes of an enumeration's value that had no name, once the enumerators have moved.
#pragma once

#include "ecsnap/core/error.hpp"
#include "ecsnap/core/schema.hpp"
#include "ecsnap/core/type_info.hpp"

namespace ecsnap::detail {

/// The bits of `stored`'s flags that have another number in `type`, or none. 0 unless the enumeration is a set of
/// flags.
[[nodiscard]] std::uint64_t moved_flags(const Schema::Node& stored, const TypeInfo& type);

/// The number in `type` of a value that has no name in `stored`. A combination of flags follows their names, and any
/// other value keeps its number. Fails with `incompatible` where neither would keep the value's meaning.
[[nodiscard]] Result<std::uint64_t> renumber_unnamed(const Schema::Node& stored, const TypeInfo& type,
                                                     std::uint64_t number);

}  // namespace ecsnap::detail
