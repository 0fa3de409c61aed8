#include "output.hpp"

#include <iostream>

#include "ecsnap/saves/detail/public_call.hpp"
#include "input.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {
namespace {

using detail::FileFormat;
using detail::utf8_path;

FileFormat format_for(std::string name) {
  for (char& letter : name)
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  if (name.ends_with('/') || name.ends_with(static_cast<char>(std::filesystem::path::preferred_separator)))
    return FileFormat::model_folder;
  return name.ends_with(".json") ? FileFormat::json : FileFormat::snapshot;
}

}  // namespace

Result<Output> Output::by_name(const std::string& name, const Limits& limits) {
  return in_format(name, format_for(name), limits);
}

Result<Output> Output::in_format(const std::string& name, FileFormat format, const Limits& limits) {
  if (name.empty()) return detail::fail(ErrorCode::invalid_argument, "the name of the output is empty");
  if (name == "-" && format == FileFormat::snapshot && is_terminal(Stream::out)) {
    return detail::fail(ErrorCode::invalid_argument,
                        "a binary save is not written to a terminal; redirect it, or use 'ecsnap dump' for JSON");
  }
  return Output(name, format, limits);
}

Result<void> Output::write(const Snapshot& snapshot, const SaveOptions& options) const {
  if (!binary()) {
    ECSNAP_TRY_VALUE(document, detail::open_document(snapshot, limits_, nullptr, options.format));
    return write(document, options);
  }
  // Through memory for standard output, so that a failure writes nothing.
  MemoryBackend memory;
  ECSNAP_TRY(
      snapshotter_with(limits_).save(snapshot, standard() ? Location(memory) : Location(utf8_path(name_)), options));
  std::cout << detail::text_of(memory.bytes());
  return {};
}

Result<void> Output::write(detail::Document& document, const SaveOptions& options) const {
  if (!binary()) ECSNAP_TRY(change_format(document, options.format, limits_));
  if (format_ == FileFormat::json) return write_json_to(name_, document, {.limits = limits_});
  if (format_ == FileFormat::model_folder) {
    ProgressBar bar("writing");
    Result<void> written =
        detail::write_folder(document, utf8_path(name_), {.limits = limits_, .progress = bar.callback()});
    // A fault in what the folder holds must not read as one of the input.
    if (!written && written.error().code != ErrorCode::limit) written.error().code = ErrorCode::io;
    return written;
  }
  ECSNAP_TRY_VALUE(snapshot, capture_document(document, limits_));
  return write(snapshot, options);
}

Result<void> change_format(detail::Document& document, std::optional<Format> format, const Limits& limits) {
  if (format == Format::v1_0 && document.format != format) {
    ECSNAP_TRY_VALUE(snapshot, capture_document(document, limits));
    document = {};
    ECSNAP_TRY_VALUE(plain, detail::open_document(snapshot, limits, nullptr, format));
    document = std::move(plain);
  }
  if (format) document.format = format;
  return {};
}

Result<void> write_to(const std::string& name, const std::function<Result<void>(ISnapshotBackend&)>& write) {
  if (name == "-") return detail::write_whole(StreamBackend(std::cout), write);
  const std::filesystem::path path = utf8_path(name);
  return detail::public_call(path, [&] { return detail::write_whole(path, write); });
}

Result<void> write_json_to(const std::string& name, const detail::Document& document,
                           const detail::JsonSelection& selection) {
  ProgressBar bar("writing");
  const detail::Progress progress = name == "-" && is_terminal(Stream::out) ? detail::Progress() : bar.callback();
  return write_to(name, [&](ISnapshotBackend& out) { return detail::write_json(document, out, progress, selection); });
}

}  // namespace ecsnap::cli
