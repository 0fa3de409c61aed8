#pragma once

#include <string>

#include "ecsnap/interchange.hpp"

namespace ecsnap::cli {

/// Where a command writes a save: a path, which is replaced whole or not at all, or "-" for standard output.
class Output {
 public:
  /// JSON for ".json", a model folder for a trailing "/", and otherwise binary, which a terminal is refused.
  [[nodiscard]] static Result<Output> by_name(const std::string& name, const Limits& limits);
  [[nodiscard]] static Result<Output> of_kind(const std::string& name, interchange::FileKind kind,
                                              const Limits& limits);

  /// Of the options, only the format counts for JSON and model folders.
  [[nodiscard]] Result<void> write(const Snapshot& snapshot, const SaveOptions& options) const;

  [[nodiscard]] bool binary() const noexcept { return kind_ == interchange::FileKind::snapshot; }
  [[nodiscard]] bool standard() const noexcept { return name_ == "-"; }
  [[nodiscard]] const std::string& name() const noexcept { return name_; }

 private:
  Output(std::string name, interchange::FileKind kind, const Limits& limits)
      : name_(std::move(name)), kind_(kind), limits_(limits) {}

  [[nodiscard]] Result<void> write_binary(const Snapshot& snapshot, const SaveOptions& options) const;
  [[nodiscard]] Result<void> write_folder(const Snapshot& snapshot, std::optional<Format> format) const;

  std::string name_;
  interchange::FileKind kind_;
  Limits limits_;
};

inline void put_text(std::string_view text, ISnapshotBackend& out) { out.write_bytes(std::as_bytes(std::span(text))); }

/// Runs `write` on a path, which is replaced whole or not at all and is named in the error, or on standard output.
[[nodiscard]] Result<void> write_to(const std::string& name,
                                    const std::function<Result<void>(ISnapshotBackend&)>& write);
/// The same for JSON, with a progress bar unless the text itself goes to a terminal.
[[nodiscard]] Result<void> write_json_to(const std::string& name, const Snapshot& snapshot,
                                         interchange::Options options);

/// Fails if the file is a binary save, which a file of the `written` kind must not replace.
[[nodiscard]] Result<void> check_not_save(const std::string& name, std::string_view written);

}  // namespace ecsnap::cli
