# Installs the command and what find_package(ecsnap) reads. Nothing installed names the prefix, so it can be moved.
include(CMakePackageConfigHelpers)

set(ecsnap_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ecsnap)

configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/ecsnap-config.cmake.in
  ${PROJECT_BINARY_DIR}/package/ecsnap-config.cmake
  INSTALL_DESTINATION ${ecsnap_package_dir} NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/package/ecsnap-config-version.cmake
  COMPATIBILITY SameMajorVersion)

install(EXPORT ecsnap-targets NAMESPACE ecsnap:: DESTINATION ${ecsnap_package_dir})
install(FILES
  ${PROJECT_BINARY_DIR}/package/ecsnap-config.cmake
  ${PROJECT_BINARY_DIR}/package/ecsnap-config-version.cmake
  ${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake
  ${PROJECT_SOURCE_DIR}/plugins/ecsnap_add_plugin.cmake
  DESTINATION ${ecsnap_package_dir})

if(TARGET ecsnap_cli)
  if(BUILD_SHARED_LIBS)
    file(RELATIVE_PATH to_libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
    set_property(TARGET ecsnap_cli APPEND PROPERTY INSTALL_RPATH "${ecsnap_origin}/${to_libraries}")
  endif()
  install(TARGETS ecsnap_cli)
endif()
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/ecsnap)

include(${CMAKE_CURRENT_LIST_DIR}/pkg_config.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(${CMAKE_CURRENT_LIST_DIR}/archives.cmake)
endif()
