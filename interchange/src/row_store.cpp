#include "row_store.hpp"

#include <algorithm>

namespace ecsnap::detail {
namespace {

constexpr std::size_t first_chunk = 1024;
constexpr std::size_t largest_chunk = std::size_t{2} << 20;
// It bounds what is left over at the end of a chunk.
constexpr std::size_t large_row = std::size_t{128} << 10;
constexpr std::size_t room_for_sizes = 20;

// `out` ends with the row's side, and has room for the rest.
RowStore::Row end_row(Bytes& out, std::size_t side_size, ByteSpan shape) {
  out.append(shape);
  std::byte* const end = out.end();
  put_varint(out, side_size);
  put_varint(out, shape.size());
  return end;
}

}  // namespace

RowStore::Row RowStore::add(Bytes& side, Bytes& shape) {
  const std::size_t size = side.size() + shape.size() + room_for_sizes;
  if (size >= large_row) {
    Bytes own;
    if (size < largest_chunk) {
      own.reserve(size);
      own.append(side);
    } else {
      own = std::move(side);
      own.reserve(size);
    }
    const Row row = end_row(own, own.size(), std::exchange(shape, Bytes()));
    return large_.emplace(row, std::move(own)).first->first;
  }
  if (chunks_.empty() || chunks_.back().capacity() - chunks_.back().size() < size) {
    const std::size_t usual = chunks_.empty() ? first_chunk : std::min(2 * chunks_.back().capacity(), largest_chunk);
    chunks_.emplace_back().reserve(std::max(usual, size));
  }
  chunks_.back().append(side);
  return end_row(chunks_.back(), side.size(), shape);
}

RowStore::Lanes RowStore::lanes_of(Row row) noexcept {
  // Every row has this much of its buffer after it.
  Cursor sizes({row, room_for_sizes});
  const auto side = static_cast<std::size_t>(sizes.varint());
  const auto shape = static_cast<std::size_t>(sizes.varint());
  return {{row - shape - side, side}, {row - shape, shape}};
}

}  // namespace ecsnap::detail
