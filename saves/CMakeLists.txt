ecsnap_library(saves
  SOURCES src/load.cpp src/save.cpp src/snapshot.cpp src/snapshotter.cpp src/source.cpp src/stager.cpp
    src/world_encoder.cpp
  USES ecsnap::core ecsnap::formatters ecsnap::archive ecsnap::backends ecsnap::migrations)

# What users link.
add_library(ecsnap INTERFACE)
add_library(ecsnap::ecsnap ALIAS ecsnap)
target_link_libraries(ecsnap INTERFACE ecsnap::saves)
install(TARGETS ecsnap EXPORT ecsnap-targets)
