#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>

#include "ecsnap/core/detail/attributes.hpp"

namespace ecsnap::detail {

/// Does what `new` does when there is no memory.
[[noreturn]] void fail_allocation();

/// Uninitialised memory. Large sizes come in huge pages where the system has them, since page faults cost a load more
/// than copying does. Throws `std::bad_alloc`.
class Allocation {
 public:
  Allocation() = default;
  explicit Allocation(std::size_t size, std::size_t alignment = alignof(std::max_align_t));
  Allocation(Allocation&& other) noexcept { swap(other); }
  Allocation& operator=(Allocation&& other) noexcept {
    Allocation(std::move(other)).swap(*this);
    return *this;
  }
  ~Allocation() {
    if (data_ != nullptr) release();
  }

  /// Grows to at least `size`, and at least twofold, keeping the first `used` bytes. Unchanged if it throws.
  void grow(std::size_t size, std::size_t used);

  [[nodiscard]] std::byte* data() const noexcept { return data_; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  void swap(Allocation& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(alignment_, other.alignment_);
  }

 private:
  void release() noexcept;

  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t alignment_ = alignof(std::max_align_t);  // 0 for mapped pages.
};

/// A vector of trivial values that does not initialise what it grows by. Users know it as `BulkVector`.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept : memory_(std::move(other.memory_)), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    memory_ = std::move(other.memory_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }
  Buffer(const Buffer& other) { append(other); }
  Buffer& operator=(const Buffer& other) {
    if (this != &other) assign(other);
    return *this;
  }
  ~Buffer() = default;

  [[nodiscard]] T* data() noexcept { return reinterpret_cast<T*>(memory_.data()); }
  [[nodiscard]] const T* data() const noexcept { return reinterpret_cast<const T*>(memory_.data()); }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::size_t capacity() const noexcept { return memory_.size() / sizeof(T); }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
  T* begin() noexcept { return data(); }
  T* end() noexcept { return data() + size_; }
  const T* begin() const noexcept { return data(); }
  const T* end() const noexcept { return data() + size_; }
  T& operator[](std::size_t i) noexcept { return data()[i]; }
  const T& operator[](std::size_t i) const noexcept { return data()[i]; }
  [[nodiscard]] T back() const noexcept { return data()[size_ - 1]; }

  void reserve(std::size_t count) {
    if (count > capacity()) [[unlikely]]
      memory_.grow(count > std::size_t(-1) / sizeof(T) ? std::size_t(-1) : count * sizeof(T), size_ * sizeof(T));
  }
  void resize(std::size_t count) {
    reserve(count);
    size_ = count;
  }
  /// Adds `count` uninitialised items and returns the first.
  T* extend(std::size_t count) {
    const std::size_t before = size_;
    resize(before + count);
    return data() + before;
  }
  void extend_zeroed(std::size_t count) {
    if (count != 0) std::memset(extend(count), 0, count * sizeof(T));
  }
  void append(std::span<const T> items) {
    if (!items.empty()) std::memcpy(extend(items.size()), items.data(), items.size_bytes());
  }
  void assign(std::span<const T> items) {
    clear();
    append(items);
  }
  ECSNAP_DETAIL_ALWAYS_INLINE void push_back(T item) { *extend(1) = item; }
  void pop_back() noexcept { --size_; }
  void clear() noexcept { size_ = 0; }

 private:
  Allocation memory_;
  std::size_t size_ = 0;
};

using Bytes = Buffer<std::byte>;
using ByteSpan = std::span<const std::byte>;

/// A hint, which may name any address.
inline void prefetch([[maybe_unused]] const void* address) noexcept {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

/// Quicker than `memcpy` for a few dozen bytes whose number cannot be foreseen, since it does not branch on that.
ECSNAP_DETAIL_ALWAYS_INLINE inline void copy_short(void* to, const void* from, std::size_t size) noexcept {
  if (size < 8 || size > 64) {
    if (size != 0) std::memcpy(to, from, size);
    return;
  }
  const std::size_t last = size - 8;
  for (std::size_t i = 0; i < 64; i += 8) {
    const std::size_t at = i < last ? i : last;
    std::memcpy(static_cast<std::byte*>(to) + at, static_cast<const std::byte*>(from) + at, 8);
  }
}

}  // namespace ecsnap::detail
