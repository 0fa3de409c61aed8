// What every common file system takes as a name.
#pragma once

#include <string>
#include <string_view>

namespace ecsnap::detail {

[[nodiscard]] bool safe_in_file_name(char letter) noexcept;
/// Windows takes these for devices, with any extension.
[[nodiscard]] bool names_a_device(std::string_view name);
/// With its ASCII letters in lower case.
[[nodiscard]] std::string lower_case(std::string_view text);

}  // namespace ecsnap::detail
