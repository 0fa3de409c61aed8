#include <iostream>

#include "commands.hpp"
#include "journals.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {
namespace {

// It tries the salvage, so as not to advise one that fails. A pipe cannot be read again for that.
Error with_advice(const Error& error, const Input& file) {
  const bool damaged = error.code == ErrorCode::corrupt || error.code == ErrorCode::truncated;
  const bool binary = file.origin().kind == interchange::FileKind::snapshot;
  if (!damaged || !binary || file.is_journal() || error.message().find("; salvage ") != std::string::npos) return error;
  if (!file.is_regular_file())
    return {error.code, error.message() + "; if any part is whole, 'ecsnap salvage' recovers it"};
  if (MemoryBackend recovered; !file.salvage(recovered)) return error;
  return {error.code, error.message() + "; 'ecsnap salvage' recovers what is whole"};
}

std::string summary(const Manifest& manifest, std::uint64_t values, std::string_view file) {
  std::uint64_t entities = 0;
  for (const WorldInfo& world : manifest.worlds) entities += world.entities;
  return concat(counted(entities, "entity", "entities"), ", ", counted(values, "value", "values"), ", ", file);
}

/// A binary file is checked as it is read, and never held whole.
Result<std::string> check_binary_file(const Input& file) {
  ECSNAP_TRY_VALUE(info,
                   while_showing("checking", [&] { return snapshotter_with(file.limits()).verify(file.path()); }));
  std::uint64_t values = 0;
  for (const SnapshotInfo::WorldContents& world : info.worlds)
    for (const SnapshotInfo::Pool& pool : world.pools) values += pool.info.rows;
  return summary(info.manifest, values, counted(info.bytes, "byte", "bytes"));
}

/// Gives what was checked, in words.
Result<std::string> check_any(Input& file) {
  if (file.is_whole_journal()) return verify_journal(file);
  if (file.is_regular_file() && !file.tick()) {
    Result<std::string> checked = check_binary_file(file);
    if (checked || checked.error().code != ErrorCode::foreign) return checked;
  }
  ECSNAP_TRY_VALUE(snapshot, file.snapshot());
  ECSNAP_TRY(file.named(while_showing("checking", [&] { return ecsnap::verify(snapshot, file.limits()); })));
  ECSNAP_TRY_VALUE(view, file.view_of(snapshot));
  std::uint64_t values = 0;
  for (std::size_t i = 0; i < view.world_count(); ++i)
    for (const PoolInfo& pool : view.world(i).pools()) values += pool.rows;
  const interchange::Origin& origin = file.origin();
  return summary(view.manifest(), values,
                 origin.info && !origin.gzipped ? counted(origin.info->bytes, "byte", "bytes") : file.format_name());
}

}  // namespace

Result<void> verify(Input file) {
  const Result<std::string> checked = check_any(file);
  if (!checked) return failure(with_advice(checked.error(), file));
  std::cout << file.label() << ": ok (" << *checked << ")\n";
  return {};
}

}  // namespace ecsnap::cli
