#include "ecsnap/saves/detail/document.hpp"

#include <algorithm>

#include "ecsnap/formatters/detail/values.hpp"
#include "snapshots/format_filter.hpp"
#include "snapshots/sources.hpp"
#include "worlds/stager.hpp"
#include "worlds/world_source.hpp"

namespace ecsnap::detail {

Result<Document> open_document(const LoadSource& source, const Limits& limits, SnapshotInfo* info,
                               std::optional<Format> format) noexcept {
  return public_call(source.path(), [&]() -> Result<Document> {
    Budget budget(limits);
    const ComponentRegistry none;
    Stager stager(none, {}, budget);
    OpenedSource opened(source, budget, {});
    ArchiveSource file(source.location(), budget, {});
    const bool describes = info != nullptr && source.snapshot() == nullptr;
    FormatFilter formatted(describes ? file : opened.blocks(), format, limits);
    StagePolicy everything;
    ECSNAP_TRY(stager.stage(formatted, everything));
    if (describes) *info = std::move(file.info);
    Document document{std::move(stager.staging().manifest.metadata),
                      std::move(stager.staging().manifest.plugins),
                      {},
                      std::move(stager.staging().result.attachments),
                      stager.staging().manifest.format};
    for (StagedWorld& staged : stager.staging().worlds) {
      WorldInfo& world = stager.staging().manifest.worlds[staged.number];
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
    Registries bare;
    bare.limits = limits;
    auto data = std::make_shared<SnapshotData>();
    ECSNAP_TRY(WorldSource(bare).capture(worlds, options, *data));
    data->captured = false;  // Its values came from outside.
    return Snapshot(std::move(data));
  });
}

void set_source(Snapshot& snapshot, const std::filesystem::path& path) {
  const_cast<SnapshotData&>(data_of(snapshot)).source_path = lasting_name(path);
}

const Pool* find_built_in(const World& world, BuiltIn which) {
  const PoolInfo& usual = built_in_pool(which);
  const Pool* pool = state_of(world).pools.find_kept(usual.pool_key());
  return pool != nullptr && is_built_in(pool->kept->info, which) ? pool : nullptr;
}

Result<void> check_parents(const World& world) {
  const Pool* pool = find_built_in(world, BuiltIn::parent);
  if (pool == nullptr) return {};
  const EntityTable& entities = world.entities();
  std::vector<std::uint32_t> parents(entities.slot_count(), Entity::null_index);
  std::vector<std::uint32_t> room = parents;
  for (std::size_t row = 0; row < pool->size(); ++row) {
    const std::byte* const stored = bytes_of(record_at(*pool, row).bytes).data();
    parents[pool->owners()[row]] =
        entities.resolve({load<std::uint32_t>(stored), load<std::uint32_t>(stored + 4)}).index;
  }
  return check_no_cycle(parents, room, entities, ErrorCode::corrupt);
}

Pool& assure_kept_pool(World& world, const PoolInfo& info, const Limits& limits) {
  Pool& pool = state_of(world).pools.assure_kept(info);
  pool.kept->limits = limits;
  pool.kept->decoder = &record_decoder();
  pool.references_unknown = pool.kept->info.references_unknown;
  return pool;
}

std::vector<Pool*> kept_pools(const World& world) {
  std::vector<Pool*> pools;
  for (const auto& pool : state_of(world).pools.all())
    if (pool->kept) pools.push_back(pool.get());
  std::ranges::sort(pools, {}, [](const Pool* pool) { return pool->kept->info.pool_key(); });
  return pools;
}

}  // namespace ecsnap::detail
