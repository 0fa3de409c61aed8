#include "mirror_commit.hpp"

#include "ecsnap/formatters/detail/scanner.hpp"
#include "ecsnap/snapshots/built_ins.hpp"
#include "snapshots/block_cuts.hpp"

namespace ecsnap::detail {

Result<MirroredPool> MirroredPool::of(const PoolDeclaration& declared, const ComponentRegistry& components) {
  const Component* component = table_of(components).find(declared.id);
  if (component == nullptr || !component->codec) {
    return fail(ErrorCode::unknown_component, "the server sends ", name_of(declared.key()),
                ", which is not registered here; register it, or leave it out of the server's view");
  }
  if (fingerprint_of(component->schema, component->formatter->version()) != declared.fingerprint) {
    return fail(ErrorCode::incompatible, name_of(declared.key()), " differs in the server's build; here it is ",
                component->schema.text(), ", version ", component->formatter->version());
  }
  return MirroredPool{&declared, component, RowForm(component->schema)};
}

PoolRef MirroredPool::live() const noexcept {
  const Component& held = component->stands_for != nullptr ? *component->stands_for : *component;
  return {held.type->id, declared->instance, declared->resource};
}

bool MirroredPool::is_of_parents() const noexcept {
  return component->type->id == TypeId::of<SceneParent>() && declared->instance.empty() && !declared->resource;
}

Result<void> MirrorCommit::begin_entity(Entity local, ByteSpan objects) {
  local_ = local;
  place_.owner = static_cast<std::uint32_t>(targets_.size());
  if (local) targets_.push_back(local);
  const std::size_t first = objects_.size();
  Cursor in(objects);
  while (in.left() != 0) {
    ECSNAP_TRY(budget_.charge(Cost::memory_bytes, memory_cost::shared_object));
    objects_.push_back({in.sized(), 0, {}});
  }
  if (!in.ok() || objects_.size() >= UINT32_MAX) return malformed_packet();
  place_.objects = {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(objects_.size())};
  for (Row& object : std::span(objects_).subspan(first)) object.objects = place_.objects;
  return {};
}

void MirrorCommit::put(const MirroredPool& pool, ByteSpan row, bool refers) {
  const PoolDeclaration& declared = *pool.declared;
  Rows& rows = pools_[{*pool.component->id, declared.instance, declared.resource}];
  rows.pool = &pool;
  rows.all.push_back({row, place_.owner, place_.objects, refers});
}

// A pool has two numbers if the server's type was replaced, so the entity may have been given the row again.
void MirrorCommit::remove(const MirroredPool& pool) {
  const auto rows = pools_.find({*pool.component->id, pool.declared->instance, pool.declared->resource});
  if (rows == pools_.end() || rows->second.all.back().owner != place_.owner) removed_.push_back({pool.live(), local_});
}

Result<void> MirrorCommit::commit(IWorldAdapter& world, const NextIds& next, const Context& context) {
  if (pools_.empty() && removed_.empty() && destroyed_.empty() && next.ids.empty()) return {};
  StagePolicy policy;
  policy.unknown_classes = UnknownPools::fail;
  policy.drops_equal_items = true;
  Stager stager(registries_.components, ContextAccess::with_world(context, world.native()), budget_);
  ECSNAP_TRY(stager.stage(*this, policy));
  const MergeEdits edits{next.ids, destroyed_, removed_};
  Arrival arrival{.live = world,
                  .staged = stager.staging().worlds.front().world,
                  .how = {.operation = Operation::merge,
                          .components = registries_.components,
                          .targets = targets_,
                          .edits = &edits},
                  .next = &next};
  PendingHooks hooks;
  return commit_all(registries_, context, {&arrival, 1}, hooks);
}

Result<void> MirrorCommit::send(IBlockSink& sink) {
  EntityTable entities;
  for (std::size_t i = 0; i < targets_.size(); ++i) entities.create();
  count_entities(entities, catalog_);
  for (const auto& [key, rows] : pools_) {
    if (key.resource && rows.all.size() != 1) return malformed_packet();
    catalog_.pools.push_back({.id = std::string(key.id),
                              .instance = std::string(key.instance),
                              .resource = key.resource,
                              .version = rows.pool->component->formatter->version(),
                              .schema = rows.pool->component->schema,
                              .rows = static_cast<std::uint32_t>(rows.all.size())});
  }
  const Manifest manifest{{}, {}, {{"", targets_.size()}}, {}};
  ECSNAP_TRY(sink.begin(manifest));
  ECSNAP_TRY(sink.begin_world(catalog_));
  Block block;
  ECSNAP_TRY(send_entity_blocks(entities, catalog_, block, sink));
  ECSNAP_TRY(send_rows(objects_, keyed_schema(), section::shared, sink));
  std::uint32_t number = section::first_pool;
  for (const auto& [key, rows] : pools_) {
    if (const auto sent = send_rows(rows.all, rows.pool->component->schema, number++, sink); !sent)
      return failure(sent.error().within(name_of(key)));
  }
  return sink.finish();
}

Result<void> MirrorCommit::send_rows(std::span<const Row> rows, const Schema& schema, std::uint32_t number,
                                     IBlockSink& sink) {
  const PoolInfo* pool = catalog_.pool(number);
  ValueReader in({budget_});
  ValueWriter out({budget_});
  Scanner scanner(schema, in);
  Block lone;
  out.begin({0, number, 0, 0});
  for (const Row& row : rows) {
    if (!open_row(row.bytes, schema, lone, in) || !scanner.copy_row(out) || !in.end()) return failure(in.take_error());
    for (const auto [kind, at] : scanner.references()) {
      const auto first = load<std::uint32_t>(at);
      if (kind == Kind::shared) {
        if (first > row.objects.second - row.objects.first) return malformed_packet();
        store(at, first == 0 ? 0 : first + row.objects.first);
        continue;
      }
      const Entity from{first, load<std::uint32_t>(at + 4)};
      const Entity to = from && row.refers ? translate_(from) : Entity{};
      store(at, to.index);
      store(at + 4, to && from.generation == Entity::any_generation ? from.generation : to.generation);
    }
    if (pool != nullptr && !pool->resource) detail::put(out.block.owners().own(), row.owner);
    const BlockPlace place = {0, number, out.block.place.first_row, ++out.block.place.rows};
    if (place.rows < most_rows_in_block(schema) && !out.full() && &row != &rows.back()) continue;
    ECSNAP_TRY(sink.put(out.end()));
    out.begin({0, number, place.first_row + place.rows, 0});
  }
  return {};
}

}  // namespace ecsnap::detail
