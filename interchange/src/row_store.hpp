#pragma once

#include <map>
#include <vector>

#include "ecsnap/core/detail/bytes.hpp"

namespace ecsnap::detail {

/// Holds the stored rows of all of a world's pools until their order is known. Small rows lie one after another in
/// large chunks, so neither a row nor a pool costs an allocation. No row ever moves.
class RowStore {
 public:
  /// Where a row ends. Its two sizes follow.
  using Row = std::byte*;
  struct Lanes {
    std::span<std::byte> side;  ///< The row's fixed part, and then its share of the side lane.
    ByteSpan shape;
  };

  /// Adds a row. It may take the memory of both buffers.
  Row add(Bytes& side, Bytes& shape);
  [[nodiscard]] static Lanes lanes_of(Row row) noexcept;
  /// Frees a large row, which must not be used again. A small one stays until the store ends.
  void release(Row row) noexcept {
    if (!large_.empty()) large_.erase(row);
  }

 private:
  std::vector<Bytes> chunks_;
  std::map<Row, Bytes> large_;
};

}  // namespace ecsnap::detail
