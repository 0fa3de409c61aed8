ecsnap_library(running
  SOURCES
    src/cache.cpp src/history.cpp src/history_frames.cpp src/journal.cpp src/journal_backlog.cpp src/journal_writer.cpp
    src/mirror.cpp src/mirror_apply.cpp src/mirror_capture.cpp src/mirror_commit.cpp src/mirror_edits.cpp
    src/mirror_packet.cpp
    src/mirror_source.cpp src/slot_folder.cpp src/slot_history.cpp src/slot_lineage.cpp src/slots.cpp
  USES ecsnap::facade
  PRIVATE Threads::Threads)

# What users link. ecsnap::saves gives as much, since programs link it for every header under <ecsnap/saves/>.
add_library(ecsnap INTERFACE)
add_library(ecsnap::ecsnap ALIAS ecsnap)
target_link_libraries(ecsnap INTERFACE ecsnap::running ecsnap::adapters)
add_library(ecsnap_saves INTERFACE)
add_library(ecsnap::saves ALIAS ecsnap_saves)
set_target_properties(ecsnap_saves PROPERTIES EXPORT_NAME saves)
target_link_libraries(ecsnap_saves INTERFACE ecsnap::running ecsnap::adapters)
install(TARGETS ecsnap ecsnap_saves EXPORT ecsnap-targets)
