#include "input.hpp"

#include <iostream>

#include "terminal.hpp"

namespace ecsnap::cli {

Snapshotter snapshotter_with(const Limits& limits) {
  Snapshotter snap;
  snap.limits() = limits;
  return snap;
}

template <class Read>
auto Input::read_with(Read read) {
  // They wait, so that they are not written over the bar.
  std::vector<std::string> warnings;
  auto result = [&] {
    ProgressBar bar("reading");
    const interchange::Options options{.limits = limits_,
                                       .progress = bar.callback(),
                                       .warn = [&](std::string_view warning) { warnings.emplace_back(warning); }};
    return name_ == "-" ? named(read(StreamBackend(std::cin), options)) : read(path(), options);
  }();
  for (const std::string& warning : warnings) print_note(detail::concat(label(), ": ", warning));
  return result;
}

Result<detail::Document> Input::document() {
  Result<detail::Document> read = read_with([&](const Location& source, const interchange::Options& options) {
    return detail::read_document(source, options, &origin_);
  });
  if (read) own_format_ = read->format;
  return read;
}

Result<Snapshot> Input::snapshot() {
  Result<Snapshot> read = read_with(&interchange::read);
  if (read) own_format_ = read->manifest().format;
  return read;
}

Result<SnapshotInfo> Input::info() {
  // Only a regular file can be read again if it turns out to be of another format.
  if (std::error_code unknown; name_ != "-" && std::filesystem::is_regular_file(path(), unknown)) {
    Result<SnapshotInfo> own = snapshotter_with(limits_).inspect(path());
    if (own) origin_.info = *own;
    if (own || own.error().code != ErrorCode::foreign) return own;
  }
  ECSNAP_TRY_VALUE(whole, document());
  return info_of(whole);
}

Result<SalvageResult> Input::salvage(MemoryBackend& out) const {
  if (name_ == "-") return named(detail::salvage_snapshot(StreamBackend(std::cin), out, limits_, output_format()));
  return detail::salvage_snapshot(path(), out, limits_, output_format());
}

Result<SnapshotInfo> Input::info_of(detail::Document& document) const {
  if (origin_.info) return *origin_.info;
  ECSNAP_TRY_VALUE(captured, named(capture_document(document, limits_)));
  const Snapshotter snap = snapshotter_with(limits_);
  MemoryBackend converted;
  ECSNAP_TRY(named(snap.save(captured, converted)));
  return named(snap.inspect(MemoryBackend(converted.bytes())));
}

std::filesystem::path Input::path() const { return name_ == "-" ? path_of(Stream::in) : detail::utf8_path(name_); }

Result<void> Input::check_can_tell_from(const std::filesystem::path& out) const {
  std::error_code unknown;
  if (name_ != "-" || !is_file(Stream::in) || exists(path(), unknown) || !exists(out, unknown)) return {};
  return detail::fail(ErrorCode::invalid_argument,
                      "the system does not say which file standard input is, so it may be ",
                      detail::quote(detail::display(out)), "; give its path, or another place to write");
}

std::string Input::format_name() const {
  const std::string_view packed = origin_.gzipped ? "gzipped " : "";
  switch (origin_.format) {
    case detail::FileFormat::snapshot: return detail::concat("a ", packed, "snapshot");
    case detail::FileFormat::json: return detail::concat(packed, "JSON");
    case detail::FileFormat::zenecs: return detail::concat("a ", packed, "ZenECS file");
    case detail::FileFormat::model_folder: break;
  }
  return "a model folder";
}

}  // namespace ecsnap::cli
