// All of ecsnap that needs no further dependency.
#pragma once

#include "ecsnap/backends/memory_backend.hpp"
#include "ecsnap/backends/mmap_backend.hpp"
#include "ecsnap/backends/stream_backend.hpp"
#include "ecsnap/formatters/binary_formatter.hpp"
#include "ecsnap/formatters/detail/described_formatter.hpp"
#include "ecsnap/formatters/serializer.hpp"
#include "ecsnap/formatters/standard_types.hpp"
#include "ecsnap/plugins/plugin.hpp"
#include "ecsnap/saves/cache.hpp"
#include "ecsnap/saves/history.hpp"
#include "ecsnap/saves/inspector.hpp"
#include "ecsnap/saves/scene.hpp"
#include "ecsnap/saves/slots.hpp"
#include "ecsnap/saves/snapshotter.hpp"
#include "ecsnap/snapshots/verify.hpp"
