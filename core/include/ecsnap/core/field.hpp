#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "ecsnap/core/detail/type_ops.hpp"

namespace ecsnap {

/// A member of a struct or a tuple, or an alternative of a variant.
struct Field {
  std::string name;
  detail::TypeRef reference;
  std::size_t offset = 0;
  bool read_only = false;  ///< Tools may show it but not set it. It is saved and loaded like any other.
  std::vector<std::string> formerly = {};

  /// Gives the description of the member's type.
  [[nodiscard]] const TypeInfo& type() const { return reference.get(); }
};

}  // namespace ecsnap
