#include "ecsnap/core/backend.hpp"

#include <algorithm>
#include <limits>

#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap {

using detail::concat;
using detail::Cost;

ISnapshotBackend& ISnapshotBackend::operator=(ISnapshotBackend&& other) noexcept {
  next_ = std::exchange(other.next_, nullptr);
  read_end_ = std::exchange(other.read_end_, nullptr);
  write_end_ = std::exchange(other.write_end_, nullptr);
  begin_ = std::exchange(other.begin_, nullptr);
  base_ = std::exchange(other.base_, 0);
  window_ = other.window_;
  if (other.window_) other.window_ = Window{};
  scope_ = other.scope_;
  error_ = std::move(other.error_);
  return *this;
}

void ISnapshotBackend::write_bytes(std::span<const std::byte> bytes) {
  if (error_ || bytes.empty()) return;
  if (window_) {
    if (write_end_ - next_ < static_cast<std::ptrdiff_t>(bytes.size())) {
      const auto grown = grow_window(static_cast<std::size_t>(next_ - begin_) + bytes.size());
      if (!grown) return fail(grown.error());
    }
    std::memcpy(std::exchange(next_, next_ + bytes.size()), bytes.data(), bytes.size());
    return;
  }
  while (!bytes.empty()) {
    const auto written = write_some(bytes);
    if (!written) return fail(written.error().within(concat("at offset ", base_)));
    if (*written == 0 || *written > bytes.size()) {
      return fail(Error(ErrorCode::io, concat("the backend takes no more bytes at offset ", base_)));
    }
    base_ += *written;
    bytes = bytes.subspan(*written);
  }
}

void ISnapshotBackend::write_string(std::string_view text) {
  if (scope_ != nullptr && text.size() > scope_->budget.limits().string_bytes) {
    return fail(scope_->budget.string_refusal(text.size()));
  }
  if (!std::in_range<std::uint32_t>(text.size())) return fail("a string is longer than 4 GiB");
  write_u32(static_cast<std::uint32_t>(text.size()));
  write_bytes(detail::bytes_of(text));
}

void ISnapshotBackend::write_entity(Entity entity) {
  if (scope_ != nullptr) scope_->references.push_back(position());
  write_u32(entity.index);
  write_u32(entity.generation);
}

void ISnapshotBackend::write_count(std::size_t count) {
  if (!std::in_range<std::uint32_t>(count)) return fail(concat("the count ", count, " does not fit 32 bits"));
  if (scope_ != nullptr && !scope_->budget.take(Cost::elements, count)) {
    return fail(scope_->budget.refusal(Cost::elements, count));
  }
  write_u32(static_cast<std::uint32_t>(count));
}

std::size_t ISnapshotBackend::read_up_to(std::span<std::byte> bytes) {
  if (error_) return 0;
  if (window_) {
    open_window();
    const std::size_t size = std::min(bytes.size(), static_cast<std::size_t>(read_end_ - next_));
    if (size != 0) std::memcpy(bytes.data(), std::exchange(next_, next_ + size), size);
    return size;
  }
  std::size_t done = 0;
  while (done < bytes.size() && ok()) {
    const auto read = read_some(bytes.subspan(done));
    if (!read) {
      fail(read.error().within(concat("at offset ", base_)));
    } else if (*read > bytes.size() - done) {
      fail(Error(ErrorCode::io, "the backend claims more bytes than it was asked for"));
    } else if (*read == 0) {
      break;
    } else {
      done += *read;
      base_ += *read;
    }
  }
  return done;
}

void ISnapshotBackend::read_bytes(std::span<std::byte> bytes) {
  const std::uint64_t start = position();
  const std::size_t read = read_up_to(bytes);
  if (read == bytes.size()) return;
  std::ranges::fill(bytes, std::byte{0});
  if (ok()) {
    fail(Error(ErrorCode::truncated, concat("read past the end: ", bytes.size(), " bytes are needed at offset ", start,
                                            " and ", read, " are left")));
  }
}

bool ISnapshotBackend::read_bool() {
  const std::uint8_t byte = read_u8();
  if (byte > 1) fail(Error(ErrorCode::corrupt, concat("a bool holds ", byte, " at offset ", position() - 1)));
  return byte == 1;
}

Entity ISnapshotBackend::read_entity() {
  const Entity entity{read_u32(), read_u32()};
  return ok() ? entity : Entity{};
}

std::uint32_t ISnapshotBackend::read_count(std::size_t min_bytes_each) {
  const std::uint32_t count = read_u32();
  if (count == 0) return 0;
  const std::optional<std::uint64_t> total = min_bytes_each == 0 ? std::nullopt : length();
  if (total) {
    const std::uint64_t left = *total - std::min(*total, position());
    if (count <= left / min_bytes_each) return count;
    fail(Error(ErrorCode::truncated, concat("a count of ", count, " at offset ", position() - 4, " is more than the ",
                                            left, " bytes that are left can hold")));
    return 0;
  }
  detail::Budget own{Limits{}};
  detail::Budget& budget = scope_ != nullptr ? scope_->budget : own;
  if (budget.take(Cost::elements, count)) return count;
  fail(budget.refusal(Cost::elements, count));
  return 0;
}

