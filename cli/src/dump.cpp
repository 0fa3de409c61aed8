#include <algorithm>

#include "commands.hpp"
#include "lookup.hpp"
#include "output.hpp"

namespace ecsnap::cli {
namespace {

Result<detail::JsonSelection> select(const detail::Document& document, const DumpRequest& request) {
  detail::JsonSelection selection{.component = request.component};
  std::vector<const World*> worlds;
  // An id means a different entity in each world.
  if (request.world || request.entity) {
    ECSNAP_TRY_VALUE(number, find_world(world_names(document), request.world));
    selection.world = number;
    worlds.push_back(&document.worlds[number].world);
  } else {
    for (const detail::Document::Part& part : document.worlds) worlds.push_back(&part.world);
  }
  if (request.entity) {
    ECSNAP_TRY_VALUE(entity, find_entity(*worlds[0], *request.entity));
    selection.entity = entity.index;
  }
  if (!request.component) return selection;
  ECSNAP_TRY_VALUE(pools, find_pools(worlds, *request.component));
  if (!selection.entity) return selection;
  const std::uint32_t id = *selection.entity;
  if (std::ranges::any_of(pools, [&](const detail::Pool* one) { return !one->resource() && one->find(id) != nullptr; }))
    return selection;
  return detail::fail(ErrorCode::not_found, "entity ", id, " has no ", detail::quote(*request.component));
}

}  // namespace

Result<void> dump(Input file, const DumpRequest& request) {
  if (request.entity) ECSNAP_TRY(parse_entity_id(*request.entity));
  ECSNAP_TRY_VALUE(document, file.document());
  ECSNAP_TRY(file.named(change_format(document, file.output_format(), file.limits())));
  ECSNAP_TRY_VALUE(selection, file.named(select(document, request)));
  selection.limits = file.limits();
  return file.named(write_json_to("-", document, selection));
}

}  // namespace ecsnap::cli
