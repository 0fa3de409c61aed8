#include "draft.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"
#include "ecsnap/formatters/detail/shared_writer.hpp"
#include "snapshots/attachments.hpp"
#include "snapshots/block_cuts.hpp"
#include "snapshots/staging_costs.hpp"

namespace ecsnap::detail {
namespace {

// Of items with one key, the first stays.
template <class Item, class Key>
void sort_without_repeats(std::vector<Item>& items, Key key) {
  std::ranges::stable_sort(items, {}, key);
  const auto same = [&](const Item& a, const Item& b) { return key(a) == key(b); };
  items.erase(std::unique(items.begin(), items.end(), same), items.end());
}

WorldInfo info_of(const WorldDraft& world) {
  WorldInfo info{world.name, world.entities.live().size(), world.migrations};
  sort_without_repeats(info.migrations, [](const MigrationInfo& one) { return std::tie(one.owner, one.id); });
  std::ranges::sort(info.migrations, {},
                    [](const MigrationInfo& one) { return std::tie(one.order, one.id, one.owner); });
  return info;
}

/// Cuts the rows of one world into blocks, and charges what loading them will take.
class WorldSender {
 public:
  WorldSender(WorldDraft& world, Catalog& catalog, Budget& budget, IBlockSink& sink)
      : world_(world),
        catalog_(catalog),
        budget_(budget),
        sink_(sink),
        shared_({budget}, world.shared.get(), catalog.world, sink),
        in_({budget}),
        out_({.budget = budget, .shared_out = &shared_}) {
    in_.keys = world.keys.keys();
  }

  Result<void> send() {
    ECSNAP_TRY(fill_catalog());
    ECSNAP_TRY(sink_.begin_world(catalog_));
    ECSNAP_TRY(send_entity_blocks(world_.entities, catalog_, out_.block, sink_));
    for (std::uint32_t i = 0; i < world_.pools.size(); ++i) {
      ECSNAP_TRY(send_pool(section::first_pool + i, world_.pools[i]));
      world_.pools[i] = {};
    }
    return {};
  }

 private:
  Result<void> fill_catalog() {
    count_entities(world_.entities, catalog_);
    ECSNAP_TRY(budget_.charge(Cost::memory_bytes, entity_table_cost(catalog_)));
    std::ranges::sort(world_.pools, {}, [](const PoolDraft& pool) { return pool.info.pool_key(); });
    catalog_.pools.reserve(world_.pools.size());
    for (PoolDraft& pool : world_.pools) {
      PoolInfo& info = catalog_.pools.emplace_back(std::move(pool.info));
      info.rows = static_cast<std::uint32_t>(pool.rows.size());
      const Result<void> paid = budget_.charge(Cost::memory_bytes, pool_cost(catalog_, info, sizeof(Record)));
      if (!paid) return failure(paid.error().within(name_of(info)));
    }
    return {};
  }

  Result<void> send_pool(std::uint32_t section_number, const PoolDraft& pool) {
    const PoolInfo& info = *catalog_.pool(section_number);
    const std::size_t most_rows = most_rows_in_block(info.schema);
    Scanner scanner(info.schema, in_);
    for (std::uint32_t row = 0; row < info.rows;) {
      out_.begin({catalog_.world, section_number, row, 0});
      BlockPlace& place = out_.block.place;
      for (; row < info.rows && place.rows < most_rows && !out_.full(); ++row, ++place.rows) {
        if (copy_row(scanner, info.schema.layout().fixed_size, pool.rows[row])) continue;
        Error error = out_.take_error();
        if (!info.resource) error = error.within("entity " + to_string(world_.entities.at(pool.owners[row])));
        return failure(error.within(name_of(info)));
      }
      if (!info.resource) out_.block.owners().lend_numbers({&pool.owners[place.first_row], place.rows});
      ECSNAP_TRY(shared_.flush());
      ECSNAP_TRY(sink_.put(out_.end()));
    }
    return {};
  }

  bool copy_row(Scanner& scanner, std::size_t fixed_size, RowStore::Row row) {
    const RowStore::Lanes lanes = RowStore::lanes_of(row);
    in_.fixed = Cursor(lanes.side.first(fixed_size));
    in_.side = Cursor(lanes.side.subspan(fixed_size));
    in_.shape = Cursor(lanes.shape);
    const std::size_t shape_before = out_.shape.size();
    if (!out_.charge(Cost::work, work_cost::record)) return false;
    if (!scanner.copy_row(out_)) return out_.fail(in_.take_error());
    world_.store.release(row);
    if (!out_.charge(Cost::memory_bytes, record_cost(lanes.side.size() + out_.shape.size() - shape_before)))
      return false;
    return renumber_pointers(scanner, out_);
  }

  WorldDraft& world_;
  Catalog& catalog_;
  Budget& budget_;
  IBlockSink& sink_;
  SharedWriter shared_;
  ValueReader in_;
  ValueWriter out_;
};

/// The blocks of a draft. It frees each world as it goes, so it can be sent only once.
class DraftSource final : public IBlockSource {
 public:
  DraftSource(Draft& draft, Budget& budget) noexcept : draft_(draft), budget_(budget) {}

  Result<void> send(IBlockSink& sink) override {
    std::ranges::sort(draft_.worlds, {}, &WorldDraft::name);
    Manifest manifest{draft_.metadata, draft_.plugins, {}, {}, draft_.format.value_or(default_format)};
    sort_without_repeats(manifest.plugins, [](const PluginInfo& one) { return std::tie(one.id); });
    for (const auto& world : draft_.worlds) manifest.worlds.push_back(info_of(*world));
    Attachments attachments;
    attachments.all.insert(draft_.attachments.begin(), draft_.attachments.end());
    ECSNAP_TRY(attachments.list_in(manifest, budget_));

    ECSNAP_TRY(sink.begin(manifest));
    std::vector<Catalog> catalogs(draft_.worlds.size());
    for (std::uint32_t i = 0; i < catalogs.size(); ++i) {
      catalogs[i].world = i;
      const std::unique_ptr<WorldDraft> world = std::move(draft_.worlds[i]);
      ECSNAP_TRY(in_world(WorldSender(*world, catalogs[i], budget_, sink).send(), world->name, catalogs.size()));
    }
    ECSNAP_TRY(attachments.send_blocks(sink, catalogs.size()));
    return sink.finish();
  }

 private:
  Draft& draft_;
  Budget& budget_;
};

}  // namespace

Result<Snapshot> assemble(Draft& draft, const Limits& limits) {
  ECSNAP_TRY(Budget(limits).charge(Cost::memory_bytes, provenance_cost(draft.worlds.size(), draft.plugins)));
  Budget budget(limits);
  const auto data = std::make_shared<SnapshotData>();
  SnapshotBuilder builder(*data);
  ECSNAP_TRY(DraftSource(draft, budget).send(builder));
  data->source_path = draft.file;
  data->spent = budget;
  ECSNAP_TRY(charge_snapshot(*data, budget));
  return Snapshot(data);
}

}  // namespace ecsnap::detail
