#include "ecsnap/formatters/detail/small_types.hpp"

#include <algorithm>

#include "ecsnap/formatters/detail/containers.hpp"

namespace ecsnap::detail {
namespace {

struct PathAsText {
  using Path = std::filesystem::path;

#ifdef _WIN32
  static std::string save(const Path& path) {
    const std::u8string text = path.generic_u8string();
    return {text.begin(), text.end()};
  }
  static Path load(const std::string& text) { return std::u8string(text.begin(), text.end()); }
#else
  static const std::string& save(const Path& path) { return path.native(); }
  static Path load(std::string text) { return {std::move(text)}; }
#endif

  // A path may also keep each of its names as a path.
  static std::uint64_t memory_for(const std::string& text) {
    constexpr std::uint64_t each_name = 96;
    const auto is_separator = [](char letter) { return letter == '/' || letter == '\\'; };
    return text.size() + each_name * (1 + static_cast<std::uint64_t>(std::ranges::count_if(text, is_separator)));
  }
};

}  // namespace

void Standard<std::filesystem::path>::describe(TypeData& data) {
  describe_proxy<std::filesystem::path, PathAsText>(data);
}

}  // namespace ecsnap::detail
