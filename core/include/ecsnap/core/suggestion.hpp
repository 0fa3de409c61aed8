#pragma once

#include <span>
#include <string>
#include <string_view>

namespace ecsnap::errors {

/// Gives "; did you mean 'name'?" for the name that `typed` is nearest to, or nothing if none is near.
[[nodiscard]] std::string suggestion(std::string_view typed, std::span<const std::string_view> names);

/// Gives the `suggestion` if there is one, and otherwise "; it has " and the `listed` names.
[[nodiscard]] std::string advice(std::string_view typed, std::span<const std::string_view> names);

/// Gives the first few names in quotes, and how many more there are.
[[nodiscard]] std::string listed(std::span<const std::string_view> names);

}  // namespace ecsnap::errors
