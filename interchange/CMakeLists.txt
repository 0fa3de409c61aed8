find_package(nlohmann_json CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

# Every source of the folder, so that the list cannot fall behind.
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
ecsnap_library(interchange SOURCES ${sources} USES ecsnap::saves
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> ZLIB::ZLIB)
