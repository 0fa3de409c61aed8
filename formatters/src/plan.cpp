#include "plan.hpp"

#include <cstring>

namespace ecsnap::detail {
namespace {

// Two moves that overlap copy any size from `Size` to twice that.
template <std::size_t Size>
void copy_pairs(std::byte* to, std::size_t to_stride, const std::byte* from, std::size_t from_stride, std::size_t count,
                std::size_t size) noexcept {
  for (; count != 0; --count, to += to_stride, from += from_stride) {
    std::memcpy(to, from, Size);
    std::memcpy(to + size - Size, from + size - Size, Size);
  }
}

}  // namespace

std::uint64_t cost_of(const TypeInfo& type) {
  const TypeData& data = type.data();
  const auto beyond_size = [](const TypeInfo& part) { return cost_of(part) - part.size(); };
  std::uint64_t cost = type.size() + data.heap_size;
  if (data.trivial) return cost;
  if (data.proxy.save != nullptr) return cost + beyond_size(data.item.get());
  if (data.kind == Kind::array) cost += data.count * beyond_size(data.item.get());
  for (const Field& field : data.fields) cost += beyond_size(field.type());
  return cost;
}

void copy_strided(std::byte* to, std::size_t to_stride, const std::byte* from, std::size_t from_stride,
                  std::size_t count, const Copy& copy) noexcept {
  const std::size_t size = copy.size;
  if (!little_endian_host || size > 32) {
    for (; count != 0; --count, to += to_stride, from += from_stride) copy_numbers(to, from, size, copy.width);
    return;
  }
  const auto pairs = size >= 16  ? copy_pairs<16>
                     : size >= 8 ? copy_pairs<8>
                     : size >= 4 ? copy_pairs<4>
                     : size >= 2 ? copy_pairs<2>
                                 : copy_pairs<1>;
  pairs(to, to_stride, from, from_stride, count, size);
}

}  // namespace ecsnap::detail
