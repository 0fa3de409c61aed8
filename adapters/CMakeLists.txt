# Header-only, so that it is compiled against the consumer's own EnTT.
add_library(ecsnap_entt INTERFACE)
add_library(ecsnap::entt ALIAS ecsnap_entt)
set_target_properties(ecsnap_entt PROPERTIES EXPORT_NAME entt)
target_include_directories(ecsnap_entt INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(ecsnap_entt INTERFACE ecsnap::ecsnap)
install(TARGETS ecsnap_entt EXPORT ecsnap-targets)
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
