#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ecsnap/core/detail/access.hpp"
#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/record_scope.hpp"
#include "ecsnap/core/entity_handle.hpp"
#include "ecsnap/core/error.hpp"
#include "ecsnap/core/type_id.hpp"

namespace ecsnap {

/// Bytes with a position: where a snapshot goes, and what a hand-written formatter sees of its record.
///
/// Numbers are little-endian, a bool is one byte, and a string is a 32-bit length and its bytes. The first error
/// latches: later writes do nothing and later reads give zeros. One thread uses a backend at a time.
///
/// To make your own, override `read_some`, `write_some` or both, and the other protected functions if they apply.
class ISnapshotBackend {
 public:
  virtual ~ISnapshotBackend() = default;

  void write_u8(std::uint8_t value) { write_number(value); }
  void write_u16(std::uint16_t value) { write_number(value); }
  void write_u32(std::uint32_t value) { write_number(value); }
  void write_u64(std::uint64_t value) { write_number(value); }
  void write_i8(std::int8_t value) { write_number(value); }
  void write_i16(std::int16_t value) { write_number(value); }
  void write_i32(std::int32_t value) { write_number(value); }
  void write_i64(std::int64_t value) { write_number(value); }
  void write_f32(float value) { write_number(value); }
  void write_f64(double value) { write_number(value); }
  /// Writes 1 for a bool that holds any byte but 0, as one that was never initialised may.
  void write_bool(const bool& value) { write_number(detail::stored_bool(*reinterpret_cast<const std::byte*>(&value))); }
  void write_string(std::string_view text);
  /// Writes the bytes alone, with no length.
  void write_bytes(std::span<const std::byte> bytes);
  /// Writes a reference, and records where it is, so that a merge can translate it.
  void write_entity(Entity entity);
  template <EntityHandle Handle>
  void write_entity(const Handle& entity) {
    write_entity(ecsnap::as_entity(entity));
  }
  /// Writes the 32-bit number that `read_count` reads, and fails if it does not fit.
  void write_count(std::size_t count);

  std::uint8_t read_u8() { return read_number<std::uint8_t>(); }
  std::uint16_t read_u16() { return read_number<std::uint16_t>(); }
  std::uint32_t read_u32() { return read_number<std::uint32_t>(); }
  std::uint64_t read_u64() { return read_number<std::uint64_t>(); }
  std::int8_t read_i8() { return read_number<std::int8_t>(); }
  std::int16_t read_i16() { return read_number<std::int16_t>(); }
  std::int32_t read_i32() { return read_number<std::int32_t>(); }
  std::int64_t read_i64() { return read_number<std::int64_t>(); }
  float read_f32() { return read_number<float>(); }
  double read_f64() { return read_number<double>(); }
  /// Reads a bool. Fails on a byte other than 0 or 1.
  bool read_bool();
  std::string read_string();
  void read_bytes(std::span<std::byte> bytes);
  /// Reads what `write_entity` wrote. Gives null after an error.
  Entity read_entity();
  /// Reads a 32-bit count that is safe to allocate by. Fails unless that many items of `min_bytes_each` are left. Items
  /// of no size, and those in a backend of unknown length, are bounded by `Limits::elements` instead.
  std::uint32_t read_count(std::size_t min_bytes_each);
  /// In a formatter: counts memory against `Limits::memory_bytes`, and fails if it is too much. Call it in `read`
  /// before allocating, and alike in `write`, so that a save fails where its load would. False after any error.
  bool charge(std::uint64_t count, std::uint64_t bytes_each);

  /// Gives the offset of the next byte.
  [[nodiscard]] std::uint64_t position() const noexcept { return base_ + static_cast<std::uint64_t>(next_ - begin_); }
  /// Gives the number of bytes in all. Empty where the backend cannot tell, as for a pipe.
  [[nodiscard]] std::optional<std::uint64_t> length();
  /// Moves the position. Fails where the backend cannot seek, or past its length.
  bool seek(std::uint64_t new_position);
  bool rewind() { return seek(0); }
  /// Hands everything written to its destination, and gives the latched error if there is one. A save calls it.
  [[nodiscard]] Result<void> flush();

  /// Latches an error, unless there is one already.
  void fail(std::string message) { fail(Error(ErrorCode::formatter, std::move(message))); }
  void fail(Error error) noexcept;
  [[nodiscard]] bool ok() const noexcept { return !error_; }
  [[nodiscard]] const std::optional<Error>& error() const noexcept { return error_; }

