// What the sections need to run one row on either store.
#pragma once

#include <ecsnap/entt.hpp>

#include "registry_access.hpp"
#include "workload/world.hpp"

namespace bench {

inline void register_workload(ecsnap::Snapshotter& snap, std::type_identity<ecsnap::World> /*store*/) {
  workload::register_components(snap);
}
// Compiled once, since binding types to EnTT takes long.
void register_workload(ecsnap::Snapshotter& snap, std::type_identity<entt::registry> store);

}  // namespace bench
