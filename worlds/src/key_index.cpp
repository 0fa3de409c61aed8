#include "key_index.hpp"

#include <bit>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

Result<void> KeySearch::update(Rebuild rebuild) {
  // News that is taken and not entered would be lost.
  ScopeExit forget([&] { state_of(world_.annex()).keys.reset(); });
  std::vector<Entity> changed;
  const PoolNews news = world_.news_of(components_, field_.pool().type, changed);
  std::shared_ptr<KeyIndex>& kept = state_of(world_.annex()).keys;
  if (!kept) kept = std::make_shared<KeyIndex>();
  index_ = kept;
  const bool is_ours = index_->type == field_.pool().type.hash() && index_->field == field_.component().role_field;
  const bool has_room = 4 * (index_->used + changed.size()) < 3 * index_->entries.size();
  if (!is_ours || !has_room || news == PoolNews::any || rebuild == Rebuild::always ||
      (news == PoolNews::unknown && rebuild == Rebuild::unless_followed)) {
    ECSNAP_TRY(build());
  } else {
    for (const Entity entity : changed) add(field_.read(world_, components_, entity), entity);
  }
  forget.dismiss();
  return {};
}

Result<void> KeySearch::build() {
  ScopeExit empty_again([&] { index_->entries.clear(); });
  EntityTable room;
  ECSNAP_TRY_VALUE(entities, world_.entities(room));
  std::vector<PoolView> views;
  ECSNAP_TRY(world_.pools(components_, views));
  const TypeId type = field_.pool().type;
  std::erase_if(views, [&](const PoolView& one) { return one.type != type || one.resource || !one.instance.empty(); });
  index_->type = type.hash();
  index_->field = field_.component().role_field;
  index_->entries.assign(std::bit_ceil(2 * (views.empty() ? 0 : views[0].size) + 16), {});
  index_->used = 0;
  for (std::size_t row = 0; !views.empty() && row < views[0].size;) {
    const RowSpan span = views[0].rows(row);
    for (std::size_t i = 0; i < span.owners.size(); ++i) {
      if (entities->occupied(span.owners[i]))
        add(field_.read(static_cast<const std::byte*>(span.values) + i * type.size()), entities->at(span.owners[i]));
    }
    row += std::max<std::size_t>(span.owners.size(), 1);
  }
  empty_again.dismiss();
  return {};
}

// Keys come from files. The seed is the index's address, so that no file can make them all collide.
std::uint32_t KeySearch::hash(const Link& key) const noexcept {
  return static_cast<std::uint32_t>(hash_of(key, reinterpret_cast<std::uintptr_t>(index_.get())));
}

// A key that returns takes its old entry, so a region that comes and goes does not fill the table.
void KeySearch::add(const Link& key, Entity entity) {
  if (!key) return;
  const std::uint32_t wanted = hash(key);
  std::vector<KeyIndex::Entry>& entries = index_->entries;
  for (std::size_t place = wanted;; ++place) {
    KeyIndex::Entry& entry = entries[place & (entries.size() - 1)];
    if (!entry.entity) {
      entry = {entity, wanted};
      ++index_->used;
      return;
    }
    if (entry.hash != wanted) continue;
    if (entry.entity == entity) return;
    const Link other = field_.read(world_, components_, entry.entity);
    if (other == key) {
      entry.has_twins = true;
      return;
    }
    if (!other || hash(other) != wanted) {
      entry.entity = entity;
      return;
    }
  }
}

Result<Entity> KeySearch::find(const Link& key) {
  const std::uint32_t wanted = hash(key);
  for (bool built = false; key; built = true) {
    bool twin_may_be_left = false;
    const std::vector<KeyIndex::Entry>& entries = index_->entries;
    for (std::size_t place = wanted; entries[place & (entries.size() - 1)].entity; ++place) {
      const KeyIndex::Entry& entry = entries[place & (entries.size() - 1)];
      if (entry.hash != wanted) continue;
      if (field_.read(world_, components_, entry.entity) == key) return entry.entity;
      twin_may_be_left |= entry.has_twins;
    }
    if (built || !twin_may_be_left) break;
    ECSNAP_TRY(build());
  }
  return Entity{};
}

}  // namespace ecsnap::detail
