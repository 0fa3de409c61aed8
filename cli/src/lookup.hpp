// Finding the world, entity or pool that the user typed, with an error that helps when there is none.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ecsnap/ecsnap.hpp"

namespace ecsnap::cli {

/// Its place in the manifest. With no name, the file must have just one.
[[nodiscard]] Result<std::size_t> find_world(const Manifest& manifest, const std::optional<std::string>& name);

/// "7" is whichever entity has that id, and "7v2" is only that generation of it.
[[nodiscard]] Result<Entity> parse_entity_id(std::string_view text);
[[nodiscard]] Result<Entity> find_entity(const EntityTable& entities, std::string_view text);

/// The pools and resources with this stable id, or this "id#instance". Never empty.
[[nodiscard]] Result<std::vector<StoredPool>> find_pools(std::span<const WorldView> worlds, std::string_view id);

}  // namespace ecsnap::cli
