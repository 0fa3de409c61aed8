#include "ecsnap/core/detail/module.hpp"

#include <dlfcn.h>
#ifdef __GLIBC__
#include <link.h>
#endif

#include <algorithm>
#include <chrono>

namespace ecsnap::detail {

Module find_module(const void* address) noexcept {
  const std::int64_t serial = std::chrono::steady_clock::now().time_since_epoch().count();
  Dl_info info{};
#ifdef __GLIBC__
  link_map* map = nullptr;
  if (::dladdr1(address, &info, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP) == 0 || map == nullptr) return {};
  return {map->l_name[0] == '\0' ? nullptr : map->l_name, serial};
#else
  return {::dladdr(address, &info) == 0 ? nullptr : info.dli_fname, serial};
#endif
}

// The loader counts references, so a pin needs no table of its own.
ModulePin::ModulePin(const Module& module) noexcept
    : library_(module.library), handle_(library_ == nullptr ? nullptr : ::dlopen(library_, RTLD_LAZY | RTLD_NOLOAD)) {}

ModulePin::ModulePin(const ModulePin& other) noexcept : ModulePin(Module{other.library_}) {}

ModulePin::~ModulePin() {
  if (handle_ != nullptr) ::dlclose(handle_);
}

void ModulePins::add(const Module& module) {
  const auto holds_it = [&](const ModulePin& pin) { return pin.library_ == module.library; };
  if (module.library != nullptr && std::ranges::none_of(pins_, holds_it)) pins_.emplace_back(module);
}

void ModulePins::add(const ModulePins& others) {
  for (const ModulePin& pin : others.pins_) add(Module{pin.library_});
}

}  // namespace ecsnap::detail
