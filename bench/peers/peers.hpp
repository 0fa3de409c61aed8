#pragma once

#include <entt/entity/registry.hpp>
#include <memory>

#include "contender.hpp"

namespace bench {

// `raw_ring` saves into each of nine buffers in turn, as a `History` of eight ticks does.
enum class Peer { arrays, raw, raw_ring, cereal, lz4, zstd };

// Each peer borrows its registry. They are compiled apart from ecsnap, so a change there cannot alter their code.
std::unique_ptr<Contender> make_workload_peer(Peer peer, const entt::registry& source);

}  // namespace bench
