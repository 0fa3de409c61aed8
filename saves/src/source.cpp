#include "source.hpp"

#include <algorithm>

#include "ecsnap/archive/detail/archive.hpp"
#include "ecsnap/backends/detail/file_backend.hpp"
#include "snapshot_data.hpp"
#include "stager.hpp"
#include "watched_sink.hpp"

namespace ecsnap::detail {

Result<SnapshotInfo> read_file(const Location& file, IBlockSink& sink, Budget& budget, const Threads& threads,
                               ReadArchive read) {
  if (file.backend() != nullptr) return read(*file.backend(), sink, budget, threads);
  ECSNAP_TRY_VALUE(opened, File::open(file.path()));
  return read_opened(std::move(opened), sink, budget, threads, read);
}

Result<SnapshotInfo> read_opened(File file, IBlockSink& sink, Budget& budget, const Threads& threads,
                                 ReadArchive read) {
  FileReader in(std::move(file));
  ECSNAP_TRY_VALUE(info, read(in, sink, budget, threads));
  if (std::byte more{}; BackendAccess::read_up_to(in, {&more, 1}) != 0) {
    return fail(ErrorCode::corrupt, "more bytes follow the end of the snapshot, at offset ", info.bytes);
  }
  if (const auto& error = in.error()) return failure(*error);
  return std::move(info);
}

Result<void> read_source(const LoadSource& source, IBlockSink& sink, Budget& budget, const Threads& threads,
                         ReadArchive read) {
  if (const Snapshot* snapshot = source.snapshot()) {
    const SnapshotData& data = data_of(*snapshot);
    ECSNAP_TRY(charge_snapshot(data, budget));
    return data.replay(sink);
  }
  ECSNAP_TRY(read_file(source.location(), sink, budget, threads, read));
  return {};
}

Result<Manifest> read_source_manifest(const LoadSource& source, Budget& budget) {
  if (source.snapshot() != nullptr) return source.snapshot()->manifest();
  if (source.backend() != nullptr) return read_archive_manifest(*source.backend(), budget);
  ECSNAP_TRY_VALUE(opened, File::open(source.path()));
  FileReader in(std::move(opened));
  return read_archive_manifest(in, budget);
}

Result<std::vector<std::byte>> read_source_attachment(const LoadSource& source, std::string_view name, Budget& budget,
                                                      const Threads& threads) {
  const ComponentRegistry none;
  Stager stager(none, {}, budget);
  stager.on_manifest = [&](const Manifest& manifest) -> Result<void> {
    if (std::ranges::count(manifest.attachments, name, &AttachmentInfo::name) != 0) return {};
    return fail(ErrorCode::not_found, "it has no attachment ", quote(name));
  };
  stager.takes_world = [](std::uint32_t) { return false; };
  stager.takes_attachment = [&](const AttachmentInfo& attachment) { return attachment.name == name; };
  ECSNAP_TRY(read_source(source, stager, budget, threads, read_archive_indexed));
  return std::move(stager.result.attachments.begin()->second);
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

Result<Snapshot> read_snapshot(const Location& file, Budget budget, const Threads& threads, Task* task) {
  auto data = std::make_shared<SnapshotData>();
  SnapshotBuilder builder(*data);
  WatchedSink sink(builder, task);
  ECSNAP_TRY(read_file(file, sink, budget, threads));
  if (file.backend() == nullptr) data->source_path = lasting_name(file.path());
  return Snapshot(std::move(data));
}

}  // namespace ecsnap::detail
