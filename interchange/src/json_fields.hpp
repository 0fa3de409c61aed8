// Reading the format's own members: names in any letter case, and errors that give the line.
#pragma once

#include <initializer_list>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/value.hpp"
#include "json_tree.hpp"

namespace ecsnap::detail {

[[nodiscard]] constexpr char lower_letter(char letter) noexcept {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}
/// Whether two names are the same but for letter case.
[[nodiscard]] constexpr bool same_letters(std::string_view a, std::string_view b) noexcept {
  if (a.size() != b.size()) return false;
  for (std::size_t i = 0; i < a.size(); ++i)
    if (a[i] != b[i] && lower_letter(a[i]) != lower_letter(b[i])) return false;
  return true;
}
/// The value of a hex digit in either case.
[[nodiscard]] constexpr std::optional<unsigned> hex_value(char letter) noexcept {
  const char digit = lower_letter(letter);
  if (digit >= '0' && digit <= '9') return static_cast<unsigned>(digit - '0');
  if (digit >= 'a' && digit <= 'f') return static_cast<unsigned>(digit - 'a' + 10);
  return std::nullopt;
}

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
/// A folded list has no items to give.
[[nodiscard]] Result<std::span<const Json>> items_in(const Json* value, Json::Type type);

}  // namespace ecsnap::detail
