find_package(EnTT CONFIG REQUIRED)
find_package(cereal CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

if(NOT TARGET ecsnap_workload)
  add_subdirectory(workload)
endif()

add_executable(ecsnap_bench
  chart.cpp main.cpp options.cpp peak_memory.cpp report.cpp suite.cpp timing.cpp
  peers/compressor.cpp peers/peers.cpp
  sections/background.cpp sections/build_time.cpp sections/crafted.cpp sections/entt.cpp sections/growth.cpp
  sections/history.cpp sections/json.cpp sections/memory.cpp sections/merges.cpp sections/salvage.cpp sections/scaling.cpp
  sections/stations.cpp sections/variants.cpp sections/views.cpp sections/world.cpp
  stations/station.cpp)
target_link_libraries(ecsnap_bench PRIVATE ecsnap_crafted ecsnap_workload ecsnap::entt EnTT::EnTT cereal::cereal CLI11::CLI11
  nlohmann_json::nlohmann_json ecsnap::dependency_lz4 ecsnap::dependency_zstd)
ecsnap_warnings(ecsnap_bench)

# The command that the row of build times runs.
set(folders "$<REMOVE_DUPLICATES:$<TARGET_PROPERTY:ecsnap_workload,INCLUDE_DIRECTORIES>;$<TARGET_PROPERTY:cereal::cereal,INTERFACE_INCLUDE_DIRECTORIES>;$<TARGET_PROPERTY:EnTT::EnTT,INTERFACE_INCLUDE_DIRECTORIES>>")
file(GENERATE OUTPUT build_command.hpp CONTENT
  "inline constexpr char build_command[] = R\"(\"${CMAKE_CXX_COMPILER}\" -std=c++20 \"-I$<JOIN:${folders},\" \"-I>\")\";\n")
target_include_directories(ecsnap_bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_DEFINITIONS "ECSNAP_STATIONS_DIR=\"${PROJECT_SOURCE_DIR}/../shared/data/stations\"")

if(ECSNAP_BUILD_TESTS)
  # The tests only check that it runs, so it is compiled the quickest way. ./run bench has a build of its own.
  set_target_properties(ecsnap_bench PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(ecsnap_bench PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
  enable_testing()
  add_test(NAME bench COMMAND ecsnap_bench --entities 5000 --repeats 1 --chart chart.svg
    memory world one-thread floats keyed evolved entt history background scaling view json growth merge)
  add_test(NAME bench_stations COMMAND ecsnap_bench --repeats 1 stations/emergency)
  set_tests_properties(bench_stations PROPERTIES SKIP_REGULAR_EXPRESSION "no maps in")
endif()
