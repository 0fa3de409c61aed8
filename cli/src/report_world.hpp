// The entities and values of one world, as much of them as a page has room for. cli/page/model.js reads them.
#pragma once

#include "ecsnap/ecsnap.hpp"
#include "ecsnap/interchange/json_value.hpp"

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
  bool wants_more = false;  ///< With more room it would show more.
};

/// The printer bounds the work for a whole page. A value that it refuses is left out, with the reason.
[[nodiscard]] Result<ReportWorld> report_world(const WorldView& world, const ReportRoom& room,
                                               interchange::JsonPrinter& printer);

/// A JSON string for any bytes. A long one is cut, and says so.
[[nodiscard]] std::string report_text(std::string_view bytes, std::size_t longest = 1024);

}  // namespace ecsnap::cli
