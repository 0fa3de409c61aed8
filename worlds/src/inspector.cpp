#include "ecsnap/saves/inspector.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/values.hpp"

namespace ecsnap {

using detail::concat;
using detail::quote;

Context Inspector::context() const { return detail::ContextAccess::with_world(context_, detail::native_of(world_)); }

template <class Use>
auto Inspector::with_component(Entity entity, std::string_view key, std::string_view path, Use use) const noexcept {
  using Outcome = decltype(use(std::declval<const TypeInfo&>(), nullptr));
  return detail::guarded([&]() -> Outcome {
    const std::size_t mark = std::min(key.find('#'), key.size());
    const detail::Component* component = detail::table_of(components_).find(key.substr(0, mark));
    if (component == nullptr) return detail::fail(ErrorCode::not_found, "nothing is registered as ", quote(key));
    const TypeInfo* type = component->formatter ? component->formatter->type_info() : nullptr;
    if (type == nullptr || component->stands_for != nullptr) {
      return detail::fail(ErrorCode::invalid_argument, "the live type of ", quote(key), " is not described");
    }
    const PoolRef pool{component->type->id, key.substr(std::min(mark + 1, key.size())), !entity};
    void* value = detail::adapter_of(world_).find(components_, pool, entity);
    const std::string owner = entity ? "entity " + to_string(entity) : "the world";
    if (value == nullptr) return detail::fail(ErrorCode::not_found, owner, " has no ", quote(key));
    return use(*type, value).map_error([&](const Error& error) {
      return error.within(concat(quote(key), " of ", owner, path.empty() ? "" : ": field " + quote(path)));
    });
  });
}

Result<std::vector<std::string>> Inspector::components(Entity entity) const noexcept {
  return detail::guarded([&]() -> Result<std::vector<std::string>> {
    std::vector<PoolView> pools;
    ECSNAP_TRY(detail::adapter_of(world_).pools(components_, pools));
    std::vector<std::string> keys;
    for (const PoolView& pool : pools) {
      const std::string_view id = pool.type ? components_.id_of(*pool.type) : std::string_view();
      if (!pool.type || id.empty() || pool.resource != !entity) continue;
      if (detail::adapter_of(world_).find(components_, {*pool.type, pool.instance, pool.resource}, entity) == nullptr)
        continue;
      keys.push_back(PoolInfo{std::string(id), std::string(pool.instance)}.key());
    }
    std::ranges::sort(keys);
    return keys;
  });
}

// An adapter cannot find a value of such a pool, so this goes through its owners.
Result<std::vector<std::string>> Inspector::other_components(Entity entity) const noexcept {
  return detail::guarded([&]() -> Result<std::vector<std::string>> {
    IWorldAdapter& world = detail::adapter_of(world_);
    EntityTable room;
    ECSNAP_TRY_VALUE(entities, world.entities(room));
    std::vector<std::string> names;
    if (entity && !entities->alive(entity)) return names;
    std::vector<PoolView> pools;
    ECSNAP_TRY(world.pools(components_, pools));
    if (!world.capabilities().is_own_annex && (!entity || world.annex().alive(entity)))
      ECSNAP_TRY(detail::WorldAdapter(&world.annex()).pools(components_, pools));
    for (const PoolView& pool : pools) {
      if (pool.resource != !entity || (pool.type && !components_.id_of(*pool.type).empty())) continue;
      if (pool.kept != nullptr && detail::is_bookkeeping(pool.kept->info)) continue;
      bool found = pool.resource;
      for (std::size_t row = 0; row < pool.size && !found;) {
        const std::span<const std::uint32_t> owners = pool.rows(row).owners;
        found = std::ranges::count(owners, entity.index) != 0;
        row += std::max<std::size_t>(owners.size(), 1);
      }
      if (found)
        names.push_back(pool.kept != nullptr ? pool.kept->info.key()
                        : pool.type          ? pool.type->name()
                                             : std::string(pool.name));
    }
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
  });
}

Result<std::vector<Inspector::Leaf>> Inspector::leaves(Entity entity, std::string_view key) const noexcept {
  return with_component(entity, key, {}, [&](const TypeInfo& type, void* value) -> Result<std::vector<Leaf>> {
    ECSNAP_TRY_VALUE(whole, get_field(type, value, {}, detail::table_of(components_), context()));
    std::vector<Leaf> found;
    detail::each_leaf(type, whole,
                      [&](const std::string& path, const TypeInfo* own, bool read_only, const Value& leaf) {
                        found.push_back({path, own, read_only, leaf});
                      });
    return found;
  });
}

Result<Value> Inspector::get(Entity entity, std::string_view key, std::string_view path) const noexcept {
  return with_component(entity, key, path, [&](const TypeInfo& type, void* value) {
    return get_field(type, value, path, detail::table_of(components_), context());
  });
}

Result<void> Inspector::set(Entity entity, std::string_view key, std::string_view path,
                            const Value& value) const noexcept {
  return with_component(entity, key, path, [&](const TypeInfo& type, void* target) -> Result<void> {
    if (detail::adapter_of(world_).finds_copies(components_, {type.id(), PoolKey::parse(key).instance, !entity}))
      return detail::fail(ErrorCode::invalid_argument, "the store keeps this in a form of its own, so change it there");
    return set_field(type, target, path, value, detail::table_of(components_), context());
  });
}

}  // namespace ecsnap
