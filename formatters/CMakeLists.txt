ecsnap_library(formatters
  SOURCES
    src/binary_formatter.cpp
    src/describe.cpp
    src/described_formatter.cpp
    src/field_access.cpp
    src/items.cpp
    src/kept_rows.cpp
    src/keyed_imports.cpp
    src/keyed_numbers.cpp
    src/keyed_reader.cpp
    src/keyed_writer.cpp
    src/object_builder.cpp
    src/packed_reader.cpp
    src/packed_writer.cpp
    src/plan.cpp
    src/random.cpp
    src/registries.cpp
    src/scanner.cpp
    src/serializer.cpp
    src/shared.cpp
    src/shared_graph.cpp
    src/shared_reader.cpp
    src/shared_store.cpp
    src/shared_writer.cpp
    src/transcode.cpp
    src/value_codec.cpp
    src/value_io.cpp
  USES ecsnap::core)
# ECSNAP_FIELDS needs the standard preprocessor.
target_compile_options(ecsnap_formatters PUBLIC $<$<CXX_COMPILER_ID:MSVC>:/Zc:preprocessor>)
