// The part of WorldEncoder for a compact subset, whose entities get the first slots. Where the adapter finds rows by
// entity, nothing here takes time for the rest of the world.
#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "key_field.hpp"
#include "selection.hpp"
#include "worlds/world_encoder.hpp"

namespace ecsnap::detail {

Result<void> WorldEncoder::choose_members() {
  const SubsetRules& rules = rules_of(options_->subset);
  members_.clear();
  if (rules.entities && rules.roots.empty()) {
    ECSNAP_TRY_VALUE(finder, EntityFinder::of(*world_, table_room_));
    finder_ = finder;
    members_ = *rules.entities;
    std::ranges::sort(members_);
    members_.erase(std::unique(members_.begin(), members_.end()), members_.end());
    std::erase_if(members_, [&](Entity entity) {
      return !finder.alive(entity) || !passes(rules, *world_, registries_->components, entity, false);
    });
  } else {
    ECSNAP_TRY_VALUE(table, world_->entities(table_room_));
    finder_.emplace(*world_, table);
    ECSNAP_TRY_VALUE(chosen, select_entities(rules, *world_, *table, registries_->components, false));
    members_ = live_entities(chosen);
    std::ranges::sort(members_);
  }
  chosen_.clear();
  chosen_.reserve(members_.size());
  for (std::size_t i = 0; i < members_.size(); ++i) chosen_.create();
  entities_ = &chosen_;
  return {};
}

Result<void> WorldEncoder::add_pools_of_members(Dropped& dropped) {
  release();
  const auto add_pools_of = [&](IWorldAdapter& holder) -> Result<void> {
    views_.clear();
    const ComponentRegistry& components = registries_->components;
    ECSNAP_TRY(holder.capabilities().finds_by_entity ? holder.pools_by_entity(components, views_)
                                                     : holder.pools(components, views_));
    for (PoolView& view : views_) {
      if (!is_chosen(view)) continue;
      if (!view.resource) narrow_to_members(view);
      ECSNAP_TRY(add_pool(view, nullptr, dropped));
    }
    return {};
  };
  ECSNAP_TRY(add_pools_of(*world_));
  if (world_->capabilities().is_own_annex) return {};
  WorldAdapter annex(&world_->annex());
  return add_pools_of(annex);
}

void WorldEncoder::narrow_to_members(PoolView& view) {
  const std::size_t stride = view.type ? view.type->size() : 0;
  std::vector<MemberRow>& rows = member_rows_.emplace_back();
  if (view.find) rows.reserve(std::min(members_.size(), view.size));
  for (std::uint32_t member = 0; view.find && member < members_.size(); ++member) {
    const std::optional<FoundRow> found = view.find(members_[member]);
    if (!found) continue;
    // The rows are scattered, and would each be waited for when they are written.
    prefetch(found->value);
    rows.push_back({*found, member});
  }
  for (std::size_t row = 0; !view.find && row < view.size;) {
    const RowSpan span = view.rows(row);
    for (std::size_t i = 0; i < span.owners.size(); ++i) {
      const auto member = std::ranges::lower_bound(members_, span.owners[i], {}, &Entity::index);
      if (member == members_.end() || member->index != span.owners[i]) continue;
      const void* value = span.values == nullptr ? nullptr : static_cast<const std::byte*>(span.values) + i * stride;
      rows.push_back({{row + i, value}, static_cast<std::uint32_t>(member - members_.begin())});
    }
    row += std::max<std::size_t>(span.owners.size(), 1);
  }
  const auto place_of = [](const MemberRow& one) { return one.row.place; };
  if (!std::ranges::is_sorted(rows, {}, place_of)) std::ranges::sort(rows, {}, place_of);

  view.size = rows.size();
  view.holes = {};
  view.rows = [this, &rows, stride](std::size_t first) {
    constexpr std::size_t most = 1024;
    const auto* const values = static_cast<const std::byte*>(rows[first].row.value);
    run_owners_.clear();
    for (std::size_t i = 0; i < most && first + i < rows.size(); ++i) {
      if (values != nullptr && rows[first + i].row.value != values + i * stride) break;
      run_owners_.push_back(rows[first + i].member);
    }
    return RowSpan{run_owners_, values, false, true};
  };
}

PartOrigin WorldEncoder::origin() const {
  PartOrigin origin;
  const SubsetRules& rules = rules_of(options_->subset);
  const ComponentRegistry& components = registries_->components;
  if (rules.compact) origin.members = members_;
  if (rules.limits_types && KeyField::of(components)) {
    std::set<std::string> ids(rules.ids.begin(), rules.ids.end());
    for (const TypeId type : rules.types) ids.emplace(components.id_of(type));
    origin.only.emplace(ids.begin(), ids.end());
  }
  origin.holds = [this](Entity reference) { return static_cast<bool>(entities_->resolve(reference)); };
  origin.link_to = [this, field = KeyField::of(registries_->components)](Entity reference) {
    return field && finder_ ? field->read(*world_, registries_->components, finder_->resolve(reference)) : Link();
  };
  if (world_->capabilities().has_program_entities)
    origin.program_name = [this](Entity reference) { return world_->program_name(registries_->components, reference); };
  return origin;
}

Entity WorldEncoder::entity_at(std::uint32_t slot) const noexcept {
  if (slot >= entities_->slot_count()) return {};
  return rules_of(options_->subset).compact ? members_[slot] : entities_->at(slot);
}

}  // namespace ecsnap::detail
