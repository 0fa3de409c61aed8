// All of ecsnap that needs no further dependency.
#pragma once

#include "ecsnap/backends/memory_backend.hpp"
#include "ecsnap/backends/mmap_backend.hpp"
#include "ecsnap/backends/stream_backend.hpp"
#include "ecsnap/formatters/binary_formatter.hpp"
#include "ecsnap/formatters/described_formatter.hpp"
#include "ecsnap/formatters/detail/containers.hpp"
#include "ecsnap/formatters/fields.hpp"
#include "ecsnap/saves/snapshotter.hpp"
