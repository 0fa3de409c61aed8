ecsnap_library(snapshots
  SOURCES
    src/attachments.cpp src/batch_view.cpp src/block_cuts.cpp src/block_store.cpp src/built_in_pools.cpp src/checked_block.cpp
    src/checker.cpp src/compare.cpp src/compare_worlds.cpp src/comparison.cpp
    src/delta.cpp src/delta_parts.cpp src/delta_reader.cpp src/delta_writer.cpp src/journal_file.cpp
    src/journal_reader.cpp src/journal_salvage.cpp src/link.cpp src/object_pairs.cpp src/outside_table.cpp
    src/outline.cpp src/part_source.cpp src/runs.cpp
    src/section_patch.cpp src/section_rows.cpp src/state_id.cpp src/world_match.cpp
    src/edit_filter.cpp src/edit_rules.cpp
    src/editor.cpp src/entity_reader.cpp src/format_filter.cpp src/hasher.cpp src/repairing.cpp src/row_comparer.cpp
    src/row_edit.cpp src/salvage.cpp src/salvage_entities.cpp src/salvage_report.cpp src/salvage_values.cpp src/shared_order.cpp
    src/snapshot.cpp src/snapshot_view.cpp src/sources.cpp src/special_pools.cpp src/stored_pool.cpp
    src/translator.cpp src/value_meaning.cpp src/view_source.cpp src/view_state.cpp src/writing.cpp
  USES ecsnap::core ecsnap::formatters ecsnap::archive ecsnap::backends
  PRIVATE Threads::Threads)
