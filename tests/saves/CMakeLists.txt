ecsnap_test(saves audit_test.cpp budget_test.cpp limits_test.cpp round_trip_test.cpp snapshotter_test.cpp usage_test.cpp)
# The benchmark's workload, which is built here since the benchmark itself needs its peers.
target_sources(test_saves PRIVATE ${PROJECT_SOURCE_DIR}/bench/workload/history.cpp)
target_include_directories(test_saves PRIVATE ${PROJECT_SOURCE_DIR}/bench)
ecsnap_test(worlds adapter_test.cpp hash_test.cpp merge_test.cpp program_test.cpp sources_test.cpp worlds_test.cpp)
target_include_directories(test_worlds PRIVATE ${PROJECT_SOURCE_DIR}/examples)
ecsnap_test(tools compare_test.cpp editor_test.cpp view_test.cpp)
target_link_libraries(test_tools PRIVATE $<TARGET_NAME_IF_EXISTS:ecsnap_interchange>)
ecsnap_test(deltas delta_test.cpp in_place_test.cpp)
ecsnap_test(parts keys_test.cpp mirror_test.cpp)
ecsnap_test(running cache_test.cpp history_test.cpp slot_histories_test.cpp slots_test.cpp)

if(NOT MSVC)
  add_test(NAME dangling_inspector COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -DECSNAP_NO_PFR
    "-I$<JOIN:$<TARGET_PROPERTY:test_saves,INCLUDE_DIRECTORIES>,;-I>" ${CMAKE_CURRENT_SOURCE_DIR}/dangling_inspector.cpp
    COMMAND_EXPAND_LISTS)
  set_tests_properties(dangling_inspector PROPERTIES
    PASS_REGULAR_EXPRESSION "warning: [^\n]*borrows its adapter" FAIL_REGULAR_EXPRESSION "error;warning: .*warning: ")
endif()
