// Where the two halves of the EnTT adapter meet. The templates that a game compiles do only what needs EnTT's types,
// and the compiled half has the logic. A `set` is a pool, as the registry's `common_type`.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ecsnap/adapters/detail/entt_ids.hpp"
#include "ecsnap/adapters/entt_options.hpp"
#include "ecsnap/core/adapter.hpp"

namespace ecsnap::entt_adapter {

/// A copy of one `entt::delegate`.
struct Listener {
  const void* instance;
  std::array<std::byte, 2 * sizeof(void*)> delegate;
};

/// Reaches the listeners of a signal.
struct SignalOps {
  std::size_t (*size)(void* signal);
  Listener (*at)(void* signal, std::size_t place);
  /// Keeps the memory.
  void (*clear)(void* signal);
  void (*add)(void* signal, const Listener& listener);
  void (*call)(const Listener& listener, void* registry, std::uint64_t id);
  /// Gives a listener, with this instance, that calls `EnttState::note_news`.
  Listener (*news_listener)(const void* instance);
};

/// Those of one pool. `ops` is null for a pool that has none.
struct Signals {
  const SignalOps* ops = nullptr;
  void* construction = nullptr;
  void* update = nullptr;
  void* destruction = nullptr;
};

/// A non-owning group. Both are null if the registry does not have it.
struct GroupRef {
  void* members = nullptr;  ///< A set.
  const void* handler = nullptr;
};

/// The little that the adapter has to do with a component's own type. A `GroupOrder` has only `hash` and `group`.
struct TypeOps {
  std::uint64_t hash = 0;     ///< EnTT's own for the type, which is also the id of its default pool.
  std::size_t page_size = 0;  ///< 0 where EnTT stores no values.
  void* (*assure)(void* registry, std::uint64_t id) = nullptr;
  const void* (*page)(const void* set, std::size_t number) = nullptr;
  /// Moves the values in, in order: into the holes if `in_holes`, and otherwise at the end. Null where EnTT has no
  /// way to make a value.
  void (*fill)(void* set, IdSpan owners, void* values, bool in_holes) = nullptr;
  Signals (*signals_of)(void* set) = nullptr;
  /// Moves a value into an empty `entt::any`.
  void (*make_variable)(void* any, const RegisteredType& type, void* value) = nullptr;
  GroupRef (*group)(void* registry, bool make) = nullptr;
  /// The values are trivially copyable and the pool is EnTT's own kind, so filling it runs no code of the game's.
  bool takes_bytes = false;
};

/// What is the same for every registry of one type.
struct RegistryFacts {
  TypeId type;
  int version;  ///< Of EnTT, such as 316.
  IdLayout ids;
  std::size_t sparse_page;
  std::size_t packed_page;
  std::uint64_t reactive;  ///< The hash of `entt::reactive`, or 0.
  bool can_skip_indices;
  bool can_drop_pools;
  std::uint64_t (*hash_name)(std::string_view name);
};

/// A type's place in registries of one type.
struct Binding {
  Binding(TypeId its_registry, const TypeOps& its_ops) noexcept;
  Binding(const Binding& other);
  Binding& operator=(const Binding&) = delete;
  ~Binding();

  TypeId registry;
  TypeOps ops;
  EnttOptions options;
  std::vector<std::uint64_t> ids;  ///< Of each of `options.names`.
};

/// `options` may be null.
void add_binding(BindingSlot slot, const RegistryFacts& registry, const TypeOps& ops, const EnttOptions* options);

/// Gives a copy of the text, with a zero after it, that lasts until the program ends. Equal texts share one.
[[nodiscard]] const void* lasting_text(std::string_view bytes);

/// What ecsnap keeps in a registry's `ctx()`.
struct EnttState {
  /// An object outside the registry that is one of its resources.
  struct Outside {
    TypeId type;
    std::string name;
    void* object;
  };

  EnttState();
  EnttState(const EnttState&) = delete;
  EnttState& operator=(const EnttState&) = delete;
  ~EnttState();

