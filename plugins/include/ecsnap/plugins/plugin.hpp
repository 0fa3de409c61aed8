#pragma once

#include <cstddef>
#include <cstdint>

#include "ecsnap/core/component_registry.hpp"
#include "ecsnap/core/version.hpp"
#include "ecsnap/migrations/migration_registry.hpp"

/// The one symbol that a plugin exports. It is plain C, and the host checks its first two members before it calls
/// anything. Only `ECSNAP_PLUGIN` makes one.
struct EcsnapPlugin {
  std::uint32_t abi_version;
  const char* fingerprint;
  const char* id;
  const char* version;
  /// Gives 0, or else writes why not. It never throws.
  int (*initialise)(void* host, char* message, std::size_t capacity);
  /// The host's note of the file that this image was loaded from.
  alignas(8) std::uint64_t file_stamp;
};

namespace ecsnap {

class PluginHost;
namespace detail {
inline const Module*& module_of(PluginHost& host) noexcept;
}  // namespace detail

/// What a plugin registers into. All of it reaches the `Snapshotter`, or none of it.
class PluginHost {
 public:
  PluginHost() = default;
  PluginHost(const PluginHost&) = delete;
  PluginHost& operator=(const PluginHost&) = delete;
  ~PluginHost() = default;

  [[nodiscard]] ComponentRegistry& components() noexcept { return components_; }
  [[nodiscard]] MigrationRegistry& migrations() noexcept { return migrations_; }
  /// Refuses to be loaded, for a plugin that is built without exceptions.
  void fail(std::string message) { detail::table_of(components_).record_conflict(std::move(message)); }

 private:
  friend const detail::Module*& detail::module_of(PluginHost& host) noexcept;

  ComponentRegistry components_;
  MigrationRegistry migrations_{components_};
  const detail::Module* module_ = nullptr;
};

inline const detail::Module*& detail::module_of(PluginHost& host) noexcept { return host.module_; }

namespace detail {

inline constexpr std::uint32_t plugin_abi_version = 1;

/// Runs in the plugin, so that an exception dies where its code is.
int initialise_plugin(void (*body)(PluginHost&), const Module& module, void* host, char* message,
                      std::size_t capacity) noexcept;

}  // namespace detail
}  // namespace ecsnap

#define ECSNAP_DETAIL_TEXT(x) ECSNAP_DETAIL_TEXT_2(x)
#define ECSNAP_DETAIL_TEXT_2(x) #x
#define ECSNAP_DETAIL_JOIN(a, b) ECSNAP_DETAIL_JOIN_2(a, b)
#define ECSNAP_DETAIL_JOIN_2(a, b) a##b

// What decides the layout of the objects that cross between host and plugin. The compiler itself does not.
#if defined(_LIBCPP_VERSION)
#define ECSNAP_DETAIL_RUNTIME "libc++ abi " ECSNAP_DETAIL_TEXT(_LIBCPP_ABI_VERSION)
#elif defined(_GLIBCXX_DEBUG)
#define ECSNAP_DETAIL_RUNTIME "libstdc++ debug abi " ECSNAP_DETAIL_TEXT(_GLIBCXX_USE_CXX11_ABI)
#elif defined(__GLIBCXX__)
#define ECSNAP_DETAIL_RUNTIME "libstdc++ abi " ECSNAP_DETAIL_TEXT(_GLIBCXX_USE_CXX11_ABI)
#else
#define ECSNAP_DETAIL_RUNTIME "msvc stl debug level " ECSNAP_DETAIL_TEXT(_ITERATOR_DEBUG_LEVEL)
#endif
#define ECSNAP_DETAIL_FINGERPRINT "ecsnap " ECSNAP_VERSION ", " ECSNAP_DETAIL_RUNTIME

#if defined(ECSNAP_DETAIL_STATIC_PLUGIN)
#define ECSNAP_DETAIL_PLUGIN_SYMBOL EcsnapPlugin ECSNAP_DETAIL_JOIN(ecsnap_plugin_, ECSNAP_DETAIL_STATIC_PLUGIN)
#elif defined(_WIN32)
#define ECSNAP_DETAIL_PLUGIN_SYMBOL __declspec(dllexport) EcsnapPlugin ecsnap_plugin
#else
#define ECSNAP_DETAIL_PLUGIN_SYMBOL __attribute__((visibility("default"))) EcsnapPlugin ecsnap_plugin
#endif

/// Starts a plugin's initialiser, at global scope: `ECSNAP_PLUGIN("com.mod.weather", "1.2.0", host) { ... }`. It may
/// run once for each `Snapshotter` that loads the plugin.
#define ECSNAP_PLUGIN(id, version, host)                                                                           \
  static void ecsnap_plugin_body(::ecsnap::PluginHost&);                                                           \
  extern "C" {                                                                                                     \
  static int ecsnap_plugin_initialise(void* to, char* message, std::size_t capacity) {                             \
    return ::ecsnap::detail::initialise_plugin(&ecsnap_plugin_body, ::ecsnap::detail::this_module(), to, message,  \
                                               capacity);                                                          \
  }                                                                                                                \
  ECSNAP_DETAIL_PLUGIN_SYMBOL = {                                                                                  \
      ::ecsnap::detail::plugin_abi_version, ECSNAP_DETAIL_FINGERPRINT, id, version, &ecsnap_plugin_initialise, 0}; \
  }                                                                                                                \
  static void ecsnap_plugin_body([[maybe_unused]] ::ecsnap::PluginHost& host)  // NOLINT(bugprone-macro-parentheses)

/// Declares `ecsnap_plugin_<name>`, of a plugin that `ecsnap_add_plugin(<name> STATIC ...)` built, at global scope.
#define ECSNAP_IMPORT_PLUGIN(name) extern "C" EcsnapPlugin ecsnap_plugin_##name
