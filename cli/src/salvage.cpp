#include <iostream>

#include "commands.hpp"
#include "ecsnap/backends/detail/file.hpp"
#include "ecsnap/interchange/detail/json.hpp"
#include "output.hpp"
#include "process.hpp"

namespace ecsnap::cli {
namespace {

using detail::Json;

template <class Item, class Each>
Json array_of(const std::vector<Item>& items, Each each) {
  Json all = Json::array();
  for (const Item& item : items) all.add(each(item));
  return all;
}

Json rows_json(SalvageResult::Rows rows) {
  Json object = Json::object();
  object.add("first", Json::number(rows.first));
  object.add("count", Json::number(rows.count));
  return object;
}

Json dangling_json(SalvageResult::Dangling reference) {
  Json object = Json::object();
  object.add("owner", reference.owner ? Json::number(reference.owner.index) : Json());
  object.add("target", reference.target ? Json::number(reference.target.index) : Json());
  return object;
}

Json salvaged_pool_json(const SalvageResult::Pool& pool) {
  Json object = Json::object();
  object.add("key", Json::string(pool.key));
  object.add("resource", Json::boolean(pool.resource));
  object.add("kept", Json::number(pool.kept));
  object.add("lost", array_of(pool.lost, rows_json));
  object.add("holesLost", Json::boolean(pool.holes_lost));
  object.add("dangling", array_of(pool.dangling, dangling_json));
  object.add("boolsMended", Json::number(pool.bools_mended));
  return object;
}

Json salvaged_world_json(const SalvageResult::WorldContents& world) {
  Json object = Json::object();
  object.add("name", Json::string(world.name));
  object.add("lost", Json::boolean(world.lost));
  object.add("entitiesKept", Json::number(world.entities_kept));
  object.add("entitiesLost", Json::number(world.entities_lost));
  object.add("lostSlots", array_of(world.lost_slots, rows_json));
  object.add("orderLost", Json::boolean(world.order_lost));
  object.add("freeSlotsRetired", Json::number(world.free_slots_retired));
  object.add("lostSharedObjects", array_of(world.lost_shared_objects, rows_json));
  object.add("danglingInSharedObjects", array_of(world.dangling_in_shared_objects, dangling_json));
  object.add("boolsMendedInSharedObjects", Json::number(world.bools_mended_in_shared_objects));
  object.add("pools", array_of(world.pools, salvaged_pool_json));
  return object;
}

Json salvage_json(const SalvageResult& result) {
  Json object = Json::object();
  object.add("complete", Json::boolean(result.complete()));
  object.add("migrationsLost", Json::boolean(result.migrations_lost));
  object.add("mixed", Json::boolean(result.mixed));
  object.add("componentsKept", Json::number(result.components_kept));
  object.add("componentsLost", Json::number(result.components_lost));
  object.add("lostAttachments", array_of(result.lost_attachments, &Json::string));
  object.add("boolsMended", Json::number(result.bools_mended));
  object.add("trailingBytes", Json::number(result.trailing_bytes));
  object.add("trailingSnapshots",
             array_of(result.trailing_snapshots, [](std::uint64_t at) { return Json::number(at); }));
  object.add("worlds", array_of(result.worlds, salvaged_world_json));
  return object;
}

// The library sees only paths, and a standard stream may be a file, or the input may lie in the folder to write.
Result<void> check_not_input(const Input& file, const Output& output) {
  const std::filesystem::path in = file.path();
  std::error_code unknown;
  const auto out = std::filesystem::weakly_canonical(
      output.standard() ? path_of(Stream::out) : detail::utf8_path(output.name()), unknown);
  if (!output.standard()) ECSNAP_TRY(file.check_can_tell_from(out));
  const auto refusal = [&] {
    return detail::fail(ErrorCode::invalid_argument, file.label(),
                        ": salvage never writes over its input; give it another place to write");
  };
  // On Windows, the standard library does not find a file by a long path.
  if (!output.standard() && detail::same_file(in, output.name())) return refusal();
  if (!std::filesystem::is_regular_file(in, unknown)) return {};
  for (auto place = std::filesystem::canonical(in, unknown); place.has_relative_path(); place = place.parent_path()) {
    if (detail::same_file(out, detail::lasting_name(place))) return refusal();
  }
  return {};
}

}  // namespace

Result<void> salvage(const Input& file, const std::string& out, bool as_json) {
  ECSNAP_TRY_VALUE(output, Output::by_name(out, file.limits()));
  ECSNAP_TRY(check_not_input(file, output));
  const Snapshotter snap = snapshotter_with(file.limits());
  MemoryBackend valid;
  ECSNAP_TRY_VALUE(result, file.salvage(valid));
  if (output.binary()) {
    ECSNAP_TRY(write_to(out, [&](ISnapshotBackend& to) -> Result<void> {
      to.write_bytes(valid.bytes());
      return {};
    }));
  } else {
    ECSNAP_TRY_VALUE(snapshot, snap.read(MemoryBackend(valid.bytes())));
    ECSNAP_TRY(output.write(snapshot, {}));
  }
  (output.standard() ? std::cerr : std::cout) << (as_json ? json_text(salvage_json(result)) : result.message()) + '\n';
  return {};
}

}  // namespace ecsnap::cli
