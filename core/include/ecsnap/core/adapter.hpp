// What ecsnap asks of an entity-component system. docs/adapters.md works through an adapter.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ecsnap/archive/threads.hpp"
#include "ecsnap/core/component_registry.hpp"
#include "ecsnap/core/world.hpp"

namespace ecsnap {

namespace detail {
class Budget;
}

struct AdapterCapabilities;
struct Commit;
struct NextIds;
struct PoolSize;
struct PoolView;

/// What an adapter can tell of the rows that a pool has gained, or has had replaced.
enum class PoolNews : std::uint8_t {
  unknown,  ///< It does not follow the pool.
  listed,   ///< It has listed their entities.
  any,      ///< It follows the pool from now on, and any row may have changed.
};

/// The entities that belong to a store's program, such as its systems, modules and types.
struct ProgramEntities {
  std::vector<Entity> all;
  std::uint32_t first_slot = 0;  ///< The store keeps every slot below this for the program, used or not.
};

/// A staged entity, and the store's entity that is the same thing.
struct SameEntity {
  Entity staged;
  Entity live;
};

/// Lets ecsnap save and load a store that is not a `World`. An adapter serves one call at a time, on the calling
/// thread. What it returns as an error, or throws, fails that call.
class IWorldAdapter {
 public:
  virtual ~IWorldAdapter() = default;

  /// Gives the store's entities: a table of its own, or `room` once it has filled that. ecsnap keeps `room` between
  /// saves, so its memory is warm. The table stays as it is until the next call of this function or of `commit`.
  virtual Result<const EntityTable*> entities(EntityTable& room) = 0;
  /// Appends every pool that has rows or holes, registered or not, so that nothing is left out in silence. Rows are
  /// asked for only if `entities` came before, and not after the next call of either.
  virtual Result<void> pools(const ComponentRegistry& components, std::vector<PoolView>& out) = 0;
  /// Gives one value, or null if there is none. The entity is null for a resource.
  virtual void* find(const ComponentRegistry& components, const PoolRef& pool, Entity entity) = 0;
  /// Says whether the store has a place for this pool. A load fails, and names the pool, where it has none.
  virtual bool holds(const ComponentRegistry& components, const PoolRef& pool) = 0;
  /// Gives the most memory that the store allocates for a pool. The entities count as a pool whose values have no
  /// size. A load charges it before `prepare`, and so does a save.
  [[nodiscard]] virtual std::uint64_t memory_for(const PoolSize& /*size*/) const { return 0; }
  /// Refuses what the store cannot take, such as too many entities. It must change nothing that can be seen. Stand-ins
  /// are not built yet, so `staged` has their stored types.
  virtual Result<void> prepare(World& /*staged*/, const Commit& /*how*/) { return {}; }
  /// Moves the entities and values of `staged` in; `World::each_pool` lists them, and all of them are valid. A failure
  /// is reported as `changed`, unless the adapter commits atomically.
  virtual Result<void> commit(World& staged, const Commit& how) = 0;
  /// Gives a world that lasts as long as the store, where ecsnap keeps unknown pools and the record of migrations.
  virtual World& annex() = 0;
  /// Gives what hooks get from `HookCall::world`.
  virtual Context native() = 0;
  /// States what the adapter can do. The default states nothing, unless `native` is the annex itself: such a wrapper of
  /// a `World` is its own annex, and commits atomically.
  [[nodiscard]] virtual AdapterCapabilities capabilities();
  /// Gives the ids that `count` new entities get. A merge calls it in place of `entities`. The default calls that, so
  /// override it where filling a table costs the size of the store.
  virtual Result<NextIds> next_ids(std::size_t count, EntityTable& room);
  /// Appends, for `audit`, an error for each thing in the store that a save would refuse or miss. The default looks at
  /// what `pools` lists, so override it for empty pools and for state beside them.
  virtual Result<void> find_gaps(const ComponentRegistry& components, std::vector<Error>& gaps);
  /// Comes first in each save and each commit, with the threads that the adapter may give to `share_out` during it.
  virtual void use_threads(const Threads& /*threads*/) noexcept {}
  /// Comes just before `entities` in each save, for a store whose order of entities depends on what is transient.
  virtual void use_components(const ComponentRegistry& /*components*/) noexcept {}
  /// Gives the live entity that a reference means, as `EntityTable::resolve` does. Only for `finds_by_entity`.
  virtual Entity resolve(Entity /*reference*/) { return {}; }
  /// Is like `pools`, but the view of a component needs `find` in place of `size`, `rows` and `holes`, and `entities`
  /// need not have come before. Only for `finds_by_entity`.
  virtual Result<void> pools_by_entity(const ComponentRegistry& components, std::vector<PoolView>& out) {
    return pools(components, out);
  }
  /// Appends the entities whose row in a type's default pool has been added or replaced since the store was last asked,
  /// through any adapter. Repeats and entities that have gone do no harm. `Keys` and merges ask for the key's type.
  virtual PoolNews news_of(const ComponentRegistry& /*components*/, TypeId /*type*/, std::vector<Entity>& /*changed*/) {
    return PoolNews::unknown;
  }
  /// Says whether `find` gives a copy of this pool's value, which lasts until the next call and cannot be edited.
  virtual bool finds_copies(const ComponentRegistry& /*components*/, const PoolRef& /*pool*/) { return false; }

