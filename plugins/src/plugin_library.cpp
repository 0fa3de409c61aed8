#include "ecsnap/plugins/detail/plugin_library.hpp"

#if defined(_WIN32)
#include "ecsnap/core/detail/windows.hpp"
#else
#include <dlfcn.h>
#endif

#include <array>
#include <mutex>

#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "initialiser.hpp"

namespace ecsnap::detail {

namespace {

#if defined(_WIN32)
Result<void*> open_library(const std::filesystem::path& path) {
  const std::wstring name = long_name(path);
  // Without the dot, the loader would add ".dll".
  const std::wstring exact = path.has_extension() ? name : name + L'.';
  // A bad file would otherwise bring up a dialog. The plugin's own folder is searched for what it needs.
  DWORD mode = 0;
  ::SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);
  const HMODULE handle = ::LoadLibraryExW(exact.c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
  const DWORD number = ::GetLastError();
  ::SetThreadErrorMode(mode, nullptr);
  if (handle == nullptr) return failure(ErrorCode::plugin, windows_message(number));
  return handle;
}
void* find_symbol(void* handle, const char* name) {
  return reinterpret_cast<void*>(::GetProcAddress(static_cast<HMODULE>(handle), name));
}
void close_library(void* handle) noexcept { ::FreeLibrary(static_cast<HMODULE>(handle)); }
#else
Result<void*> open_library(const std::filesystem::path& path) {
  if (void* handle = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return handle;
  const char* reason = ::dlerror();  // NOLINT(concurrency-mt-unsafe): it is per thread
  return failure(ErrorCode::plugin, printable(reason == nullptr ? "" : reason));
}
void* find_symbol(void* handle, const char* name) { return ::dlsym(handle, name); }
void close_library(void* handle) noexcept { ::dlclose(handle); }
#endif

}  // namespace

Result<PluginLibrary> PluginLibrary::open(const std::filesystem::path& path) {
  const Result<void*> handle = open_library(path);
  if (!handle) return failure(handle.error().within("it cannot be loaded as a library"));
  PluginLibrary library;
  library.handle_ = *handle;
  library.plugin_ = static_cast<const EcsnapPlugin*>(find_symbol(library.handle_, "ecsnap_plugin"));
  if (library.plugin_ == nullptr) {
    return fail(ErrorCode::plugin, "it is no plugin: it lacks the symbol ecsnap_plugin, which ECSNAP_PLUGIN defines");
  }
  ECSNAP_TRY(library.check());
  return library;
}

Result<PluginLibrary> PluginLibrary::linked(const EcsnapPlugin& plugin) {
  PluginLibrary library;
  library.plugin_ = &plugin;
  ECSNAP_TRY(library.check());
  return library;
}

Result<void> PluginLibrary::check() const {
  if (plugin_->abi_version != plugin_abi_version) {
    return fail(ErrorCode::plugin, "it has plugin interface version ", plugin_->abi_version, ", and this build has ",
                plugin_abi_version);
  }
  const std::string_view fingerprint = plugin_->fingerprint == nullptr ? "" : plugin_->fingerprint;
  if (fingerprint != ECSNAP_DETAIL_FINGERPRINT) {
    return fail(ErrorCode::plugin, "it was built with ", quote(fingerprint), ", and this program with ",
                quote(ECSNAP_DETAIL_FINGERPRINT), "; rebuild it");
  }
  if (plugin_->id == nullptr || *plugin_->id == '\0' || plugin_->version == nullptr || plugin_->initialise == nullptr) {
    return fail(ErrorCode::plugin, "it lacks an id, a version or an initialiser");
  }
  return {};
}

PluginLibrary& PluginLibrary::operator=(PluginLibrary&& other) noexcept {
  std::swap(handle_, other.handle_);
  std::swap(plugin_, other.plugin_);
  return *this;
}

PluginLibrary::~PluginLibrary() {
  if (handle_ != nullptr) close_library(handle_);
}

Result<void> PluginLibrary::initialise(PluginHost& host) const {
  std::array<char, 1024> message{};
  const int status = plugin_->initialise(&host, message.data(), message.size());
  if (status == 0) return {};
  const ErrorCode code = status == initialiser_out_of_memory ? ErrorCode::out_of_memory : ErrorCode::plugin;
  return fail(code, "its initialiser failed: ", printable(message.data()));
}

bool PluginLibrary::claim(std::uint64_t file_stamp) const noexcept {
  static std::mutex one_image_many_snapshotters;
  const std::lock_guard lock(one_image_many_snapshotters);
  std::uint64_t& stamp = const_cast<EcsnapPlugin*>(plugin_)->file_stamp;
  if (stamp == 0) stamp = file_stamp;
  return stamp == file_stamp;
}

// The section table is the last thing in the file.
Result<void> check_not_cut_off(const LibraryHeader& header, std::uint64_t size) {
  if (!text_of(header).starts_with("\177ELF")) return {};
  const bool wide = header[4] == std::byte{2};
  const bool big_endian = header[5] == std::byte{2};
  const auto number = [&](std::size_t offset, std::size_t width) {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < width; ++i)
      value = value << 8 | std::to_integer<std::uint64_t>(header[offset + (big_endian ? i : width - 1 - i)]);
    return value;
  };
  const std::uint64_t table = wide ? number(40, 8) : number(32, 4);
  const std::uint64_t table_size = number(wide ? 58 : 46, 2) * number(wide ? 60 : 48, 2);
  if (table <= size && table_size <= size - table) return {};
  return fail(ErrorCode::plugin, "it cannot be loaded as a library: it is cut off at offset ", size);
}

}  // namespace ecsnap::detail
