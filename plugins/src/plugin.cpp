#include "ecsnap/plugins/plugin.hpp"

#include "ecsnap/core/detail/failure.hpp"
#include "initialiser.hpp"

namespace ecsnap::detail {

int initialise_plugin(void (*body)(PluginHost&), const Module& module, void* host, char* message,
                      std::size_t capacity) noexcept {
  const Result<void> done = guarded([&]() -> Result<void> {
    module_of(*static_cast<PluginHost*>(host)) = &module;
    body(*static_cast<PluginHost*>(host));
    return {};
  });
  if (done) return 0;
  message[done.error().message().copy(message, capacity - 1)] = '\0';
  return done.error().code == ErrorCode::out_of_memory ? initialiser_out_of_memory : 1;
}

}  // namespace ecsnap::detail
