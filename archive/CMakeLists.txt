ecsnap_library(archive
  SOURCES
    src/avx2.cpp src/bare_body.cpp src/block_reader.cpp src/checksum.cpp src/chunk.cpp src/column_choice.cpp src/column_decoder.cpp
    src/column_encoder.cpp src/column_estimates.cpp src/compression.cpp src/damaged_file.cpp src/decimal_floats.cpp
    src/keyed_lanes.cpp src/keyed_streams.cpp src/keyed_walk.cpp src/lane_plan.cpp src/lanes.cpp src/packer.cpp
    src/parity.cpp src/path_groups.cpp src/path_joiner.cpp src/path_splitter.cpp src/path_tree.cpp
    src/planes.cpp src/ranks.cpp src/reader.cpp src/repair.cpp src/scan.cpp src/sequence.cpp src/signatures.cpp src/tables.cpp
    src/unpacker.cpp src/writer.cpp
  USES ecsnap::core
  PRIVATE ecsnap::dependency_xxhash ecsnap::dependency_lz4 ecsnap::dependency_zstd Threads::Threads)

# A decimal's bits must not depend on a game's own flags for floats, or on the x87's longer numbers.
include(CheckCXXCompilerFlag)
if(MSVC)
  set(exact_floats /fp:precise)
else()
  set(exact_floats -fno-fast-math -ffp-contract=off)
  check_cxx_compiler_flag("-msse2 -mfpmath=sse" ECSNAP_HAS_SSE_MATH)
  if(ECSNAP_HAS_SSE_MATH)
    list(APPEND exact_floats -msse2 -mfpmath=sse)
  endif()
endif()
set_source_files_properties(src/decimal_floats.cpp PROPERTIES COMPILE_OPTIONS "${exact_floats}")

# Some builds of xxHash choose their vector instructions at run time, which is several times faster.
include(CheckCXXSourceCompiles)
include(CMakePushCheckState)
cmake_push_check_state(RESET)
set(CMAKE_REQUIRED_LIBRARIES ecsnap::dependency_xxhash)
check_cxx_source_compiles([[
  #include <xxh_x86dispatch.h>
  int main() { return XXH3_64bits_dispatch("", 0) == 0; }
]] ECSNAP_XXHASH_DISPATCH)
cmake_pop_check_state()
if(ECSNAP_XXHASH_DISPATCH)
  set_source_files_properties(src/checksum.cpp PROPERTIES COMPILE_DEFINITIONS ECSNAP_XXHASH_DISPATCH)
endif()
