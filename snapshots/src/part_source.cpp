#include "snapshots/part_source.hpp"

#include <algorithm>
#include <map>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/past_pools.hpp"
#include "ecsnap/snapshots/detail/built_in_pools.hpp"
#include "ecsnap/snapshots/special_pools.hpp"
#include "snapshots/block_cuts.hpp"
#include "snapshots/staging_costs.hpp"
#include "snapshots/translator.hpp"

namespace ecsnap::detail {
namespace {

/// Gives the references of one world their numbers in the file, and lists those that leave it.
class OutsideFinder {
 public:
  OutsideFinder(const PartOrigin& origin, OutsideTable earlier) noexcept
      : origin_(origin), earlier_(std::move(earlier)) {
    table.only = origin.only ? origin.only : earlier_.only;
  }

  void take(std::byte* at) {
    const Entity from{load<std::uint32_t>(at), load<std::uint32_t>(at + 4)};
    if (!from) return;
    if (!origin_.members) {
      if (!origin_.holds(from)) (void)outside(from);
      return;
    }
    const std::span<const Entity> members = *origin_.members;
    const auto found = std::ranges::lower_bound(members, from.index, {}, &Entity::index);
    const bool by_slot = from.generation == Entity::any_generation;
    const bool is_member = found != members.end() && (by_slot ? found->index == from.index : *found == from);
    store(at, is_member ? static_cast<std::uint32_t>(found - members.begin()) : outside(from).index);
    store(at + 4, by_slot ? from.generation : 0);
  }

  OutsideTable table;
  Result<void> outcome;  ///< Of every call of `take`.

 private:
  Entity outside(Entity from) {
    const auto [known, added] = known_.try_emplace(from, from);
    if (!added) return known->second;
    if (origin_.members) {
      known->second = {static_cast<std::uint32_t>(origin_.members->size() + table.entities.size()),
                       from.generation == Entity::any_generation ? from.generation : 0};
    }
    const OutsideEntity* earlier = earlier_.find(from);
    // The live program knows better than the file that the world came from.
    if (origin_.program_name && earlier != nullptr && !earlier->program.empty()) earlier = nullptr;
    OutsideEntity one =
        earlier != nullptr ? *earlier : OutsideEntity{{}, from.index, from.generation, origin_.link_to(from)};
    one.reference = known->second;
    if (origin_.program_name && outcome)
      outcome = origin_.program_name(from).map([&](std::string name) { one.program = std::move(name); });
    if (origin_.members || earlier != nullptr || one.link || !one.program.empty())
      table.entities.push_back(std::move(one));
    return known->second;
  }

