ecsnap_library(migrations SOURCES src/marks.cpp src/migration_registry.cpp USES ecsnap::core)
