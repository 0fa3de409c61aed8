#include <fstream>
#include <iostream>

#include "commands.hpp"
#include "output.hpp"
#include "rewrite.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {
namespace {

Result<std::vector<char>> read_stream(std::istream& in, const Input& file) {
  std::vector<char> bytes;
  for (std::array<char, 65'536> part{}; in && bytes.size() <= file.limits().memory_bytes;) {
    in.read(part.data(), part.size());
    bytes.insert(bytes.end(), part.begin(), part.begin() + in.gcount());
  }
  if (!in && !in.eof()) return fail(ErrorCode::io, file.label(), ": cannot read it");
  return bytes;
}

// Reads a little past the limit on memory at most, which `Delta::read` then refuses.
Result<std::vector<char>> read_bytes(const Input& file) {
  if (file.name() == "-") return read_stream(std::cin, file);
  if (kind_of_path(file.path()) == PathKind::other) {
    std::ifstream pipe(file.path(), std::ios::binary);
    return read_stream(pipe, file);
  }
  // Unlike the standard library's streams, this takes a long path on Windows.
  ECSNAP_TRY_VALUE(mapped, MmapBackend::open(file.path()));
  const std::uint64_t length = mapped.length().value_or(0);
  const std::uint64_t limit = file.limits().memory_bytes;
  std::vector<char> bytes(static_cast<std::size_t>(length > limit ? limit + 1 : length));
  mapped.read_bytes(std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

Result<Delta> read_delta(const Input& file) {
  ECSNAP_TRY_VALUE(bytes, read_bytes(file));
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
