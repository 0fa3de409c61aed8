// Byte j of a packed plane of m bytes holds values j, j + m, j + 2m and so on, so that each pass is a plain vector
// loop.
#include "planes.hpp"

#include <algorithm>

namespace ecsnap::detail {
namespace {

constexpr std::size_t packed_size(std::size_t count, unsigned bits) { return (count * bits + 7) / 8; }

void pack(const std::uint8_t* __restrict from, std::size_t count, std::uint8_t base, unsigned shift,
          std::uint8_t* __restrict to) {
  const auto scale = static_cast<std::uint8_t>(1U << shift);
  for (std::size_t i = 0; i < count; ++i) to[i] |= static_cast<std::uint8_t>((from[i] - base) * scale);
}

template <unsigned Shift>
void unpack(const std::uint8_t* __restrict from, std::size_t count, std::uint8_t base, std::uint8_t mask,
            std::uint8_t* __restrict to) {
  for (std::size_t i = 0; i < count; ++i) to[i] = static_cast<std::uint8_t>((from[i] >> Shift & mask) + base);
}

constexpr decltype(&unpack<0>) unpackers[] = {unpack<0>, unpack<1>, unpack<2>, unpack<3>,
                                              unpack<4>, unpack<5>, unpack<6>, unpack<7>};

}  // namespace

void put_constant_plane(Body& out, std::uint8_t value) {
  put<std::uint8_t>(out.bytes, 0);
  put(out.bytes, value);
}

void put_plane(Body& out, std::span<const std::uint8_t> plane) {
  std::uint8_t low = 0xFF;
  std::uint8_t high = 0;
  constexpr std::size_t step = 512;  // Noise shows itself at once, and the rest need not be looked at.
  for (std::size_t start = 0; start < plane.size() && high - low < 16; start += step) {
    for (const std::uint8_t byte : plane.subspan(start, std::min(step, plane.size() - start))) {
      low = std::min(low, byte);
      high = std::max(high, byte);
    }
  }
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
      pack(plane.data(), count, low, shift, packed);
      plane = plane.subspan(count);
    }
  }
  out.cut();
}

Plane take_plane(Cursor& in, std::size_t count, Buffer<std::uint8_t>& scratch) {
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
    unpackers[shift](packed, std::min(size, count - done), base, mask, scratch.data() + done);
  }
  return {scratch.data()};
}

}  // namespace ecsnap::detail
