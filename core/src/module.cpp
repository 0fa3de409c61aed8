#include "ecsnap/core/detail/module.hpp"

#if defined(_WIN32)
#include "ecsnap/core/detail/windows.hpp"
#else
#include <dlfcn.h>
#endif
#ifdef __GLIBC__
#include <link.h>
#elif defined(__APPLE__)
#include <crt_externs.h>
#endif

#include <algorithm>
#include <chrono>

namespace ecsnap::detail {
namespace {

#if defined(_WIN32)
HMODULE module_at(const void* address, DWORD flags) noexcept {
  HMODULE found = nullptr;
  ::GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flags, static_cast<LPCWSTR>(address), &found);
  return found;
}

// Here a library is known by its address, and not by a name.
const char* library_at(const void* address) noexcept {
  const HMODULE found = module_at(address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
  return found == ::GetModuleHandleW(nullptr) ? nullptr : reinterpret_cast<const char*>(found);
}
void* hold_library(const char* library) noexcept { return module_at(library, 0); }
void release_library(void* handle) noexcept { ::FreeLibrary(static_cast<HMODULE>(handle)); }
#else
const char* library_at(const void* address) noexcept {
  Dl_info info{};
#ifdef __GLIBC__
  link_map* map = nullptr;
  if (::dladdr1(address, &info, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP) == 0 || map == nullptr) return nullptr;
  return map->l_name[0] == '\0' ? nullptr : map->l_name;
#elif defined(__APPLE__)
  return ::dladdr(address, &info) == 0 || info.dli_fbase == ::_NSGetMachExecuteHeader() ? nullptr : info.dli_fname;
#else
  return ::dladdr(address, &info) == 0 ? nullptr : info.dli_fname;
#endif
}
void* hold_library(const char* library) noexcept { return ::dlopen(library, RTLD_LAZY | RTLD_NOLOAD); }
void release_library(void* handle) noexcept { ::dlclose(handle); }
#endif

}  // namespace

Module find_module(const void* address) noexcept {
  return {library_at(address), std::chrono::steady_clock::now().time_since_epoch().count()};
}

void pin_for_good(const Module& module) noexcept {
  if (module.library != nullptr) (void)hold_library(module.library);
}

// The loader counts references, so a pin needs no table of its own.
ModulePin::ModulePin(const Module& module) noexcept
    : library_(module.library), handle_(library_ == nullptr ? nullptr : hold_library(library_)) {}

ModulePin::ModulePin(const ModulePin& other) noexcept : ModulePin(Module{other.library_}) {}

ModulePin::~ModulePin() {
  if (handle_ != nullptr) release_library(handle_);
}

void ModulePins::add(const Module& module) {
  const auto holds_it = [&](const ModulePin& pin) { return pin.library_ == module.library; };
  if (module.library != nullptr && std::ranges::none_of(pins_, holds_it)) pins_.emplace_back(module);
}

void ModulePins::add(const ModulePins& others) {
  for (const ModulePin& pin : others.pins_) add(Module{pin.library_});
}

}  // namespace ecsnap::detail
