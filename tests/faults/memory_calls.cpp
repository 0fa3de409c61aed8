// Every way in which the library gets memory: operator new, mapped pages, and the states of zstd and xxHash.
#define ZSTD_STATIC_LINKING_ONLY
#include <sys/mman.h>
#include <zstd.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "injection.hpp"

namespace ecsnap::test {
namespace {

std::atomic<std::ptrdiff_t> mapped = 0;

bool refused(unsigned call = calls::allocate) {
  if (Injection::error_for(call) == 0) return false;
  errno = ENOMEM;
  return true;
}

void* try_allocate(std::size_t size, std::align_val_t alignment = std::align_val_t{alignof(std::max_align_t)}) {
  void* memory = nullptr;
  if (refused()) return nullptr;
  const std::size_t boundary = std::max(static_cast<std::size_t>(alignment), sizeof(void*));
  return ::posix_memalign(&memory, boundary, size) == 0 ? memory : nullptr;
}

void* or_throw(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

constexpr ZSTD_customMem zstd_memory{[](void*, std::size_t size) { return try_allocate(size); },
                                     [](void*, void* memory) { std::free(memory); }, nullptr};

}  // namespace

std::ptrdiff_t mapped_bytes() noexcept { return mapped; }

void* own_mmap(void* at, std::size_t size, int access, int flags, int file, off_t offset) __asm__("mmap");
void* own_mmap(void* at, std::size_t size, int access, int flags, int file, off_t offset) {
  static const auto real = hidden(own_mmap, "mmap");
  if (refused(file == -1 ? calls::allocate : calls::map)) return MAP_FAILED;
  void* const pages = real(at, size, access, flags, file, offset);
  if (pages != MAP_FAILED) mapped += static_cast<std::ptrdiff_t>(size);
  return pages;
}
ALSO_AS_64(mmap);

void* own_mremap(void* at, std::size_t size, std::size_t new_size, int flags, ...) __asm__("mremap");
void* own_mremap(void* at, std::size_t size, std::size_t new_size, int flags, ...) {
  static const auto real = hidden(own_mremap, "mremap");
  void* const pages = refused() ? MAP_FAILED : real(at, size, new_size, flags);
  if (pages != MAP_FAILED) mapped += static_cast<std::ptrdiff_t>(new_size - size);
  return pages;
}

int own_munmap(void* at, std::size_t size) __asm__("munmap");
int own_munmap(void* at, std::size_t size) {
  static const auto real = hidden(own_munmap, "munmap");
  mapped -= static_cast<std::ptrdiff_t>(size);
  return real(at, size);
}

void* own_xxhash_state() __asm__("XXH3_createState");
void* own_xxhash_state() {
  static const auto real = hidden(own_xxhash_state, "XXH3_createState");
  return refused() ? nullptr : real();
}

ZSTD_CCtx* own_zstd_encoder() __asm__("ZSTD_createCCtx");
ZSTD_CCtx* own_zstd_encoder() { return ZSTD_createCCtx_advanced(zstd_memory); }

ZSTD_DCtx* own_zstd_decoder() __asm__("ZSTD_createDCtx");
ZSTD_DCtx* own_zstd_decoder() { return ZSTD_createDCtx_advanced(zstd_memory); }

}  // namespace ecsnap::test

using ecsnap::test::or_throw;
using ecsnap::test::try_allocate;

// A sanitizer has its own of each form, so none can be left to call another.
void* operator new(std::size_t size) { return or_throw(try_allocate(size)); }
void* operator new[](std::size_t size) { return or_throw(try_allocate(size)); }
void* operator new(std::size_t size, std::align_val_t alignment) { return or_throw(try_allocate(size, alignment)); }
void* operator new(std::size_t size, const std::nothrow_t&) noexcept { return try_allocate(size); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete[](void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete[](void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { std::free(memory); }
