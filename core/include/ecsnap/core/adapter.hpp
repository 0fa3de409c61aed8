#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ecsnap/core/component_registry.hpp"
#include "ecsnap/core/world.hpp"

namespace ecsnap {

/// Rows of a pool that lie together in memory.
struct RowSpan {
  std::span<const std::uint32_t> owners;  ///< The slot of each row; 0 for a resource.
  const void* values = nullptr;           ///< An array of the pool's type, which stays as it is until the save ends.
  bool owners_lasting = false;            ///< The owners stay that long too, and not only until the next span.
  bool owners_checked = false;            ///< They are alive and each has one row, so ecsnap need not look.
};

/// One pool of a world that is being saved.
struct PoolView {
  std::optional<TypeId> type;  ///< Empty where the ECS cannot tell.
  std::size_t size = 0;
  /// At least one row, starting with `first`. Rows are asked for in order, perhaps more than once.
  std::function<RowSpan(std::size_t first)> rows = {};
  std::string_view instance = {};
  bool resource = false;
  std::span<const std::uint32_t> holes = {};  ///< As in `PoolInfo`.
  std::string_view name = {};                 ///< For the error, where there is no `type`.
  const detail::KeptData* kept = nullptr;     ///< Leave it null.
};

/// Names one pool.
struct PoolRef {
  TypeId type;
  std::string_view instance = {};
  bool resource = false;
};

struct PoolSize {
  std::uint64_t places = 0;  ///< Rows and holes.
  std::uint64_t value_size = 0;
  std::uint64_t slot_count = 0;  ///< Every owner is below it.
};

/// How a staged world becomes the live one. It and what it points to last only for the call.
struct Commit {
  Operation operation;
  const ComponentRegistry& components;
  /// In a merge, the handle that each live slot of the staged world gets. In the staged world's order, these are the
  /// next ids by the adapter's own table: its free slots, and then new ones.
  std::span<const Entity> targets = {};
  /// In a merge, how many new slots after those are never to be used, because dead references name them.
  std::uint32_t retired = 0;
  /// The types of a plugin that is being unloaded or replaced, or null. No pool of theirs may outlast the commit.
  const ComponentRegistry* unloaded = nullptr;

  /// The live handle of a staged entity.
  [[nodiscard]] Entity target(Entity staged) const noexcept {
    return operation == Operation::merge ? targets[staged.index] : staged;
  }
};

/// What ecsnap needs of an entity-component system. An adapter serves one call at a time, on the calling thread.
class IWorldAdapter {
 public:
  virtual ~IWorldAdapter() = default;

  /// Gives a table of the ECS's own, or `room` once it has filled that. ecsnap keeps `room` between saves, so its
  /// memory is warm. The table stays as it is until the next call of this function or of `commit`.
  virtual Result<const EntityTable*> entities(EntityTable& room) = 0;
  /// Appends every pool that has rows or holes, registered or not, so that nothing is left out in silence. Rows are
  /// asked for only if `entities` came before, and not after the next call of either.
  virtual Result<void> pools(const ComponentRegistry& components, std::vector<PoolView>& out) = 0;
  /// One value, or null. The entity is null for a resource.
  virtual void* find(const ComponentRegistry& components, const PoolRef& pool, Entity entity) = 0;
  /// Whether the ECS has a place for this pool. A load fails, and names it, where it has none.
  virtual bool holds(const ComponentRegistry& components, const PoolRef& pool) = 0;
  /// The most memory that the ECS allocates for a pool. The entities count as a pool whose values have no size. A load
  /// charges it before `prepare`, and so does a save.
  [[nodiscard]] virtual std::uint64_t memory_for(const PoolSize& /*size*/) const { return 0; }
  /// Refuses what the ECS cannot take, such as too many entities. It must change nothing that can be seen.
  virtual Result<void> prepare(World& /*staged*/, const Commit& /*how*/) { return {}; }
  /// Moves the entities and values of `staged` in. All of it is valid. A failure here is reported as `changed`.
  virtual Result<void> commit(World& staged, const Commit& how) = 0;
  /// A world that lasts as long as the ECS's own, where ecsnap keeps unknown pools and the record of migrations.
  virtual World& annex() = 0;
  /// What hooks get from `HookCall::world`.
  virtual Context native() = 0;
};

namespace detail {

class WorldAdapter final : public IWorldAdapter {
 public:
  explicit WorldAdapter(World* world) noexcept : world_(world) {}

  Result<const EntityTable*> entities(EntityTable& /*room*/) override { return &world_->entities(); }
  Result<void> pools(const ComponentRegistry& components, std::vector<PoolView>& out) override;
  void* find(const ComponentRegistry& components, const PoolRef& key, Entity entity) override;
  bool holds(const ComponentRegistry& /*components*/, const PoolRef& /*key*/) override { return true; }
  Result<void> prepare(World& staged, const Commit& how) override;
  /// A merge that fails is undone. A load that is prepared fails only where an assignment of the user's throws.
  Result<void> commit(World& staged, const Commit& how) override;
  World& annex() override { return *world_; }
  Context native() override { return world_; }

 private:
  Result<void> update_staying(WorldState& next, const Commit& how);
  void replace(WorldState& next, const Commit& how);
  void append(WorldState& added, const Commit& how);

  World* world_;
};

/// Whether the adapter is that of a `World`, which is its own annex.
[[nodiscard]] inline bool is_world(IWorldAdapter& adapter) { return adapter.native().get<World>() == &adapter.annex(); }

[[nodiscard]] PoolView view_of(const Pool& pool);

/// The pool of `pools` that takes the rows of `like`, which is made if need be.
Pool& assure_like(PoolSet& pools, const Pool& like);
/// Whether the rows of two pools can be written as one pool. A schema of format 1.0 has no hints to disagree with.
[[nodiscard]] bool same_layout(const PoolInfo& a, const PoolInfo& b);

}  // namespace detail
}  // namespace ecsnap
