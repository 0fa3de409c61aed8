#include "late_runs.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "ecsnap/formatters/detail/values.hpp"

namespace ecsnap::detail {
namespace {

bool has(std::span<const TypeId> types, TypeId type) { return std::ranges::find(types, type) != types.end(); }

/// Gives every shared object the same number.
class AnyObject final : public ISharedWriter {
 public:
  bool number(const TypeInfo& /*type*/, const void* /*pointer*/, ValueWriter& /*out*/, std::uint32_t& result) override {
    result = 1;
    return true;
  }
  bool renumber(std::uint32_t& /*number*/, ValueWriter& /*out*/) override { return true; }
};

std::string text_of_row(const Pool& pool, std::uint32_t slot, const CodecContext& around) {
  const Component* component = around.components->find(pool.id());
  if (component != nullptr && component->codec) {
    Budget unlimited(no_limits);
    AnyObject objects;
    KeptData form{.info = {.id = {}, .schema = component->schema}, .limits = around.budget.limits()};
    ValueWriter out({unlimited, around.components, around.context, &objects});
    out.keys = &form.keys;
    out.scratch = true;
    out.version = component->formatter->version();
    const Result<Value> value = guarded([&]() -> Result<Value> {
      component->codec->write(out, pool.find(slot), 1, false);
      if (!out.ok()) return failure(out.take_error());
      return decode_record(form, close_record(out, form.info.schema), unlimited);
    });
    if (value) return value->text();
  }
  return "a value that cannot be saved";
}

}  // namespace

void TypeWatcher::missed(TypeId type) noexcept {
  const std::scoped_lock lock(mutex_);
  if (type == TypeId::of<Record>() || has(types_, type)) return;
  whole_ &= guarded([&]() -> Result<void> {
              types_.push_back(type);
              return {};
            }).has_value();
}

void add_hidden(const PoolSet& pools, const EntityTable& owners, std::vector<Hidden>& hidden) {
  for (const auto& pool : pools.all())
    if (pool->size() != 0) hidden.push_back({pool.get(), &owners});
}

LateRuns::LateRuns(const Registries& registries, StagedWorld& staged, Budget& budget, const Context& context,
                   std::vector<std::string>& warnings)
    : registries_(registries),
      staged_(staged),
      around_{budget, &table_of(registries.components), context},
      store_(state_of(staged.world).shared),
      graph_(state_of(staged.world).graph),
      warnings_(warnings) {}

Result<void> LateRuns::warn(std::string text) {
  ECSNAP_TRY(around_.budget.charge(Cost::memory_bytes, 2 * sizeof(std::string) + text.capacity()));
  warnings_.push_back(std::move(text));
  return {};
}

std::optional<TypeId> LateRuns::type_of(const Pool& pool) const {
  if (!pool.kept) return pool.id();
  const Component* component = pool.kept->held ? around_.components->find(pool.kept->info.id) : nullptr;
  return component == nullptr ? std::nullopt : std::optional(component->type->id);
}

Result<void> LateRuns::run(const MigrationInfo& migration, World& part, std::span<const Hidden> hidden,
                           const std::function<Result<void>(TypeWatcher&)>& migrate) {
  ObjectGuard guard(around_, store_.get());
  std::vector<TypeId> asked;  // It may have asked for any type that it has a pool of.
  for (const auto& pool : state_of(part).pools.all()) {
    if (pool->kept) continue;
    asked.push_back(pool->id());
    ECSNAP_TRY(guard.remember(*pool));
  }
  TypeWatcher watcher;
  ECSNAP_TRY(migrate(watcher));
  asked.insert(asked.end(), watcher.types().begin(), watcher.types().end());
  ECSNAP_TRY(warn_of_unseen(migration, part, hidden, watcher.types()));
  return guard.find_changes() ? undo_repeats(migration, guard, std::move(asked)) : Result<void>();
}

Result<void> LateRuns::warn_of_unseen(const MigrationInfo& migration, const World& part, std::span<const Hidden> hidden,
                                      std::span<const TypeId> asked) {
  std::set<std::string> names;
  for (const auto& [pool, owners] : hidden) {
    const std::optional<TypeId> type = type_of(*pool);
    if (!type || !has(asked, *type)) continue;
    ECSNAP_TRY(around_.budget.charge(Cost::work, pool->size()));
    const auto is_shown = [&, table = owners](std::uint32_t slot) { return part.alive(table->at(slot)); };
    if (pool->resource() || std::ranges::any_of(pool->owners(), is_shown))
      names.insert(name_of(stored_identity(*pool, registries_.components)));
  }
  for (const std::string& name : names) {
    ECSNAP_TRY(
        warn(concat("migration ", quote(migration.id), " ran late on the values that had missed it, and looked for ",
                    name, ", which was hidden so as not to have it twice")));
  }
  return {};
}

// An object has had the migration if a row that has had it reaches the object, and is of a type that the migration
// reads. A row of any other type says only that it may have.
Result<void> LateRuns::undo_repeats(const MigrationInfo& migration, ObjectGuard& guard, std::vector<TypeId> asked) {
  for (const NamedMigration& one : MigrationAccess::in_order(registries_.migrations)) {
    const auto& upgrade = one.entry->upgrade;
    if (upgrade && upgrade->from && has(asked, *upgrade->from)) asked.push_back(upgrade->to);
  }
  const WorldState& whole = state_of(staged_.world);
  const std::vector<bool> lacking = slots_lacking(staged_.world, migration);
  std::vector<const PoolSet*> homes{&whole.pools};
  for (const Layer& layer : staged_.layers)
    if (!includes(layer.past.due, migration)) homes.push_back(&layer.pools);

  std::vector<ObjectGuard::Change> repeats;
  for (const bool certain : {true, false}) {
    for (const PoolSet* home : homes) {
      for (const auto& pool : home->all()) {
        const std::optional<TypeId> type = type_of(*pool);
        if (!type || has(asked, *type) != certain || (pool->kept && includes(pool->kept->past.due, migration)))
          continue;
        if (pool->resource() && !includes(whole.provenance.migrations, migration)) continue;
        std::vector<ObjectGuard::Change> changes;
        ECSNAP_TRY(guard.changes_in(
            *pool, [&](std::uint32_t slot) { return pool->resource() || !lacking[slot]; }, changes));
        for (ObjectGuard::Change& change : changes) {
          const std::string start =
              concat("migration ", quote(migration.id), " ran late and changed a shared ", change.type, " from ",
                     change.before, " to ", change.after, ", which ", certain ? "has" : "may have", " had it through ",
                     name_of(stored_identity(*pool, registries_.components)));
          ECSNAP_TRY(warn(start + (certain ? "; the change was undone" : "; the change was kept")));
          if (certain) repeats.push_back(std::move(change));
        }
      }
    }
  }
  return guard.undo(repeats, *graph_).map_error([&](const Error& error) {
    return error.within("undoing migration " + quote(migration.id));
  });
}

std::vector<Hidden> LateRuns::held_in(const World& world) {
  std::vector<Hidden> held;
  for (const auto& pool : state_of(world).pools.all())
    if (pool->kept && pool->kept->held) held.push_back({pool.get(), &world.entities()});
  return held;
}

Result<void> LateRuns::each_overlap(World& seen, std::span<const Hidden> hidden,
                                    const std::function<Result<void>(Pool&, std::vector<std::uint32_t>&)>& visit) {
  for (const auto& [pool, owners] : hidden) {
    const std::optional<TypeId> type = type_of(*pool);
    if (!type) continue;
    Pool* own =
        state_of(seen).pools.find(*type, stored_identity(*pool, registries_.components).instance, pool->resource());
    if (own == nullptr) continue;
    ECSNAP_TRY(around_.budget.charge(Cost::work, pool->size()));
    std::vector<std::uint32_t> slots;
    for (const std::uint32_t slot : pool->owners())
      if (own->find(slot) != nullptr && (pool->resource() || seen.alive(owners->at(slot)))) slots.push_back(slot);
    if (!slots.empty()) ECSNAP_TRY(visit(*own, slots));
  }
  return {};
}

Result<std::set<RowName>> LateRuns::overlaps(World& seen, std::span<const Hidden> hidden) {
  std::set<RowName> found;
  const auto note = [&](const Pool& pool, const std::vector<std::uint32_t>& slots) -> Result<void> {
    const PoolInfo key = stored_identity(pool, registries_.components);
    ECSNAP_TRY(around_.budget.charge(Cost::memory_bytes,
                                     slots.size() * (memory_cost::named_row + key.id.size() + key.instance.size())));
    for (const std::uint32_t slot : slots) found.insert(row_name(key, slot));
    return {};
  };
  ECSNAP_TRY(each_overlap(seen, hidden, note));
  return found;
}

Result<void> LateRuns::drop_overlaps(World& seen, std::span<const Hidden> hidden, const std::set<RowName>& old,
                                     std::string_view maker) {
  return each_overlap(seen, hidden, [&](Pool& pool, std::vector<std::uint32_t>& slots) -> Result<void> {
    const PoolInfo key = stored_identity(pool, registries_.components);
    std::erase_if(slots, [&](std::uint32_t slot) { return old.contains(row_name(key, slot)); });
    std::ranges::sort(slots);
    for (const std::uint32_t slot : slots) {
      const std::string owner = pool.resource() ? "the world" : "entity " + to_string(seen.entities().at(slot));
      ECSNAP_TRY(warn(concat(maker, " added ", name_of(key), " to ", owner,
                             ", which has one that the migration could not see; that one stays, and this was dropped: ",
                             text_of_row(pool, slot, around_))));
    }
    pool.filter([&](std::uint32_t slot) { return !std::ranges::binary_search(slots, slot); });
    return {};
  });
}

}  // namespace ecsnap::detail
