#include <iostream>

#include "commands.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {
namespace {

// It tries the salvage, so as not to advise one that fails. A pipe cannot be read again for that.
Error with_advice(const Error& error, const Input& file) {
  const bool damaged = error.code == ErrorCode::corrupt || error.code == ErrorCode::truncated;
  if (!damaged || !file.origin().info || error.message().find("; salvage ") != std::string::npos) return error;
  if (std::error_code unknown; file.name() == "-" || !std::filesystem::is_regular_file(file.path(), unknown))
    return {error.code, error.message() + "; if any part is whole, 'ecsnap salvage' recovers it"};
  if (MemoryBackend recovered; !file.salvage(recovered)) return error;
  return {error.code, error.message() + "; 'ecsnap salvage' recovers what is whole"};
}

}  // namespace

Result<void> verify(Input file) {
  ECSNAP_TRY_VALUE(document, file.document().map_error([&](const Error& error) { return with_advice(error, file); }));
  std::uint64_t entities = 0;
  std::uint64_t values = 0;
  for (const detail::Document::Part& part : document.worlds) {
    if (const auto checked = detail::check_parents(part.world); !checked) {
      const Error& cause = checked.error();
      return failure(
          (part.name.empty() ? cause : cause.within("world " + detail::quote(part.name))).within(file.label()));
    }
    entities += part.world.size();
    for (const detail::Pool* pool : detail::kept_pools(part.world)) values += pool->size();
  }
  const std::optional<SnapshotInfo>& own = file.origin().info;
  // Any other format is loaded by way of a snapshot, so it is sound only if it gives one.
  if (!own) ECSNAP_TRY(file.named(capture_document(document, file.limits())));
  std::cout << file.label() << ": ok (" << counted(entities, "entity", "entities") << ", "
            << counted(values, "value", "values") << ", "
            << (own && !file.origin().gzipped ? counted(own->bytes, "byte", "bytes") : file.format_name()) << ")\n";
  return {};
}

}  // namespace ecsnap::cli
