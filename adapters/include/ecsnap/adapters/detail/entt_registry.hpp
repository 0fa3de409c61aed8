// What is compiled once for each type of registry.
#pragma once

#include "ecsnap/adapters/detail/entt_types.hpp"
#include "ecsnap/snapshots/built_ins.hpp"

namespace ecsnap::entt_adapter {

template <class Id>
constexpr IdLayout layout_of() noexcept {
  using Traits = entt::entt_traits<Id>;
  static_assert(Traits::version_mask != 0 && Traits::version_mask <= UINT32_MAX && Traits::entity_mask <= UINT32_MAX,
                "ecsnap: an identifier needs a version, and at most 32 bits each for it and for its index");
  return {sizeof(Id), static_cast<std::uint32_t>(Traits::entity_mask),
          static_cast<std::uint32_t>(Traits::version_mask)};
}
template <class Id>
inline constexpr IdLayout id_layout = layout_of<Id>();

template <class Registry>
const RegistryFacts& facts_of() {
  using Id = typename Registry::entity_type;
  static_assert(sizeof(Id) == sizeof(typename entt::entt_traits<Id>::entity_type) && std::is_trivially_copyable_v<Id>,
                "ecsnap: an identifier must hold its number and nothing else");
  static const RegistryFacts facts{
      TypeId::of<Registry>(),
      ECSNAP_DETAIL_ENTT,
      id_layout<Id>,
      entt::entt_traits<Id>::page_size,
      ENTT_PACKED_PAGE,
      reactive_hash(),
      can_skip_indices,
      can_drop_pools,
      [](std::string_view name) -> std::uint64_t { return entt::hashed_string::value(name.data(), name.size()); }};
  return facts;
}

template <class Registry>
EnttState& state_of(Registry& typed) {
  auto& variables = RegistryLayout<Registry>::of(typed).variables;
  auto found = variables.find(entt::type_hash<EnttState>::value());
  if (found == variables.end())
    found =
        variables
            .insert_or_assign(entt::type_hash<EnttState>::value(), entt::basic_any<0>(std::in_place_type<EnttState>))
            .first;
  return *static_cast<EnttState*>(const_cast<void*>(std::as_const((*found).second).data()));
}

template <class Registry>
void note_news(Registry& typed, typename Registry::entity_type id) {
  state_of(typed).note_news(id_layout<typename Registry::entity_type>.to_entity(entt::to_integral(id)));
}

template <class Registry>
class TypedRegistry final : public IRegistry {
  using Id = typename Registry::entity_type;
  using Set = typename Registry::common_type;
  using Entities = entt::basic_storage<Id, Id, typename Registry::allocator_type>;
  static constexpr IdLayout ids = id_layout<Id>;

 public:
  explicit TypedRegistry(Registry& typed)
      : IRegistry(facts_of<Registry>(), std::addressof(typed)),
        typed_(typed),
        members_(RegistryLayout<Registry>::of(typed)),
        entities_(typed.template storage<Id>()),
        staged_(typed.get_allocator()) {}

  Context native() const override { return std::addressof(typed_); }
  const Binding* built_in_binding(TypeId type) const override {
    if (type == TypeId::of<SceneParent>()) return &built_in<SceneParent>();
    if (type == TypeId::of<SceneName>()) return &built_in<SceneName>();
    if (type == TypeId::of<SceneTags>()) return &built_in<SceneTags>();
    return type == TypeId::of<SceneInactive>() ? &built_in<SceneInactive>() : nullptr;
  }

  std::size_t pool_count() const override { return members_.pools.size(); }
  Entry pool_at(std::size_t number) const override { return pool_entry(at(members_.pools, number)); }
  Entry pool(std::uint64_t id) const override {
    const auto found = members_.pools.find(static_cast<entt::id_type>(id));
    return found == members_.pools.end() ? Entry{} : pool_entry(*found);
  }
  void drop_pool(std::uint64_t id) override { entt_adapter::drop_pool(typed_, static_cast<entt::id_type>(id)); }

