#include "ecsnap/migrations/migration_registry.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap {

using detail::concat;
using detail::Migration;
using detail::quote;

namespace {

auto run_order(const MigrationInfo& info) { return std::tie(info.order, info.id, info.owner); }

}  // namespace

MigrationRegistry& MigrationRegistry::add(std::unique_ptr<IPostLoadMigration> migration) {
  if (!migration) {
    given_null_ = true;
    return *this;
  }
  const std::shared_ptr<const IPostLoadMigration> shared = std::move(migration);
  return add(shared->id(), shared->order(), [shared](World& world) { return shared->run(world); });
}

MigrationRegistry& MigrationRegistry::add_entry(Migration migration) {
  migrations_.push_back(std::make_shared<const Migration>(std::move(migration)));
  return *this;
}

MigrationInfo MigrationRegistry::info_of(const Migration& migration) const {
  MigrationInfo info = migration.info;
  if (const auto& sides = migration.upgrade) {
    info.id = concat(components_->id_of(sides->from), "->", components_->id_of(sides->to));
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
  migrations_.clear();
  given_null_ = false;
}

Result<void> MigrationRegistry::run(World& world) const {
  return detail::guarded([&]() -> Result<void> {
    std::vector<Error> conflicts;
    detail::MigrationAccess::add_conflicts(*this, conflicts);
    if (!conflicts.empty()) return failure(conflicts.front());
    ECSNAP_TRY(detail::MigrationAccess::run(*this, world, true));
    return {};
  });
}

namespace detail {

void MigrationAccess::add_conflicts(const MigrationRegistry& registry, std::vector<Error>& conflicts) {
  const auto add = [&](const auto&... parts) { conflicts.emplace_back(ErrorCode::conflict, concat(parts...)); };
  if (registry.given_null_) add("a null migration was registered");
  std::set<std::string> seen;
  for (const auto& migration : registry.migrations_) {
    const std::size_t before = conflicts.size();
    if (const auto& sides = migration->upgrade) {
      for (const TypeId side : {sides->from, sides->to}) {
        if (!registry.components_->id_of(side).empty()) continue;
        add("the upgrade from ", sides->from.name(), " to ", sides->to.name(), " needs ", side.name(),
            " to be registered");
      }
    }
    if (conflicts.size() != before) continue;
    const std::string id = registry.info_of(*migration).id;
    if (id.empty()) add("a migration is registered with an empty id");
    if (!seen.insert(id).second) add("two migrations have the id ", quote(id));
  }
}

Result<std::vector<MigrationInfo>> MigrationAccess::run_pending(const MigrationRegistry& registry, World& world) {
  return run(registry, world, false);
}

Result<std::vector<MigrationInfo>> MigrationAccess::run(const MigrationRegistry& registry, World& world, bool all) {
  // A migration may clear the world, and its provenance with it.
  Provenance provenance = state_of(world).provenance;
  const Rollback put_back([&] { state_of(world).provenance = std::move(provenance); });
  const auto has_had = [&](const MigrationInfo& info) {
    return std::ranges::any_of(provenance.migrations,
                               [&](const MigrationInfo& had) { return had.id == info.id && had.owner == info.owner; });
  };
  std::vector<std::pair<MigrationInfo, std::shared_ptr<const Migration>>> due;
  for (const auto& migration : registry.migrations_) {
    if (MigrationInfo info = registry.info_of(*migration); all || !has_had(info))
      due.emplace_back(std::move(info), migration);
  }
  std::ranges::sort(due, {}, [](const auto& one) { return run_order(one.first); });

  std::vector<MigrationInfo> ran;
  for (const auto& one : due) {
    if (const auto done = guarded([&] { return one.second->run(world); }); !done) {
      const ErrorCode code = done.error().code == ErrorCode::out_of_memory ? done.error().code : ErrorCode::migration;
      return fail(code, "migration ", quote(one.first.id), " failed: ", done.error().message());
    }
    if (!has_had(one.first)) provenance.migrations.push_back(one.first);
    ran.push_back(one.first);
  }
  return ran;
}

Result<void> upgrade_pools(World& world, TypeId from, const ValueType& to, const UpgradeRow& convert) {
  WorldState& state = state_of(world);
  for (std::size_t i = 0; i < state.pools.all().size(); ++i) {
    Pool& old = *state.pools.all()[i];
    if (old.id() != from) continue;
    Pool& made = state.pools.assure(to, old.instance(), old.resource());
    const bool fresh = made.size() == 0;
    made.reserve(made.size() + old.size());
    for (std::size_t row = 0; row < old.size(); ++row) {
      const std::uint32_t owner = old.owners()[row];
      const auto place = [&] {
        return old.resource() ? "the resource" : "entity " + to_string(state.entities.at(owner));
      };
      if (made.find(owner) != nullptr && !made.borrowed()) {
        return fail(ErrorCode::migration, place(), " has both ", from.name(), " and ", to.id.name());
      }
      if (const auto done = convert(old.at(row), made, owner); !done) return failure(done.error().within(place()));
    }
    if (fresh) made.holes = std::move(old.holes);
    old.holes.clear();
    old.truncate(0);
  }
  return {};
}

}  // namespace detail
}  // namespace ecsnap
