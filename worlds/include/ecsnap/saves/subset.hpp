#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "ecsnap/core/adapter.hpp"

namespace ecsnap {

/// An entity that a `Subset` is asked about. It converts to its `Entity`, and to any handle that `EntityTraits` knows.
class Candidate {
 public:
  Candidate(IWorldAdapter& world, const ComponentRegistry& components, Entity entity) noexcept
      : world_(world), components_(components), entity_(entity) {}

  operator Entity() const noexcept { return entity_; }
  template <EntityHandle Handle>
  operator Handle() const {
    return as_handle<Handle>(entity_);
  }
  [[nodiscard]] Entity entity() const noexcept { return entity_; }
  /// Null when absent. A load sees the file's values, after migrations, and of the chosen types only.
  template <class T>
  [[nodiscard]] const T* get() const {
    return static_cast<const T*>(world_.find(components_, {TypeId::of<T>()}, entity_));
  }

 private:
  IWorldAdapter& world_;
  const ComponentRegistry& components_;
  Entity entity_;
};

class Subset;

namespace detail {

struct SubsetRules {
  std::optional<std::vector<Entity>> entities;
  std::vector<Entity> roots;
  std::vector<std::function<bool(const Candidate&)>> conditions;
  std::vector<TypeId> markers;
  bool limits_types = false;
  std::vector<TypeId> types;
  std::vector<std::string> ids;
  bool resources = true;
  bool compact = false;

  [[nodiscard]] bool limits_entities() const noexcept {
    return entities || !conditions.empty() || !markers.empty() || compact;
  }
  [[nodiscard]] bool whole() const noexcept { return !limits_entities() && !limits_types && resources; }
};

inline const SubsetRules& rules_of(const Subset& subset) noexcept;

}  // namespace detail

/// A part of a world, to save, load or merge. `Subset{}` is all of it, and each call narrows it, except that lists and
/// subtrees add up, as do types. An entity that is left out is retired, so no reference to it can come alive.
class Subset {
 public:
  /// Handles that are not alive are ignored.
  Subset& entities(const std::vector<Entity>& chosen);
  /// Takes a list or any range, such as a view, of handles that `EntityTraits` knows.
  template <class Range>
  requires EntityHandle<std::remove_cvref_t<decltype(*std::begin(std::declval<const Range&>()))>> Subset& entities(
      const Range& chosen) {
    std::vector<Entity> all;
    for (const auto& handle : chosen) all.push_back(ecsnap::as_entity(handle));
    return entities(all);
  }
  template <EntityHandle Handle>
  Subset& entities(std::initializer_list<Handle> chosen) {
    return entities<std::initializer_list<Handle>>(chosen);
  }
  /// An entity and all below it, by the scene's parent component. A null root, which `Scene::find` gives for an unknown
  /// name, fails the call that is given the subset.
  Subset& subtree(Entity root);
  template <EntityHandle Handle>
  Subset& subtree(const Handle& root) {
    return subtree(ecsnap::as_entity(root));
  }
  /// `condition` takes an `Entity`, a handle or a `const Candidate&`.
  Subset& where(std::function<bool(const Candidate&)> condition);
  /// Leaves out the entities that have this component.
  template <class Marker>
  Subset& without() {
    rules_.markers.push_back(TypeId::of<Marker>());
    return *this;
  }
  /// Only the components and resources of these types. A load does not decompress the others, unless a migration has
  /// to run first.
  template <class... Types>
  Subset& only() {
    rules_.limits_types = true;
    (rules_.types.push_back(TypeId::of<Types>()), ...);
    return *this;
  }
  Subset& only(std::string stable_id);
  Subset& without_resources() noexcept {
    rules_.resources = false;
    return *this;
  }
  /// Numbers the entities from 0, in the order of their slots, so that a save has nothing of the rest of the world. It
  /// is for a part that will be merged. A load or a restore refuses it.
  Subset& compact() noexcept {
    rules_.compact = true;
    return *this;
  }

 private:
  friend const detail::SubsetRules& detail::rules_of(const Subset& subset) noexcept;

  detail::SubsetRules rules_;
};

inline const detail::SubsetRules& detail::rules_of(const Subset& subset) noexcept { return subset.rules_; }

}  // namespace ecsnap
