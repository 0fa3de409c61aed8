// Byte j of a packed plane of m bytes holds values j, j + m, j + 2m and so on, so that each pass is a plain vector
// loop.
#include "planes.hpp"

#include <algorithm>

namespace ecsnap::detail {
namespace {

constexpr std::size_t packed_size(std::size_t count, unsigned bits) { return (count * bits + 7) / 8; }

struct ByteRange {
  std::uint8_t low = 0xFF;
  std::uint8_t high = 0;
};

// It stops once the range is too wide to pack. Noise shows itself at once, and the rest need not be looked at.
ByteRange range_of(const std::uint8_t* plane, std::size_t count) {
  constexpr std::size_t step = 1024;
  std::uint8_t low = 0xFF;
  std::uint8_t high = 0;
  for (std::size_t start = 0; start < count && high - low < 16; start += step) {
    for (std::size_t i = start, end = std::min(count, start + step); i < end; ++i) {
      low = std::min(low, plane[i]);
      high = std::max(high, plane[i]);
    }
  }
  return {low, high};
}

// The shift is a constant, since there is no instruction that shifts bytes by a variable.
template <unsigned Shift>
void pack_bits(const std::uint8_t* __restrict from, std::size_t count, std::uint8_t base, std::uint8_t* __restrict to) {
  for (std::size_t i = 0; i < count; ++i)
    to[i] |= static_cast<std::uint8_t>(static_cast<std::uint8_t>(from[i] - base) << Shift);
}

template <unsigned Shift>
void unpack_bits(const std::uint8_t* __restrict from, std::size_t count, std::uint8_t base, std::uint8_t mask,
                 std::uint8_t* __restrict to) {
  for (std::size_t i = 0; i < count; ++i) to[i] = static_cast<std::uint8_t>((from[i] >> Shift & mask) + base);
}

template <class Visit, unsigned... Shift>
void with_shift(std::size_t shift, Visit visit, std::integer_sequence<unsigned, Shift...> /*all*/) {
  ((shift == Shift ? visit(std::integral_constant<unsigned, Shift>()) : void()), ...);
}
constexpr std::make_integer_sequence<unsigned, 8> every_shift;

}  // namespace

void put_constant_plane(Body& out, std::uint8_t value) {
  put<std::uint8_t>(out.bytes, 0);
  put(out.bytes, value);
}

void put_plane(Instructions use, Body& out, std::span<const std::uint8_t> plane) {
  const ByteRange found = vectorised<&range_of>(use, plane.data(), plane.size());
  const std::uint8_t low = found.low;
  const std::uint8_t high = found.high;
  if (high <= low) return put_constant_plane(out, high);
  const int range = high - low;
  const std::uint8_t bits = range < 2 ? 1 : range < 4 ? 2 : range < 16 ? 4 : 8;
  put(out.bytes, bits);
  if (bits == 8) {
    out.bytes.append(std::as_bytes(plane));
  } else {
    put(out.bytes, low);
    const std::size_t size = packed_size(plane.size(), bits);
    out.bytes.extend_zeroed(size);
    auto* packed = reinterpret_cast<std::uint8_t*>(out.bytes.end() - size);
    for (unsigned shift = 0; !plane.empty(); shift += bits) {
      const std::size_t count = std::min(size, plane.size());
      with_shift(
          shift, [&](auto by) { vectorised<&pack_bits<decltype(by)::value>>(use, plane.data(), count, low, packed); },
          every_shift);
      plane = plane.subspan(count);
    }
  }
  out.cut_after_plane();
}

Plane take_plane(Instructions use, Cursor& in, std::size_t count, Buffer<std::uint8_t>& scratch) {
  const auto bits = in.get<std::uint8_t>();
  if (bits > 8 || (bits & (bits - 1)) != 0) in.fail();
  const std::uint8_t base = bits == 8 ? 0 : in.get<std::uint8_t>();
  const std::size_t size = packed_size(count, bits);
  const auto* packed = reinterpret_cast<const std::uint8_t*>(in.take(size).data());
  if (!in.ok() || size == 0) return {nullptr, base};
  if (bits == 8) return {packed};
  scratch.resize(count);
  const auto mask = static_cast<std::uint8_t>((1U << bits) - 1);
  for (std::size_t done = 0, shift = 0; done < count; done += size, shift += bits) {
    const std::size_t part = std::min(size, count - done);
    with_shift(
        shift,
        [&](auto by) {
          vectorised<&unpack_bits<decltype(by)::value>>(use, packed, part, base, mask, scratch.data() + done);
        },
        every_shift);
  }
  return {scratch.data()};
}

}  // namespace ecsnap::detail