  // These four are only for `has_program_entities`. The table of `entities` has the program's slots as retired.

  /// Lists the program's entities. It comes first in a load and in a merge, and may add to them.
  virtual Result<ProgramEntities> program_entities(const ComponentRegistry& /*components*/) {
    return ProgramEntities();
  }
  /// Gives the name by which another build can find the entity that a reference means. Empty unless that entity is the
  /// program's. An error, as for an entity that has no name, fails the save.
  virtual Result<std::string> program_name(const ComponentRegistry& /*components*/, Entity /*reference*/) {
    return std::string();
  }
  /// Gives the program's entity of that name, or null.
  virtual Entity find_program_entity(const ComponentRegistry& /*components*/, std::string_view /*name*/) { return {}; }
  /// Lists the staged entities that a load must give a handle that the store has already, as one that start-up code has
  /// made and holds. No entity is listed twice. Where the live one is the program's, the staged one is dropped with a
  /// warning, and references to it mean the program's. It comes just after `program_entities`. `in_program` gives the
  /// program's entity that a staged reference means, or null.
  virtual Result<std::vector<SameEntity>> match_entities(const World& /*staged*/,
                                                         const std::function<Entity(Entity)>& /*in_program*/) {
    return std::vector<SameEntity>();
  }

 private:
  friend detail::AdapterAccess;
  std::span<const std::byte> brief_object_;  // The whole adapter, if ecsnap has made it for one call.
};

/// What an adapter can do beyond the least.
struct AdapterCapabilities {
  /// A `commit` that fails or throws leaves the store as it was, so the caller gets its error and not `changed`.
  bool commits_atomically = false;
  /// `commit` follows `Commit::in_place` where that is set.
  bool applies_in_place = false;
  /// The store is the `World` that `annex` gives. `pools` then lists all that is saved, `commit` takes the whole of
  /// `staged`, and ecsnap neither reads pools from the annex nor fills it.
  bool is_own_annex = false;
  /// It has `resolve` and `pools_by_entity`, so a compact subset or a mirror takes no time for the rest of the store.
  bool finds_by_entity = false;
  /// `commit` follows `Commit::edits`. A mirror needs that, as does a merge that replaces entities or takes resources.
  bool merges_edits = false;
  /// Some of the store's entities are its program's. A save leaves them out, a reference to one is saved by name, and
  /// a load gives `commit` a staged world whose table has their slots as retired.
  bool has_program_entities = false;
};

/// The ids that a merge gives out.
struct NextIds {
  std::vector<Entity> ids;       ///< In order: the free slots, and then new ones.
  std::uint64_t slot_count = 0;  ///< Every slot of the store and of `ids` is below it.
  bool store_is_empty = false;   ///< No entity is alive.
};

/// Rows of a pool that lie together in memory.
struct RowSpan {
  std::span<const std::uint32_t> owners;  ///< The slot of each row; 0 for a resource.
  const void* values = nullptr;           ///< An array of the pool's type, which stays as it is until the save ends.
  bool owners_lasting = false;            ///< The owners stay that long too, and not only until the next span.
  bool owners_checked = false;            ///< They are alive and each has one row, so ecsnap need not look.
};

/// One entity's row.
struct FoundRow {
  std::size_t place = 0;  ///< It grows with the order of the pool.
  const void* value = nullptr;
};

/// One pool of a world that is being saved.
struct PoolView {
  std::optional<TypeId> type;  ///< Empty where the store cannot tell.
  std::size_t size = 0;        ///< The number of rows.
  /// Gives at least one row, starting with `first`. Rows are asked for in order, perhaps more than once.
  std::function<RowSpan(std::size_t first)> rows = {};
  std::string_view instance = {};
  bool resource = false;
  std::span<const std::uint32_t> holes = {};  ///< As in `PoolInfo`.
  std::string_view name = {};                 ///< For the error, where there is no `type`.
  const detail::KeptData* kept = nullptr;     ///< Set by ecsnap alone, for the unknown pools of a `World`.
  std::string_view advice = {};               ///< For the same error: the call that would save the pool.
  /// For `pools_by_entity`: gives the row of a live entity, if it has one.
  std::function<std::optional<FoundRow>(Entity)> find = {};
};

/// The size of a pool that is about to be loaded.
struct PoolSize {
  std::uint64_t places = 0;  ///< Rows and holes.
  std::uint64_t value_size = 0;
  std::uint64_t slot_count = 0;  ///< Every owner is below it.
};

/// What a commit in place changes in one pool. Each list is of slots, and a resource has slot 0.
struct PoolChange {
  PoolRef pool;
  std::span<const std::uint32_t> owners;  ///< Of every row that the pool has afterwards, in order.
  std::span<const std::uint32_t> holes;   ///< As in `PoolInfo`, afterwards.
  /// The rows that are new or have another value, in ascending order. The staged world may lack any other.
  std::span<const std::uint32_t> differing;
  std::span<const std::uint32_t> removed;  ///< The rows that go, though their entities stay.
};

/// How the live world differs from the staged one. The store ends with the staged world's table of entities.
struct InPlace {
  std::span<const Entity> created;
  std::span<const Entity> destroyed;  ///< Their rows go too. A created entity may take the slot of one of them.
  /// A pool that is not listed is treated as in any commit: it is emptied, unless it is transient.
  std::span<const PoolChange> pools;

