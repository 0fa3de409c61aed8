#include <algorithm>
#include <iostream>

#include "commands.hpp"
#include "edit_row.hpp"
#include "field_path.hpp"
#include "lookup.hpp"
#include "output.hpp"
#include "rewrite.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {
namespace {

using detail::concat;
using detail::fail;
using detail::Pool;
using detail::quote;

constexpr std::string_view resource_word = "resource";

// Brine2D's serializer stamps each file with these, which are imported as metadata.
bool written_by_brine2d(const Input& file, const detail::Document& document) {
  return file.origin().foreign_json && document.metadata.contains("timestamp") && document.metadata.contains("version");
}

Result<Output> in_place(const Input& file, const detail::Document& document) {
  const detail::Origin& origin = file.origin();
  const bool brine2d = written_by_brine2d(file, document);
  if (brine2d || origin.gzipped || origin.format == detail::FileFormat::zenecs) {
    return fail(ErrorCode::invalid_argument, file.label(), ": it is ", brine2d ? "Brine2D's JSON" : file.format_name(),
                ", which ecsnap reads but does not write; give -o OUT");
  }
  return Output::in_format(file.name(), origin.format, file.limits());
}

Result<Pool*> find_pool(const World& world, std::string_view key, bool resource, std::uint32_t owner) {
  ECSNAP_TRY_VALUE(pools, find_pools(std::array{&world}, key));
  std::erase_if(pools, [&](const Pool* pool) { return pool->resource() != resource; });
  if (pools.empty()) {
    return fail(
        ErrorCode::not_found, quote(key),
        resource ? " is a component; give the id of an entity" : " is a resource; give 'resource' as the entity");
  }
  Pool* found = nullptr;
  for (Pool* pool : pools) {
    const auto aside = detail::read_aside(pool->kept->info);
    const bool named = pool->kept->info.key() == key || (aside && aside->pool.key() == key);
    if (named && (found == nullptr || pool->find(owner) != nullptr)) found = pool;
  }
  if (found != nullptr) return found;
  return fail(ErrorCode::not_found, quote(key), " has only named pools; did you mean ",
              quote(pools[0]->kept->info.key()), "?");
}

/// Gives the line that says what has changed.
Result<std::string> edit(detail::Document& document, const SetRequest& request, std::span<const std::string> steps) {
  ECSNAP_TRY_VALUE(number, find_world(world_names(document), request.world));
  const World& world = document.worlds[number].world;
  const bool resource = request.entity == resource_word;
  ECSNAP_TRY_VALUE(entity, resource ? Entity{0, 0} : find_entity(world, request.entity));
  ECSNAP_TRY_VALUE(pool, find_pool(world, request.component, resource, entity.index));
  auto* record = static_cast<detail::Record*>(pool->find(entity.index));
  if (record == nullptr)
    return fail(ErrorCode::not_found, "entity ", entity.index, " has no ", quote(request.component));

  const std::string place =
      concat(resource ? "resource" : concat("entity ", entity.index), " ", detail::printable(request.component));
  const Result<Change> change = edit_row(world, *pool->kept, *record, steps, request.value);
  if (!change) return failure(change.error().within(place));
  if (pool == find_built_in(world, detail::BuiltIn::parent)) {
    if (const auto checked = detail::check_parents(world); !checked)
      return fail(ErrorCode::invalid_argument, place, ": ", checked.error().message());
  }
  return concat(place, change->field.empty() ? "" : " ", change->field, ": ", change->before, " -> ", change->after);
}

// Capturing checks what only the whole can show, such as the number of a shared object.
Result<Snapshot> capture_edited(detail::Document& document, const Limits& limits) {
  Result<Snapshot> snapshot = capture_document(document, limits);
  if (!snapshot && snapshot.error().code != ErrorCode::limit) snapshot.error().code = ErrorCode::invalid_argument;
  return snapshot;
}

}  // namespace

Result<void> set(Input file, const SetRequest& request) {
  if (request.entity != resource_word) ECSNAP_TRY(parse_entity_id(request.entity));
  ECSNAP_TRY_VALUE(steps, parse_path(request.field));
  const Rewrite rewrite(file.name(), request.out.value_or(file.name()));
  ECSNAP_TRY_VALUE(document, file.document());
  ECSNAP_TRY_VALUE(output, request.out ? Output::by_name(*request.out, file.limits()) : in_place(file, document));
  ECSNAP_TRY_VALUE(line, file.named(edit(document, request, steps)));
  ECSNAP_TRY_VALUE(snapshot, file.named(capture_edited(document, file.limits())));
  document = {};
  ECSNAP_TRY(rewrite.check_unchanged());
  ECSNAP_TRY(output.write(snapshot, {.codec = file.codec(), .format = file.output_format()}));
  (output.standard() ? std::cerr : std::cout) << line << '\n';
  return {};
}

}  // namespace ecsnap::cli
