#include "commands.hpp"
#include "lookup.hpp"
#include "output.hpp"

namespace ecsnap::cli {
namespace {

Result<interchange::Selection> select(const SnapshotView& save, const DumpRequest& request) {
  interchange::Selection selection{.component = request.component};
  std::vector<WorldView> worlds;
  // An id means a different entity in each world.
  if (request.world || request.entity) {
    ECSNAP_TRY_VALUE(number, find_world(save.manifest(), request.world));
    selection.world = save.manifest().worlds[number].name;
    worlds.push_back(save.world(number));
  } else {
    for (std::size_t i = 0; i < save.world_count(); ++i) worlds.push_back(save.world(i));
  }
  if (request.entity) {
    ECSNAP_TRY_VALUE(entities, worlds[0].entities());
    ECSNAP_TRY_VALUE(entity, find_entity(*entities, *request.entity));
    selection.entity = entity.index;
  }
  if (!request.component) return selection;
  ECSNAP_TRY_VALUE(pools, find_pools(worlds, *request.component));
  if (!selection.entity) return selection;
  for (const StoredPool& pool : pools) {
    if (pool.info().resource) continue;
    ECSNAP_TRY_VALUE(row, pool.find(*selection.entity));
    if (row) return selection;
  }
  return fail(ErrorCode::not_found, "entity ", *selection.entity, " has no ", quote(*request.component));
}

}  // namespace

Result<void> dump(Input file, const DumpRequest& request) {
  if (request.entity) ECSNAP_TRY(parse_entity_id(*request.entity));
  ECSNAP_TRY_VALUE(snapshot, file.snapshot());
  ECSNAP_TRY_VALUE(save, file.view_of(snapshot));
  ECSNAP_TRY_VALUE(selection, file.named(select(save, request)));
  return file.named(
      write_json_to("-", snapshot, {.limits = file.limits(), .format = file.output_format(), .selection = selection}));
}

}  // namespace ecsnap::cli
