find_package(EnTT 3.16 CONFIG REQUIRED)

ecsnap_test(entt entt_graph_test.cpp entt_test.cpp)
target_link_libraries(test_entt PRIVATE ecsnap::entt EnTT::EnTT)
ecsnap_test(entt_mods entt_mods_test.cpp)
target_link_libraries(test_entt_mods PRIVATE ecsnap::entt EnTT::EnTT)

ecsnap_add_plugin(entt_mod entt_mod.cpp)
target_link_libraries(entt_mod PRIVATE EnTT::EnTT)
target_compile_options(entt_mod PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
add_dependencies(test_entt entt_mod)
set_source_files_properties(entt_test.cpp PROPERTIES COMPILE_DEFINITIONS "ENTT_MOD=\"$<TARGET_FILE:entt_mod>\"")

# A version outside the range is refused before any of EnTT is read, so a folder with only its version header will do.
set(other ${CMAKE_CURRENT_BINARY_DIR}/other_entt)
file(GENERATE OUTPUT ${other}/entt/config/version.h CONTENT "#define ENTT_VERSION_MAJOR 3\n#define ENTT_VERSION_MINOR 15\n")
add_test(NAME entt_version COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${other} -x c++
  ${PROJECT_SOURCE_DIR}/adapters/include/ecsnap/entt.hpp)
set_tests_properties(entt_version PROPERTIES PASS_REGULAR_EXPRESSION "supports EnTT 3.16.x only")
