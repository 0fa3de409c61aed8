#pragma once

#include <string>

#include "ecsnap/interchange/detail/formats.hpp"

namespace ecsnap::cli {

/// Where a command writes a save: a path, which is replaced whole or not at all, or "-" for standard output.
class Output {
 public:
  /// JSON for ".json", a model folder for a trailing "/", and otherwise binary, which a terminal is refused.
  [[nodiscard]] static Result<Output> by_name(const std::string& name, const Limits& limits);
  [[nodiscard]] static Result<Output> in_format(const std::string& name, detail::FileFormat format,
                                                const Limits& limits);

  /// Of the options, only the format counts for JSON and model folders.
  [[nodiscard]] Result<void> write(const Snapshot& snapshot, const SaveOptions& options) const;
  [[nodiscard]] Result<void> write(detail::Document& document, const SaveOptions& options) const;

  [[nodiscard]] bool binary() const noexcept { return format_ == detail::FileFormat::snapshot; }
  [[nodiscard]] bool standard() const noexcept { return name_ == "-"; }
  [[nodiscard]] const std::string& name() const noexcept { return name_; }

 private:
  Output(std::string name, detail::FileFormat format, const Limits& limits)
      : name_(std::move(name)), format_(format), limits_(limits) {}

  std::string name_;
  detail::FileFormat format_;
  Limits limits_;
};

/// Gives the document this format, if there is one. For format 1.0 that drops its hints.
[[nodiscard]] Result<void> change_format(detail::Document& document, std::optional<Format> format,
                                         const Limits& limits);

/// Runs `write` on a path, which is replaced whole or not at all and is named in the error, or on standard output.
[[nodiscard]] Result<void> write_to(const std::string& name,
                                    const std::function<Result<void>(ISnapshotBackend&)>& write);
/// The same for JSON, with a progress bar unless the text itself goes to a terminal.
[[nodiscard]] Result<void> write_json_to(const std::string& name, const detail::Document& document,
                                         const detail::JsonSelection& selection);

}  // namespace ecsnap::cli
