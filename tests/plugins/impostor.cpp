// Libraries that must be refused before any of their functions is called.
#include <cstdint>
#include <cstdlib>

extern "C" {

struct Descriptor {
  std::uint32_t abi_version;
  const char* fingerprint;
  const char* id;
  const char* version;
  void (*initialise)();
  std::uint64_t file_stamp;
};

#if defined(FAULT_VERSION)
// A later interface need share only its first member.
std::uint32_t ecsnap_plugin = 99;
#elif defined(FAULT_FINGERPRINT)
Descriptor ecsnap_plugin = {1, "ecsnap 0.1, some other library", "com.mod.old", "1", &std::abort, 0};
#elif defined(FAULT_UNRESOLVED)
void defined_nowhere();
void call_it() { defined_nowhere(); }
#else
int something_else = 1;
#endif
}
