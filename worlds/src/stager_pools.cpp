// The half of Stager that makes pools and fills them.
#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "snapshots/staging_costs.hpp"
#include "worlds/stager.hpp"

namespace ecsnap::detail {
namespace {

bool is_for_unknown_class(const Result<void>& outcome, const ValueReader& in) {
  return !outcome && outcome.error().code == ErrorCode::unknown_component && !in.unknown_classes.empty();
}

}  // namespace

Result<void> Stager::add_destination(Current& now, const PoolInfo& stored) {
  Destination destination;
  destination.info = &stored;
  if (auto aside = components_.all().empty() ? std::nullopt : read_aside(stored)) {
    // The built-in types are always registered and never change, so no save sets their rows aside.
    if (const Component* component = components_.find(aside->pool.id); component == nullptr || !component->built_in) {
      const Aside& lasting = now.asides.emplace_back(std::move(*aside));
      destination.info = &lasting.pool;
      destination.past = &lasting.past;
    }
  }
  if (policy_->takes_pool(now.catalog.world, *destination.info)) {
    if (const auto ready = prepare(now, destination); !ready)
      return failure(ready.error().within(name_of(*destination.info)));
  }
  destinations_.push_back(std::move(destination));
  return {};
}

Result<void> Stager::prepare(Current& now, Destination& destination) {
  const PoolInfo& info = *destination.info;
  const Component* component = components_.find(info.id);
  if (component == nullptr) {
    ECSNAP_TRY_VALUE(pool, add_kept_pool(now, destination, false));
    destination.pool = pool;
    destination.decoder = make_kept_decoder(*pool->kept);
    pool->holes = info.holes;
    return {};
  }
  if (!component->codec)
    return fail(ErrorCode::no_formatter, "its type, ", component->type->id.name(), ", has no formatter");
  ECSNAP_TRY(budget_.charge(Cost::memory_bytes, pool_cost(now.catalog, info, component->codec->value_cost())));
  if (const std::uint32_t own = component->formatter->version(); info.version > own)
    return fail(ErrorCode::newer, "it has version ", info.version, ", and this build reads up to version ", own);
  ECSNAP_TRY_VALUE(home, home_of(now, destination, *component));
  destination.decoder = component->codec->decoder(info.schema, now.in);
  if (!destination.decoder) return failure(now.in.take_error());
  take_notes(now.in, info);
  destination.pool = &home->assure(*component->type, info.instance, info.resource);
  if (component->codec->can_overwrite() && info.schema == component->schema) {
    destination.overwriter = component->codec.get();
  } else if (component->codec->can_overwrite()) {
    destination.pool->end_reuse();
  }
  destination.pool->holes = info.holes;
  // A type knows where its references are, unless its formatter is hand-written.
  destination.pool->references_unknown = info.references_unknown && info.schema.node().kind == Kind::opaque;
  return {};
}

// Of several pools of one type, that of today's id goes into the world, and the others into layers.
Result<PoolSet*> Stager::home_of(Current& now, const Destination& destination, const Component& component) {
  const PoolInfo& info = *destination.info;
  const auto pool_in = [&](const PoolSet& pools) {
    return pools.find(component.type->id, info.instance, info.resource);
  };
  if (destination.past == nullptr) {
    PoolSet& own = state_of(now.world).pools;
    if (!component.id || *component.id == info.id) return &own;
    const Pool* there = pool_in(own);
    const bool taken = there != nullptr && std::ranges::count(destinations_, there, &Destination::pool) != 0;
    if (!taken && now.catalog.find({*component.id, info.instance, info.resource}) == nullptr) return &own;
  }
  // Its rows take room in two pools as they join.
  ECSNAP_TRY(budget_.charge(Cost::memory_bytes, pool_cost(now.catalog, info, component.type->size())));
  ECSNAP_TRY(budget_.charge(Cost::work, work_cost::pool_search * now.layers.size()));
  const OwnPast past = destination.past != nullptr ? *destination.past : OwnPast{};
  for (Layer& layer : now.layers)
    if (layer.past == past && pool_in(layer.pools) == nullptr) return &layer.pools;
  return &now.layers.emplace_back(Layer{past, {}}).pools;
}

Result<Pool*> Stager::add_kept_pool(Current& now, const Destination& destination, bool held) {
  const PoolInfo& info = *destination.info;
  ECSNAP_TRY(budget_.charge(Cost::memory_bytes, pool_cost(now.catalog, info, sizeof(Record))));
  const OwnPast past = destination.past != nullptr ? *destination.past : OwnPast{};
  PoolSet& pools = state_of(now.world).pools;
  const World* joining = policy_->joining;
  for (std::uint32_t twin = destination.past != nullptr ? 1 : 0;; ++twin) {
    const Pool* other = joining == nullptr ? nullptr : state_of(*joining).pools.find_kept(info.pool_key(), twin);
    const bool fits = other == nullptr ||
                      (same_layout(other->kept->info, info) && other->kept->past == past && other->kept->held == held);
    if (!fits || pools.find_kept(info.pool_key(), twin) != nullptr) {
      ECSNAP_TRY(budget_.charge(Cost::work, work_cost::pool_search + info.id.size() + info.instance.size()));
      continue;
    }
    Pool& pool = pools.assure_kept(info, twin);
    pool.references_unknown = info.references_unknown;
    pool.kept->limits = budget_.limits();
    pool.kept->past = past;
    pool.kept->held = held;
    if (other != nullptr)
      for (const std::string_view key : other->kept->keys.keys()) pool.kept->keys.intern(key);
    return &pool;
  }
}

Result<void> Stager::put_rows(Current& now, Block& block) {
  ECSNAP_TRY(entity_reader_.settle());
  Destination& destination = destinations_[block.place.section - section::first_pool];
  const PoolInfo& info = *destination.info;
  ValueReader& in = now.in;
  if (block.owners().size() != (info.resource ? 0 : std::size_t{4} * block.place.rows)) return wrong_lanes();
  static constexpr std::array<std::byte, 4> slot_zero{};
  const ByteSpan owners = info.resource ? slot_zero : block.owners().view();

  if (!in.begin(block, info.schema.layout().fixed_size)) return failure(in.take_error());
  in.version = info.version;
  destination.pool->reserve(info.rows);
  destination.pool->expect(info.rows, info.resource ? 1 : now.world.entities().slot_count());
  Result<void> decoded = decode_rows(now, destination, owners);
  if (is_for_unknown_class(decoded, in)) {
    staging_.stopped_at_class = policy_->unknown_classes == UnknownPools::fail;
    if (policy_->unknown_classes == UnknownPools::keep) decoded = sort_out_rows(now, destination, block, owners);
  }
  if (!decoded) return decoded;
  if (!in.end()) return failure(in.take_error());
  take_notes(in, info);
  return {};
}

// Reads the next rows, one for each of `owners`. After a failure the pool has none of them.
Result<void> Stager::decode_rows(Current& now, const Destination& destination, ByteSpan owners) const {
  Pool& pool = *destination.pool;
  ValueReader& in = now.in;
  const EntityTable& entities = now.world.entities();
  const std::size_t rows = owners.size() / 4;
  in.row = 0;
  const Result<void> decoded = guarded([&]() -> Result<void> {
    void* const values = pool.at(pool.size());
    const IRowCodec* overwriter = destination.overwriter;
    if (overwriter != nullptr ? overwriter->overwrite(in, values, rows, pool.take_old_values(rows))
                              : destination.decoder->read(in, values, rows)) {
      return {};
    }
    return failure(in.take_error());
  });
  if (!decoded) {
    const auto index = load<std::uint32_t>(&owners[4 * std::min(in.row, rows - 1)]);
    if (pool.resource() || index >= entities.slot_count()) return failure(decoded.error());
    return failure(decoded.error().within("entity " + to_string(entities.at(index))));
  }
  if (reuses_pools_) return pool.readopt(owners, pool.resource() ? 1 : entities.slot_count());
  return pool.adopt(owners, pool.resource() ? nullptr : &entities);
}

// Reads a block again, row by row, and holds those that point to an unknown class.
Result<void> Stager::sort_out_rows(Current& now, Destination& destination, const Block& block, ByteSpan owners) {
  ValueReader& in = now.in;
  // The notes of a failed read stay, since the shared objects that it built are not read again.
  in.trail.clear();
  take_notes(in, *destination.info);
  if (!in.begin(block, destination.info->schema.layout().fixed_size)) return failure(in.take_error());
  for (std::uint32_t row = 0; row < block.place.rows; ++row) {
    const ByteSpan owner = owners.subspan(std::size_t{4} * row, 4);
    const std::tuple start(in.shape, in.fixed, in.side);
    Result<void> done = decode_rows(now, destination, owner);
    if (is_for_unknown_class(done, in)) {
      in.trail.clear();
      std::tie(in.shape, in.fixed, in.side) = start;
      done = hold_row(now, destination, owner, block.place.first_row + row);
    }
    if (!done) return done;
    take_notes(in, *destination.info);
  }
  return {};
}

Result<void> Stager::hold_row(Current& now, Destination& destination, ByteSpan owner, std::uint32_t place) {
  ECSNAP_TRY(budget_.charge(Cost::work, work_cost::held_row));
  if (destination.held == nullptr) {
    ECSNAP_TRY_VALUE(pool, add_kept_pool(now, destination, true));
    destination.held = pool;
    destination.pool->holes.clear();  // Their places count the held rows too.
  }
  Destination kept;
  kept.pool = destination.held;
  kept.decoder = make_kept_decoder(*kept.pool->kept);
  kept.pool->reserve(destination.info->rows);
  kept.pool->kept->places.push_back(place);
  return decode_rows(now, kept, owner);
}

void Stager::take_notes(ValueReader& in, const PoolInfo& info) {
  constexpr std::size_t most_notes = 10'000;
  for (const auto& [from, to] : {std::pair{&in.skipped, &skipped_}, std::pair{&in.rounded, &rounded_}}) {
    for (const std::string& path : *from)
      if (to->size() < most_notes) to->insert({info.id, path});
    from->clear();
  }
  if (const std::uint64_t dropped = std::exchange(items_dropped_, 0); dropped != 0) {
    staging_.result.warnings.push_back(concat(name_of(info), ": sets and maps lost ", dropped,
                                              " of their items, whose references became null like another's"));
  }
  if (classes_.size() < most_notes) classes_.merge(in.unknown_classes);
  in.unknown_classes.clear();
}

}  // namespace ecsnap::detail