  std::size_t variable_count() const override { return members_.variables.size(); }
  Entry variable_at(std::size_t number) const override { return variable_entry(at(members_.variables, number)); }
  Entry variable(std::uint64_t id) const override {
    const auto found = members_.variables.find(static_cast<entt::id_type>(id));
    return found == members_.variables.end() ? Entry{} : variable_entry(*found);
  }
  void put_variable(std::uint64_t id, const TypeOps& ops, const RegisteredType& type, void* value) override {
    entt::basic_any<0> made;
    ops.make_variable(&made, type, value);
    members_.variables.insert_or_assign(static_cast<entt::id_type>(id), std::move(made));
  }
  void erase_variable(std::uint64_t id) override { members_.variables.erase(static_cast<entt::id_type>(id)); }
  const EnttState* find_state() const override {
    return static_cast<const EnttState*>(variable(entt::type_hash<EnttState>::value()).object);
  }
  EnttState& make_state() override { return state_of(typed_); }

  std::size_t group_count() const override { return members_.groups.size(); }
  const void* group_handler(std::size_t number) const override { return at(members_.groups, number).second.get(); }
  bool group_owns(std::size_t number, std::uint64_t type) const override {
    return owns(*at(members_.groups, number).second, static_cast<entt::id_type>(type));
  }

  IdSpan owners(const void* set) const override { return {of(set).data(), of(set).size()}; }
  const void* sparse_page(const void* set, std::size_t number) const override {
    const auto& pages = SetLayout<Set>::of(of(set)).sparse;
    return number < pages.size() ? std::to_address(pages[number]) : nullptr;
  }
  bool deletes_in_place(const void* set) const override { return of(set).policy() == entt::deletion_policy::in_place; }
  std::size_t first_hole(const void* set) const override { return entt_adapter::first_hole(of(set)); }
  std::size_t place_of(const void* set, std::uint64_t id) const override {
    return of(set).contains(id_of<Id>(id)) ? of(set).index(id_of<Id>(id)) : SIZE_MAX;
  }
  void reserve(void* set, std::size_t places) override { of(set).reserve(places); }
  void clear(void* set) override { of(set).clear(); }
  void remove(void* set, IdSpan removed) override {
    for (std::size_t i = 0; i < removed.size; ++i) of(set).remove(static_cast<const Id*>(removed.data)[i]);
  }
  void compact(void* set) override { of(set).compact(); }
  void swap_rows(void* set, std::uint64_t id, std::uint64_t other) override {
    of(set).swap_elements(id_of<Id>(id), id_of<Id>(other));
  }
  void* make_owners(void* set, std::size_t count) override {
    auto& packed = SetLayout<Set>::of(of(set)).packed;
    packed.resize(count);
    return packed.data();
  }
  void enter_owners(void* set) override { SetLayout<Set>::of(of(set)).enter_packed(); }
  void chain_holes(void* set, std::size_t places, std::span<const std::uint32_t> holes) override {
    SetLayout<Set>::of(of(set)).chain_holes(places, holes);
  }

