find_package(EnTT CONFIG REQUIRED)
find_package(Eigen3 3.4 CONFIG REQUIRED)
find_package(glm CONFIG REQUIRED)

ecsnap_test(math math_test.cpp)
target_link_libraries(test_math PRIVATE Eigen3::Eigen glm::glm)

ecsnap_test(entt entt_games_test.cpp entt_graph_test.cpp entt_parts_test.cpp entt_test.cpp)
target_link_libraries(test_entt PRIVATE ecsnap::entt EnTT::EnTT)
ecsnap_test(entt_mods entt_mods_test.cpp)
target_link_libraries(test_entt_mods PRIVATE ecsnap::entt EnTT::EnTT)

ecsnap_add_plugin(entt_mod entt_mod.cpp)
target_link_libraries(entt_mod PRIVATE EnTT::EnTT)
target_compile_options(entt_mod PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
add_dependencies(test_entt entt_mod)
set_source_files_properties(entt_test.cpp PROPERTIES COMPILE_DEFINITIONS "ENTT_MOD=\"$<TARGET_FILE:entt_mod>\"")

# The version is judged before any of EnTT is read, so a folder with only its version header will do.
function(ecsnap_entt_version_test name major minor expected)
  set(other ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(GENERATE OUTPUT ${other}/entt/config/version.h
    CONTENT "#define ENTT_VERSION_MAJOR ${major}\n#define ENTT_VERSION_MINOR ${minor}\n")
  add_test(NAME ${name} COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${other} -x c++
    ${PROJECT_SOURCE_DIR}/adapters/include/ecsnap/entt.hpp)
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()
ecsnap_entt_version_test(entt_too_old 3 11 "error: [^\n]*needs EnTT 3.12 or later")
ecsnap_entt_version_test(entt_later 4 1 "warning: ecsnap: this EnTT is later than 4.0")
