#include "snapshots/sources.hpp"

#include <algorithm>

#include "ecsnap/backends/detail/file_backend.hpp"
#include "ecsnap/backends/memory_backend.hpp"
#include "snapshots/repairing.hpp"

namespace ecsnap::detail {

Result<void> ArchiveSource::read(ISnapshotBackend& in, IBlockSink& sink) {
  constexpr std::array readers = {&read_archive, &read_archive_indexed, &read_archive_measured};
  const std::uint64_t start = in.position();
  Result<SnapshotInfo> found = readers[static_cast<std::size_t>(reading_)](in, sink, budget_, threads_);
  if (!found) return failure(with_advice_to_repair(found.error(), in, start, budget_.limits()));
  info = std::move(*found);
  return {};
}

Result<void> ArchiveSource::send(IBlockSink& sink) {
  if (from_.backend() != nullptr) return read(*from_.backend(), sink);
  ECSNAP_TRY_VALUE(opened, opened_ ? Result<File>(std::move(*opened_)) : File::open(from_.path()));
  opened_.reset();
  FileReader in(std::move(opened));
  ECSNAP_TRY(read(in, sink));
  return check_nothing_follows(in, info.bytes);
}

Result<void> check_nothing_follows(ISnapshotBackend& in, std::uint64_t size) {
  if (std::byte more{}; BackendAccess::read_up_to(in, {&more, 1}) != 0)
    return fail(ErrorCode::corrupt, "more bytes follow the end of the snapshot, at offset ", size);
  if (const auto& error = in.error()) return failure(*error);
  return {};
}

Result<void> read_snapshot_in(ByteSpan file, const Limits& limits, SnapshotData& data) {
  MemoryBackend in(file);
  Budget budget(limits);
  SnapshotBuilder builder(data);
  ECSNAP_TRY_VALUE(info, read_archive(in, builder, budget, 1));
  return check_nothing_follows(in, info.bytes);
}

std::string ArchiveSource::file() const {
  if (stands_for_ != nullptr) return lasting_name(*stands_for_);
  return from_.backend() == nullptr ? lasting_name(from_.path()) : "";
}

OpenedSource::OpenedSource(const LoadSource& from, Budget& budget, const Threads& threads, Reading reading) {
  if (const Snapshot* snapshot = from.snapshot()) {
    snapshot_.emplace(*snapshot, &budget);
  } else {
    file_.emplace(from.location(), budget, threads, reading);
  }
}

Result<Manifest> read_source_manifest(const LoadSource& source, Budget& budget) {
  if (source.snapshot() != nullptr) return source.snapshot()->manifest();
  if (source.backend() != nullptr) return read_archive_manifest(*source.backend(), budget);
  ECSNAP_TRY_VALUE(opened, File::open(source.path()));
  FileReader in(std::move(opened));
  return read_archive_manifest(in, budget).map_error([&](const Error& error) {
    return with_advice_to_repair(error, in, 0, budget.limits());
  });
}

Result<FileEnd> read_file_end(File& file) {
  FileEnd end{};
  const std::uint64_t size = file.size().value_or(0);
  ECSNAP_TRY(file.seek(size - std::min<std::uint64_t>(size, end.size())));
  for (std::span<std::byte> rest = end; !rest.empty();) {
    ECSNAP_TRY_VALUE(got, file.read(rest));
    rest = rest.subspan(got == 0 ? rest.size() : got);
  }
  ECSNAP_TRY(file.seek(0));
  return end;
}

}  // namespace ecsnap::detail
