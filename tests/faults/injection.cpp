#include "injection.hpp"

#include <fcntl.h>

#include <filesystem>

namespace ecsnap::test {
namespace {

std::atomic<Injection*> standing = nullptr;
thread_local bool in_own_code = false;

}  // namespace

Injection::Injection(const Fault& fault, std::vector<std::string>* trace) noexcept : fault_(fault), trace_(trace) {
  standing = this;
}

Injection::~Injection() { standing = nullptr; }

int Injection::error_for(unsigned call) {
  Injection* const self = standing;
  if (self == nullptr || in_own_code) return 0;
  const Fault& fault = self->fault_;
  if (call == calls::allocate && fault.then_no_memory && self->struck_ != 0) return ENOMEM;
  if ((call & fault.calls) == 0) return 0;
  const std::size_t number = self->seen_++;
  if (fault.lasting ? number < fault.nth : number != fault.nth) return 0;
  self->struck_ |= call;
  if (fault.first) {
    in_own_code = true;
    fault.first();
    in_own_code = false;
  }
  return fault.error;
}

void Injection::note(const char* action, int descriptor, const char* name) {
  Injection* const self = standing;
  if (self == nullptr || self->trace_ == nullptr) return;
  std::filesystem::path path;
  if (descriptor != AT_FDCWD) path = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor));
  if (name != nullptr) path /= name;
  self->trace_->push_back(action + (" " + path.string()));
}

}  // namespace ecsnap::test
