#pragma once

#include <filesystem>
#include <random>
#include <string>
#include <system_error>

namespace bench {

struct TemporaryFile {
  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("ecsnap-bench-" + std::to_string(std::random_device{}()) + ".snap");

  ~TemporaryFile() {
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
  }
};

}  // namespace bench
