#pragma once

#include "ecsnap/interchange.hpp"

namespace ecsnap::detail {

using Progress = decltype(interchange::Options::progress);

}  // namespace ecsnap::detail
