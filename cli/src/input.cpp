#include "input.hpp"

#include <iostream>

#include "ecsnap/backends/files.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {

Snapshotter snapshotter_with(const Limits& limits) {
  Snapshotter snap;
  snap.limits() = limits;
  return snap;
}

Result<Snapshot> Input::journal_snapshot() {
  ECSNAP_TRY_VALUE(journal, while_showing("reading", [&] { return JournalReader::open(path(), limits_); }));
  if (journal.frames().empty()) return fail(ErrorCode::empty, label(), ": the journal has no tick");
  read_tick_ = tick_.value_or(journal.frames().back().tick);
  if (!tick_) print_note(concat(label(), ": taking its newest tick, ", *read_tick_));
  return while_showing("replaying", [&] { return journal.snapshot(*read_tick_); });
}

Result<Snapshot> Input::snapshot() {
  if (is_journal()) return journal_snapshot();
  // They wait, so that they are not written over the bar.
  std::vector<std::string> warnings;
  Result<Snapshot> read = [&] {
    ProgressBar bar("reading");
    const interchange::Options options{.limits = limits_,
                                       .progress = bar.callback(),
                                       .warn = [&](std::string_view warning) { warnings.emplace_back(warning); }};
    if (name_ == "-") return named(interchange::read(StreamBackend(std::cin), options, origin_));
    return interchange::read(path(), options, origin_);
  }();
  if (read && tick_)
    return fail(ErrorCode::invalid_argument, label(), ": it is no journal, so it has no ticks to choose from");
  for (const std::string& warning : warnings) print_note(concat(label(), ": ", warning));
  return read;
}

// The values of any other format were checked as they were read.
Result<void> Input::check(const Snapshot& snapshot) const {
  return origin_.info || read_tick_
             ? named(while_showing("checking", [&] { return ecsnap::verify(snapshot, limits_, ParentCycles::allow); }))
             : Result<void>();
}

Result<Snapshot> Input::checked_snapshot() {
  ECSNAP_TRY_VALUE(read, snapshot());
  ECSNAP_TRY(check(read));
  return std::move(read);
}

Result<SnapshotView> Input::view() {
  ECSNAP_TRY_VALUE(checked, checked_snapshot());
  return view_of(checked);
}

Result<SnapshotInfo> Input::info() {
  // Only a regular file can be read again if it turns out to be of another format.
  if (is_regular_file() && !tick_) {
    Result<SnapshotInfo> own = while_showing("reading", [&] { return snapshotter_with(limits_).inspect(path()); });
    if (own) origin_.info = *own;
    if (own || own.error().code != ErrorCode::foreign) return own;
  }
  ECSNAP_TRY_VALUE(checked, checked_snapshot());
  return info_of(checked);
}

Result<SalvageResult> Input::salvage(MemoryBackend& out) const {
  ProgressBar bar("salvaging");
  const interchange::Options options{.limits = limits_, .format = asked_format_};
  if (name_ == "-") return named(interchange::salvage(StreamBackend(std::cin), out, options));
  return interchange::salvage(path(), out, options);
}

Result<SnapshotView> Input::view_of(const Snapshot& snapshot) const {
  return named(SnapshotView::open(snapshot, {.limits = limits_}));
}

Result<SnapshotInfo> Input::info_of(const Snapshot& snapshot) const {
  if (origin_.info) return *origin_.info;
  const Snapshotter snap = snapshotter_with(limits_);
  MemoryBackend converted;
  ECSNAP_TRY(named(while_showing("compressing", [&] { return snap.save(snapshot, converted); })));
  return named(snap.inspect(MemoryBackend(converted.bytes())));
}

bool Input::is_regular_file() const { return name_ != "-" && kind_of_path(path()) == PathKind::file; }

std::filesystem::path Input::path() const { return name_ == "-" ? path_of(Stream::in) : path_from(name_); }

Result<void> Input::check_can_tell_from(const std::filesystem::path& out) const {
  if (name_ != "-" || !is_file(Stream::in)) return {};
  if (kind_of_path(path()) != PathKind::none || kind_of_path(out) == PathKind::none) return {};
  return fail(ErrorCode::invalid_argument, "the system does not say which file standard input is, so it may be ",
              quote(path_text(out)), "; give its path, or another place to write");
}

std::string Input::format_name() const {
  if (read_tick_) return concat("tick ", *read_tick_, " of a journal");
  const std::string_view packed = origin_.gzipped ? "gzipped " : "";
  switch (origin_.kind) {
    case interchange::FileKind::snapshot: return concat("a ", packed, "snapshot");
    case interchange::FileKind::json: return concat(packed, "JSON");
    case interchange::FileKind::zenecs: return concat("a ", packed, "ZenECS file");
    case interchange::FileKind::model_folder: break;
  }
  return "a model folder";
}

}  // namespace ecsnap::cli
