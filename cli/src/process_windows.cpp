#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
// These need windows.h before them.
#include <fcntl.h>
#include <io.h>
#include <shellapi.h>

#include <filesystem>
#include <memory>

#include "process.hpp"

namespace ecsnap::cli {
namespace {

HANDLE handle_of(Stream stream) { return reinterpret_cast<HANDLE>(::_get_osfhandle(static_cast<int>(stream))); }

// The console outlives the program, so it gets its own code page back.
struct Utf8Console {
  Utf8Console() { ::SetConsoleOutputCP(CP_UTF8); }
  Utf8Console(const Utf8Console&) = delete;
  Utf8Console& operator=(const Utf8Console&) = delete;
  ~Utf8Console() { ::SetConsoleOutputCP(earlier); }

  UINT earlier = ::GetConsoleOutputCP();
};

}  // namespace

std::vector<std::string> start_process(int /*argc*/, char** /*argv*/) {
  static const Utf8Console console;
  for (const Stream stream : {Stream::in, Stream::out, Stream::err})
    if (!is_terminal(stream)) ::_setmode(static_cast<int>(stream), _O_BINARY);

  int count = 0;
  const std::unique_ptr<LPWSTR[], decltype(&::LocalFree)> wide(::CommandLineToArgvW(::GetCommandLineW(), &count),
                                                               &::LocalFree);
  std::vector<std::string> words;
  for (int i = 1; wide && i < count; ++i) {
    const std::u8string word = std::filesystem::path(wide[static_cast<std::size_t>(i)]).u8string();
    words.emplace_back(word.begin(), word.end());
  }
  return words;
}

bool is_terminal(Stream stream) {
  DWORD mode = 0;
  return ::GetConsoleMode(handle_of(stream), &mode) != 0;
}

bool is_escaping_terminal(Stream stream) {
  DWORD mode = 0;
  return ::GetConsoleMode(handle_of(stream), &mode) != 0 &&
         ::SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

bool is_file(Stream stream) { return ::GetFileType(handle_of(stream)) == FILE_TYPE_DISK; }

bool is_broken_pipe(Stream stream) {
  DWORD written = 0;
  return ::GetFileType(handle_of(stream)) == FILE_TYPE_PIPE &&
         ::WriteFile(handle_of(stream), "", 0, &written, nullptr) == 0;
}

std::filesystem::path path_of(Stream stream) {
  if (!is_file(stream)) return {};
  std::wstring name(32768, L'\0');
  name.resize(::GetFinalPathNameByHandleW(handle_of(stream), name.data(), static_cast<DWORD>(name.size()), 0));
  // MinGW's std::filesystem does not understand the prefix of a long path.
  if (name.starts_with(LR"(\\?\UNC\)")) return L"\\" + name.substr(7);
  return name.starts_with(LR"(\\?\)") ? name.substr(4) : name;
}

}  // namespace ecsnap::cli
