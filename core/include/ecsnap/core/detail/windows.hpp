// The Windows headers, for ecsnap's own sources. No public header includes this.
#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <string>
#include <system_error>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

[[nodiscard]] inline std::string windows_message(DWORD number) {
  const std::string text = std::system_category().message(static_cast<int>(number));
  return printable(std::string_view(text).substr(0, text.find_last_not_of(".\r\n ") + 1)) +
         concat(" (error ", number, ")");
}

}  // namespace ecsnap::detail
