ecsnap_library(formatters
  SOURCES
    src/binary_formatter.cpp src/describe.cpp src/described_formatter.cpp src/items.cpp src/kept_rows.cpp src/packed_reader.cpp
    src/packed_writer.cpp src/plan.cpp src/scanner.cpp src/value_io.cpp
  USES ecsnap::core)
# ECSNAP_FIELDS needs the standard preprocessor.
target_compile_options(ecsnap_formatters PUBLIC $<$<CXX_COMPILER_ID:MSVC>:/Zc:preprocessor>)
