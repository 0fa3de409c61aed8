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

# Never built. It puts the consumer in the compilation database, for clang-tidy and editors.
add_library(ecsnap_package_consumer OBJECT EXCLUDE_FROM_ALL consumer/consumer.cpp consumer/weather.cpp)
target_compile_definitions(ecsnap_package_consumer PRIVATE "WEATHER_PLUGIN=\"\"")
target_link_libraries(ecsnap_package_consumer PRIVATE ecsnap::ecsnap)
if(TARGET ecsnap_interchange)
  target_sources(ecsnap_package_consumer PRIVATE consumer/converter.cpp)
  target_link_libraries(ecsnap_package_consumer PRIVATE ecsnap::interchange)
endif()
