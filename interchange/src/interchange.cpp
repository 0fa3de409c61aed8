#include "ecsnap/interchange.hpp"

#include "ecsnap/interchange/detail/formats.hpp"
#include "ecsnap/saves/detail/public_call.hpp"
#include "read_document.hpp"

namespace ecsnap::interchange {
namespace {

Options options_of(const Snapshotter& snap, const LoadOptions& options) {
  return {options.limits.value_or(snap.limits())};
}

Result<detail::Document> document_for(const Location& target, const Snapshot& snapshot, const Options& options) {
  if (!options.overwrite_partial_source) ECSNAP_TRY(detail::check_keeps_source(target, snapshot));
  return detail::open_document(snapshot, options.limits);
}

}  // namespace

Result<Snapshot> read(const Location& source, const Options& options) noexcept {
  return detail::public_call(source.path(), [&] { return detail::read_snapshot(source, options); });
}

Result<Snapshot> from_json(std::string_view text, const Options& options) noexcept {
  return detail::guarded([&]() -> Result<Snapshot> {
    MemoryBackend in(detail::bytes_of(text));
    detail::Budget budget(options.limits);
    ECSNAP_TRY_VALUE(document, read_json(in, budget, options.progress));
    return capture_document(document, options.limits);
  });
}

Result<void> write_json(const Snapshot& snapshot, const Location& target, const Options& options) noexcept {
  return detail::public_call(target.path(), [&]() -> Result<void> {
    ECSNAP_TRY_VALUE(document, document_for(target, snapshot, options));
    return detail::write_whole(target, [&](ISnapshotBackend& out) {
      return detail::write_json(document, out, options.progress, {.limits = options.limits});
    });
  });
}

Result<void> write_folder(const Snapshot& snapshot, const std::filesystem::path& folder,
                          const Options& options) noexcept {
  ECSNAP_TRY_VALUE(document, detail::public_call(folder, [&] { return document_for(folder, snapshot, options); }));
  return detail::write_folder(document, folder, options);
}

Result<std::string> to_json(const Snapshot& snapshot, const Options& options) noexcept {
  return detail::guarded([&]() -> Result<std::string> {
    MemoryBackend out;
    ECSNAP_TRY(write_json(snapshot, out, options));
    return std::string(detail::text_of(out.bytes()));
  });
}

Result<LoadResult> load(const Snapshotter& snap, const WorldRef& world, const Location& source,
                        const LoadOptions& options) noexcept {
  ECSNAP_TRY_VALUE(snapshot, read(source, options_of(snap, options)));
  return detail::public_call(source.path(), [&] { return snap.load(world, snapshot, options); });
}

Result<LoadResult> from_json(const Snapshotter& snap, const WorldRef& world, std::string_view text,
                             const LoadOptions& options) noexcept {
  ECSNAP_TRY_VALUE(snapshot, from_json(text, options_of(snap, options)));
  return snap.load(world, snapshot, options);
}

Result<std::string> to_json(const Snapshotter& snap, const Worlds& worlds, const SaveOptions& options) noexcept {
  ECSNAP_TRY_VALUE(snapshot, snap.capture(worlds, options));
  return to_json(snapshot, {snap.limits()});
}

Result<void> write_json(const Snapshotter& snap, const Worlds& worlds, const Location& target,
                        const SaveOptions& options) noexcept {
  ECSNAP_TRY_VALUE(snapshot, snap.capture(worlds, options));
  return write_json(snapshot, target,
                    {.limits = snap.limits(), .overwrite_partial_source = options.overwrite_partial_source});
}

}  // namespace ecsnap::interchange
