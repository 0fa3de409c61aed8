#include "json_wrappers.hpp"

#include "lookup.hpp"

namespace ecsnap::cli {

using detail::Json;

// A user's key that starts with "$" has two, or is "$hex:" and more.
const Json* wrapped(const Json& value) noexcept {
  if (value.type != Json::Type::object || value.items.size() != 1) return nullptr;
  const std::string& key = value.items[0].key;
  return key.starts_with('$') && !key.starts_with("$$") && !key.starts_with("$hex:") ? value.items.data() : nullptr;
}

Json as_dumped(const Json& value, const World& world) {
  if (const Json* inner = wrapped(value); inner != nullptr && (inner->key == "$entity" || inner->key == "$shared")) {
    if (inner->type != Json::Type::string) return *inner;
    const Result<Entity> entity = parse_entity_id(inner->text);
    return entity && world.alive(*entity) ? Json::number(entity->index) : *inner;
  }
  Json copy{value.type, value.text};
  for (const Json& item : value.items) copy.add(item.key, as_dumped(item, world));
  return copy;
}

}  // namespace ecsnap::cli
