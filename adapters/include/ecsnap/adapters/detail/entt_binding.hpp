// The little that the adapter has to do with a component's own type.
#pragma once

#include "ecsnap/adapters/detail/entt_entities.hpp"

namespace ecsnap {

/// When a load fills the pools of a type.
enum class FillOrder : std::uint8_t {
  normal,
  early,  ///< Before any listener of another type runs, for listeners that read it.
  late,   ///< After all others, for a type whose group observes a pool that another group owns.
};

/// The argument of `bind<entt::registry>`. A bound type is saved from its default pool and from `ctx()`.
struct EnttOptions {
  /// More pools and `ctx()` variables of the type, whose ids are `entt::hashed_string`s of these. EnTT keeps no names.
  std::vector<std::string> names = {};
  FillOrder fill = FillOrder::normal;
};

namespace entt_adapter {

template <class Registry>
class EnttBinding {
 public:
  using Id = typename Registry::entity_type;
  using Set = typename Registry::common_type;

  EnttBinding(const entt::type_info& type_info, EnttOptions bound) : info(type_info), options(std::move(bound)) {
    places.emplace_back("", info.hash());
    for (const std::string& name : options.names)
      if (!name.empty() && !id_of(name))
        places.emplace_back(name, entt::hashed_string::value(name.data(), name.size()));
  }
  virtual ~EnttBinding() = default;

  /// Empty for a name that was not bound, so that no file can choose a pool.
  [[nodiscard]] std::optional<entt::id_type> id_of(std::string_view instance) const {
    for (const auto& [name, id] : places)
      if (name == instance) return id;
    return std::nullopt;
  }

  /// The values from a position to the end of its page, and how many those are.
  [[nodiscard]] virtual std::pair<const void*, std::size_t> page(const Set& pool, std::size_t position) const = 0;
  /// Makes the pool if need be, and says whether anything listens for new rows.
  virtual bool has_listeners(Registry& registry, entt::id_type id) const = 0;
  /// Whether something listens for both new and removed rows, as every group does.
  virtual bool watched(Registry& registry, entt::id_type id) const = 0;
  [[nodiscard]] virtual bool owned(const Registry& registry) const = 0;
  /// Moves the values in, in order: into the holes if `in_holes`, and otherwise at the end.
  virtual void fill(Registry& registry, entt::id_type id, std::span<const Id> owners, void* values,
                    bool in_holes) const = 0;
  [[nodiscard]] virtual const void* variable(const Registry& registry, entt::id_type id) const = 0;
  /// Assigns to the variable that is there, so that pointers to it stay good. Null erases it.
  virtual void set_variable(Registry& registry, entt::id_type id, void* value) const = 0;

  const entt::type_info& info;
  EnttOptions options;
  std::vector<std::pair<std::string, entt::id_type>> places;
};

template <class Registry, class T>
class TypedEnttBinding final : public EnttBinding<Registry> {
  using Base = EnttBinding<Registry>;
  using Id = typename Base::Id;
  using Storage = typename Registry::template storage_for_type<T>;
  static constexpr std::size_t page_size = page_size_of<T, Id>;
  static_assert(page_size != 0 || std::is_empty_v<T>,
                "ecsnap: EnTT stores no values of this type, and it is not empty");

 public:
  explicit TypedEnttBinding(EnttOptions bound = {}) : Base(entt::type_id<T>(), std::move(bound)) {}

  std::pair<const void*, std::size_t> page([[maybe_unused]] const typename Base::Set& pool,
                                           [[maybe_unused]] std::size_t position) const override {
    if constexpr (page_size == 0) {
      alignas(T) static std::byte no_values[1024 * sizeof(T)];
      return {no_values, 1024};
    } else {
      const auto page = static_cast<const Storage&>(pool).raw()[position / page_size];
      return {std::to_address(page) + position % page_size, page_size - position % page_size};
    }
  }

  bool has_listeners(Registry& registry, entt::id_type id) const override {
    [[maybe_unused]] Storage& pool = registry.template storage<T>(id);
    if constexpr (requires { pool.on_construct(); }) return !pool.on_construct().empty();
    return false;
  }

  bool watched(Registry& registry, entt::id_type id) const override {
    [[maybe_unused]] Storage& pool = registry.template storage<T>(id);
    if constexpr (requires { pool.on_destroy(); }) return !pool.on_construct().empty() && !pool.on_destroy().empty();
    return false;
  }

  bool owned(const Registry& registry) const override { return registry.template owned<T>(); }

  // Flattened, because EnTT inserts through several small calls that a large source file would not inline.
  ECSNAP_FLATTEN void fill(Registry& registry, entt::id_type id, std::span<const Id> owners, void* values,
                           bool in_holes) const override {
    Storage& pool = registry.template storage<T>(id);
    [[maybe_unused]] T* next = static_cast<T*>(values);
    pool.reserve(pool.size() + (in_holes ? 0 : owners.size()));
    if constexpr (page_size == 0) {
      if (!in_holes) return pool.insert(owners.begin(), owners.end());
      for (const Id owner : owners) pool.emplace(owner);
    } else {
      if (!in_holes) return void(pool.insert(owners.begin(), owners.end(), std::make_move_iterator(next)));
      for (const Id owner : owners) pool.emplace(owner, std::move(*next++));
    }
  }

  const void* variable(const Registry& registry, entt::id_type id) const override {
    return registry.ctx().template find<T>(id);
  }

  void set_variable(Registry& registry, entt::id_type id, void* value) const override {
    T* present = registry.ctx().template find<T>(id);
    if (value == nullptr) {
      registry.ctx().template erase<T>(id);
    } else if (present != nullptr) {
      move_into(*present, *static_cast<T*>(value));
    } else {
      registry.ctx().insert_or_assign(id, std::move(*static_cast<T*>(value)));
    }
  }
};

}  // namespace entt_adapter
}  // namespace ecsnap
