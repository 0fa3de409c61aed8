#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ecsnap::detail {

/// A file name for each of some distinct names, which every common file system takes and tells apart. An ordinary name
/// is kept. Any other is made safe and gains a hash, so that its file does not depend on the names beside it. `unnamed`
/// stands for the empty name, and `extension` is added to all.
[[nodiscard]] std::vector<std::string> file_names(std::span<const std::string_view> names, std::string_view unnamed,
                                                  std::string_view extension);

}  // namespace ecsnap::detail
