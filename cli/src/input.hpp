#pragma once

#include <string>

#include "ecsnap/interchange.hpp"
#include "words.hpp"

namespace ecsnap::cli {

/// A save of any format that a command reads: a path, or "-" for standard input. Read it once, since it may be a pipe.
/// Errors name it.
class Input {
 public:
  /// `asked` is the format that the user wants the command's output in. Of a journal it is `tick`, or else the newest.
  Input(std::string name, const Limits& limits, std::optional<Format> asked = {}, std::optional<Tick> tick = {})
      : name_(std::move(name)), limits_(limits), asked_format_(asked), tick_(tick) {}

  [[nodiscard]] bool is_journal() const { return is_regular_file() && ecsnap::is_journal(path()); }
  [[nodiscard]] bool is_whole_journal() const { return !tick_ && is_journal(); }
  [[nodiscard]] std::optional<Tick> tick() const noexcept { return tick_; }

  /// A binary snapshot keeps its blocks, and no value of it is decoded.
  [[nodiscard]] Result<Snapshot> snapshot();
  /// Also checks every entity and value. A cycle of parents passes, so that it can be looked at and mended.
  [[nodiscard]] Result<Snapshot> checked_snapshot();
  /// That check alone, of a snapshot that the input gave.
  [[nodiscard]] Result<void> check(const Snapshot& snapshot) const;
  /// A view of the `checked_snapshot`.
  [[nodiscard]] Result<SnapshotView> view();
  /// What `info_of` gives, without holding a binary file.
  [[nodiscard]] Result<SnapshotInfo> info();
  /// Writes what is whole in a damaged snapshot to `out`.
  [[nodiscard]] Result<SalvageResult> salvage(MemoryBackend& out) const;

  /// A view of a snapshot that the input gave.
  [[nodiscard]] Result<SnapshotView> view_of(const Snapshot& snapshot) const;
  /// The input's own if it is a binary snapshot, and otherwise that of its conversion with the defaults.
  [[nodiscard]] Result<SnapshotInfo> info_of(const Snapshot& snapshot) const;
  /// After a reading. One that failed leaves only the kind.
  [[nodiscard]] const interchange::Origin& origin() const noexcept { return origin_; }
  /// Such as "JSON" or "a gzipped ZenECS file".
  [[nodiscard]] std::string format_name() const;
  /// That of a snapshot, or else the default.
  [[nodiscard]] Codec codec() const noexcept { return origin_.info ? origin_.info->codec : SaveOptions().codec; }
  /// The format that the user asked for. Unset, a snapshot is written in its own.
  [[nodiscard]] std::optional<Format> output_format() const noexcept { return asked_format_; }

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  /// For standard input, one that leads to its file, if it is one.
  [[nodiscard]] std::filesystem::path path() const;
  /// Whether it is a path that can be read more than once.
  [[nodiscard]] bool is_regular_file() const;
  /// Fails if standard input is a file that `path` does not lead to, and `out` exists and so might be that file.
  [[nodiscard]] Result<void> check_can_tell_from(const std::filesystem::path& out) const;
  [[nodiscard]] const Limits& limits() const noexcept { return limits_; }
  /// The name, for a message.
  [[nodiscard]] std::string label() const { return name_ == "-" ? "standard input" : printable(name_); }
  /// Puts the name before an error.
  template <class T>
  [[nodiscard]] Result<T> named(Result<T> result) const {
    if (!result) return failure(result.error().within(label()));
    return result;
  }

 private:
  Result<Snapshot> journal_snapshot();

  std::string name_;
  Limits limits_;
  std::optional<Format> asked_format_;
  std::optional<Tick> tick_;
  std::optional<Tick> read_tick_;  // Set once a journal has been read.
  interchange::Origin origin_;
};

/// One with no registered types.
[[nodiscard]] Snapshotter snapshotter_with(const Limits& limits);

}  // namespace ecsnap::cli