  /// Gives the change of a pool, or null if it is not listed.
  [[nodiscard]] const PoolChange* find(const PoolRef& pool) const noexcept;
};

/// A row that a merge removes. The entity is null for a resource.
struct RemovedRow {
  PoolRef pool;
  Entity entity;
};

/// What a merge does beyond adding entities. A target may be alive already, and the staged world may have resources.
/// A staged value then takes the place of the one that is there.
struct MergeEdits {
  std::span<const Entity> created;  ///< The targets that are new, in order. They are made before any is destroyed.
  std::span<const Entity> destroyed;
  std::span<const RemovedRow> removed;  ///< The store may lack some of them.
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
  /// The annex is about to get rows, which go with their entities by slot and generation. If the store's generations
  /// can wrap, it must from now on call the annex's `remove_all` for each entity that it destroys.
  bool annex_gains_rows = false;
  /// Set for `commit`, and only for an adapter that `applies_in_place`, if no other rows than these may be touched.
  const InPlace* in_place = nullptr;
  /// Set in a merge, and only for an adapter that `merges_edits`.
  const MergeEdits* edits = nullptr;
  /// Behind `charge` and `warn`. Set by ecsnap alone.
  detail::Budget* budget = nullptr;
  std::vector<std::string>* warnings = nullptr;

