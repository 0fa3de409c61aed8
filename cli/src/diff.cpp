#include <iostream>

#include "commands.hpp"
#include "diff_printer.hpp"
#include "journals.hpp"
#include "output.hpp"
#include "process.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {

namespace {

Result<bool> write_delta(Input& a, Input& b, const DiffRequest& request, const std::string& out) {
  if (request.as_json || request.ignore_metadata)
    return fail(ErrorCode::invalid_argument, "a delta is exact, so --delta takes neither --json nor --ignore-metadata");
  if (out == "-" && is_terminal(Stream::out))
    return fail(ErrorCode::invalid_argument, "a delta is not written to a terminal; redirect it");
  for (const Input* save : {&a, &b}) {
    if (out == "-") break;
    ECSNAP_TRY(save->check_can_tell_from(path_from(out)));
    if (is_same_file(save->path(), path_from(out)))
      return fail(ErrorCode::invalid_argument, "the delta would replace the save ", quote(out));
  }
  ECSNAP_TRY(check_not_save(out, "delta"));
  ECSNAP_TRY_VALUE(before, a.checked_snapshot());
  ECSNAP_TRY_VALUE(after, b.checked_snapshot());
  ECSNAP_TRY_VALUE(delta, while_showing("comparing", [&] { return Delta::between(before, after, a.limits()); }));
  ECSNAP_TRY(write_to(out, [&](ISnapshotBackend& to) -> Result<void> {
    to.write_bytes(delta.bytes());
    return {};
  }));
  return !delta.empty();
}

}  // namespace

Result<bool> diff(Input a, Input b, const DiffRequest& request) {
  if (a.name() == "-" && b.name() == "-")
    return fail(ErrorCode::invalid_argument, "only one of the two saves can be standard input");
  if (request.delta) return write_delta(a, b, request, *request.delta);
  if (a.is_whole_journal() && b.is_whole_journal()) return diff_journals(a, b, request);
  ECSNAP_TRY_VALUE(first, a.view());
  ECSNAP_TRY_VALUE(second, b.view());
  return print_differences(first, second, request);
}

Result<bool> print_differences(const SnapshotView& first, const SnapshotView& second, const DiffRequest& request,
                               std::optional<Tick> tick) {
  if (tick && !request.as_json) std::cout << "the journals part at tick " << *tick << '\n';
  DiffPrinter out(first, second, request.as_json);
  Result<void> printed;
  ProgressBar bar("comparing");
  const bool shares_terminal = is_terminal(Stream::out);
  const auto print = [&](const Difference& difference) {
    if (shares_terminal) bar.end();
    printed = out.print(difference);
    return printed && std::cout;
  };
  ECSNAP_TRY_VALUE(count, diff_saves(first, second, print, {.ignore_metadata = request.ignore_metadata}));
  bar.end();
  ECSNAP_TRY(printed);
  out.finish(tick);
  return count != 0;
}

}  // namespace ecsnap::cli
