#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ecsnap/interchange/detail/json_rows.hpp"

namespace ecsnap::cli {

/// A field before and after, as JSON for people.
struct Change {
  std::string field;
  std::string before;
  std::string after;
};

/// Puts the value that the user typed at a path in a record of `world`. A failure leaves the record as it was.
[[nodiscard]] Result<Change> edit_row(const World& world, detail::KeptData& kept, detail::Record& record,
                                      std::span<const std::string> steps, std::string_view typed);

}  // namespace ecsnap::cli
