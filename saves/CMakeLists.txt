# The name ecsnap::saves stands for the whole library: see running/.
ecsnap_library(facade
  SOURCES
    src/audit.cpp src/background.cpp src/load_calls.cpp src/plugin_calls.cpp src/progress_filter.cpp
    src/save_calls.cpp src/snapshot_save.cpp src/snapshotter.cpp src/task_queue.cpp
  USES ecsnap::worlds ecsnap::plugins
  PRIVATE Threads::Threads)
