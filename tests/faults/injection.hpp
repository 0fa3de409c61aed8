// Faults in this process alone. The program defines operator new and the system's file calls itself, and they ask here
// whether to fail. The library has no hooks for it.
#pragma once

#include <dlfcn.h>

#include <atomic>
#include <cerrno>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

// Code that asks for 64-bit offsets calls `name` by another symbol.
#define ALSO_AS_64(name) __asm__(".globl " #name "64\n.set " #name "64, " #name)

namespace ecsnap::test {

/// Kinds of call, as bits.
namespace calls {
inline constexpr unsigned allocate = 1, open = 2, read = 4, write = 8, sync = 16, close = 32, rename = 64, resize = 128,
                          map = 256, make_folder = 512, remove = 1024, look = 2048, set_mode = 4096;
inline constexpr unsigned on_files = 8191 & ~allocate;
}  // namespace calls

/// In place of an `errno`: a read or a write moves half of its bytes.
inline constexpr int short_transfer = -1;

struct Fault {
  unsigned calls = 0;
  int error = EIO;                   ///< 0 lets the call go on.
  bool lasting = false;              ///< Every later such call fails too.
  bool then_no_memory = false;       ///< Every later allocation fails too.
  std::function<void()> first = {};  ///< Runs just before the call that is struck.
  std::size_t nth = 0;
};

/// The fault stands, on every thread, while this lives.
class Injection {
 public:
  /// With a `trace`, the calls that change the disk are added to it, such as "sync /a/b".
  explicit Injection(const Fault& fault, std::vector<std::string>* trace = nullptr) noexcept;
  Injection(const Injection&) = delete;
  Injection& operator=(const Injection&) = delete;
  ~Injection();

  /// The kinds of call that were struck.
  [[nodiscard]] unsigned struck() const noexcept { return struck_; }

  /// What a call is to fail with, or 0.
  static int error_for(unsigned call);
  /// A path is `name` in the folder `descriptor`, or that descriptor's own if there is no name.
  static void note(const char* action, int descriptor, const char* name = nullptr);

 private:
  const Fault& fault_;
  std::vector<std::string>* trace_;
  std::atomic<std::size_t> seen_ = 0;
  std::atomic<unsigned> struck_ = 0;
};

/// Bytes that are mapped and not yet unmapped, which no leak checker sees.
std::ptrdiff_t mapped_bytes() noexcept;

/// The definition that this program's own hides.
template <class Function>
Function* hidden(Function& /*own*/, const char* name) {
  return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

}  // namespace ecsnap::test