bool ISnapshotBackend::charge(std::uint64_t count, std::uint64_t bytes_each) {
  const std::uint64_t bytes = detail::saturating_product(count, bytes_each);
  if (ok() && scope_ != nullptr && !scope_->budget.take(Cost::memory_bytes, bytes))
    fail(scope_->budget.refusal(Cost::memory_bytes, bytes));
  return ok();
}

std::string ISnapshotBackend::read_string() {
  const std::size_t size = window_ ? read_count(1) : read_u32();
  if (scope_ != nullptr && size > scope_->budget.limits().string_bytes) fail(scope_->budget.string_refusal(size));
  // A stream cannot vouch for the length, so the string grows only as its bytes arrive.
  std::string text;
  while (ok() && text.size() < size) {
    const std::size_t done = text.size();
    text.resize(window_ ? size : done + std::min(size - done, done + 4096));
    read_bytes(std::as_writable_bytes(std::span(text)).subspan(done));
  }
  if (!ok()) text.clear();
  return text;
}

std::optional<std::uint64_t> ISnapshotBackend::length() { return window_ ? window_length() : total_length(); }

bool ISnapshotBackend::seek(std::uint64_t new_position) {
  if (error_) return false;
  if (const auto total = length(); total && new_position > *total) {
    fail(Error(ErrorCode::truncated, concat("cannot seek to ", new_position, " in ", *total, " bytes")));
  } else if (window_) {
    open_window();
    next_ = begin_ + new_position;
  } else if (const auto moved = seek_to(new_position)) {
    base_ = new_position;
  } else {
    fail(moved.error());
  }
  return ok();
}

Result<void> ISnapshotBackend::flush() {
  if (error_) return failure(*error_);
  auto committed = commit();
  if (!committed) fail(committed.error());
  return committed;
}

void ISnapshotBackend::fail(Error error) noexcept {
  if (error_) return;
  error_ = std::move(error);
  read_end_ = write_end_ = begin_;
}

Result<std::size_t> ISnapshotBackend::read_some(std::span<std::byte> /*bytes*/) {
  return failure(ErrorCode::io, "the backend cannot read");
}

Result<std::size_t> ISnapshotBackend::write_some(std::span<const std::byte> /*bytes*/) {
  return failure(ErrorCode::io, "the backend cannot write");
}

Result<void> ISnapshotBackend::seek_to(std::uint64_t /*new_position*/) {
  return failure(ErrorCode::io, "the backend cannot seek");
}

Result<void> ISnapshotBackend::grow_window(std::size_t /*capacity*/) {
  return failure(ErrorCode::io, "the backend is read-only");
}

void ISnapshotBackend::set_window(const Window& window) noexcept {
  const auto offset = std::min(static_cast<std::size_t>(next_ - begin_), window.length);
  window_ = window;
  read_end_ = write_end_ = begin_ = window.data;
  next_ = begin_ + offset;
  if (ok()) open_window();
}

// Inline writes move only the position, so the length catches up here.
std::size_t ISnapshotBackend::window_length() const noexcept {
  return window_ ? std::max(window_->length, static_cast<std::size_t>(next_ - begin_)) : 0;
}

void ISnapshotBackend::open_window() noexcept {
  if (!window_) return;
  window_->length = window_length();
  read_end_ = begin_ + window_->length;
  write_end_ = begin_ + window_->capacity;
}

void ISnapshotBackend::reset() noexcept {
  error_.reset();
  open_window();
  next_ = begin_;
  base_ = 0;
}

std::span<std::byte> detail::BackendAccess::room(ISnapshotBackend& out, std::size_t size) {
  if (out.ok() && out.window_ && size != 0 && out.write_end_ - out.next_ < static_cast<std::ptrdiff_t>(size)) {
    // A refusal is no error yet: the bytes may be fewer than `size`, and a write that does not fit reports it.
    (void)out.grow_window(static_cast<std::size_t>(out.next_ - out.begin_) + size);
  }
  return {out.next_, static_cast<std::size_t>(std::max<std::ptrdiff_t>(out.write_end_ - out.next_, 0))};
}

const std::byte* detail::BackendAccess::borrow(ISnapshotBackend& in, std::size_t size) noexcept {
  if (!in.ok() || !in.window_ || !in.window_->stable) return nullptr;
  in.open_window();
  if (size > static_cast<std::size_t>(in.read_end_ - in.next_)) return nullptr;
  return std::exchange(in.next_, in.next_ + size);
}

}  // namespace ecsnap
