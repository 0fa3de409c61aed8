#include "snapshots/writing.hpp"

#include "ecsnap/backends/detail/file_backend.hpp"
#include "ecsnap/snapshots/atomic_write.hpp"
#include "snapshots/format_filter.hpp"
#include "snapshots/journal_file.hpp"
#include "snapshots/snapshot_data.hpp"

namespace ecsnap {
namespace detail {

Result<void> check_not_source(const Location& target, bool allowed, std::string_view partial_source) {
  if (allowed || target.backend() != nullptr || !same_file(target.path(), partial_source)) return {};
  return fail(ErrorCode::invalid_argument,
              "the world was loaded from only a part of this file, and would replace all of ",
              "it; save elsewhere, or set SaveOptions::overwrite_partial_source");
}

Result<void> check_keeps_source(const Location& target, const Snapshot& snapshot) {
  for (const std::string& source : data_of(snapshot).partial_sources)
    ECSNAP_TRY(check_not_source(target, false, source));
  return {};
}

Result<void> write_whole(const Location& target, const std::function<Result<void>(ISnapshotBackend&)>& write) {
  std::optional<FileWriter> file;
  if (target.backend() == nullptr) {
    if (starts_as_journal(target.path()))
      return fail(ErrorCode::invalid_argument, "it is a journal, whose ticks would be lost; write elsewhere");
    ECSNAP_TRY_VALUE(created, AtomicFile::create(target.path()));
    file.emplace(std::move(created));
  }
  ISnapshotBackend& out = file ? *file : *target.backend();
  if (const auto& error = out.error()) return failure(*error);
  const std::uint64_t start = out.position();
  Result<void> written = guarded([&] { return write(out); });
  if (written) return out.flush();
  if (out.position() != start) out.fail({written.error().code, "a save failed"});
  return written;
}

Result<std::uint64_t> write_file(const Location& target, const WriterSettings& settings, std::optional<Format> format,
                                 Budget& budget, IBlockSource& source, WriterMemory* memory) {
  std::uint64_t size = 0;
  ECSNAP_TRY(write_whole(target, [&](ISnapshotBackend& out) {
    const std::uint64_t start = out.position();
    FormatFilter formatted(source, format, budget.limits());  // The writer borrows from it, so it comes first.
    const std::unique_ptr<IBlockSink> writer = make_archive_writer(out, settings, budget, memory);
    Result<void> written = formatted.send(*writer);
    size = out.position() - start;
    return written;
  }));
  return size;
}

Result<void> write_snapshot_as_it_is(const SnapshotData& data, ISnapshotBackend& out, bool parity,
                                     const Limits& limits) {
  Budget budget(limits);
  return SnapshotSource(data).send(*make_archive_writer(out, {.threads = 1, .parity = parity}, budget));
}

}  // namespace detail

Result<void> write_atomically(const Location& target,
                              const std::function<Result<void>(ISnapshotBackend&)>& write) noexcept {
  return detail::public_call(target.path(), [&] { return detail::write_whole(target, write); });
}

}  // namespace ecsnap