  /// Counts memory that `memory_for` cannot foresee, such as that of each archetype. Fails if the call's limit is
  /// passed, so it belongs in `prepare`.
  [[nodiscard]] Result<void> charge(std::uint64_t bytes) const;
  /// Adds to `LoadResult::warnings`.
  void warn(std::string text) const;
  /// Says whether entities that are alive on both sides keep their transient components. In place they do in a load
  /// too, since no hook would make them again.
  [[nodiscard]] bool keeps_transients() const noexcept { return operation != Operation::load || in_place != nullptr; }
  /// Gives the live handle of a staged entity.
  [[nodiscard]] Entity target(Entity staged) const noexcept {
    return operation == Operation::merge ? targets[staged.index] : staged;
  }
};

namespace detail {

struct AdapterAccess {
  template <class Adapter>
  static void mark_as_brief(Adapter& adapter) noexcept {
    static_cast<IWorldAdapter&>(adapter).brief_object_ = std::as_bytes(std::span(std::addressof(adapter), 1));
  }
  /// Whether the annex is a member of an adapter that ends with the call.
  static bool has_brief_annex(IWorldAdapter& adapter) {
    const std::span<const std::byte> whole = adapter.brief_object_;
    const void* annex = &adapter.annex();
    const std::less<const void*> before;
    return !before(annex, whole.data()) && before(annex, whole.data() + whole.size());
  }
};

class WorldAdapter final : public IWorldAdapter {
 public:
  explicit WorldAdapter(World* world) noexcept : world_(world) {}

  Result<const EntityTable*> entities(EntityTable& /*room*/) override { return &world_->entities(); }
  Result<void> pools(const ComponentRegistry& components, std::vector<PoolView>& out) override;
  void* find(const ComponentRegistry& components, const PoolRef& key, Entity entity) override;
  bool holds(const ComponentRegistry& /*components*/, const PoolRef& /*key*/) override { return true; }
  Result<void> prepare(World& staged, const Commit& how) override;
  /// A merge that fails is undone. A load that is prepared fails only where an assignment of the user's throws, and
  /// then says itself whether the world has changed.
  Result<void> commit(World& staged, const Commit& how) override;
  World& annex() override { return *world_; }
  Context native() override { return world_; }
  AdapterCapabilities capabilities() override {
    return {.commits_atomically = true,
            .applies_in_place = true,
            .is_own_annex = true,
            .finds_by_entity = true,
            .merges_edits = true};
  }
  Entity resolve(Entity reference) override { return world_->entities().resolve(reference); }
  Result<void> pools_by_entity(const ComponentRegistry& components, std::vector<PoolView>& out) override;
  PoolNews news_of(const ComponentRegistry& components, TypeId type, std::vector<Entity>& changed) override;

  Result<void> find_gaps(const ComponentRegistry& components, std::vector<Error>& gaps) override;

 private:
  Result<void> update_staying(WorldState& next, const Commit& how);
  Result<void> edit_in_place(WorldState& next, const Commit& how);
  void replace(WorldState& next, const Commit& how);
  Result<void> append(WorldState& added, const Commit& how);

  World* world_;
};

[[nodiscard]] PoolView view_of(const Pool& pool);
/// Gives the name of a pool that nothing can save, and the call that mends that.
[[nodiscard]] std::string dropped_name(const PoolView& view);
[[nodiscard]] std::string advice_for(const PoolView& view, const ComponentRegistry& components);
[[nodiscard]] std::string advice_for_undescribed(const Component& component);

/// Gives the pool of `pools` that takes the rows of `like`, which is made if need be.
Pool& assure_like(PoolSet& pools, const Pool& like);
/// Says whether the rows of two pools can be written as one pool. A schema of format 1.0 has no hints to disagree with.
[[nodiscard]] bool same_layout(const PoolInfo& a, const PoolInfo& b);

}  // namespace detail
}  // namespace ecsnap
