// Finding the world, entity or pool that the user typed, with an error that helps when there is none.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ecsnap/saves/detail/document.hpp"

namespace ecsnap::cli {

/// To follow a message: the name that was probably meant, or else some of the names that there are.
[[nodiscard]] std::string hint_for(std::string_view typed, std::span<const std::string_view> known);

[[nodiscard]] std::vector<std::string_view> world_names(const detail::Document& document);
/// Its place among `names`. With no name, the file must have just one.
[[nodiscard]] Result<std::size_t> find_world(std::span<const std::string_view> names,
                                             const std::optional<std::string>& name);

/// "7" is whichever entity has that id, and "7v2" is only that generation of it.
[[nodiscard]] Result<Entity> parse_entity_id(std::string_view text);
[[nodiscard]] Result<Entity> find_entity(const World& world, std::string_view text);

/// The pools and resources with this stable id, or this "id#instance". Never empty.
[[nodiscard]] Result<std::vector<detail::Pool*>> find_pools(std::span<const World* const> worlds, std::string_view id);

}  // namespace ecsnap::cli
