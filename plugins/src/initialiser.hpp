#pragma once

namespace ecsnap::detail {

/// What `EcsnapPlugin::initialise` gives if an allocation failed, which is no fault of the plugin's.
inline constexpr int initialiser_out_of_memory = 2;

}  // namespace ecsnap::detail
