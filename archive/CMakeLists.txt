ecsnap_library(archive
  SOURCES
    src/avx2.cpp src/block_reader.cpp src/checksum.cpp src/chunk.cpp src/column_choice.cpp src/column_decoder.cpp
    src/column_encoder.cpp src/compression.cpp src/damaged_file.cpp src/keyed_streams.cpp src/lanes.cpp
    src/pipeline.cpp src/planes.cpp src/reader.cpp src/scan.cpp src/sequence.cpp src/tables.cpp src/unpacker.cpp
    src/writer.cpp
  USES ecsnap::core
  PRIVATE ecsnap::dependency_xxhash ecsnap::dependency_lz4 ecsnap::dependency_zstd Threads::Threads)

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
