#include "ecsnap/core/detail/buffer.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <new>

// The sanitizers watch only memory that comes from the allocator.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define ECSNAP_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define ECSNAP_SANITIZED
#endif
#endif
#if defined(__linux__) && !defined(ECSNAP_SANITIZED)
#define ECSNAP_HUGE_PAGES
#include <sys/mman.h>
#endif

namespace ecsnap::detail {
namespace {

constexpr std::size_t largest = std::numeric_limits<std::ptrdiff_t>::max() / 2;

#ifdef ECSNAP_HUGE_PAGES
constexpr std::size_t huge_page = std::size_t{2} << 20;
// Smaller ones would be quicker too, but the buffers of a save's blocks would then waste most of theirs.
constexpr std::size_t map_from = huge_page * 7 / 16;

std::size_t whole_pages(std::size_t size) { return (size + huge_page - 1) & ~(huge_page - 1); }

// Null on failure. Older kernels do not align a mapping to a huge page, so this maps more and trims it.
std::byte* map_pages(std::size_t size) {
  void* mapped = ::mmap(nullptr, size + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t lead = whole_pages(address) - address;
  std::byte* start = static_cast<std::byte*>(mapped) + lead;
  if (lead != 0) ::munmap(mapped, lead);
  ::munmap(start + size, huge_page - lead);
  ::madvise(start, size, MADV_HUGEPAGE);
  return start;
}
#endif

}  // namespace

void fail_allocation() {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
  throw std::bad_alloc();
#else
  std::abort();
#endif
}

Allocation::Allocation(std::size_t size, std::size_t alignment)
    : alignment_(std::max(alignment, alignof(std::max_align_t))) {
  if (size == 0) return;
  if (size > largest) fail_allocation();
#ifdef ECSNAP_HUGE_PAGES
  if (size >= map_from && (data_ = map_pages(whole_pages(size))) != nullptr) {
    size_ = whole_pages(size);
    alignment_ = 0;
    return;
  }
#endif
  const bool over_aligned = alignment_ > alignof(std::max_align_t);
  data_ = static_cast<std::byte*>(over_aligned ? ::operator new (size, std::align_val_t{alignment_})
                                               : ::operator new(size));
  size_ = size;
}

void Allocation::grow(std::size_t size, std::size_t used) {
  if (size > largest) fail_allocation();
  size = std::max({size, std::min(size_ * 2, largest), std::size_t{64}});
#ifdef ECSNAP_HUGE_PAGES
  if (alignment_ == 0) {
    // Moving the pages keeps one copy in memory, however large the buffer is.
    void* moved = ::mremap(data_, size_, whole_pages(size), MREMAP_MAYMOVE);
    if (moved == MAP_FAILED) fail_allocation();
    data_ = static_cast<std::byte*>(moved);
    size_ = whole_pages(size);
    return;
  }
#endif
  Allocation larger(size, alignment_);
  if (used != 0) std::memcpy(larger.data_, data_, used);
  swap(larger);
}

void Allocation::release() noexcept {
#ifdef ECSNAP_HUGE_PAGES
  if (alignment_ == 0) {
    ::munmap(data_, size_);
    return;
  }
#endif
  if (alignment_ > alignof(std::max_align_t)) {
    ::operator delete (data_, std::align_val_t{alignment_});
  } else {
    ::operator delete(data_);
  }
}

}  // namespace ecsnap::detail
