# Builds the C libraries for another platform, from Debian's source packages in SOURCES.
cmake_minimum_required(VERSION 3.21)
project(dependencies LANGUAGES C)

function(dependency name package)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;HEADERS")
  file(GLOB folder LIST_DIRECTORIES ON ${SOURCES}/${package}-*)
  list(TRANSFORM arg_SOURCES PREPEND ${folder}/)
  list(TRANSFORM arg_HEADERS PREPEND ${folder}/)
  file(GLOB sources ${arg_SOURCES})
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  install(TARGETS ${name} DESTINATION lib)
  install(FILES ${arg_HEADERS} DESTINATION include)
endfunction()

dependency(xxhash xxhash SOURCES xxhash.c HEADERS xxhash.h)
dependency(lz4 lz4 SOURCES lib/lz4.c HEADERS lib/lz4.h)
dependency(zstd libzstd SOURCES lib/common/*.c lib/compress/*.c lib/decompress/*.c HEADERS lib/zstd.h lib/zstd_errors.h)
# Without the second, compiling takes minutes.
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM ZSTD_NO_INLINE)
dependency(z zlib SOURCES adler32.c crc32.c deflate.c inf*.c trees.c zutil.c HEADERS zlib.h zconf.h)
