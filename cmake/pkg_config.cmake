# Installs ecsnap.pc and ecsnap-interchange.pc. They find the prefix from their own place, so it can be moved.
file(RELATIVE_PATH pc_to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
file(RELATIVE_PATH pc_libdir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH pc_includedir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")

# A shared library brings its own dependencies. Those of a static one must be linked even without --static.
function(ecsnap_pc_file pc_name pc_description pc_requires static_requires)
  if(NOT BUILD_SHARED_LIBS)
    string(APPEND pc_requires " ${static_requires}")
  endif()
  list(JOIN ARGN " " pc_libs)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ecsnap.pc.in ${PROJECT_BINARY_DIR}/package/${pc_name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/package/${pc_name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# Each comes before those that it uses.
set(libraries ecsnap_adapters ecsnap_running ecsnap_facade ecsnap_worlds ecsnap_snapshots ecsnap_plugins ecsnap_migrations ecsnap_backends
  ecsnap_archive ecsnap_formatters ecsnap_core ${CMAKE_DL_LIBS})
list(TRANSFORM libraries PREPEND -l)
ecsnap_pc_file(ecsnap "${PROJECT_DESCRIPTION}" "" "libxxhash liblz4 libzstd" ${libraries} -pthread)
if(TARGET ecsnap_interchange)
  ecsnap_pc_file(ecsnap-interchange "JSON, model folders and other engines' files for ecsnap" ecsnap zlib
    -lecsnap_interchange)
endif()
