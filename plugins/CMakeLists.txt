ecsnap_library(plugins
  SOURCES src/plugin.cpp src/plugin_library.cpp
  USES ecsnap::core ecsnap::formatters ecsnap::migrations
  PRIVATE ${CMAKE_DL_LIBS})

include(ecsnap_add_plugin.cmake)
