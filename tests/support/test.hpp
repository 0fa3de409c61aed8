// The one header that a test needs. It is precompiled.
#pragma once

#include <algorithm>
#include <array>
#include <ecsnap/ecsnap.hpp>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <thread>

#include "support/catch.hpp"
#include "support/checks.hpp"
#include "support/files.hpp"
#include "support/game.hpp"
#include "support/random.hpp"
