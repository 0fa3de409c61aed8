#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "ecsnap/core/manifest.hpp"
#include "ecsnap/formatters/value_view.hpp"

namespace ecsnap {

class BatchView;
class ColumnView;
class IndexedPool;
class RowView;
namespace detail {
struct CheckedBlock;
struct PoolIndex;
struct ViewAccess;
class ViewState;
}  // namespace detail

/// One pool or resource of a `SnapshotView`. An owner is the slot of an entity: its `Entity::index`.
class StoredPool {
 public:
  /// Its id, schema, number of rows and holes.
  [[nodiscard]] const PoolInfo& info() const noexcept;

  /// The number of batches. In order, they hold the pool's rows.
  [[nodiscard]] std::size_t batch_count() const noexcept;
  /// Reads one batch, and checks its values. Its owners are slots of the world; only `read_all` checks that they are
  /// alive and distinct. Fails with `invalid_argument` if there is no such batch.
  [[nodiscard]] Result<BatchView> batch(std::size_t position) const noexcept;

  /// Finds the row of one owner, if it has one. Of the other batches, it decodes at most the owners. To find many
  /// rows, `read_all` is quicker.
  [[nodiscard]] Result<std::optional<RowView>> find(std::uint32_t owner) const noexcept;

  /// Reads the whole pool, and indexes it by owner. Fails with `corrupt` if an owner is not alive or has two rows.
  [[nodiscard]] Result<IndexedPool> read_all() const noexcept;

 private:
  friend struct detail::ViewAccess;
  StoredPool(std::shared_ptr<const detail::ViewState> state, std::uint32_t world, std::uint32_t section) noexcept
      : state_(std::move(state)), world_(world), section_(section) {}

  std::shared_ptr<const detail::ViewState> state_;
  std::uint32_t world_;
  std::uint32_t section_;
};

/// Consecutive rows of one pool, which have been checked.
class BatchView {
 public:
  /// The number of rows, which is at least 1.
  [[nodiscard]] std::size_t size() const noexcept;
  /// The position in the pool of the batch's first row.
  [[nodiscard]] std::size_t first_row() const noexcept;
  /// The owner of each row. Empty for a resource and for shared objects.
  [[nodiscard]] std::span<const std::uint32_t> owners() const noexcept;
  /// The value of a row below `size()`, in constant time.
  [[nodiscard]] ValueView value(std::size_t row) const noexcept;
  /// The stored bytes of all the rows.
  [[nodiscard]] ValueBytes bytes() const noexcept;
  /// Those of one row, in constant time.
  [[nodiscard]] ValueBytes bytes(std::size_t row) const noexcept;

  /// The column of a field whose size is fixed, such as "position.x". Fails with `invalid_argument` if there is no such
  /// field, or if it is or lies inside a string, a list, an optional, a variant, a keyed value or an opaque record.
  [[nodiscard]] Result<ColumnView> column(std::string_view path) const noexcept;
  /// A column for each scalar, enumeration, duration and array of fixed size, in the order of the schema. Fails with
  /// `limit` if the schema has too many.
  [[nodiscard]] Result<std::vector<ColumnView>> columns() const noexcept;

 private:
  friend struct detail::ViewAccess;
  explicit BatchView(std::shared_ptr<const detail::CheckedBlock> block) noexcept : block_(std::move(block)) {}

  std::shared_ptr<const detail::CheckedBlock> block_;
};

/// One field of fixed size in every row of a batch. Row `i` has it at `data() + i * stride()`, little-endian and with
/// no alignment. For an uncompressed mapped file, `data()` points into the mapping.
class ColumnView {
 public:
  [[nodiscard]] const FieldPath& path() const noexcept { return path_; }
  /// The field's node in the pool's schema.
  [[nodiscard]] std::uint32_t node_index() const noexcept { return node_; }
  /// The kind of the scalars that the field consists of. Empty for a structure, a tuple or an array of those.
  [[nodiscard]] std::optional<Kind> scalar_kind() const noexcept;

  [[nodiscard]] const std::byte* data() const noexcept;
  /// The number of rows.
  [[nodiscard]] std::size_t size() const noexcept;
  /// The bytes of the field in one row.
  [[nodiscard]] std::size_t width() const noexcept;
  /// The bytes from one row to the next.
  [[nodiscard]] std::size_t stride() const noexcept;
  /// The field of a row below `size()`.
  [[nodiscard]] ValueView value(std::size_t row) const noexcept;

 private:
  friend class BatchView;
  ColumnView(std::shared_ptr<const detail::CheckedBlock> block, FieldPath path, std::uint32_t node,
             std::size_t offset) noexcept
      : block_(std::move(block)), path_(std::move(path)), node_(node), offset_(offset) {}

  std::shared_ptr<const detail::CheckedBlock> block_;
  FieldPath path_;
  std::uint32_t node_;
  std::size_t offset_;
};

/// One row, with the batch that keeps its bytes alive.
class RowView {
 public:
  RowView(BatchView batch, std::size_t row) noexcept : batch_(std::move(batch)), row_(row) {}

  [[nodiscard]] ValueView value() const noexcept { return batch_.value(row_); }
  [[nodiscard]] const BatchView& batch() const noexcept { return batch_; }
  /// Its position in the batch.
  [[nodiscard]] std::size_t row() const noexcept { return row_; }

 private:
  BatchView batch_;
  std::size_t row_;
};

/// All the rows of a pool, in memory and indexed by owner. Its size follows its rows, and not the world's slots.
class IndexedPool {
 public:
  /// Has no rows.
  IndexedPool() noexcept = default;

  /// The number of rows.
  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] std::span<const BatchView> batches() const noexcept;
  /// The owner of each row, in the pool's order. Empty for a resource and for shared objects.
  [[nodiscard]] std::span<const std::uint32_t> owners() const noexcept;
  /// The value of a row below `size()`.
  [[nodiscard]] ValueView value(std::size_t row) const noexcept;
  /// The stored bytes of a row below `size()`, without passing over them.
  [[nodiscard]] ValueBytes bytes(std::size_t row) const noexcept;
  /// The row of an owner, if it has one.
  [[nodiscard]] std::optional<std::size_t> row_of(std::uint32_t owner) const noexcept;

 private:
  friend struct detail::ViewAccess;
  explicit IndexedPool(std::shared_ptr<const detail::PoolIndex> index) noexcept : index_(std::move(index)) {}
  [[nodiscard]] std::pair<const BatchView&, std::size_t> locate(std::size_t row) const noexcept;

  std::shared_ptr<const detail::PoolIndex> index_;
};

}  // namespace ecsnap
