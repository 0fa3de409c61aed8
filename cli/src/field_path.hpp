// The way to a field inside a value, as diff prints it and set takes it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ecsnap/core/error.hpp"

namespace ecsnap::cli {

/// The names and positions in `items[2].count`, `items.2.count` or `flags["a.b"]`. None for "" and ".".
[[nodiscard]] Result<std::vector<std::string>> parse_path(std::string_view path);

/// The result is printable if `path` was.
[[nodiscard]] std::string path_to_member(std::string_view path, std::string_view name);
[[nodiscard]] std::string path_to_item(std::string_view path, std::size_t position);

}  // namespace ecsnap::cli
