find_package(nlohmann_json CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

# The installed package finds zlib itself, under a name of its own.
ecsnap_library(interchange
  SOURCES
    src/file_names.cpp src/gzip_reader.cpp src/interchange.cpp src/json.cpp src/json_fields.cpp src/json_hints.cpp
    src/json_ids.cpp src/json_input.cpp src/json_kinds.cpp src/json_numbers.cpp src/json_parser.cpp src/json_reader.cpp
    src/json_schema.cpp src/json_syntax_error.cpp src/json_text.cpp src/json_writer.cpp src/key_checker.cpp
    src/keyed_parser.cpp src/model_index.cpp src/model_reader.cpp src/model_writer.cpp src/near_misses.cpp
    src/peeking_reader.cpp src/read_document.cpp src/row_parser.cpp src/row_printer.cpp src/slot_builder.cpp
    src/world_builder.cpp src/world_printer.cpp src/zenecs.cpp
  USES ecsnap::ecsnap
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> $<BUILD_INTERFACE:ZLIB::ZLIB>
    $<INSTALL_INTERFACE:ecsnap::dependency_zlib>)
