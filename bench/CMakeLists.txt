find_package(EnTT CONFIG REQUIRED)
find_package(cereal CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(LibLZMA REQUIRED)
find_path(ECSNAP_FLATBUFFERS_DIR flatbuffers/flatbuffers.h REQUIRED)

if(NOT TARGET ecsnap_workload)
  add_subdirectory(workload)
endif()

add_executable(ecsnap_bench
  chart.cpp main.cpp options.cpp peak_memory.cpp report.cpp suite.cpp timing.cpp
  peers/compressor.cpp peers/peers.cpp
  sections/background.cpp sections/build_time.cpp sections/crafted.cpp sections/deltas.cpp
  sections/entt.cpp sections/growth.cpp
  sections/history.cpp sections/json.cpp sections/memory.cpp sections/merges.cpp sections/salvage.cpp sections/scaling.cpp
  sections/parts.cpp sections/real_data.cpp sections/small.cpp sections/variants.cpp sections/views.cpp sections/world.cpp)
target_link_libraries(ecsnap_bench PRIVATE ecsnap_crafted ecsnap_workload ecsnap::entt EnTT::EnTT cereal::cereal CLI11::CLI11
  nlohmann_json::nlohmann_json ecsnap::dependency_lz4 ecsnap::dependency_zstd LibLZMA::LibLZMA)
target_include_directories(ecsnap_bench SYSTEM PRIVATE ${ECSNAP_FLATBUFFERS_DIR})
ecsnap_warnings(ecsnap_bench)

find_package(box2d 2.4 CONFIG QUIET)
find_package(Bullet MODULE QUIET)
find_path(ECSNAP_BLOSC2_INCLUDE blosc2.h HINTS ${ECSNAP_BLOSC2_PREFIX}/include)
find_library(ECSNAP_BLOSC2_LIBRARY blosc2 HINTS ${ECSNAP_BLOSC2_PREFIX}/lib)
if(box2d_FOUND AND BULLET_FOUND AND ECSNAP_BLOSC2_INCLUDE AND ECSNAP_BLOSC2_LIBRARY)
  target_sources(ecsnap_bench PRIVATE physics/box2d_scene.cpp physics/bullet_scene.cpp sections/physics.cpp)
  target_include_directories(ecsnap_bench SYSTEM PRIVATE ${BULLET_INCLUDE_DIRS} ${ECSNAP_BLOSC2_INCLUDE})
  target_link_libraries(ecsnap_bench PRIVATE box2d::box2d ${BULLET_LIBRARIES} ${ECSNAP_BLOSC2_LIBRARY})
  target_compile_definitions(ecsnap_bench PRIVATE ECSNAP_BENCH_PHYSICS)
endif()

if(TARGET ecsnap_found_flecs)
  target_sources(ecsnap_bench PRIVATE sections/flecs.cpp)
  target_link_libraries(ecsnap_bench PRIVATE ecsnap_found_flecs)
  target_compile_definitions(ecsnap_bench PRIVATE ECSNAP_BENCH_FLECS)
endif()

# The command that the row of build times runs.
set(folders "$<REMOVE_DUPLICATES:$<TARGET_PROPERTY:ecsnap_workload,INCLUDE_DIRECTORIES>;$<TARGET_PROPERTY:cereal::cereal,INTERFACE_INCLUDE_DIRECTORIES>;$<TARGET_PROPERTY:EnTT::EnTT,INTERFACE_INCLUDE_DIRECTORIES>>")
file(GENERATE OUTPUT build_command.hpp CONTENT
  "inline constexpr char build_command[] = R\"(\"${CMAKE_CXX_COMPILER}\" -std=c++20 \"-I$<JOIN:${folders},\" \"-I>\")\";\n")
target_include_directories(ecsnap_bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_DEFINITIONS "ECSNAP_DATA_DIR=\"${PROJECT_SOURCE_DIR}/../shared/data\"")

if(ECSNAP_BUILD_TESTS)
  # The tests only check that it runs, so it is compiled the quickest way. ./run bench has a build of its own.
  set_target_properties(ecsnap_bench PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(ecsnap_bench PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
  enable_testing()
  add_test(NAME bench COMMAND ecsnap_bench --entities 5000 --repeats 1 --chart chart.svg
    memory world one-thread keyed evolved entt history background scaling view json growth merge small/100 delta/500 in-place parts)
  add_test(NAME bench_real_data COMMAND ecsnap_bench --repeats 1 stations/emergency numbers)
  add_test(NAME bench_physics COMMAND ecsnap_bench --repeats 1 physics/bullet/60)
  set_tests_properties(bench_real_data PROPERTIES SKIP_REGULAR_EXPRESSION "no data in")
  set_tests_properties(bench_physics PROPERTIES SKIP_REGULAR_EXPRESSION "no row is selected")
endif()
