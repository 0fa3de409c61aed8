// Descriptions of EnTT's own types. Each loses to a description of the user's.
#pragma once

#include <entt/container/fwd.hpp>
#include <entt/core/hashed_string.hpp>
#include <optional>
#include <string>
#include <vector>

#include "ecsnap/adapters/detail/entt_registry.hpp"

namespace ecsnap {

template <class... Arguments>
inline constexpr bool is_container<entt::dense_map<Arguments...>> = true;
template <class... Arguments>
inline constexpr bool is_container<entt::dense_set<Arguments...>> = true;

template <class Id, class Allocator>
struct DefaultSaveAs<entt::basic_sparse_set<Id, Allocator>> {
  using Set = entt::basic_sparse_set<Id, Allocator>;

  static Result<std::vector<Id>> save(const Set& set) {
    if (set.policy() == entt::deletion_policy::swap_and_pop)
      return std::vector<Id>(set.data(), set.data() + set.size());
    return failure(ErrorCode::formatter, "a sparse_set with another deletion policy needs an ecsnap::SaveAs");
  }
  static Result<Set> load(const std::vector<Id>& members) {
    Set set;
    set.reserve(members.size());
    for (const Id member : members) {
      if (member == entt::null || member == entt::tombstone ||
          set.current(member) != entt::to_version(Id{entt::tombstone}))
        return failure(ErrorCode::incompatible, "a sparse_set cannot hold null, or two entities of one index");
      set.push(member);
    }
    return set;
  }
  // One member can ask for a page of the sparse array.
  static std::uint64_t memory_for(const std::vector<Id>& members) {
    constexpr std::uint64_t page = entt::entt_traits<Id>::page_size;
    std::uint64_t table = 0;
    std::uint64_t pages = 0;
    std::uint64_t last = UINT64_MAX;
    for (const Id member : members) {
      const std::uint64_t own = entt::to_entity(member) / page;
      pages += std::exchange(last, own) != own ? 1 : 0;
      table = (std::max)(table, own + 1);
    }
    return 2 * table * sizeof(void*) + (std::min)(pages, table) * page * sizeof(Id);
  }
};

template <class Char>
struct DefaultSaveAs<entt::basic_hashed_string<Char>> {
  using Hashed = entt::basic_hashed_string<Char>;
  using Text = std::optional<std::basic_string<Char>>;

  static Result<Text> save(const Hashed& hashed) {
    if (hashed.data() == nullptr) return Text();
    if (Hashed::value(hashed.data(), hashed.size()) == hashed.value())
      return Text(std::in_place, hashed.data(), hashed.size());
    return failure(ErrorCode::formatter,
                   "the text of a hashed_string has changed or gone; keep an entt::id_type instead");
  }
  static Hashed load(const Text& text) {
    if (!text) return {};
    const std::string_view bytes(reinterpret_cast<const char*>(text->data()), text->size() * sizeof(Char));
    return {static_cast<const Char*>(entt_adapter::lasting_text(bytes)), text->size()};
  }
  static std::uint64_t memory_for(const Text& text) { return text ? 128 + text->size() * sizeof(Char) : 0; }
};

/// A handle is its entity, in the registry that is being saved or loaded.
template <class Registry, class... Scope>
struct DefaultSaveAs<entt::basic_handle<Registry, Scope...>> {
  using Handle = entt::basic_handle<Registry, Scope...>;
  using Id = typename Registry::entity_type;

  static Result<Id> save(const Handle& handle, const Context& context) {
    const auto* saved = context.world<const Registry>();
    if (saved == nullptr || handle.registry() == saved || handle.entity() == entt::null) return handle.entity();
    return failure(ErrorCode::formatter,
                   "a handle into another registry would load into this one; give it an ecsnap::SaveAs");
  }
  static Result<Handle> load(Id entity, const Context& context) {
    if (entity == entt::null) return Handle();
    // A world that is no registry only holds the value, so the handle points to no registry that anything changes.
    static std::remove_const_t<Registry> none;
    auto* loaded = const_cast<std::remove_const_t<Registry>*>(context.world<const Registry>());
    return Handle(loaded != nullptr ? *loaded : none, entity);
  }
};

}  // namespace ecsnap
