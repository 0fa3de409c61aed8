// Between the words of the command line and what they stand for.
#pragma once

#include <charconv>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "ecsnap/core/errors.hpp"

namespace ecsnap::cli {

using errors::concat;
using errors::fail;
using errors::printable;
using errors::quote;

/// The path that a word of UTF-8 names. On Windows, a path takes a narrow string in some code page.
[[nodiscard]] inline std::filesystem::path path_from(std::string_view word) {
  return std::u8string(word.begin(), word.end());
}

/// A path as UTF-8 that is safe to print.
[[nodiscard]] inline std::string path_text(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return printable(std::string(text.begin(), text.end()));
}

/// The number that all of a word spells, if it does and that fits.
[[nodiscard]] inline std::optional<std::uint32_t> number_from(std::string_view word) noexcept {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return number;
}

}  // namespace ecsnap::cli
