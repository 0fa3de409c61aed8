#include "lookup.hpp"

#include <algorithm>

#include "ecsnap/core/messages.hpp"
#include "words.hpp"

namespace ecsnap::cli {

Result<std::size_t> find_world(const Manifest& manifest, const std::optional<std::string>& name) {
  std::vector<std::string_view> names;
  names.reserve(manifest.worlds.size());
  for (const WorldInfo& world : manifest.worlds) names.emplace_back(world.name);
  if (names.empty()) return fail(ErrorCode::not_found, "it holds no world");
  if (!name && names.size() == 1) return std::size_t{0};
  if (!name)
    return fail(ErrorCode::invalid_argument, "it has several worlds; give --world one of ", errors::listed(names));
  const auto found = std::ranges::find(names, *name);
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  return fail(ErrorCode::not_found, "there is no world ", quote(*name), errors::advice(*name, names));
}

Result<Entity> parse_entity_id(std::string_view text) {
  const std::size_t mark = text.find('v');
  const auto index = number_from(text.substr(0, mark));
  const auto generation = mark == std::string_view::npos ? Entity::any_generation : number_from(text.substr(mark + 1));
  if (index && generation) return Entity{*index, *generation};
  return fail(ErrorCode::invalid_argument, quote(text), " is not an entity, which is an id such as 7 or 7v2");
}

Result<Entity> find_entity(const EntityTable& entities, std::string_view text) {
  ECSNAP_TRY_VALUE(wanted, parse_entity_id(text));
  if (const Entity found = entities.resolve(wanted)) return found;
  return fail(ErrorCode::not_found, "there is no entity ", text,
              entities.occupied(wanted.index)
                  ? concat("; that id is at generation ", entities.at(wanted.index).generation)
                  : "");
}

Result<std::vector<StoredPool>> find_pools(std::span<const WorldView> worlds, std::string_view id) {
  const auto is_named = [id](const PoolKey& key) { return key.id == id || key.text() == id; };
  std::vector<StoredPool> found;
  std::vector<std::string> keys;
  for (const WorldView& world : worlds) {
    for (std::size_t i = 0; i < world.pools().size(); ++i) {
      const PoolInfo& pool = world.pools()[i];
      if (pool.rows == 0) continue;
      keys.push_back(pool.key());
      if (is_named(pool.pool_key()) || is_named(key_of_rows(pool))) found.push_back(world.pool(i));
    }
  }
  if (!found.empty()) return found;
  std::vector<std::string_view> known(keys.begin(), keys.end());
  std::ranges::sort(known);
  known.erase(std::unique(known.begin(), known.end()), known.end());
  return fail(ErrorCode::not_found, "there is no component ", quote(id), errors::advice(id, known));
}

}  // namespace ecsnap::cli
