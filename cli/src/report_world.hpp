// The entities and values of one world, as much of them as a page has room for. cli/page/model.js reads them.
#pragma once

#include "ecsnap/interchange/detail/json.hpp"
#include "ecsnap/saves/detail/document.hpp"

namespace ecsnap::cli {

/// The defaults are those of a whole page: few enough that a browser opens it at once.
struct ReportRoom {
  std::size_t entities = 50'000;
  std::size_t bytes = std::size_t{24} << 20;
};

struct ReportWorld {
  /// JSON: the counts, the pools, and a row for each entity that is shown.
  std::string index;
  /// A line of JSON values between tabs for each of those entities, then one of resources and one of shared objects.
  /// The page parses a value only when it is looked at.
  std::string values;
  std::size_t entities = 0;
};

[[nodiscard]] ReportWorld report_world(const World& world, const ReportRoom& room);

/// A JSON string for any bytes. A long one is cut, and says so.
[[nodiscard]] detail::Json report_text(std::string_view bytes, std::size_t longest = 1024);

}  // namespace ecsnap::cli
