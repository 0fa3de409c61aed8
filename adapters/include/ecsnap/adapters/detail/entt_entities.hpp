// EnTT's identifiers and its entity storage, to and from ecsnap's.
#pragma once

#include "ecsnap/adapters/detail/entt_versions.hpp"
#include "ecsnap/core/adapter_support.hpp"
#include "ecsnap/ecsnap.hpp"

namespace ecsnap {

// The adapter's own parts, which are no more promised than `ecsnap::detail` is. They use only ecsnap's public names.
namespace entt_adapter {

using adapter_support::fail;
using adapter_support::move_into;
using adapter_support::prefetch;
using adapter_support::quote;
using adapter_support::ScopeExit;

template <class Id>
struct EnttIds {
  using Traits = entt::entt_traits<Id>;
  static_assert(Traits::version_mask != 0 && Traits::version_mask <= UINT32_MAX && Traits::entity_mask <= UINT32_MAX,
                "ecsnap: an identifier needs a version, and at most 32 bits each for it and for its index");

  /// The index of null, and the version of a tombstone.
  static constexpr auto index_mask = static_cast<std::uint32_t>(Traits::entity_mask);
  static constexpr auto version_mask = static_cast<std::uint32_t>(Traits::version_mask);
  /// A tombstone's generation, which no entity of any width has reached.
  static constexpr std::uint32_t buried = Entity::any_generation - 1;

  static Entity to_entity(Id id) noexcept {
    const auto index = static_cast<std::uint32_t>(Traits::to_entity(id));
    const auto version = static_cast<std::uint32_t>(Traits::to_version(id));
    if (index == index_mask) return {Entity::null_index, version == version_mask ? 0 : version + 1};
    return {index, version == version_mask ? buried : version};
  }
  static Result<Id> from_entity(Entity entity) {
    if (!entity && entity.generation <= version_mask)
      return join(index_mask, entity.generation == 0 ? version_mask : entity.generation - 1);
    if (entity.index < index_mask && entity.generation == buried) return join(entity.index, version_mask);
    if (entity.index < index_mask && entity.generation < version_mask) return join(entity.index, entity.generation);
    return too_wide(entity);
  }
  ECSNAP_NOINLINE static tl::unexpected<Error> too_wide(Entity entity) {
    return fail(ErrorCode::incompatible, "entity ", entity.index, " with version ", entity.generation,
                " does not fit the identifier type, which holds ", index_mask, " entities and versions up to ",
                version_mask - 1);
  }
  static Result<void> check_slots(std::uint64_t slot_count) {
    if (slot_count <= index_mask) return {};
    return fail(ErrorCode::incompatible, "it needs ", slot_count, " entities, and the identifier type holds ",
                index_mask);
  }
  /// For parts that are known to fit.
  static Id join(std::uint32_t index, std::uint32_t version) noexcept {
    return Traits::construct(static_cast<typename Traits::entity_type>(index),
                             static_cast<typename Traits::version_type>(version));
  }
};

}  // namespace entt_adapter

/// For an identifier type of your own: `template <> struct ecsnap::EntityTraits<Id> : ecsnap::EnttEntityTraits<Id> {};`
template <class Id>
struct EnttEntityTraits {
  static Entity to_entity(Id id) noexcept { return entt_adapter::EnttIds<Id>::to_entity(id); }
  static Result<Id> from_entity(Entity entity) { return entt_adapter::EnttIds<Id>::from_entity(entity); }
};

namespace entt_adapter {

/// What ecsnap keeps in a registry's `ctx()`.
struct EnttState {
  World annex;
  /// Where fresh ids start. An index below it that the storage lacks is retired; any other is a gap, still to be used.
  std::uint32_t first_fresh = 0;
  std::vector<Entity> retired;  ///< Those whose generation is not 0.
  bool loading = false;
};

template <class Id, class Allocator>
Result<void> read_entities(const entt::basic_storage<Id, Id, Allocator>& storage, const EnttState& state,
                           EntityTable& table) {
  using Traits = entt::entt_traits<Id>;
  const std::span<const Id> all(storage.data(), storage.size());
  const std::size_t live = live_count(storage);
  EntityTable::Parts parts = table.recycle();
  std::uint32_t* __restrict const order = parts.live.extend(all.size());
  std::uint32_t* const dense = parts.generations.extend(all.size());
  std::uint32_t slot_count = (std::max)(state.first_fresh, static_cast<std::uint32_t>(all.size()));
  // Nearly always the indices have no gaps, and then this one pass is all.
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (i + 64 < all.size()) prefetch(dense + std::min<std::size_t>(Traits::to_entity(all[i + 64]), all.size()));
    const auto index = static_cast<std::uint32_t>(Traits::to_entity(all[i]));
    order[i] = index;
    if (index < all.size()) [[likely]] {
      dense[index] = Traits::to_version(all[i]);
    } else {
      slot_count = (std::max)(slot_count, index + 1);
    }
  }
  parts.live.resize(live);
  // Every index below the highest takes a slot, so one far-off id could ask for gigabytes before any limit is charged.
  if (const std::uint64_t gaps = slot_count - all.size(); gaps > Limits{}.entities) {
    return fail(ErrorCode::limit, "the registry's ids leave ", gaps, " unused indices, and at most ", Limits{}.entities,
                " can be saved");
  }

