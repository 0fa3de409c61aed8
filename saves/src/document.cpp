#include "ecsnap/saves/detail/document.hpp"

#include <algorithm>

#include "ecsnap/formatters/detail/values.hpp"
#include "ecsnap/saves/scene.hpp"
#include "format_filter.hpp"
#include "scene_fields.hpp"
#include "snapshot_data.hpp"
#include "source.hpp"
#include "stager.hpp"

namespace ecsnap::detail {

Result<Document> open_document(const LoadSource& source, const Limits& limits, SnapshotInfo* info,
                               std::optional<Format> format) noexcept {
  return public_call(source.path(), [&]() -> Result<Document> {
    Budget budget(limits);
    const ComponentRegistry none;
    Stager stager(none, {}, budget);
    FormatFilter filter(stager, format, limits);
    if (info == nullptr || source.snapshot() != nullptr) {
      ECSNAP_TRY(read_source(source, filter, budget, {}));
    } else {
      ECSNAP_TRY_VALUE(found, read_file(source.location(), filter, budget, {}));
      *info = std::move(found);
    }
    Document document{std::move(stager.manifest.metadata),
                      std::move(stager.manifest.plugins),
                      {},
                      std::move(stager.result.attachments),
                      stager.manifest.format};
    for (Stager::Staged& staged : stager.worlds) {
      WorldInfo& world = stager.manifest.worlds[staged.number];
      document.worlds.push_back({std::move(world.name), std::move(staged.world), std::move(world.migrations)});
    }
    return document;
  });
}

Result<Snapshot> capture_document(Document& document, const Limits& limits) noexcept {
  return guarded([&]() -> Result<Snapshot> {
    ECSNAP_TRY(Budget(limits).charge(Cost::memory_bytes, provenance_cost(document.worlds.size(), document.plugins)));
    std::vector<NamedWorld> worlds;
    for (Document::Part& part : document.worlds) {
      state_of(part.world).provenance = {{""}, part.migrations, document.plugins, {}};
      worlds.push_back({part.name, part.world});
    }
    const SaveOptions options{.metadata = document.metadata,
                              .attachments = {document.attachments.begin(), document.attachments.end()},
                              .format = document.format};
    Snapshotter bare;
    bare.limits() = limits;
    return bare.capture(worlds, options);
  });
}

void set_source(Snapshot& snapshot, const std::filesystem::path& path) {
  const_cast<SnapshotData&>(data_of(snapshot)).source_path = lasting_name(path);
}

const PoolInfo& built_in_pool(BuiltIn which) {
  static const std::vector<PoolInfo> pools = [] {
    ComponentRegistry components;
    register_scene_components(components);
    std::vector<PoolInfo> all;
    for (const auto& one : table_of(components).all())
      all.push_back(
          {.id = one->id.value_or(""), .schema = one->schema, .role = one->role, .role_field = one->role_field});
    return all;
  }();
  return pools[static_cast<std::size_t>(which)];
}

const Pool* find_built_in(const World& world, BuiltIn which) {
  const PoolInfo& usual = built_in_pool(which);
  const Pool* pool = state_of(world).pools.find_kept(usual.id, {}, false);
  const auto traits = [](const PoolInfo& info) {
    return std::tie(info.schema, info.owner, info.version, info.role, info.role_field, info.references_unknown);
  };
  return pool != nullptr && traits(pool->kept->info) == traits(usual) ? pool : nullptr;
}

Result<void> check_parents(const World& world) {
  const Pool* pool = find_built_in(world, BuiltIn::parent);
  if (pool == nullptr) return {};
  std::vector<SceneParent> parents(pool->size());
  for (std::size_t row = 0; row < parents.size(); ++row) {
    const std::byte* const stored = bytes_of(record_at(*pool, row).bytes).data();
    parents[row].entity = {load<std::uint32_t>(stored), load<std::uint32_t>(stored + 4)};
  }
  const auto rows = [&](std::size_t first) { return RowSpan{pool->owners().subspan(first), &parents[first]}; };
  Buffer<std::uint32_t> room;
  return check_hierarchy({.type = {}, .size = parents.size(), .rows = rows}, world.entities(), ErrorCode::corrupt,
                         room);
}

Pool& assure_kept_pool(World& world, const PoolInfo& info, const Limits& limits) {
  Pool& pool = state_of(world).pools.assure_kept(info);
  pool.kept->limits = limits;
  pool.kept->decode = &decode_record;
  pool.references_unknown = pool.kept->info.references_unknown;
  return pool;
}

std::vector<Pool*> kept_pools(const World& world) {
  std::vector<Pool*> pools;
  for (const auto& pool : state_of(world).pools.all())
    if (pool->kept) pools.push_back(pool.get());
  std::ranges::sort(pools, {}, [](const Pool* pool) { return pool_order(pool->kept->info); });
  return pools;
}

}  // namespace ecsnap::detail
