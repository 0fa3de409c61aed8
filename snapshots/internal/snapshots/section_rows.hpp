// A snapshot by whole sections, whatever blocks those are cut into.
#pragma once

#include <deque>

#include "ecsnap/formatters/detail/value_io.hpp"
#include "snapshots/snapshot_data.hpp"

namespace ecsnap::detail {

/// Borrowed bytes that lie in several pieces. One thread uses it.
class Rope {
 public:
  Rope() = default;
  explicit Rope(ByteSpan bytes) { add(bytes); }

  void add(ByteSpan bytes);
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  /// Gives the bytes from an offset below `size()` to the end of their piece.
  [[nodiscard]] ByteSpan from(std::size_t offset) const noexcept {
    if (offset - pieces_[last_].start >= pieces_[last_].bytes.size()) find(offset);
    return pieces_[last_].bytes.subspan(offset - pieces_[last_].start);
  }
  /// For a range within one piece, such as a row.
  [[nodiscard]] ByteSpan part(std::size_t offset, std::size_t count) const noexcept {
    return count == 0 ? ByteSpan() : from(offset).first(count);
  }
  /// For a lane of 32-bit numbers.
  [[nodiscard]] std::uint32_t number(std::size_t row) const noexcept {
    return load<std::uint32_t>(from(4 * row).data());
  }
  void append_to(Bytes& out, std::size_t offset, std::size_t count) const;
  /// Gives how many bytes, up to `most`, are the same here from `offset` as in `other` from `other_offset`.
  [[nodiscard]] std::size_t agreement(std::size_t offset, const Rope& other, std::size_t other_offset,
                                      std::size_t most = SIZE_MAX) const noexcept;
  friend bool operator==(const Rope& a, const Rope& b) noexcept {
    return a.size_ == b.size_ && a.agreement(0, b, 0) == a.size_;
  }

 private:
  struct Piece {
    std::size_t start;
    ByteSpan bytes;
  };
  void find(std::size_t offset) const noexcept;

  std::vector<Piece> pieces_;
  std::size_t size_ = 0;
  mutable std::size_t last_ = 0;  // The piece that was used last.
};

/// Gives how many bytes are the same at the start of both.
[[nodiscard]] std::size_t common_prefix(ByteSpan a, ByteSpan b) noexcept;

/// What follows from a section's number and its pool.
struct SectionKind {
  SectionKind(std::uint32_t its_number, const PoolInfo* its_pool);

  std::uint32_t number;
  const PoolInfo* pool;
  Schema schema;
  std::size_t fixed_size;
  bool has_owners;
  bool variable;  ///< Rows have bytes in the shape and side lanes.
  bool numbered;  ///< Rows may hold the numbers of keys or of shared objects, which depend on other rows.
};

/// All the rows of one section. It borrows the snapshot.
class SectionRows : public SectionKind {
 public:
  struct StoredBlock {
    const SnapshotData::Entry* entry;
    ByteSpan bytes;
    BlockPlace next = {};  ///< For shared objects, the next block of another section, or one past the last section.
  };
  /// The number of a shared object.
  struct Pointer {
    std::uint32_t row;
    std::byte* at;
  };

  explicit SectionRows(const SectionKind& kind) : SectionKind(kind) {}

  /// Fails unless the lanes have the sizes of the block's rows.
  [[nodiscard]] Result<void> add(const SnapshotData::Entry& entry, ByteSpan bytes);
  /// Whether both have the same blocks, byte for byte.
  [[nodiscard]] bool same_blocks(const SectionRows& other) const noexcept;

  /// Finds where each row starts. A `numbered` section is copied meanwhile, with its keys numbered as in `keys`, and
  /// its `pointers` are listed. Fails if a row is malformed or past the limits. It does nothing a second time.
  [[nodiscard]] Result<void> scan(KeyTable& keys, Budget& budget);
  /// These two need `scan`.
  [[nodiscard]] ByteSpan shape_of(std::size_t row) const noexcept {
    return shape.part(starts[row].shape, starts[row + 1].shape - starts[row].shape);
  }
  [[nodiscard]] ByteSpan side_of(std::size_t row) const noexcept {
    return side.part(starts[row].side, starts[row + 1].side - starts[row].side);
  }

  struct Start {
    std::size_t shape;
    std::size_t side;
  };

  std::uint32_t rows = 0;
  std::vector<StoredBlock> blocks;
  Rope owners, fixed, shape, side;
  Buffer<Start> starts;           ///< Of each row, and then the ends.
  std::vector<Pointer> pointers;  ///< In the order of the rows, without the null ones. They may be changed.

 private:
  Result<void> copy_rows(KeyTable& keys, Budget& budget);

  Block copy_;
};

struct WorldRows {
  /// Null if the world has no pool of that key and that schema.
  [[nodiscard]] SectionRows* find(const SectionKind& wanted);

  const Catalog* catalog = nullptr;
  std::deque<SectionRows> sections;
};

/// Fails with `corrupt` if lanes do not have the sizes of their rows.
[[nodiscard]] Result<std::deque<WorldRows>> rows_of(const SnapshotData& data);

}  // namespace ecsnap::detail
