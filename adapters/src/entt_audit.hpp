#pragma once

#include "entt_store.hpp"

namespace ecsnap::entt_adapter {

/// Appends all in and beside a registry that a save would refuse or miss.
void find_registry_gaps(Store& store, const Derived& derived, const ComponentRegistry& components,
                        std::vector<Error>& gaps);

}  // namespace ecsnap::entt_adapter
