find_program(ECSNAP_PKG_CONFIG pkg-config)

# The consumer gets this build's compiler and flags, without which it could not link a sanitized library.
add_test(NAME package COMMAND ${CMAKE_COMMAND}
  -DBUILD_DIR=${PROJECT_BINARY_DIR}
  -DSOURCE_DIR=${PROJECT_SOURCE_DIR}
  -DCONFIG=$<CONFIG>
  -DGENERATOR=${CMAKE_GENERATOR}
  -DCOMPILER=${CMAKE_CXX_COMPILER}
  -DFLAGS=${CMAKE_CXX_FLAGS}
  -DCLI=$<$<BOOL:${ECSNAP_BUILD_CLI}>:${CMAKE_INSTALL_BINDIR}/ecsnap>
  -DLIBDIR=${CMAKE_INSTALL_LIBDIR}
  -DPKG_CONFIG=${ECSNAP_PKG_CONFIG}
  -DINTERCHANGE=$<TARGET_EXISTS:ecsnap_interchange>
  -P ${CMAKE_CURRENT_SOURCE_DIR}/package_test.cmake)
set_tests_properties(package PROPERTIES LABELS slow)

if(NOT MSVC)
  set(folders "")
  foreach(target core formatters archive backends migrations plugins saves interchange)
    if(TARGET ecsnap::${target})
      list(APPEND folders "-DFOLDERS_${target}=$<TARGET_PROPERTY:ecsnap::${target},INTERFACE_INCLUDE_DIRECTORIES>")
    endif()
  endforeach()
  if(ECSNAP_TEST_ENTT)
    find_package(EnTT CONFIG REQUIRED)
    add_library(ecsnap_with_entt INTERFACE)
    target_link_libraries(ecsnap_with_entt INTERFACE ecsnap::entt EnTT::EnTT)
    list(APPEND folders "-DFOLDERS_entt=$<TARGET_PROPERTY:ecsnap_with_entt,INTERFACE_INCLUDE_DIRECTORIES>")
  endif()
  add_test(NAME headers_1_0 COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} ${folders}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/headers_test.cmake)
  set_tests_properties(headers_1_0 PROPERTIES LABELS slow COST 100)
endif()

# Never built. It puts the consumer in the compilation database, for clang-tidy and editors.
add_library(ecsnap_package_consumer OBJECT EXCLUDE_FROM_ALL consumer/consumer.cpp consumer/weather.cpp)
target_compile_definitions(ecsnap_package_consumer PRIVATE "WEATHER_PLUGIN=\"\"")
target_link_libraries(ecsnap_package_consumer PRIVATE ecsnap::ecsnap)
if(TARGET ecsnap_interchange)
  target_sources(ecsnap_package_consumer PRIVATE consumer/converter.cpp)
  target_link_libraries(ecsnap_package_consumer PRIVATE ecsnap::interchange)
endif()
