#include <iostream>

#include "commands.hpp"
#include "diff_printer.hpp"

namespace ecsnap::cli {

Result<bool> diff(Input a, Input b, const DiffRequest& request) {
  if (a.name() == "-" && b.name() == "-")
    return fail(ErrorCode::invalid_argument, "only one of the two saves can be standard input");
  ECSNAP_TRY_VALUE(first, a.view());
  ECSNAP_TRY_VALUE(second, b.view());

  DiffPrinter out(first, second, request.as_json);
  Result<void> printed;
  const auto print = [&](const Difference& difference) {
    printed = out.print(difference);
    return printed && std::cout;
  };
  ECSNAP_TRY_VALUE(count, compare_saves(first, second, print, {.ignore_metadata = request.ignore_metadata}));
  ECSNAP_TRY(printed);
  out.finish();
  return count != 0;
}

}  // namespace ecsnap::cli
