// Windows calls as `Result`s.
#pragma once

#include <filesystem>
#include <system_error>

#include "ecsnap/backends/detail/file.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/windows.hpp"

namespace ecsnap::detail {

inline tl::unexpected<Error> system_failure(std::string_view action, DWORD number = ::GetLastError()) {
  return fail(ErrorCode::io, "cannot ", action, ": ", windows_message(number));
}

inline Result<void> checked(std::string_view action, BOOL result) {
  if (result == FALSE) return system_failure(action);
  return {};
}

inline bool is_missing(DWORD number) noexcept {
  return number == ERROR_FILE_NOT_FOUND || number == ERROR_PATH_NOT_FOUND;
}

// NOLINTNEXTLINE(performance-no-int-to-ptr): it was a handle before
inline HANDLE as_handle(std::intptr_t handle) noexcept { return reinterpret_cast<HANDLE>(handle); }

/// -1 on failure. Others may read, write, rename and remove the file meanwhile, as on other systems.
[[nodiscard]] std::intptr_t open_handle(const std::wstring& name, DWORD access, DWORD disposition,
                                        DWORD flags) noexcept;

/// In pages that belong to no file.
[[nodiscard]] Result<Mapping> mapped_copy(std::span<const std::byte> bytes);

}  // namespace ecsnap::detail