  /// In a formatter: gives the version that wrote this record.
  [[nodiscard]] std::uint32_t version() const noexcept { return scope_ == nullptr ? 0 : scope_->version; }
  /// In a formatter: gives the caller's context, or null if there is none of this type.
  template <class T>
  [[nodiscard]] T* context() const noexcept {
    return scope_ == nullptr ? nullptr : scope_->context.get<T>();
  }

 protected:
  ISnapshotBackend() = default;
  ISnapshotBackend(ISnapshotBackend&& other) noexcept { *this = std::move(other); }
  ISnapshotBackend& operator=(ISnapshotBackend&& other) noexcept;

  /// Reads at least one byte, and returns how many; 0 means the end. It is never asked for more than is needed.
  virtual Result<std::size_t> read_some(std::span<std::byte> bytes);
  /// Writes at least one byte, and returns how many.
  virtual Result<std::size_t> write_some(std::span<const std::byte> bytes);
  virtual Result<void> seek_to(std::uint64_t new_position);
  virtual std::optional<std::uint64_t> total_length() { return std::nullopt; }
  virtual Result<void> commit() { return {}; }

  /// A backend whose whole content is in memory shows it as a window, and needs none of the first four above.
  struct Window {
    std::byte* data = nullptr;
    std::size_t length = 0;
    std::size_t capacity = 0;  ///< 0 if it is read-only.
    bool stable = true;        ///< No other process can change it, so a reader need not copy it.
  };
  /// Shows the content as this window, and keeps the position.
  void set_window(const Window& window) noexcept;
  [[nodiscard]] std::byte* window_data() const noexcept { return begin_; }
  [[nodiscard]] std::size_t window_length() const noexcept;
  /// Calls `set_window` with the same content and at least this capacity.
  virtual Result<void> grow_window(std::size_t capacity);
  /// Goes back to position 0, with no error.
  void reset() noexcept;

 private:
  friend detail::BackendAccess;

  template <class T>
  void write_number(T value) {
    if (write_end_ - next_ >= std::ptrdiff_t{sizeof(T)}) [[likely]] {
      detail::store(std::exchange(next_, next_ + sizeof(T)), value);
    } else {
      std::byte bytes[sizeof(T)];
      detail::store(bytes, value);
      write_bytes(bytes);
    }
  }
  template <class T>
  T read_number() {
    if (read_end_ - next_ >= std::ptrdiff_t{sizeof(T)}) [[likely]]
      return detail::load<T>(std::exchange(next_, next_ + sizeof(T)));
    std::byte bytes[sizeof(T)];
    read_bytes(bytes);
    return detail::load<T>(bytes);
  }
  std::size_t read_up_to(std::span<std::byte> bytes);
  void open_window() noexcept;

  // Without a window, and after an error, both ends are at `begin_`, which sends every call down the slow path.
  std::byte* next_ = nullptr;
  std::byte* read_end_ = nullptr;
  std::byte* write_end_ = nullptr;
  std::byte* begin_ = nullptr;
  std::uint64_t base_ = 0;  // The position of a backend without a window.
  std::optional<Window> window_;
  detail::RecordScope* scope_ = nullptr;
  std::optional<Error> error_;
};

namespace detail {

/// What the archive and the formatters need of a backend beyond its public face.
struct BackendAccess {
  /// Reads fewer bytes only at the end, which is no error here, or after an error.
  static std::size_t read_up_to(ISnapshotBackend& in, std::span<std::byte> bytes) { return in.read_up_to(bytes); }
  /// The next `size` bytes where they lie, or null if they have to be copied.
  static const std::byte* borrow(ISnapshotBackend& in, std::size_t size) noexcept;
  /// The memory from the position on, which others may fill before `advance` passes over it. It is at least `size` long
  /// unless the backend has no window or has failed. Making it longer may move it.
  static std::span<std::byte> room(ISnapshotBackend& out, std::size_t size);
  /// Unlike a `seek` that fails, it latches no error.
  static bool can_seek(ISnapshotBackend& in) { return in.ok() && (in.window_ || in.seek_to(in.position())); }
  static void advance(ISnapshotBackend& out, std::size_t size) noexcept { out.next_ += size; }
  static RecordScope* scope(ISnapshotBackend& backend) noexcept { return backend.scope_; }
  static void set_scope(ISnapshotBackend& backend, RecordScope* scope) noexcept { backend.scope_ = scope; }
};

}  // namespace detail
}  // namespace ecsnap
