// The worlds that a call is given. These parameter types convert from what users have, and last only for the call.
#pragma once

#include <map>
#include <memory>
#include <type_traits>

#include "ecsnap/core/adapter.hpp"
#include "ecsnap/snapshots/location.hpp"

namespace ecsnap {

class ConstWorldRef;
struct NamedWorld;
class Worlds;

namespace detail {

template <class Store>
concept Adapted = requires {
  typename AdapterFor<Store>::type;
};

/// A store that a C library gives out by pointer says so with `static constexpr bool by_pointer = true`.
template <class Store>
concept AdaptedByPointer = AdapterFor<std::remove_const_t<Store>>::by_pointer;

[[nodiscard]] IWorldAdapter& adapter_of(const ConstWorldRef& world);
/// What hooks see.
[[nodiscard]] Context native_of(const ConstWorldRef& world);
/// Replaces `all` with them, in the order of their names.
void list_worlds(const Worlds& worlds, std::vector<NamedWorld>& all);

}  // namespace detail

/// A world to read: a `World`, an adapter, or a store that `AdapterFor` knows.
class ConstWorldRef {
 public:
  ConstWorldRef(const World& world) noexcept : world_(const_cast<World*>(&world)), const_(true) {}
  ConstWorldRef(World& world) noexcept : world_(&world) {}
  ConstWorldRef(IWorldAdapter& adapter) noexcept : other_(&adapter) {}
  ConstWorldRef(IWorldAdapter&& adapter) noexcept : other_(&adapter) {}
  template <class Store>
  requires detail::Adapted<std::remove_const_t<Store>> ConstWorldRef(Store& store)
  noexcept
      : store_(&store),
        adapt_([](const void* one) -> std::shared_ptr<IWorldAdapter> {
          auto made = std::make_shared<typename AdapterFor<std::remove_const_t<Store>>::type>(
              *static_cast<Store*>(const_cast<void*>(one)));
          detail::AdapterAccess::mark_as_brief(*made);
          return made;
        }),
        const_(std::is_const_v<Store>) {}
  /// The pointer must not be null.
  template <detail::AdaptedByPointer Store>
  ConstWorldRef(Store* store) noexcept : ConstWorldRef(*store) {}

 private:
  friend IWorldAdapter& detail::adapter_of(const ConstWorldRef& world);
  friend Context detail::native_of(const ConstWorldRef& world);

  mutable detail::WorldAdapter world_{nullptr};
  IWorldAdapter* other_ = nullptr;
  const void* store_ = nullptr;
  std::shared_ptr<IWorldAdapter> (*adapt_)(const void*) = nullptr;
  mutable std::shared_ptr<IWorldAdapter> made_;  // Inside the call, where a failure to allocate becomes an error.
  bool const_ = false;
};

/// A world to change.
class WorldRef : public ConstWorldRef {
 public:
  WorldRef(World& world) noexcept : ConstWorldRef(world) {}
  WorldRef(IWorldAdapter& adapter) noexcept : ConstWorldRef(adapter) {}
  WorldRef(IWorldAdapter&& adapter) noexcept : ConstWorldRef(adapter) {}
  template <detail::Adapted Store>
  requires(!std::is_const_v<Store>) WorldRef(Store& store)
  noexcept : ConstWorldRef(store) {}
  template <detail::AdaptedByPointer Store>
  requires(!std::is_const_v<Store>) WorldRef(Store* store)
  noexcept : ConstWorldRef(store) {}
};

/// Several worlds by name, for one file. A load creates them.
using Model = std::map<std::string, World, std::less<>>;

struct NamedWorld {
  std::string_view name;
  ConstWorldRef world;
};

/// What a save takes: one world, a `Model`, or a list such as `{{"earth", earth}, {"moon", registry}}`.
class Worlds {
 public:
  template <std::convertible_to<ConstWorldRef> One>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): the constraint keeps it from hiding a copy
  Worlds(One&& world) noexcept : one_(NamedWorld{{}, std::forward<One>(world)}) {}
  Worlds(const Model& model) noexcept : model_(&model), const_model_(true) {}
  Worlds(Model& model) noexcept : model_(&model) {}
  Worlds(std::initializer_list<NamedWorld> worlds) noexcept : list_(worlds.begin(), worlds.size()) {}
  Worlds(const std::vector<NamedWorld>& worlds) noexcept : list_(worlds) {}

 private:
  friend void detail::list_worlds(const Worlds& worlds, std::vector<NamedWorld>& all);

  std::optional<NamedWorld> one_;
  const Model* model_ = nullptr;
  bool const_model_ = false;
  std::span<const NamedWorld> list_;
};

}  // namespace ecsnap