  /// A null object lets go of the one that is there. Gives false if there was none.
  bool bind(TypeId type, std::string_view name, void* object);
  /// Versions wrap, so the generation alone would let a kept row pass to a later entity.
  void forget_kept_rows(Entity destroyed);
  void note_news(Entity changed) noexcept;

  World annex;
  /// Where fresh ids start. An index below it that the storage lacks is retired; any other is a gap, still to be used.
  std::uint32_t first_fresh = 0;
  std::vector<Entity> retired;  ///< Those whose generation is not 0.
  /// The last merge left no gap below this index, and this many slots in the storage.
  std::uint32_t no_gap_below = 0;
  std::size_t slots_then = 0;
  std::vector<Outside> outside;
  bool loading = false;
  std::vector<Entity> news;   ///< For `news_of`.
  std::size_t most_news = 0;  ///< A list as long as this has lost some.
};

/// A pool or a `ctx()` variable. `object` is null if there is none.
struct Entry {
  void* object = nullptr;
  std::uint64_t id = 0;
  std::uint64_t type = 0;
  std::string_view type_name = {};
  bool is_const = false;  ///< A variable that refers to a const object.
};

/// One registry, without EnTT's types. Only the calls that are not const change it.
class IRegistry {
 public:
  IRegistry(const RegistryFacts& its_facts, void* its_registry) noexcept : facts(its_facts), registry(its_registry) {}
  IRegistry(const IRegistry&) = delete;
  IRegistry& operator=(const IRegistry&) = delete;
  virtual ~IRegistry();

  [[nodiscard]] virtual Context native() const = 0;
  /// Null unless the type is one of the scene's.
  [[nodiscard]] virtual const Binding* built_in_binding(TypeId type) const = 0;

  /// Pools are numbered in the order in which they were made.
  [[nodiscard]] virtual std::size_t pool_count() const = 0;
  [[nodiscard]] virtual Entry pool_at(std::size_t number) const = 0;
  [[nodiscard]] virtual Entry pool(std::uint64_t id) const = 0;
  virtual void drop_pool(std::uint64_t id) = 0;

  [[nodiscard]] virtual std::size_t variable_count() const = 0;
  [[nodiscard]] virtual Entry variable_at(std::size_t number) const = 0;
  [[nodiscard]] virtual Entry variable(std::uint64_t id) const = 0;
  virtual void put_variable(std::uint64_t id, const TypeOps& ops, const RegisteredType& type, void* value) = 0;
  virtual void erase_variable(std::uint64_t id) = 0;
  [[nodiscard]] virtual const EnttState* find_state() const = 0;
  virtual EnttState& make_state() = 0;

  [[nodiscard]] virtual std::size_t group_count() const = 0;
  /// Gives the instance of the group's listeners.
  [[nodiscard]] virtual const void* group_handler(std::size_t number) const = 0;
  [[nodiscard]] virtual bool group_owns(std::size_t number, std::uint64_t type) const = 0;

  /// With the tombstones.
  [[nodiscard]] virtual IdSpan owners(const void* set) const = 0;
  /// Null where the set has no such page. The entry of an index is null, or else has its version and its place.
  [[nodiscard]] virtual const void* sparse_page(const void* set, std::size_t number) const = 0;
  [[nodiscard]] virtual bool deletes_in_place(const void* set) const = 0;
  /// The place of the hole that an in-place pool fills next, or one past its end if it has none.
  [[nodiscard]] virtual std::size_t first_hole(const void* set) const = 0;
  /// `SIZE_MAX` if the set lacks it.
  [[nodiscard]] virtual std::size_t place_of(const void* set, std::uint64_t id) const = 0;
  virtual void reserve(void* set, std::size_t places) = 0;
  virtual void clear(void* set) = 0;
  virtual void remove(void* set, IdSpan ids) = 0;
  virtual void compact(void* set) = 0;
  virtual void swap_rows(void* set, std::uint64_t id, std::uint64_t other) = 0;
  /// Gives an empty set this many owners, which the caller writes. Only `enter_owners` may be called on it next.
  [[nodiscard]] virtual void* make_owners(void* set, std::size_t count) = 0;
  /// Signals nothing, and makes no values. If it throws, the set has only some of the owners.
  virtual void enter_owners(void* set) = 0;
  /// Gives a pool that deletes in place this many places. `holes` is all that have no row, in the order of their reuse.
  virtual void chain_holes(void* set, std::size_t places, std::span<const std::uint32_t> holes) = 0;

