# The page that `ecsnap report` fills in.
file(GLOB page_files CONFIGURE_DEPENDS *.html *.css *.js)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/report_page.cpp)
add_custom_command(OUTPUT ${embedded} DEPENDS embed.cmake ${page_files} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake)
add_library(ecsnap_report_page STATIC ${embedded})
target_compile_features(ecsnap_report_page PRIVATE cxx_std_20)