  const PartOrigin& origin_;
  OutsideTable earlier_;
  std::map<Entity, Entity> known_;
};

bool is_table(const Catalog& catalog, std::uint32_t section_number) {
  const PoolInfo* pool = catalog.pool(section_number);
  return pool != nullptr && is_outside_table(*pool);
}

}  // namespace

Result<void> PartSource::send(IBlockSink& sink) {
  std::vector<PlacedBlock> all;
  Cursor bytes(data_.lanes);
  Block block;
  for (const SnapshotData::Entry& entry : data_.blocks) {
    all.push_back({&entry, bytes});
    entry.lend_to(block, bytes);
  }
  ECSNAP_TRY(sink.begin(data_.manifest));
  Blocks left = all;
  for (const Catalog& catalog : data_.catalogs) {
    const auto is_later = [&](const PlacedBlock& one) { return one.entry->place.world != catalog.world; };
    const Blocks own(left.begin(), std::ranges::find_if(left, is_later));
    left = left.subspan(own.size());
    const Result<void> sent = find_outside(catalog, own).and_then([&](const OutsideTable& table) {
      return send_world(catalog, own, table, sink);
    });
    ECSNAP_TRY(in_world(sent, data_.manifest.worlds[catalog.world].name, data_.catalogs.size()));
  }
  for (PlacedBlock attachment : left) {
    attachment.entry->lend_to(block, attachment.bytes);
    ECSNAP_TRY(sink.put(block));
  }
  return sink.finish();
}

// A world that was loaded from a subset has that subset's table.
Result<OutsideTable> PartSource::earlier_table(const Catalog& catalog, Blocks blocks) {
  for (PlacedBlock one : blocks) {
    if (!is_table(catalog, one.entry->place.section)) continue;
    const PoolInfo& info = *catalog.pool(one.entry->place.section);
    Block block;
    one.entry->lend_to(block, one.bytes);
    ValueReader in({budget_});
    if (!in.begin(block, info.schema.layout().fixed_size)) return failure(in.take_error());
    return read_outside(info, in);
  }
  return OutsideTable();
}

Result<OutsideTable> PartSource::find_outside(const Catalog& catalog, Blocks blocks) {
  const PartOrigin& origin = origins_[catalog.world];
  ECSNAP_TRY_VALUE(earlier, earlier_table(catalog, blocks));
  OutsideFinder finder(origin, std::move(earlier));
  const Schema shared_schema = keyed_schema();
  Budget uncounted(no_limits);
  ValueReader in({uncounted});
  Block block;
  for (PlacedBlock one : blocks) {
    const std::uint32_t number = one.entry->place.section;
    const PoolInfo* pool = catalog.pool(number);
    const Schema& schema = pool != nullptr ? pool->schema : shared_schema;
    if (number < section::shared || !may_refer(schema) || is_table(catalog, number)) continue;
    if (origin.members && pool != nullptr && pool->references_unknown) {
      return fail(ErrorCode::incompatible, name_of(*pool),
                  " does not say where its references are, so a compact subset cannot renumber them");
    }
    one.entry->lend_to(block, one.bytes);
    if (!in.begin(block, schema.layout().fixed_size)) return failure(in.take_error());
    Scanner scanner(schema, in);
    for (std::uint32_t row = 0; row < block.place.rows; ++row) {
      if (!scanner.pass_row()) return failure(in.take_error());
      for (const auto [kind, at] : scanner.references())
        if (kind == Kind::entity) finder.take(at);
    }
    if (!finder.outcome) return failure(finder.outcome.error().within(catalog.name(number)));
  }
  if (origin.members) ECSNAP_TRY(check_parents(catalog, blocks));
  finder.table.sort();
  return std::move(finder.table);
}

// The encoder cannot, since it has owners and parents under two numberings.
Result<void> PartSource::check_parents(const Catalog& catalog, Blocks blocks) const {
  const std::span<const Entity> members = *origins_[catalog.world].members;
  std::vector<std::uint32_t> parents;
  Block block;
  for (PlacedBlock one : blocks) {
    const PoolInfo* pool = catalog.pool(one.entry->place.section);
    if (pool == nullptr || !is_built_in(*pool, BuiltIn::parent)) continue;
    one.entry->lend_to(block, one.bytes);
    parents.resize(members.size(), Entity::null_index);
    for (std::size_t row = 0; row < block.place.rows; ++row) {
      const auto parent = load<std::uint32_t>(&block.fixed().view()[row * pool->schema.layout().fixed_size]);
      if (parent < members.size()) parents[load<std::uint32_t>(&block.owners().view()[4 * row])] = parent;
    }
  }
  std::vector<std::uint32_t> passed_by(parents.size(), Entity::null_index);
  return check_no_cycle(
      parents, passed_by, [&](std::uint32_t slot) { return members[slot]; }, ErrorCode::invalid_argument);
}

Result<void> PartSource::send_world(const Catalog& captured, Blocks blocks, const OutsideTable& table,
                                    IBlockSink& sink) {
  Catalog& catalog = catalogs_.emplace_back(captured);
  std::erase_if(catalog.pools, is_outside_table);
  const auto section_of = [&](const PoolKey& key) {
    const auto place = std::ranges::lower_bound(catalog.pools, key, {}, &PoolInfo::pool_key);
    return section::first_pool + static_cast<std::uint32_t>(place - catalog.pools.begin());
  };
  ValueWriter* table_row = nullptr;
  if (!table.entities.empty() || table.only) {
    const std::uint32_t number = section_of(outside_pool().pool_key());
    catalog.pools.insert(catalog.pools.begin() + (number - section::first_pool), outside_pool());
    table_row = &tables_.emplace_back(CodecContext{budget_});
    table_row->begin({catalog.world, number, 0, 1});
    ECSNAP_TRY(write_outside(table, *table_row));
    // A load keeps it as a record, and a merge then decodes that.
    ECSNAP_TRY(budget_.charge(Cost::memory_bytes, pool_cost(catalog, outside_pool(), 2 * table_row->block.size())));
  }
  const bool compact = origins_[catalog.world].members.has_value();
  EntityTable& entities = entities_.emplace_back();
  if (compact) {
    for (std::uint32_t i = 0; i < captured.live; ++i) entities.create();
    entities.add_retired(table.entities.size());
    count_entities(entities, catalog);
    ECSNAP_TRY(budget_.charge(Cost::memory_bytes, entity_table_cost(catalog) - entity_table_cost(captured)));
  }

  ECSNAP_TRY(sink.begin_world(catalog));
  Block block;
  if (compact) ECSNAP_TRY(send_entity_blocks(entities, catalog, block, sink));
  for (PlacedBlock one : blocks) {
    const std::uint32_t number = one.entry->place.section;
    if ((compact && number < section::shared) || is_table(captured, number)) continue;
    one.entry->lend_to(block, one.bytes);
    if (const PoolInfo* pool = captured.pool(number)) block.place.section = section_of(pool->pool_key());
    if (table_row != nullptr && table_row->block.place.section < block.place.section)
      ECSNAP_TRY(sink.put(std::exchange(table_row, nullptr)->end()));
    if (const auto taken = sink.put(block); !taken) return failure(taken.error().within(captured.name(number)));
  }
  return table_row != nullptr ? sink.put(table_row->end()) : Result<void>();
}

}  // namespace ecsnap::detail
