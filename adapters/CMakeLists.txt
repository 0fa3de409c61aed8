# The logic of the EnTT adapter includes no EnTT. Only its thin half, in the headers, meets the consumer's own version.
ecsnap_library(adapters
  SOURCES
    src/entt_adapter.cpp src/entt_audit.cpp src/entt_commit.cpp src/entt_entities.cpp src/entt_in_place.cpp
    src/entt_listeners.cpp
    src/entt_owners.cpp src/entt_rows.cpp src/entt_store.cpp src/lasting_text.cpp
  USES ecsnap::core)

add_library(ecsnap_entt INTERFACE)
add_library(ecsnap::entt ALIAS ecsnap_entt)
set_target_properties(ecsnap_entt PROPERTIES EXPORT_NAME entt)
target_link_libraries(ecsnap_entt INTERFACE ecsnap::ecsnap)
install(TARGETS ecsnap_entt EXPORT ecsnap-targets)