  /// The live ones, and then the dead ones in the order of their reuse.
  [[nodiscard]] virtual IdSpan entities() const = 0;
  [[nodiscard]] virtual std::size_t live_count() const = 0;
  [[nodiscard]] virtual void* entity_set() const = 0;
  [[nodiscard]] virtual Signals entity_signals() const = 0;
  [[nodiscard]] virtual bool alive(std::uint64_t id) const = 0;
  /// That of a tombstone for an index that the storage lacks.
  [[nodiscard]] virtual std::uint32_t version_of(std::uint32_t index) const = 0;
  /// The lowest index from `index` on that the storage lacks.
  [[nodiscard]] virtual std::uint32_t next_unused(std::uint32_t index) const = 0;
  /// One past the highest index.
  [[nodiscard]] virtual std::uint32_t index_end() const = 0;
  /// Gives an empty entity storage that no registry knows, as a set.
  [[nodiscard]] virtual void* begin_staged_entities() = 0;
  /// Says how many of that set's ids are alive, and where fresh ids start.
  virtual void end_staged_entities(std::size_t live, std::uint32_t cursor) = 0;
  virtual void clear_entities() = 0;
  virtual void destroy(std::uint64_t id) = 0;
  // These four signal nothing.
  virtual void take_staged_entities() = 0;
  virtual void add_live(IdSpan ids) = 0;
  /// They are reused last.
  virtual void add_dead(IdSpan ids) = 0;
  /// Moves the cursor of fresh ids forward.
  virtual void skip_to(std::uint32_t cursor) = 0;
  /// From now on tells the state of each entity that is destroyed.
  virtual void watch_destruction() = 0;

  const RegistryFacts& facts;
  void* const registry;
};

/// The object that was passed as the world, if its class adds members to the registry.
struct Derived {
  TypeId type;
  const void* object;
  std::size_t added_bytes;
};

/// The adapter itself. Only `prepare` and `commit` change the registry, and ecsnap calls neither on a const one.
class Adapter : public IWorldAdapter {
 public:
  /// Takes `registry`, which was made with `new`.
  Adapter(IRegistry* registry, const Derived& derived);
  Adapter(Adapter&& other) noexcept;
  ~Adapter() override;

  Result<const EntityTable*> entities(EntityTable& room) override;
  Result<void> pools(const ComponentRegistry& components, std::vector<PoolView>& out) override;
  void* find(const ComponentRegistry& components, const PoolRef& key, Entity entity) override;
  bool holds(const ComponentRegistry& components, const PoolRef& key) override;
  [[nodiscard]] std::uint64_t memory_for(const PoolSize& size) const override;
  Result<void> prepare(World& staged, const Commit& how) override;
  Result<void> commit(World& staged, const Commit& how) override;
  World& annex() override;
  Context native() override;
  Result<NextIds> next_ids(std::size_t count, EntityTable& room) override;
  Result<void> find_gaps(const ComponentRegistry& components, std::vector<Error>& gaps) override;
  AdapterCapabilities capabilities() override;
  void use_threads(const Threads& threads) noexcept override;
  Entity resolve(Entity reference) override;
  Result<void> pools_by_entity(const ComponentRegistry& components, std::vector<PoolView>& out) override;
  PoolNews news_of(const ComponentRegistry& components, TypeId type, std::vector<Entity>& changed) override;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace ecsnap::entt_adapter
