find_package(ZLIB REQUIRED)

# The installed package finds zlib itself, under a name of its own.
ecsnap_library(interchange
  SOURCES
    src/draft.cpp src/file_names.cpp src/folded_list.cpp src/gzip_reader.cpp src/import.cpp src/interchange.cpp
    src/model_index.cpp src/model_reader.cpp src/model_writer.cpp src/near_misses.cpp
    src/json_tree.cpp src/json_fields.cpp src/json_lexer.cpp src/json_parser.cpp src/json_reader.cpp
    src/json_syntax_error.cpp src/peeking_reader.cpp src/slot_builder.cpp src/text_window.cpp src/world_builder.cpp
    src/json_hints.cpp src/json_ids.cpp src/json_numbers.cpp src/key_checker.cpp src/key_set.cpp src/keyed_parser.cpp
    src/row_parser.cpp src/row_store.cpp src/typed_value.cpp
    src/json_kinds.cpp src/json_schema.cpp src/json_walk.cpp src/json_writer.cpp src/kinds_learner.cpp
    src/text_output.cpp src/value_printer.cpp src/world_printer.cpp src/zenecs.cpp
  USES ecsnap::ecsnap
  PRIVATE ecsnap::dependency_zstd $<BUILD_INTERFACE:ZLIB::ZLIB> $<INSTALL_INTERFACE:ecsnap::dependency_zlib>)
