ecsnap_library(formatters
  SOURCES
    src/alternatives.cpp
    src/binary_formatter.cpp
    src/binder.cpp src/built_types.cpp
    src/comparators.cpp
    src/construction_members.cpp
    src/construction_objects.cpp
    src/construction_steps.cpp
    src/conversions.cpp
    src/cycle_trial.cpp
    src/describe.cpp
    src/described_formatter.cpp
    src/facts.cpp
    src/field_access.cpp
    src/item_order.cpp
    src/items.cpp
    src/kept_rows.cpp
    src/keyed_imports.cpp
    src/keyed_numbers.cpp
    src/keyed_reader.cpp
    src/keyed_survey.cpp
    src/keyed_writer.cpp
    src/object_digests.cpp
    src/object_guard.cpp
    src/packed_reader.cpp
    src/packed_writer.cpp
    src/plan.cpp
    src/random.cpp
    src/repeated_keys.cpp
    src/scanner.cpp
    src/scratch_writer.cpp
    src/serializer.cpp
    src/shared.cpp
    src/shared_graph.cpp
    src/shared_reader.cpp
    src/shared_store.cpp
    src/shared_writer.cpp
    src/small_types.cpp
    src/stored_value.cpp
    src/strong_components.cpp
    src/text.cpp
    src/transcode.cpp
    src/type_registry.cpp
    src/unnamed_values.cpp
    src/value_codec.cpp
    src/value_cursor.cpp
    src/value_encoder.cpp src/value_io.cpp
    src/value_view.cpp
  USES ecsnap::core)
# ECSNAP_FIELDS needs the standard preprocessor.
target_compile_options(ecsnap_formatters PUBLIC $<$<CXX_COMPILER_ID:MSVC>:/Zc:preprocessor>)
# <ecsnap/core/type_registry.hpp> is here, and release 1.0 promised it to those who link only ecsnap::core.
target_include_directories(ecsnap_core INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