  IdSpan entities() const override { return {entities_.data(), entities_.size()}; }
  std::size_t live_count() const override { return entt_adapter::live_count(entities_); }
  void* entity_set() const override { return static_cast<Set*>(&entities_); }
  Signals entity_signals() const override { return signals_in<Registry>(typed_.template storage<Id>()); }
  bool alive(std::uint64_t id) const override { return typed_.valid(id_of<Id>(id)); }
  std::uint32_t version_of(std::uint32_t index) const override { return entities_.current(id_of<Id>(index)); }
  std::uint32_t next_unused(std::uint32_t index) const override {
    while (index < ids.index_mask && has_index(index)) ++index;
    return index;
  }
  std::uint32_t index_end() const override {
    auto end = static_cast<std::uint32_t>(entities_.extent() < ids.index_mask ? entities_.extent() : ids.index_mask);
    while (end != 0 && !has_index(end - 1)) --end;
    return end;
  }
  void* begin_staged_entities() override {
    staged_.clear();
    return static_cast<Set*>(&staged_);
  }
  void end_staged_entities(std::size_t live, std::uint32_t cursor) override {
    set_live_count(staged_, live);
    if (cursor != 0) entt_adapter::skip_to(staged_, id_of<Id>(cursor));
  }
  void clear_entities() override { entities_.clear(); }
  void destroy(std::uint64_t id) override { typed_.destroy(id_of<Id>(id)); }
  void take_staged_entities() override { move_entities(entities_, staged_); }
  void add_live(IdSpan added) override { add(entities_, added); }
  void add_dead(IdSpan added) override {
    const std::size_t live = live_count();
    set_live_count(entities_, entities_.size());
    const adapter_support::ScopeExit end([&] { set_live_count(entities_, live); });
    add(entities_, added);
  }
  void skip_to(std::uint32_t cursor) override { entt_adapter::skip_to(entities_, id_of<Id>(cursor)); }
  void watch_destruction() override {
    auto& storage = typed_.template storage<Id>();
    if constexpr (requires { storage.on_destroy(); }) storage.on_destroy().template connect<&on_destroyed>();
  }

 private:
  template <class T>
  const Binding& built_in() const {
    static const Binding binding(facts.type, OpsOf<Registry, T>::ops());
    return binding;
  }

  static Set& of(const void* set) noexcept { return *static_cast<Set*>(const_cast<void*>(set)); }
  template <class Table>
  static auto at(Table& table, std::size_t number) {
    return table.begin()[static_cast<std::ptrdiff_t>(number)];
  }
  template <class Item>
  static Entry pool_entry(const Item& item) {
    return {item.second.get(), item.first, info_of(*item.second).hash(), info_of(*item.second).name()};
  }
  template <class Item>
  static Entry variable_entry(const Item& item) {
    auto& any = const_cast<entt::basic_any<0>&>(item.second);
    return {const_cast<void*>(std::as_const(any).data()), item.first, info_of(any).hash(), info_of(any).name(),
            any.data() == nullptr};
  }

  bool has_index(std::uint32_t index) const { return version_of(index) != ids.version_mask; }
  static void add(Entities& storage, IdSpan added) {
    for (std::size_t i = 0; i < added.size; ++i) make_entity(storage, static_cast<const Id*>(added.data)[i]);
  }
  static void on_destroyed(Registry& typed, Id entity) {
    state_of(typed).forget_kept_rows(ids.to_entity(entt::to_integral(entity)));
  }

  Registry& typed_;
  RegistryLayout<Registry>& members_;
  Entities& entities_;  // Without its signals.
  Entities staged_;
};

template <class Registry>
class EnttAdapter final : public Adapter {
 public:
  template <class Store>
  requires std::is_convertible_v<const Store*, const Registry*>
  explicit EnttAdapter(const Store& store)
      : Adapter(new TypedRegistry<Registry>(const_cast<Store&>(store)),
                {TypeId::of<Store>(), std::addressof(store),
                 sizeof(Store) - sizeof(Registry) - (std::is_polymorphic_v<Store> ? sizeof(void*) : 0)}) {}

  template <class T>
  static void bind(BindingSlot slot) {
    bind(slot, OpsOf<Registry, T>::ops(), nullptr);
  }
  template <class T>
  static void bind(BindingSlot slot, const EnttOptions& options) {
    bind(slot, OpsOf<Registry, T>::ops(), &options);
  }

 private:
  static void bind(BindingSlot slot, const TypeOps& ops, const EnttOptions* options) {
    static_assert(EntityHandle<typename Registry::entity_type>,
                  "ecsnap: specialise EntityTraits for the identifier, from EnttEntityTraits");
    // A pool that a plugin makes has its virtual functions there, and nothing says when the last such pool has gone.
    BindingSlot::keep_code_loaded();
    add_binding(slot, facts_of<Registry>(), ops, options);
  }
};

}  // namespace ecsnap::entt_adapter
