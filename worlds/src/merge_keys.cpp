#include "merge_keys.hpp"

#include <algorithm>

namespace ecsnap::detail {

Result<void> MergeKeyRules::read_tables(World& source, OutsideTable left_out, Budget& budget) {
  left_out_ = std::move(left_out);
  left_out_.sort();
  return outside_table_of(source, budget).map([&](OutsideTable table) { saved_ = std::move(table); });
}

bool MergeKeyRules::covers(std::string_view id) const {
  const Component* component = table_of(components_).find(id);
  return !saved_.only || std::ranges::any_of(*saved_.only, [&](const std::string& saved) {
    return saved == id || (component != nullptr && table_of(components_).find(saved) == component);
  });
}

Result<Entity> MergeKeyRules::find(const Link& key) {
  if (!field_) return Entity{};
  if (!search_) ECSNAP_TRY(search_.emplace(world_, components_, *field_).update(KeySearch::Rebuild::unless_followed));
  return search_->find(key);
}

Result<void> MergeKeyRules::match(World& source, std::span<Entity> targets) {
  if (!field_ && options_.keys != MergeKeys::unique)
    return fail(ErrorCode::invalid_argument, "LoadOptions::keys needs a type that is registered with as_key");
  if (options_.new_key && options_.keys != MergeKeys::renew)
    return fail(ErrorCode::invalid_argument, "LoadOptions::new_key is for MergeKeys::renew");
  const Pool* pool = field_ ? state_of(source).pools.find(field_->pool().type, {}, false) : nullptr;
  if (pool == nullptr || !field_) return {};
  std::set<Link> given;
  for (std::size_t row = 0; row < pool->size(); ++row) {
    const Link key = field_->read(pool->at(row));
    if (options_.keys == MergeKeys::renew) {
      ECSNAP_TRY(renew(pool->at(row), key, given));
      continue;
    }
    ECSNAP_TRY_VALUE(present, find(key));
    if (present && options_.keys == MergeKeys::unique) {
      return fail(ErrorCode::conflict, "the key ", to_string(key), " is that of entity ", to_string(present),
                  " already; set LoadOptions::keys to replace that entity, or to renew the copy's keys");
    }
    targets[pool->owners()[row]] = present;
  }
  return {};
}

Result<void> MergeKeyRules::renew(void* value, const Link& old, std::set<Link>& given) {
  if (!field_ || !old) return {};
  const auto draw = [&] {
    std::random_device& device = random_ ? *random_ : random_.emplace();
    return std::uniform_int_distribution<std::uint64_t>()(device);
  };
  ECSNAP_TRY_VALUE(key, options_.new_key ? Result<Link>(options_.new_key(old)) : field_->random_like(old, draw));
  ECSNAP_TRY_VALUE(present, find(key));
  if (present || !given.insert(key).second)
    return fail(ErrorCode::conflict, "the new key ", to_string(key), ", for ", to_string(old), ", is taken");
  ECSNAP_TRY(field_->write(value, key));
  renewed.by_old_key.try_emplace(old, std::move(key));
  return {};
}

std::optional<Entity> MergeKeyRules::outside(Entity reference) {
  const OutsideEntity* known = saved_.find(reference);
  if (known != nullptr && program.resolves(*known)) return program.find(*known);
  if (known == nullptr) {
    const auto& all = left_out_.entities;
    const auto same_slot = std::ranges::lower_bound(all, Entity{reference.index, 0}, {}, &OutsideEntity::reference);
    const bool by_slot = reference.generation == Entity::any_generation;
    if (same_slot != all.end() && (by_slot ? same_slot->index == reference.index : same_slot->reference == reference))
      known = &*same_slot;
  }
  if (known != nullptr && known->link && outcome) {
    const Result<Entity> found = find(known->link);
    if (found && *found) return *found;
    if (!found) outcome = failure(found.error());
    missing.insert(known->link);
  }
  if (options_.outside == Outside::dead) return std::nullopt;
  // The old handle of a key that is missing could only be some other entity's.
  if (options_.outside == Outside::null || (known != nullptr && known->link)) return Entity{};
  return known != nullptr ? Entity{known->index, known->generation} : reference;
}

}  // namespace ecsnap::detail
