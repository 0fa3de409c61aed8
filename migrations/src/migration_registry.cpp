#include "ecsnap/migrations/migration_registry.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/migrations/detail/marks.hpp"
#include "migrations/upgrade_id.hpp"

namespace ecsnap {

using detail::concat;
using detail::Migration;
using detail::quote;

namespace {

auto run_order(const MigrationInfo& info) { return std::tie(info.order, info.id, info.owner); }

}  // namespace

MigrationRegistry& MigrationRegistry::add(std::unique_ptr<IPostLoadMigration> migration) {
  // An entry, so that the conflict travels with a plugin's other migrations.
  if (!migration) return add_entry({});
  const std::shared_ptr<const IPostLoadMigration> shared = std::move(migration);
  return add(shared->id(), shared->order(), [shared](World& world) { return shared->run(world); });
}

MigrationRegistry& MigrationRegistry::add_entry(Migration migration) {
  ++revision_;
  migrations_.push_back(std::make_unique<Migration>(std::move(migration)));
  return *this;
}

MigrationInfo MigrationRegistry::info_of(const Migration& migration) const {
  MigrationInfo info = migration.info;
  if (const auto& sides = migration.upgrade) {
    const std::string_view from = sides->from ? components_->id_of(*sides->from) : std::string_view(sides->from_id);
    info.id = detail::UpgradeId{from, components_->id_of(sides->to)}.text();
  }
  return info;
}

std::vector<MigrationInfo> MigrationRegistry::list() const {
  std::vector<MigrationInfo> all;
  all.reserve(migrations_.size());
  for (const auto& migration : migrations_) all.push_back(info_of(*migration));
  std::ranges::sort(all, {}, run_order);
  return all;
}

bool MigrationRegistry::contains(std::string_view id) const {
  return std::ranges::any_of(migrations_, [&](const auto& migration) { return info_of(*migration).id == id; });
}

void MigrationRegistry::clear() noexcept {
  ++revision_;
  migrations_.clear();
}

Result<void> MigrationRegistry::run(World& world) const {
  return detail::guarded([&]() -> Result<void> {
    std::vector<Error> conflicts;
    add_conflicts(conflicts);
    if (!conflicts.empty()) return failure(conflicts.front());
    for (const detail::NamedMigration& one : detail::MigrationAccess::in_order(*this)) {
      ECSNAP_TRY(detail::MigrationAccess::run(one, world));
      detail::record_run(world, *components_, one.info);
    }
    return {};
  });
}

void MigrationRegistry::add_conflicts(std::vector<Error>& conflicts) const {
  using detail::concat;
  using detail::owner_name;
  using detail::quote;
  const auto add = [&](const auto&... parts) { conflicts.emplace_back(ErrorCode::conflict, concat(parts...)); };
  std::map<std::string, std::string> owners;
  for (const auto& migration : migrations_) {
    const std::size_t before = conflicts.size();
    if (!migration->run) add("a null migration was registered");
    if (const auto& sides = migration->upgrade) {
      const auto refuse = [&](const auto&... parts) {
        add("the upgrade from ", sides->from ? sides->from->name() : quote(sides->from_id), " to ", sides->to.name(),
            parts...);
      };
      for (const std::optional<TypeId>& side : {sides->from, std::optional(sides->to)}) {
        if (!side) continue;
        const detail::Component* component = detail::table_of(*components_).find(*side);
        if (component != nullptr && component->stand_in) refuse(" must name the stand-in of ", side->name());
        if (components_->id_of(*side).empty()) refuse(" needs ", side->name(), " to be registered");
      }
      if (!sides->from && (sides->from_id.empty() || components_->type_of(sides->from_id))) {
        refuse(" needs an old id that is not registered; otherwise use upgrade<Old, New>");
      }
    }
    if (conflicts.size() != before) continue;
    const MigrationInfo info = info_of(*migration);
    if (info.id.empty()) add("a migration is registered with an empty id");
    if (const auto [first, added] = owners.emplace(info.id, info.owner); !added) {
      add("two migrations have the id ", quote(info.id),
          first->second == info.owner
              ? ""
              : concat(", one of ", owner_name(first->second), " and one of ", owner_name(info.owner)));
    }
  }
}

namespace detail {

void MigrationAccess::absorb(MigrationRegistry& to, MigrationRegistry& from, const std::string& owner) {
  ++to.revision_;
  to.migrations_.reserve(to.migrations_.size() + from.migrations_.size());
  for (const auto& migration : from.migrations_) migration->info.owner = owner;
  std::ranges::move(from.migrations_, std::back_inserter(to.migrations_));
  from.migrations_.clear();
}

void MigrationAccess::extract(MigrationRegistry& from, std::string_view owner, MigrationRegistry& to) {
  ++from.revision_;
  to.migrations_.reserve(static_cast<std::size_t>(
      std::ranges::count_if(from.migrations_, [&](const auto& one) { return one->info.owner == owner; })));
  for (auto& migration : from.migrations_)
    if (migration->info.owner == owner) to.migrations_.push_back(std::move(migration));
  std::erase(from.migrations_, nullptr);
}

std::vector<NamedMigration> MigrationAccess::in_order(const MigrationRegistry& registry) {
  std::vector<NamedMigration> all;
  for (const auto& migration : registry.migrations_) all.push_back({registry.info_of(*migration), migration.get()});
  std::ranges::sort(all, {}, [](const NamedMigration& one) { return run_order(one.info); });
  return all;
}

Result<void> MigrationAccess::run(const NamedMigration& migration, World& world) {
  // A migration may clear the world, and its provenance with it.
  Provenance provenance = state_of(world).provenance;
  const ScopeExit put_back([&] { state_of(world).provenance = std::move(provenance); });
  const Result<void> done = guarded([&] { return migration.entry->run(world); });
  if (done) return {};
  const ErrorCode code = done.error().code == ErrorCode::out_of_memory ? done.error().code : ErrorCode::migration;
  return fail(code, "migration ", quote(migration.info.id), " failed: ", done.error().message());
}

Result<void> upgrade_pools(World& world, const Migration::Upgrade& sides, const ValueType& to,
                           const UpgradeRow& convert) {
  WorldState& state = state_of(world);
  std::optional<Budget> pass;
  for (std::size_t i = 0; i < state.pools.all().size(); ++i) {
    Pool& old = *state.pools.all()[i];
    if (sides.from ? old.id() != *sides.from : !old.kept || old.kept->info.id != sides.from_id) continue;
    Pool& made = state.pools.assure(to, old.kept ? old.kept->info.instance : old.instance(), old.resource());
    Budget& budget = pass ? *pass : pass.emplace(old.kept ? old.kept->limits : no_limits);
    const bool fresh = made.size() == 0;
    made.reserve(made.size() + old.size());
    for (std::size_t row = 0; row < old.size(); ++row) {
      const std::uint32_t owner = old.owners()[row];
      const auto place = [&] {
        return old.resource() ? "the resource" : "entity " + to_string(state.entities.at(owner));
      };
      if (made.find(owner) != nullptr && !made.borrowed()) {
        return fail(ErrorCode::migration, place(), " has a ", to.id.name(), " already");
      }
      Result<Value> stored = old.kept ? old.kept->decode(*static_cast<Record*>(old.at(row)), budget) : Value();
      if (!stored) return failure(stored.error().within(place()));
      if (const auto done = convert(old.kept ? &*stored : old.at(row), made, owner); !done)
        return failure(done.error().within(place()));
    }
    if (fresh) made.holes = std::move(old.holes);
    old.holes.clear();
    old.truncate(0);
  }
  return {};
}

}  // namespace detail
}  // namespace ecsnap
