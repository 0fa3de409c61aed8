add_library(ecsnap_test_support STATIC checks.cpp files.cpp game.cpp)
ecsnap_test_settings(ecsnap_test_support)
target_precompile_headers(ecsnap_test_support PRIVATE test.hpp)

if(TARGET Catch2::Catch2WithMain AND NOT (Catch2_VERSION VERSION_LESS 3 AND CMAKE_CXX_FLAGS MATCHES "-stdlib="))
  # Version 3 comes with a compiled runner, and so do some packages of version 2, for the system's standard library.
  add_library(ecsnap_test_main INTERFACE)
  target_link_libraries(ecsnap_test_main INTERFACE Catch2::Catch2WithMain)
else()
  # Generated, since there is nothing in it to lint. It is not ours to sanitize either, and that is slow.
  file(CONFIGURE OUTPUT main.cpp CONTENT "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
  add_library(ecsnap_test_main STATIC ${CMAKE_CURRENT_BINARY_DIR}/main.cpp)
  ecsnap_test_settings(ecsnap_test_main)
  target_compile_options(ecsnap_test_main PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-fno-sanitize=all>)
endif()
