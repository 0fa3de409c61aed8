#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "ecsnap/core/component_registry.hpp"
#include "ecsnap/migrations/migration.hpp"

namespace ecsnap {
namespace detail {

struct MigrationAccess;

struct Migration {
  /// The two sides of an upgrade, whose ids may be registered after it.
  struct Upgrade {
    std::optional<TypeId> from;
    TypeId to;
    std::string from_id = {};  ///< Where the old type is deleted.
  };

  MigrationInfo info;
  std::function<Result<void>(World&)> run;
  std::optional<Upgrade> upgrade = {};
};

/// Turns the value at `from` into a new row of `to`.
using UpgradeRow = std::function<Result<void>(void* from, Pool& to, std::uint32_t owner)>;

/// Replaces every pool of one side with a pool of the other, in the same order. Where the old type is deleted,
/// `convert` is given a `Value`.
[[nodiscard]] Result<void> upgrade_pools(World& world, const Migration::Upgrade& sides, const ValueType& to,
                                         const UpgradeRow& convert);

}  // namespace detail

/// The migrations of a game and its plugins. As with components, a conflict is recorded and listed by
/// `ComponentRegistry::validate`. It owns them; add them before other threads use it.
class MigrationRegistry : private detail::IConflictSource {
 public:
  /// Borrows the registry, in which upgrades find their ids.
  explicit MigrationRegistry(const ComponentRegistry& components) noexcept : components_(&components) {}

  MigrationRegistry& add(std::unique_ptr<IPostLoadMigration> migration);
  /// `change` takes a `World&`, and returns a `Result<void>` or nothing.
  template <class Change>
  MigrationRegistry& add(std::string_view id, int order, Change change) {
    constexpr bool takes_world = std::is_invocable_v<Change&, World&>;
    static_assert(takes_world,
                  "ecsnap: a migration takes an ecsnap::World&, which holds the save before your ECS does");
    if constexpr (takes_world) {
      add_entry({{{}, std::string(id), order}, [change = std::move(change)](World& world) mutable {
                   return detail::call_for_result(change, world);
                 }});
    }
    return *this;
  }

  /// Replaces each `Old`, in every pool and as a resource, with `convert(old)`, which gives a `New` or a `Result<New>`.
  /// Rows keep their order. Both types must be registered; the migration's id is "old id->new id".
  template <class Old, class New, class Convert>
  MigrationRegistry& upgrade(int order, Convert convert) {
    static_assert(!std::is_same_v<Old, New>, "ecsnap: an upgrade needs two types; use add() to change values in place");
    return add_upgrade<Old, New>(order, {TypeId::of<Old>(), TypeId::of<New>()}, std::move(convert));
  }
  /// Likewise where the old C++ type is deleted and its id is not registered: `convert` reads a `const Value&` by field
  /// name. The migration's id is the same, so one form can replace the other.
  template <class New, class Convert>
  MigrationRegistry& upgrade(std::string_view old_id, int order, Convert convert) {
    return add_upgrade<Value, New>(order, {std::nullopt, TypeId::of<New>(), std::string(old_id)}, std::move(convert));
  }

  /// In the order in which they run.
  [[nodiscard]] std::vector<MigrationInfo> list() const;
  [[nodiscard]] bool contains(std::string_view id) const;
  void clear() noexcept;

  /// Runs every migration on a live world, whatever it has had. After a failure the world keeps the changes made so
  /// far: to be able to undo them, capture it first.
  [[nodiscard]] Result<void> run(World& world) const;

 private:
  friend struct detail::MigrationAccess;

  template <class Old, class New, class Convert>
  MigrationRegistry& add_upgrade(int order, const detail::Migration::Upgrade& sides, Convert convert) {
    detail::UpgradeRow row = [convert = std::move(convert)](void* from, detail::Pool& to,
                                                            std::uint32_t owner) mutable -> Result<void> {
      Old& old = *static_cast<Old*>(from);
      Result<New> made = [&]() -> Result<New> {
        if constexpr (std::is_invocable_v<Convert&, Old&&>) {
          return convert(std::move(old));
        } else {
          return convert(old);
        }
      }();
      if (!made) return failure(std::move(made).error());
      to.put(owner, std::addressof(*made));
      return {};
    };
    const auto run = [sides, row = std::move(row)](World& world) {
      return detail::upgrade_pools(world, sides, detail::value_type<New>(), row);
    };
    return add_entry({{{}, {}, order}, run, sides});
  }
  void add_conflicts(std::vector<Error>& conflicts) const override;
  MigrationRegistry& add_entry(detail::Migration migration);
  [[nodiscard]] MigrationInfo info_of(const detail::Migration& migration) const;

  const ComponentRegistry* components_;
  std::vector<std::unique_ptr<detail::Migration>> migrations_;
  std::uint64_t revision_ = 0;
};

namespace detail {

struct NamedMigration {
  MigrationInfo info;
  const Migration* entry;
};

struct MigrationAccess {
  /// As in `ComponentTable`.
  [[nodiscard]] static std::uint64_t revision(const MigrationRegistry& registry) noexcept { return registry.revision_; }
  [[nodiscard]] static const IConflictSource& conflicts(const MigrationRegistry& registry) noexcept { return registry; }
  /// Moves every migration of `from` to `to`, under this owner; and those of an owner the other way.
  static void absorb(MigrationRegistry& to, MigrationRegistry& from, const std::string& owner);
  static void extract(MigrationRegistry& from, std::string_view owner, MigrationRegistry& to);
  /// Every migration, in the order in which they run, with the id that saves record.
  [[nodiscard]] static std::vector<NamedMigration> in_order(const MigrationRegistry& registry);
  /// Runs one, and names it if it fails. The world's provenance stays as it is.
  [[nodiscard]] static Result<void> run(const NamedMigration& migration, World& world);
};

}  // namespace detail
}  // namespace ecsnap
