#include "ecsnap/core/detail/module.hpp"

#include <dlfcn.h>
#ifdef __GLIBC__
#include <link.h>
#endif

namespace ecsnap::detail {

Module find_module(const void* address) noexcept {
  Dl_info info{};
#ifdef __GLIBC__
  link_map* map = nullptr;
  if (::dladdr1(address, &info, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP) == 0 || map == nullptr) return {};
  return {map->l_name[0] == '\0' ? nullptr : map->l_name};
#else
  return {::dladdr(address, &info) == 0 ? nullptr : info.dli_fname};
#endif
}

// The loader counts references, so a pin needs no table of its own.
ModulePin::ModulePin(const Module& module) noexcept
    : library_(module.library), handle_(library_ == nullptr ? nullptr : ::dlopen(library_, RTLD_LAZY | RTLD_NOLOAD)) {}

ModulePin::ModulePin(const ModulePin& other) noexcept : ModulePin(Module{other.library_}) {}

ModulePin::~ModulePin() {
  if (handle_ != nullptr) ::dlclose(handle_);
}

}  // namespace ecsnap::detail
