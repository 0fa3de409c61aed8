#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#if defined(_WIN32)
#define ECSNAP_DETAIL_LOCAL
#else
#define ECSNAP_DETAIL_LOCAL __attribute__((visibility("hidden")))
#endif

namespace ecsnap::detail {

/// The program, or one shared library in it.
struct Module {
  const char* library = nullptr;  ///< The loader's name for it; null for the program, which is never unloaded.
  std::int64_t serial = 0;        ///< Tells it from a library that was once loaded at the same address.
};

[[nodiscard]] Module find_module(const void* address) noexcept;

/// The module that the caller is compiled into.
ECSNAP_DETAIL_LOCAL inline const Module& this_module() noexcept {
  static const Module found = find_module(&found);
  return found;
}

/// Keeps a module mapped until the program ends.
void pin_for_good(const Module& module) noexcept;

/// Keeps a module mapped. Declare it before whatever points into that module, so that it is released after it. It has
/// no virtual function and no deleter, because those could themselves live in the module.
class ModulePin {
 public:
  ModulePin() = default;
  explicit ModulePin(const Module& module) noexcept;
  ModulePin(const ModulePin& other) noexcept;
  ModulePin(ModulePin&& other) noexcept
      : library_(std::exchange(other.library_, nullptr)), handle_(std::exchange(other.handle_, nullptr)) {}
  ModulePin& operator=(ModulePin&& other) noexcept {
    std::swap(library_, other.library_);
    std::swap(handle_, other.handle_);
    return *this;
  }
  ModulePin& operator=(const ModulePin&) = delete;
  ~ModulePin();

 private:
  friend class ModulePins;

  const char* library_ = nullptr;
  void* handle_ = nullptr;
};

/// A set of pins.
class ModulePins {
 public:
  void add(const Module& module);
  void add(const ModulePins& others);

 private:
  std::vector<ModulePin> pins_;
};

}  // namespace ecsnap::detail
