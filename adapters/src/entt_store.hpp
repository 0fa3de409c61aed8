// A registry beside the registered types: where each type has its pools and variables.
#pragma once

#include <cstring>
#include <optional>

#include "ecsnap/adapters/detail/entt_interface.hpp"

namespace ecsnap::entt_adapter {

/// Shows `use` a value of the unsigned type that has the size of an identifier, for a loop over many.
template <class Use>
auto with_word(const IdLayout& layout, Use use) {
  if (layout.size == 4) return use(std::uint32_t{});
  if (layout.size == 8) return use(std::uint64_t{});
  if (layout.size == 2) return use(std::uint16_t{});
  return use(std::uint8_t{});
}

template <class Word>
Word word_at(const void* ids, std::size_t place) noexcept {
  Word word;
  std::memcpy(&word, static_cast<const std::byte*>(ids) + place * sizeof word, sizeof word);
  return word;
}

inline std::uint64_t id_at(const IdLayout& layout, IdSpan ids, std::size_t place) noexcept {
  return with_word(layout, [&]<class Word>(Word) -> std::uint64_t { return word_at<Word>(ids.data, place); });
}

inline IdSpan part_of(const IdLayout& layout, IdSpan ids, std::size_t first, std::size_t count) noexcept {
  return {static_cast<const std::byte*>(ids.data) + first * layout.size, count};
}

/// Writes the index of each identifier.
void take_indices(const IdLayout& layout, IdSpan ids, std::uint32_t* indices);
/// Writes the identifier of the entity in each of these slots, whose versions are known to fit.
void join_ids(const IdLayout& layout, std::span<const std::uint32_t> slots, const EntityTable& table, void* ids);

/// Identifiers in EnTT's own form.
class IdList {
 public:
  explicit IdList(const IdLayout& layout) noexcept : layout_(layout) {}

  [[nodiscard]] IdSpan span() const noexcept { return {bytes_.data(), bytes_.size() / layout_.size}; }
  void clear() noexcept { bytes_.clear(); }
  void add(std::uint64_t id);
  /// Replaces the list, as `join_ids` writes it.
  void assign(std::span<const std::uint32_t> slots, const EntityTable& table);

 private:
  IdLayout layout_;
  BulkVector<std::byte> bytes_;
};

/// One name of one bound type.
struct Place {
  RegisteredType type;
  const Binding* binding;
  std::string_view name;
  std::uint64_t id;
};

class Store {
 public:
  explicit Store(IRegistry& its_registry) noexcept : registry(its_registry), ids(its_registry.facts.ids) {}

  /// An empty one until the first load.
  [[nodiscard]] const EnttState& state() const;
  [[nodiscard]] const Binding* binding_of(const std::optional<RegisteredType>& type) const;
  /// Empty for a name that was not bound, so that no file can choose a pool.
  [[nodiscard]] std::optional<Place> place_of(const ComponentRegistry& components, const PoolRef& key) const;

  template <class Visit>
  void each_place(const ComponentRegistry& components, Visit visit) const {
    components.each_type([&](RegisteredType type) {
      const Binding* binding = binding_of(type);
      if (binding == nullptr) return;
      visit(Place{type, binding, {}, binding->ops.hash});
      for (std::size_t i = 0; i < binding->ids.size(); ++i)
        visit(Place{type, binding, binding->options.names[i], binding->ids[i]});
    });
  }

  /// The pool, or the members of a `GroupOrder`'s group. Null if there is none, or one of another type.
  [[nodiscard]] void* set_of(const Place& place) const;
  /// Whether a load can put rows there. A release build of EnTT would cast a pool of another type without a word.
  [[nodiscard]] bool takes_rows(const Place& place) const;
  /// Null if there is none, or one of another type.
  [[nodiscard]] void* variable_of(const Place& place) const;
  /// The object that `bind_resource` named, or null.
  [[nodiscard]] void* outside_object(TypeId type, std::string_view name) const;
  /// A transient type needs no binding, so it is known only by its name.
  [[nodiscard]] bool is_transient(const ComponentRegistry& components, const Entry& entry);
  [[nodiscard]] bool is_owned(std::uint64_t type) const;
  /// Gives the call that would let a save have a pool or a variable that it has not.
  [[nodiscard]] std::string advice_for(const ComponentRegistry& components, const Entry& entry) const;
  /// Fails for a bound object that a load could not assign, or that would hide a variable.
  [[nodiscard]] Result<void> check_outside(const ComponentRegistry& components) const;

  IRegistry& registry;
  const IdLayout& ids;
  Threads threads = 1;

 private:
  const EnttState no_state_;
  std::uint64_t transients_revision_ = 0;
  std::vector<std::pair<std::uint64_t, bool>> transients_;
};

/// Such as "entt::registry".
[[nodiscard]] std::string registry_name(const RegistryFacts& facts);

}  // namespace ecsnap::entt_adapter
