ecsnap_library(snapshots
  SOURCES
    src/attachments.cpp src/built_in_pools.cpp src/checker.cpp src/entity_reader.cpp src/format_filter.cpp
    src/hasher.cpp src/salvage.cpp src/salvage_entities.cpp src/salvage_report.cpp src/salvage_values.cpp
    src/shared_order.cpp src/snapshot.cpp src/sources.cpp src/translator.cpp src/writing.cpp
  USES ecsnap::core ecsnap::formatters ecsnap::archive ecsnap::backends
  PRIVATE Threads::Threads)
