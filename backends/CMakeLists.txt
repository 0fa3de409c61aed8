if(WIN32)
  set(system_sources src/any_length_windows.cpp src/file_windows.cpp src/folder_windows.cpp)
else()
  set(system_sources src/access_list.cpp src/file_posix.cpp src/folder_posix.cpp src/permissions_posix.cpp)
endif()

ecsnap_library(backends
  SOURCES src/atomic_file.cpp src/file_backend.cpp src/file_identity.cpp src/files.cpp src/folder.cpp
    src/memory_backend.cpp src/mmap_backend.cpp src/portable_names.cpp src/seen_save.cpp src/stream_backend.cpp
    ${system_sources}
  USES ecsnap::core)
target_compile_definitions(ecsnap_backends PRIVATE _FILE_OFFSET_BITS=64)
