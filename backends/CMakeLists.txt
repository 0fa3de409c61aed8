if(WIN32)
  set(system windows)
else()
  set(system posix)
endif()

ecsnap_library(backends
  SOURCES src/atomic_file.cpp src/file_backend.cpp src/file_identity.cpp src/file_${system}.cpp src/folder.cpp
    src/folder_${system}.cpp src/memory_backend.cpp src/mmap_backend.cpp src/portable_names.cpp src/stream_backend.cpp
  USES ecsnap::core)
target_compile_definitions(ecsnap_backends PRIVATE _FILE_OFFSET_BITS=64)
