// Descriptions of the standard library's types and of ecsnap's own.
#pragma once

#include "ecsnap/core/type_registry.hpp"
#include "ecsnap/formatters/detail/containers.hpp"
#include "ecsnap/formatters/detail/pointers.hpp"
#include "ecsnap/formatters/detail/random.hpp"
#include "ecsnap/formatters/detail/small_types.hpp"
#include "ecsnap/formatters/detail/wrappers.hpp"
#include "ecsnap/formatters/fields.hpp"

namespace ecsnap {

ECSNAP_FIELDS(Vector2, x, y);
ECSNAP_FIELDS(Vector3, x, y, z);
ECSNAP_FIELDS(Vector4, x, y, z, w);
ECSNAP_FIELDS(Color, r, g, b, a);

}  // namespace ecsnap
