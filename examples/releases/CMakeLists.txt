add_library(ecsnap_release_main OBJECT main.cpp)
target_link_libraries(ecsnap_release_main PUBLIC ecsnap::ecsnap)

foreach(number 1 2 3)
  add_executable(ecsnap_release_${number} release_${number}.cpp)
  target_link_libraries(ecsnap_release_${number} PRIVATE ecsnap_release_main)
endforeach()

ecsnap_add_plugin(ecsnap_pets pets.cpp)

foreach(name release_main release_1 release_2 release_3 pets)
  ecsnap_warnings(ecsnap_${name})
  # There is nothing here to make fast, and optimising would double the time to compile.
  target_compile_options(ecsnap_${name} PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
endforeach()

if(ECSNAP_BUILD_TESTS)
  add_test(NAME releases COMMAND ${CMAKE_COMMAND}
    -DRELEASE_1=$<TARGET_FILE:ecsnap_release_1>
    -DRELEASE_2=$<TARGET_FILE:ecsnap_release_2>
    -DRELEASE_3=$<TARGET_FILE:ecsnap_release_3>
    -DMOD=$<TARGET_FILE:ecsnap_pets>
    -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/scratch
    -P ${CMAKE_CURRENT_SOURCE_DIR}/releases_test.cmake)
endif()
