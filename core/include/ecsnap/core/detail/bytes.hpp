// Little-endian numbers, varints and strings, to and from memory.
#pragma once

#include <bit>
#include <boost/endian/conversion.hpp>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "ecsnap/core/detail/buffer.hpp"

namespace ecsnap::detail {

inline constexpr bool little_endian_host = std::endian::native == std::endian::little;

template <std::size_t Size>
using UnsignedOfSize = std::conditional_t<
    Size == 1, std::uint8_t,
    std::conditional_t<Size == 2, std::uint16_t, std::conditional_t<Size == 4, std::uint32_t, std::uint64_t>>>;

template <class T>
[[nodiscard]] T load(const std::byte* from) noexcept {
  UnsignedOfSize<sizeof(T)> bits;
  std::memcpy(&bits, from, sizeof bits);
  return std::bit_cast<T>(boost::endian::little_to_native(bits));
}

template <class T>
void store(std::byte* to, T value) noexcept {
  const auto bits = boost::endian::native_to_little(std::bit_cast<UnsignedOfSize<sizeof(T)>>(value));
  std::memcpy(to, &bits, sizeof bits);
}

/// Copies `size` bytes of numbers that are `width` bytes wide between the host's byte order and the file's.
inline void copy_numbers(std::byte* to, const std::byte* from, std::size_t size, std::size_t width) noexcept {
  if constexpr (little_endian_host) {
    if (size != 0) std::memcpy(to, from, size);
  } else {
    for (std::size_t i = 0; i < size; ++i) to[i] = from[i ^ (width - 1)];
  }
}

/// A bool that was never initialised may hold any byte, and a file only 0 or 1.
[[nodiscard]] constexpr std::byte stored_bool(std::byte in_memory) noexcept {
  return static_cast<std::byte>(in_memory != std::byte{0});
}

[[nodiscard]] inline ByteSpan bytes_of(std::string_view text) noexcept {
  return {reinterpret_cast<const std::byte*>(text.data()), text.size()};
}
[[nodiscard]] inline std::string_view text_of(ByteSpan bytes) noexcept {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

[[nodiscard]] constexpr std::uint64_t zigzag(std::int64_t value) noexcept {
  return static_cast<std::uint64_t>(value) << 1 ^ static_cast<std::uint64_t>(value >> 63);
}
[[nodiscard]] constexpr std::int64_t unzigzag(std::uint64_t value) noexcept {
  return static_cast<std::int64_t>(value >> 1 ^ (0 - (value & 1)));
}

template <class T>
void put(Bytes& out, T value) {
  store(out.extend(sizeof(T)), value);
}

ECSNAP_DETAIL_ALWAYS_INLINE inline void put_varint(Bytes& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<std::byte>((value & 0x7F) | 0x80));
  out.push_back(static_cast<std::byte>(value));
}

inline void put_sized(Bytes& out, ByteSpan bytes) {
  put_varint(out, bytes.size());
  out.append(bytes);
}
inline void put_text(Bytes& out, std::string_view text) { put_sized(out, bytes_of(text)); }

/// Reads borrowed bytes. A read past the end fails the cursor for good, and gives zeros or nothing.
class Cursor {
 public:
  Cursor() = default;
  explicit Cursor(ByteSpan bytes) noexcept : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  [[nodiscard]] bool ok() const noexcept { return ok_; }
  /// Every byte was read, and no more.
  [[nodiscard]] bool finished() const noexcept { return ok_ && next_ == end_; }
  [[nodiscard]] std::size_t left() const noexcept { return static_cast<std::size_t>(end_ - next_); }
  [[nodiscard]] const std::byte* next() const noexcept { return next_; }

  void fail() noexcept {
    ok_ = false;
    next_ = end_;
  }

  ByteSpan take(std::uint64_t size) noexcept {
    if (size > left()) [[unlikely]] {
      fail();
      return {};
    }
    return {std::exchange(next_, next_ + size), static_cast<std::size_t>(size)};
  }

  template <class T>
  T get() noexcept {
    const ByteSpan bytes = take(sizeof(T));
    return bytes.empty() ? T{} : load<T>(bytes.data());
  }

  ECSNAP_DETAIL_ALWAYS_INLINE std::uint64_t varint() noexcept {
    if (next_ != end_ && *next_ < std::byte{0x80}) [[likely]]
      return static_cast<std::uint64_t>(*next_++);
    return long_varint();
  }
  /// A varint that may not be above `most`.
  std::uint64_t varint(std::uint64_t most) noexcept {
    const std::uint64_t value = varint();
    if (value <= most) return value;
    fail();
    return 0;
  }
  std::uint32_t varint32() noexcept { return static_cast<std::uint32_t>(varint(0xFFFF'FFFF)); }
  /// The number of items that follow, each of which takes at least one byte.
  std::size_t count() noexcept { return static_cast<std::size_t>(varint(left())); }
  ByteSpan sized() noexcept { return take(varint()); }
  std::string_view text() noexcept { return text_of(sized()); }

 private:
  // Only the shortest form is accepted, so that one value has one encoding and one hash.
  ECSNAP_DETAIL_NOINLINE std::uint64_t long_varint() noexcept {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && next_ != end_; shift += 7) {
      const auto byte = static_cast<std::uint64_t>(*next_++);
      value |= (byte & 0x7F) << shift;
      if (byte >= 0x80) continue;
      if (byte == 0 || (shift == 63 && byte > 1)) break;
      return value;
    }
    fail();
    return 0;
  }

  const std::byte* next_ = nullptr;
  const std::byte* end_ = nullptr;
  bool ok_ = true;
};

}  // namespace ecsnap::detail
