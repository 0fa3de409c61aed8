ecsnap_library(migrations SOURCES src/migration_registry.cpp USES ecsnap::core)
