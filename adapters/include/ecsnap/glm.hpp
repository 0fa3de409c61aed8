// Describes glm's vectors, quaternions and matrices, of every size, type and qualifier. A description of the user's
// wins.
#pragma once

#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

#include "ecsnap/formatters/standard_types.hpp"

namespace ecsnap {

template <class T, glm::qualifier Qualifier>
ECSNAP_FIELDS((glm::vec<1, T, Qualifier>), x);
template <class T, glm::qualifier Qualifier>
ECSNAP_FIELDS((glm::vec<2, T, Qualifier>), x, y);
template <class T, glm::qualifier Qualifier>
ECSNAP_FIELDS((glm::vec<3, T, Qualifier>), x, y, z);
template <class T, glm::qualifier Qualifier>
ECSNAP_FIELDS((glm::vec<4, T, Qualifier>), x, y, z, w);

// By name, so a file does not depend on the order in which a build of glm keeps these.
template <class T, glm::qualifier Qualifier>
ECSNAP_FIELDS((glm::qua<T, Qualifier>), x, y, z, w);

template <glm::length_t Columns, glm::length_t Rows, class T, glm::qualifier Qualifier>
ECSNAP_ARRAY((glm::mat<Columns, Rows, T, Qualifier>), (glm::vec<Rows, T, Qualifier>), Columns);

}  // namespace ecsnap
