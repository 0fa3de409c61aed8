# These sources include neither EnTT nor flecs. Only an adapter's other half, in the headers, meets the consumer's version.
ecsnap_library(adapters
  SOURCES
    src/entt_adapter.cpp src/entt_audit.cpp src/entt_commit.cpp src/entt_entities.cpp src/entt_in_place.cpp
    src/entt_listeners.cpp
    src/entt_owners.cpp src/entt_rows.cpp src/entt_store.cpp src/lasting_text.cpp
    src/table_checks.cpp src/table_order.cpp src/table_plan.cpp src/table_rows.cpp
  USES ecsnap::formatters)
# Only the types of relations and scenes, which are in headers. A plugin links this library, and must need no codec.
target_include_directories(ecsnap_adapters PRIVATE ${PROJECT_SOURCE_DIR}/snapshots/include)

foreach(store entt flecs)
  add_library(ecsnap_${store} INTERFACE)
  add_library(ecsnap::${store} ALIAS ecsnap_${store})
  set_target_properties(ecsnap_${store} PROPERTIES EXPORT_NAME ${store})
  target_link_libraries(ecsnap_${store} INTERFACE ecsnap::ecsnap)
  install(TARGETS ecsnap_${store} EXPORT ecsnap-targets)
endforeach()
