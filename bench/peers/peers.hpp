#pragma once

#include <entt/entity/registry.hpp>
#include <memory>

#include "contender.hpp"

namespace bench {

enum class Peer { raw, cereal, lz4, zstd };

// Each peer borrows its registry. They are compiled apart from ecsnap, so a change there cannot alter their code.
std::unique_ptr<Contender> make_workload_peer(Peer peer, const entt::registry& source);
std::unique_ptr<Contender> make_station_peer(Peer peer, const entt::registry& source);

}  // namespace bench
