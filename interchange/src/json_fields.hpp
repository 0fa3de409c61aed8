// Reading the format's own members: names in any letter case, and errors that give the line.
#pragma once

#include <initializer_list>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/value.hpp"
#include "ecsnap/interchange/detail/json.hpp"

namespace ecsnap::detail {

/// Appends the key in quotes, and a colon.
void print_key(std::string_view key, std::string& out);
[[nodiscard]] bool same_letters(std::string_view a, std::string_view b) noexcept;

/// "line 12: ", or nothing for a value that was not read from text.
[[nodiscard]] std::string line_of(const Json& value);
/// The value itself where that is short, such as "1.5", and otherwise its type, such as "a list".
[[nodiscard]] std::string sketch(const Json& value);

template <class... Parts>
[[nodiscard]] tl::unexpected<Error> refuse(const Json& where, const Parts&... parts) {
  return fail(ErrorCode::corrupt, line_of(where), parts...);
}
/// "line 3: 'id' must be a whole number, and is 1.5".
[[nodiscard]] tl::unexpected<Error> must_be(const Json& value, std::string_view wanted);

/// Null where the member is absent or null.
[[nodiscard]] const Json* member(const Json& object, std::string_view name) noexcept;
/// Fails unless it is an object that has only these members, and none of them twice.
[[nodiscard]] Result<void> check_members(const Json& object, std::initializer_list<std::string_view> names);

/// A string, or the bytes of {"$hex": ...}.
[[nodiscard]] std::optional<std::string> bytes_in(const Json& value);

// Each gives the default for null.
[[nodiscard]] Result<std::string> text_in(const Json* value);
[[nodiscard]] Result<bool> flag_in(const Json* value, bool otherwise);
[[nodiscard]] Result<std::uint64_t> count_in(const Json* value, std::uint64_t most);
[[nodiscard]] Result<std::span<const Json>> items_in(const Json* value, Json::Type type);

}  // namespace ecsnap::detail
