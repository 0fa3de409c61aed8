#include "lookup.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/parse.hpp"
#include "ecsnap/interchange/detail/json.hpp"

namespace ecsnap::cli {
namespace {

using detail::concat;
using detail::fail;
using detail::quote;

std::string listed(std::span<const std::string_view> names) {
  constexpr std::size_t most = 12;
  std::string text;
  for (const std::string_view name : names.first(std::min(most, names.size())))
    text += concat(text.empty() ? "" : ", ", quote(name));
  return names.size() > most ? concat(text, " and ", names.size() - most, " more") : text;
}

bool parse_number(std::string_view text, std::uint32_t& number) {
  const auto parsed = detail::parse_whole<std::uint32_t>(text);
  number = parsed.value_or(0);
  return parsed.has_value();
}

}  // namespace

// People also type only the telling part of a long id, such as "position".
std::string hint_for(std::string_view typed, std::span<const std::string_view> known) {
  if (std::string near = detail::suggestion(typed, known); !near.empty() || known.empty()) return near;
  const auto holds = [&](std::string_view one) { return one.find(typed) != std::string_view::npos; };
  if (std::ranges::count_if(known, holds) == 1)
    return concat("; did you mean ", quote(*std::ranges::find_if(known, holds)), "?");
  return "; it has " + listed(known);
}

std::vector<std::string_view> world_names(const detail::Document& document) {
  std::vector<std::string_view> names;
  names.reserve(document.worlds.size());
  for (const detail::Document::Part& part : document.worlds) names.emplace_back(part.name);
  return names;
}

Result<std::size_t> find_world(std::span<const std::string_view> names, const std::optional<std::string>& name) {
  if (names.empty()) return fail(ErrorCode::not_found, "it holds no world");
  if (!name && names.size() == 1) return std::size_t{0};
  if (!name) return fail(ErrorCode::invalid_argument, "it has several worlds; give --world one of ", listed(names));
  const auto found = std::ranges::find(names, *name);
  if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  return fail(ErrorCode::not_found, "there is no world ", quote(*name), hint_for(*name, names));
}

Result<Entity> parse_entity_id(std::string_view text) {
  const std::size_t mark = text.find('v');
  Entity entity{0, Entity::any_generation};
  if (parse_number(text.substr(0, mark), entity.index) &&
      (mark == std::string_view::npos || parse_number(text.substr(mark + 1), entity.generation)))
    return entity;
  return fail(ErrorCode::invalid_argument, quote(text), " is not an entity, which is an id such as 7 or 7v2");
}

Result<Entity> find_entity(const World& world, std::string_view text) {
  ECSNAP_TRY_VALUE(wanted, parse_entity_id(text));
  const EntityTable& entities = world.entities();
  if (const Entity found = entities.resolve(wanted)) return found;
  return fail(ErrorCode::not_found, "there is no entity ", text,
              entities.occupied(wanted.index)
                  ? concat("; that id is at generation ", entities.at(wanted.index).generation)
                  : "");
}

Result<std::vector<detail::Pool*>> find_pools(std::span<const World* const> worlds, std::string_view id) {
  std::vector<detail::Pool*> found;
  std::vector<std::string> keys;
  for (const World* world : worlds) {
    for (detail::Pool* pool : detail::kept_pools(*world)) {
      if (pool->size() == 0) continue;
      const std::string& key = keys.emplace_back(pool->kept->info.key());
      const auto aside = detail::read_aside(pool->kept->info);
      const bool set_aside = aside && (aside->pool.key() == id || aside->pool.id == id);
      if (key == id || pool->kept->info.id == id || set_aside) found.push_back(pool);
    }
  }
  if (!found.empty()) return found;
  std::vector<std::string_view> known(keys.begin(), keys.end());
  std::ranges::sort(known);
  known.erase(std::unique(known.begin(), known.end()), known.end());
  return fail(ErrorCode::not_found, "there is no component ", quote(id), hint_for(id, known));
}

}  // namespace ecsnap::cli
