ecsnap_library(migrations SOURCES src/marks.cpp src/migration_registry.cpp src/upgrade_id.cpp USES ecsnap::core)
