# Finds what the library links. The installed package includes this file too.
find_package(Threads REQUIRED)
find_package(tl-expected CONFIG REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)

# Only some distributions ship CMake packages for these three, so they are found by header and library. The
# installed package says itself when their absence matters.
function(ecsnap_find_library name header)
  if(TARGET ecsnap::dependency_${name})
    return()
  endif()
  find_path(ECSNAP_${name}_INCLUDE_DIR ${header})
  find_library(ECSNAP_${name}_LIBRARY NAMES ${name} lib${name})
  if(NOT ECSNAP_${name}_INCLUDE_DIR OR NOT ECSNAP_${name}_LIBRARY)
    set(ecsnap_missing ${ecsnap_missing} ${name} PARENT_SCOPE)
    return()
  endif()
  add_library(ecsnap::dependency_${name} UNKNOWN IMPORTED)
  set_target_properties(ecsnap::dependency_${name} PROPERTIES
    IMPORTED_LOCATION "${ECSNAP_${name}_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${ECSNAP_${name}_INCLUDE_DIR}")
endfunction()

set(ecsnap_missing)
ecsnap_find_library(xxhash xxhash.h)
ecsnap_find_library(lz4 lz4.h)
ecsnap_find_library(zstd zstd.h)
