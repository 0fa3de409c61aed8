#include <fstream>
#include <iostream>

#include "commands.hpp"
#include "output.hpp"
#include "rewrite.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {
namespace {

Result<Delta> read_delta(const Input& file) {
  std::ifstream opened;
  if (file.name() != "-") opened.open(file.path(), std::ios::binary);
  std::istream& in = file.name() == "-" ? std::cin : opened;
  if (!in && kind_of_path(file.path()) == PathKind::none)
    return fail(ErrorCode::not_found, file.label(), ": no such file");
  std::vector<char> bytes;
  for (std::array<char, 65'536> part{}; in && bytes.size() <= file.limits().memory_bytes;) {
    in.read(part.data(), part.size());
    bytes.insert(bytes.end(), part.begin(), part.begin() + in.gcount());
  }
  if (!in && !in.eof()) return fail(ErrorCode::io, file.label(), ": cannot read it");
  Result<Delta> delta = file.named(Delta::read(std::as_bytes(std::span(bytes)), file.limits()));
  if (delta || delta.error().code != ErrorCode::foreign) return delta;
  return fail(ErrorCode::foreign, delta.error().message(), "; the order is BASE DELTA OUT");
}

}  // namespace

Result<void> patch(Input base, const Input& delta, const std::string& out) {
  if (base.name() == "-" && delta.name() == "-")
    return fail(ErrorCode::invalid_argument, "only one of the save and the delta can be standard input");
  ECSNAP_TRY_VALUE(output, Output::by_name(out, base.limits()));
  const Rewrite rewrite(base.name(), out);
  ECSNAP_TRY_VALUE(change, read_delta(delta));
  ECSNAP_TRY_VALUE(before, base.snapshot());
  ECSNAP_TRY_VALUE(after, delta.named(while_showing("patching", [&] { return change.patch(before); })));
  ECSNAP_TRY(delta.named(
      while_showing("checking", [&] { return ecsnap::verify(after, base.limits(), ParentCycles::allow); })));
  ECSNAP_TRY(rewrite.check_unchanged());
  return output.write(after, {.codec = base.codec(), .format = base.output_format()});
}

}  // namespace ecsnap::cli
