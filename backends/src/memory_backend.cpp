#include "ecsnap/backends/memory_backend.hpp"

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap {

// A window of no capacity is never written.
MemoryBackend::MemoryBackend(std::span<const std::byte> bytes) noexcept {
  set_window({const_cast<std::byte*>(bytes.data()), bytes.size()});
}

MemoryBackend::MemoryBackend(std::vector<std::byte>&& bytes) noexcept : given_(std::move(bytes)) {
  set_window({given_.data(), given_.size(), given_.size()});
}

void MemoryBackend::clear() noexcept {
  reset();
  set_window(given_.empty() ? Window{memory_.data(), 0, memory_.size()} : Window{given_.data(), 0, given_.size()});
}

Result<void> MemoryBackend::grow_window(std::size_t capacity) {
  return detail::guarded([&]() -> Result<void> {
    const std::span<const std::byte> content = bytes();
    const bool in_place = content.data() == memory_.data();
    memory_.grow(std::max(capacity, content.size()), in_place ? content.size() : 0);
    if (!in_place && !content.empty()) std::memcpy(memory_.data(), content.data(), content.size());
    set_window({memory_.data(), content.size(), memory_.size()});
    given_ = std::vector<std::byte>();
    return {};
  });
}

}  // namespace ecsnap
