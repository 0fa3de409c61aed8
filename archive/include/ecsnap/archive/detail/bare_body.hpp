// The archive's filters and codec with no chunks around them, for what is too small to afford those. docs/format.md
// gives the bytes, under "Deltas".
#pragma once

#include <memory>

#include "ecsnap/archive/detail/columns.hpp"
#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/core/detail/bytes.hpp"

namespace ecsnap::detail {

class BareWriter {
 public:
  BareWriter();
  ~BareWriter();

  /// The body so far, to append to.
  [[nodiscard]] Bytes& bytes() noexcept;
  /// Says that the bytes which follow are unlike those before.
  void cut();
  /// Appends whole rows of these columns. The reader must know how many.
  void put_rows(ByteSpan rows, std::span<const Column> columns);
  /// Appends the body's size and its compressed form to `out`, and starts again.
  [[nodiscard]] Result<void> finish(Bytes& out);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

class BareReader {
 public:
  BareReader();
  ~BareReader();

  /// Decompresses what `finish` wrote, and points `in` at it. Fails with `corrupt` or `limit`.
  [[nodiscard]] Result<void> open(ByteSpan stored, Budget& budget);
  /// Fills whole rows of these columns. What is malformed fails `in`.
  void take_rows(std::span<std::byte> rows, std::span<const Column> columns);

  Cursor in;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace ecsnap::detail
