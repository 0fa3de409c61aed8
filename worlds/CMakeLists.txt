ecsnap_library(worlds
  SOURCES
    src/arguments.cpp src/catch_up.cpp src/child_index.cpp src/commit.cpp src/in_place.cpp src/inspector.cpp
    src/key_field.cpp src/key_index.cpp src/keys.cpp src/late_runs.cpp src/layers.cpp
    src/load.cpp src/load_estimate.cpp src/merge.cpp src/merge_keys.cpp src/merged_past.cpp
    src/program_names.cpp src/provenance.cpp src/registries.cpp src/release_text.cpp src/renumbering.cpp
    src/row_marks.cpp src/scene.cpp src/schema_guard.cpp src/selection.cpp src/stager.cpp
    src/stager_pools.cpp src/subset.cpp src/world_encoder.cpp src/world_joins.cpp src/world_parts.cpp
    src/world_source.cpp src/world_survey.cpp
  USES ecsnap::snapshots ecsnap::migrations)
