// The Windows headers, for ecsnap's own sources. No public header includes this.
#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <filesystem>
#include <string>
#include <system_error>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

[[nodiscard]] inline std::string windows_message(DWORD number) {
  const std::string text = std::system_category().message(static_cast<int>(number));
  return printable(std::string_view(text).substr(0, text.find_last_not_of(".\r\n ") + 1)) +
         concat(" (error ", number, ")");
}

/// Absolute, and in the form that has no limit of 260 letters.
[[nodiscard]] inline std::wstring long_name(const std::filesystem::path& path) {
  if (path.native().starts_with(LR"(\\?\)")) return path.native();
  std::wstring name(::GetFullPathNameW(path.c_str(), 0, nullptr, nullptr), L'\0');
  const DWORD size = ::GetFullPathNameW(path.c_str(), static_cast<DWORD>(name.size()), name.data(), nullptr);
  if (size == 0 || size >= name.size()) return path.native();
  name.resize(size);
  if (name.size() < 240 || name.starts_with(LR"(\\?\)") || name.starts_with(LR"(\\.\)")) return name;
  return name.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + name.substr(1) : LR"(\\?\)" + name;
}

}  // namespace ecsnap::detail
