#include "output.hpp"

#include <iostream>

#include "ecsnap/backends/files.hpp"
#include "ecsnap/snapshots/atomic_write.hpp"
#include "input.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {
namespace {

using interchange::FileKind;

FileKind kind_for(std::string name) {
  for (char& letter : name)
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  if (name.ends_with('/') || name.ends_with(static_cast<char>(std::filesystem::path::preferred_separator)))
    return FileKind::model_folder;
  return name.ends_with(".json") ? FileKind::json : FileKind::snapshot;
}

}  // namespace

Result<Output> Output::by_name(const std::string& name, const Limits& limits) {
  return of_kind(name, kind_for(name), limits);
}

Result<Output> Output::of_kind(const std::string& name, FileKind kind, const Limits& limits) {
  if (name.empty()) return fail(ErrorCode::invalid_argument, "the name of the output is empty");
  if (name == "-" && kind == FileKind::snapshot && is_terminal(Stream::out)) {
    return fail(ErrorCode::invalid_argument,
                "a binary save is not written to a terminal; redirect it, or use 'ecsnap dump' for JSON");
  }
  return Output(name, kind, limits);
}

Result<void> Output::write(const Snapshot& snapshot, const SaveOptions& options) const {
  if (kind_ == FileKind::json) return write_json_to(name_, snapshot, {.limits = limits_, .format = options.format});
  if (kind_ == FileKind::model_folder) return write_folder(snapshot, options.format);
  return write_binary(snapshot, options);
}

Result<void> Output::write_binary(const Snapshot& snapshot, const SaveOptions& options) const {
  // Through memory for standard output, so that a failure writes nothing.
  MemoryBackend memory;
  const LastingLocation target = standard() ? LastingLocation(memory) : LastingLocation(path_from(name_));
  const Snapshotter snap = snapshotter_with(limits_);
  ProgressBar bar("compressing");
  ECSNAP_TRY_VALUE(work, snap.save_in_background(snapshot, target, options));
  while (!work.wait_for(std::chrono::milliseconds(100)))
    bar.update(static_cast<std::uint64_t>(work.progress() * 100), 100);
  ECSNAP_TRY(work.wait());
  bar.end();
  std::cout << std::string_view(reinterpret_cast<const char*>(memory.bytes().data()), memory.bytes().size());
  return {};
}

Result<void> Output::write_folder(const Snapshot& snapshot, std::optional<Format> format) const {
  ProgressBar bar("writing");
  Result<void> written = interchange::write_folder(snapshot, path_from(name_),
                                                   {.limits = limits_, .progress = bar.callback(), .format = format});
  // A fault in what the folder holds must not read as one of the input.
  if (!written && written.error().code != ErrorCode::limit) written.error().code = ErrorCode::io;
  return written;
}

Result<void> check_not_save(const std::string& name, std::string_view written) {
  const std::filesystem::path path = path_from(name);
  if (name == "-" || kind_of_path(path) != PathKind::file || !Snapshotter().read_manifest(path)) return {};
  return fail(ErrorCode::invalid_argument, "the ", written, " would replace the save ", quote(name));
}

Result<void> write_to(const std::string& name, const std::function<Result<void>(ISnapshotBackend&)>& write) {
  if (name != "-") return write_atomically(path_from(name), write);
  StreamBackend out(std::cout);
  ECSNAP_TRY(write(out));
  return out.flush();
}

Result<void> write_json_to(const std::string& name, const Snapshot& snapshot, interchange::Options options) {
  ProgressBar bar("writing");
  if (name == "-" && is_terminal(Stream::out)) bar.end();
  options.progress = bar.callback();
  if (name == "-") return interchange::write_json(snapshot, StreamBackend(std::cout), options);
  return interchange::write_json(snapshot, path_from(name), options);
}

}  // namespace ecsnap::cli
