#include <iostream>

#include "commands.hpp"
#include "ecsnap/backends/files.hpp"
#include "journals.hpp"
#include "json_parts.hpp"
#include "output.hpp"
#include "process.hpp"

namespace ecsnap::cli {
namespace {

std::string rows_json(SalvageResult::Rows rows) {
  return JsonObject().add("first", json_number(rows.first)).add("count", json_number(rows.count)).text();
}

std::string dangling_json(SalvageResult::Dangling reference) {
  const auto id = [](Entity entity) { return entity ? json_number(entity.index) : std::string(json_null); };
  return JsonObject().add("owner", id(reference.owner)).add("target", id(reference.target)).text();
}

std::string salvaged_pool_json(const SalvageResult::Pool& pool) {
  return JsonObject()
      .add("key", json_string(pool.key))
      .add("resource", json_bool(pool.resource))
      .add("kept", json_number(pool.kept))
      .add("lost", json_array(pool.lost, rows_json))
      .add("holesLost", json_bool(pool.holes_lost))
      .add("dangling", json_array(pool.dangling, dangling_json))
      .add("boolsMended", json_number(pool.bools_mended))
      .text();
}

std::string salvaged_world_json(const SalvageResult::WorldContents& world) {
  return JsonObject()
      .add("name", json_string(world.name))
      .add("lost", json_bool(world.lost))
      .add("entitiesKept", json_number(world.entities_kept))
      .add("entitiesLost", json_number(world.entities_lost))
      .add("lostSlots", json_array(world.lost_slots, rows_json))
      .add("orderLost", json_bool(world.order_lost))
      .add("freeSlotsRetired", json_number(world.free_slots_retired))
      .add("lostSharedObjects", json_array(world.lost_shared_objects, rows_json))
      .add("danglingInSharedObjects", json_array(world.dangling_in_shared_objects, dangling_json))
      .add("boolsMendedInSharedObjects", json_number(world.bools_mended_in_shared_objects))
      .add("pools", json_array(world.pools, salvaged_pool_json))
      .text();
}

std::string salvage_json(const SalvageResult& result) {
  return JsonObject()
      .add("complete", json_bool(result.complete()))
      .add("repaired", json_bool(result.repaired))
      .add("migrationsLost", json_bool(result.migrations_lost))
      .add("mixed", json_bool(result.mixed))
      .add("componentsKept", json_number(result.components_kept))
      .add("componentsLost", json_number(result.components_lost))
      .add("lostAttachments", json_array(result.lost_attachments, json_string))
      .add("boolsMended", json_number(result.bools_mended))
      .add("trailingBytes", json_number(result.trailing_bytes))
      .add("trailingSnapshots", json_array(result.trailing_snapshots, json_number<std::uint64_t>))
      .add("worlds", json_array(result.worlds, salvaged_world_json))
      .text();
}

// The library sees only paths, and a standard stream may be a file, or the input may lie in the folder to write.
Result<void> check_not_input(const Input& file, const Output& output) {
  const std::filesystem::path in = file.path();
  const std::filesystem::path out = output.standard() ? path_of(Stream::out) : target_of_path(path_from(output.name()));
  if (!output.standard()) ECSNAP_TRY(file.check_can_tell_from(out));
  const auto refusal = [&] {
    return fail(ErrorCode::invalid_argument, file.label(),
                ": salvage never writes over its input; give it another place to write");
  };
  if (!output.standard() && is_same_file(in, out)) return refusal();
  if (kind_of_path(in) != PathKind::file) return {};
  for (auto place = target_of_path(in); place.has_relative_path(); place = place.parent_path()) {
    if (is_same_file(out, place)) return refusal();
  }
  return {};
}

}  // namespace

Result<void> salvage(const Input& file, const std::string& out, bool as_json) {
  if (file.is_journal()) return salvage_journal(file, out, as_json);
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
  (output.standard() ? std::cerr : std::cout) << (as_json ? salvage_json(result) : result.message()) + '\n';
  return {};
}

}  // namespace ecsnap::cli
