ecsnap_library(saves
  SOURCES
    src/commit.cpp src/document.cpp src/hasher.cpp src/history.cpp src/inspector.cpp src/load.cpp src/load_calls.cpp
    src/merge.cpp
    src/plugin_calls.cpp src/save_calls.cpp src/scene.cpp src/schema_guard.cpp src/selection.cpp src/snapshot.cpp
    src/snapshotter.cpp src/source.cpp src/stager.cpp src/world_encoder.cpp src/world_survey.cpp
    src/salvage.cpp src/salvage_entities.cpp src/salvage_report.cpp src/salvage_values.cpp
  USES ecsnap::core ecsnap::formatters ecsnap::archive ecsnap::backends ecsnap::migrations ecsnap::plugins)

# What users link.
add_library(ecsnap INTERFACE)
add_library(ecsnap::ecsnap ALIAS ecsnap)
target_link_libraries(ecsnap INTERFACE ecsnap::saves)
install(TARGETS ecsnap EXPORT ecsnap-targets)
