#include "source.hpp"

#include "ecsnap/archive/detail/archive.hpp"
#include "ecsnap/backends/detail/file_backend.hpp"
#include "snapshot_data.hpp"

namespace ecsnap::detail {

Result<SnapshotInfo> read_file(const SaveTarget& file, IBlockSink& sink, Budget& budget, unsigned threads,
                               ReadArchive read) {
  if (file.backend() != nullptr) return read(*file.backend(), sink, budget, threads);
  ECSNAP_TRY_VALUE(opened, File::open(file.path()));
  FileReader in(std::move(opened));
  ECSNAP_TRY_VALUE(info, read(in, sink, budget, threads));
  if (std::byte more{}; BackendAccess::read_up_to(in, {&more, 1}) != 0) {
    return fail(ErrorCode::corrupt, "more bytes follow the end of the snapshot, at offset ", info.bytes);
  }
  if (const auto& error = in.error()) return failure(*error);
  return std::move(info);
}

Result<void> read_source(const LoadSource& source, IBlockSink& sink, Budget& budget, unsigned threads,
                         ReadArchive read) {
  if (const Snapshot* snapshot = source.snapshot()) {
    const SnapshotData& data = data_of(*snapshot);
    ECSNAP_TRY(charge_snapshot(data, budget));
    return data.replay(sink);
  }
  ECSNAP_TRY(read_file(source, sink, budget, threads, read));
  return {};
}

Result<Manifest> read_source_manifest(const LoadSource& source, Budget& budget) {
  if (source.snapshot() != nullptr) return source.snapshot()->manifest();
  if (source.backend() != nullptr) return read_archive_manifest(*source.backend(), budget);
  ECSNAP_TRY_VALUE(opened, File::open(source.path()));
  FileReader in(std::move(opened));
  return read_archive_manifest(in, budget);
}

}  // namespace ecsnap::detail
