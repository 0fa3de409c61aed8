// libFuzzer's entry point. ECSNAP_FUZZ_TARGET names the target.
#include <cstdint>
#include <cstdlib>

#include "targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const name = std::getenv("ECSNAP_FUZZ_TARGET");
  static const auto& target = ecsnap::fuzz::target_named(name != nullptr ? name : "");
  target.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