  if (slot_count != all.size()) {
    parts.generations.clear();
    parts.generations.extend_zeroed(slot_count);
    for (const Entity retired : state.retired)
      if (retired.index < slot_count) parts.generations[retired.index] = retired.generation;
    for (const Id id : all) parts.generations[Traits::to_entity(id)] = Traits::to_version(id);
  }
  // Dead slots are reused first, and then the gaps from the lowest up.
  for (std::uint32_t index = slot_count; slot_count != all.size() && index-- > state.first_fresh;) {
    if (storage.current(EnttIds<Id>::join(index, 0)) == Traits::version_mask) parts.free.push_back(index);
  }
  parts.unused = static_cast<std::uint32_t>(parts.free.size());
  for (std::size_t i = all.size(); i-- > live;)
    parts.free.push_back(static_cast<std::uint32_t>(Traits::to_entity(all[i])));
  parts.checked = true;
  return table.assign(std::move(parts));
}

/// The identifier of each slot, for versions that are known to fit.
template <class Id>
void join_all(std::span<const std::uint32_t> indices, const EntityTable& table, Id* ids) {
  constexpr std::size_t ahead = 96;
  const std::uint32_t* const generations = table.generations().data();
  for (std::size_t i = 0; i < indices.size(); ++i) {
    prefetch(generations + indices[i + ahead < indices.size() ? i + ahead : i]);
    ids[i] = EnttIds<Id>::join(indices[i], generations[indices[i]]);
  }
}

/// An entity storage that no registry knows yet, so that building it signals nothing and may fail. It can be built
/// again.
template <class Id, class Allocator>
struct StagedEntities {
  explicit StagedEntities(const Allocator& allocator) : storage(allocator) {}

  ECSNAP_FLATTEN Result<void> build(const EntityTable& table) {
    using Ids = EnttIds<Id>;
    if (auto done = Ids::check_slots(table.slot_count()); !done) return done;
    storage.clear();
    first_fresh = 0;
    retired.clear();
    const std::span<const std::uint32_t> free = table.free_slots();
    if (table.live().size() + free.size() != table.slot_count()) find_retired(table);
    storage.reserve(table.live().size() + free.size());
    std::uint32_t cursor = table.slot_count();
    const auto add = [&](std::uint32_t index) {
      const Entity entity = table.at(index);
      if (entity.generation < Ids::version_mask) make_entity(storage, Ids::join(index, entity.generation));
      return entity.generation < Ids::version_mask;
    };
    std::uint32_t newest = 0;
    for (const std::uint32_t generation : table.generations()) newest = (std::max)(newest, generation);
    for (std::size_t i = 0; newest >= Ids::version_mask && i < table.live().size(); ++i)
      if (const Entity entity = table.at(table.live()[i]); entity.generation >= Ids::version_mask)
        return Ids::too_wide(entity);
    ids.resize(table.live().size());
    join_all(table.live(), table, ids.data());
    for (const Id id : ids) make_entity(storage, id);
    for (std::size_t i = free.size(); i-- != 0;) {
      // The cursor has to start past every retired slot, so a gap below one becomes a dead slot.
      if (can_skip_indices && i < table.unused() && free[i] >= first_fresh && table.at(free[i]).generation == 0) {
        cursor = (std::min)(cursor, free[i]);
      } else if (!add(free[i])) {
        return Ids::too_wide(table.at(free[i]));
      }
    }
    if constexpr (!can_skip_indices) add_retired_as_dead(table);
    set_live_count(storage, table.live().size());
    // Where setting the cursor is costly, it stays at 0 unless a slot is retired, and EnTT passes over those in use.
    if (first_fresh != 0 || ECSNAP_DETAIL_ENTT >= 315) skip_to(storage, Ids::join(cursor, 0));
    return {};
  }

  entt::basic_storage<Id, Id, Allocator> storage;
  std::uint32_t first_fresh = 0;
  std::vector<Entity> retired;
  BulkVector<Id> ids;  ///< Room, which is free for other uses once the storage is built.

 private:
  // They are the last to be used again, and then at the next version, so no saved handle revives until that wraps.
  void add_retired_as_dead(const EntityTable& table) {
    using Ids = EnttIds<Id>;
    for (std::uint32_t index = 0; index < first_fresh; ++index) {
      if (is_free_[index] || table.occupied(index)) continue;
      const std::uint32_t version = table.at(index).generation;
      make_entity(storage, Ids::join(index, version < Ids::version_mask - 1 ? version + 1 : 0));
    }
    first_fresh = 0;
    retired.clear();
  }

  void find_retired(const EntityTable& table) {
    is_free_.assign(table.slot_count(), false);
    for (const std::uint32_t index : table.free_slots()) is_free_[index] = true;
    for (std::uint32_t index = 0; index < table.slot_count(); ++index) {
      if (is_free_[index] || table.occupied(index)) continue;
      first_fresh = index + 1;
      if (table.at(index).generation != 0) retired.push_back(table.at(index));
    }
  }

  std::vector<bool> is_free_;
};

}  // namespace entt_adapter
}  // namespace ecsnap
