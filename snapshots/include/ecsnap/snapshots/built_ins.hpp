// The built-in components, which every `Snapshotter` has registered as "ecsnap.parent", "ecsnap.name", "ecsnap.tags"
// and "ecsnap.inactive". A cycle of parents fails a save and a load.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ecsnap/core/entity.hpp"
#include "ecsnap/formatters/standard_types.hpp"

namespace ecsnap {

struct SceneParent {
  Entity entity;
  std::uint64_t order = 0;  ///< Children are in the order of this number.
};
struct SceneName {
  std::string text;
};
struct SceneTags {
  std::vector<std::string> names;
};
struct SceneInactive {};

ECSNAP_FIELDS(SceneParent, entity, order);
ECSNAP_FIELDS(SceneName, text);
ECSNAP_FIELDS(SceneTags, names);

}  // namespace ecsnap
