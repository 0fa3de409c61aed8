ecsnap_library(saves
  SOURCES
    src/commit.cpp src/load.cpp src/load_calls.cpp src/merge.cpp src/provenance.cpp src/selection.cpp src/source.cpp
    src/catch_up.cpp src/late_runs.cpp src/layers.cpp src/merged_past.cpp src/row_marks.cpp src/world_joins.cpp
    src/arguments.cpp src/stager.cpp src/stager_pools.cpp src/snapshot.cpp src/snapshotter.cpp
    src/format_filter.cpp
    src/hasher.cpp src/save.cpp src/save_calls.cpp src/world_encoder.cpp src/world_survey.cpp src/write.cpp
    src/background.cpp src/task_queue.cpp src/watched_sink.cpp src/history.cpp
    src/cache.cpp src/load_estimate.cpp src/slot_folder.cpp src/slot_history.cpp src/slot_lineage.cpp src/slots.cpp
    src/document.cpp src/inspector.cpp src/plugin_calls.cpp src/scene.cpp src/release_text.cpp src/schema_guard.cpp
    src/salvage.cpp src/salvage_entities.cpp src/salvage_report.cpp src/salvage_values.cpp
  USES ecsnap::core ecsnap::formatters ecsnap::archive ecsnap::backends ecsnap::migrations ecsnap::plugins
  PRIVATE Threads::Threads)

# What users link.
add_library(ecsnap INTERFACE)
add_library(ecsnap::ecsnap ALIAS ecsnap)
target_link_libraries(ecsnap INTERFACE ecsnap::saves)
install(TARGETS ecsnap EXPORT ecsnap-targets)
