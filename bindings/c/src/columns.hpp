// Builders of Arrow arrays from stored values. A tree of them serves one stream, and gives a batch at a time.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "calls.hpp"
#include "ecsnap/interchange/json_value.hpp"

namespace ecsnap::c {

/// What the columns of one stream share. The first failure stays, and no column grows after it.
struct ColumnRoom {
  ColumnRoom(const Limits& its_limits, bool bytes) noexcept
      : limits(its_limits), strings_as_bytes(bytes), printer(its_limits) {}

  /// Counts memory, which the consumer may hold to the end of the stream.
  bool spend(std::uint64_t bytes);

  Limits limits;
  bool strings_as_bytes;
  interchange::JsonPrinter printer;
  std::shared_ptr<const EntityTable> entities;
  std::uint64_t spent = 0;
  std::optional<Error> error;
};

class Column;
using Columns = std::vector<std::unique_ptr<Column>>;

class Column {
 public:
  virtual ~Column() = default;

  /// Adds a value, which may be null or an optional.
  void add(ValueCursor& at);
  void add_null();
  /// Adds values that are all in their fixed parts, which are `stride` apart. Only for a column that `gathers`.
  virtual void gather(const std::byte* /*first*/, std::size_t /*stride*/, std::size_t /*count*/) {}
  [[nodiscard]] virtual bool gathers() const noexcept { return false; }

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  void describe(ArrowSchema& out) const;
  /// Moves out what has been added.
  void give(ArrowArray& out);

  std::string name;
  bool is_json = false;      ///< For the field's metadata.
  std::string unit;          ///< For the field's metadata.
  bool in_optional = false;  ///< A described optional is around each value.
  bool has_own_null = false;
  bool converts = false;   ///< Its values may be stored as another kind of number.
  std::size_t offset = 0;  ///< In the fixed part of its parent.

 protected:
  using Buffer = BulkVector<std::byte>;

  Column(ColumnRoom& room, std::string format, std::size_t buffers)
      : room_(room), format_(std::move(format)), buffers_(buffers) {}

  /// Gives false, and adds nothing, for a value that is null in its own way.
  virtual bool add_present(ValueCursor& at) = 0;
  virtual void add_blank() = 0;
  virtual void end_batch() {}

  /// Gives room for more bytes at the end of a buffer, or null after a failure.
  std::byte* extend(std::size_t buffer, std::size_t size);
  template <class T>
  void put(std::size_t buffer, T value) {
    if (std::byte* place = extend(buffer, sizeof(T))) std::memcpy(place, &value, sizeof(T));
  }
  void put_bit(Buffer& bits, bool set);
  /// Ends an item of a list or a text at this offset.
  void put_end(std::size_t end);
  void count_valid(std::size_t count);

  ColumnRoom& room_;
  std::string format_;
  std::vector<Buffer> buffers_;  // After the one of validity.
  Columns children_;
  std::unique_ptr<Column> dictionary_;
  std::size_t size_ = 0;

 private:
  Buffer validity_;  // Empty until there is a null.
  std::size_t nulls_ = 0;
};

/// A column of one kind of number. `format` replaces the kind's own.
[[nodiscard]] std::unique_ptr<Column> number_column(ColumnRoom& room, Kind kind, std::string_view format = {});
[[nodiscard]] std::unique_ptr<Column> bool_column(ColumnRoom& room);
[[nodiscard]] std::unique_ptr<Column> entity_column(ColumnRoom& room);
[[nodiscard]] std::unique_ptr<Column> pointer_column(ColumnRoom& room);
/// For a string or a list of code units; with `is_record`, for the bytes of a hand-written record.
[[nodiscard]] std::unique_ptr<Column> text_column(ColumnRoom& room, bool is_record = false);
[[nodiscard]] std::unique_ptr<Column> json_column(ColumnRoom& room);
/// The names of an enumeration's values, or of a variant's alternatives. It borrows the node, as the next does.
[[nodiscard]] std::unique_ptr<Column> names_column(ColumnRoom& room, const Schema::Node& node);
/// An alternative that has no data has a null column.
[[nodiscard]] std::unique_ptr<Column> variant_column(ColumnRoom& room, const Schema::Node& node, Columns alternatives);
/// True for each value that is not null.
[[nodiscard]] std::unique_ptr<Column> presence_column(ColumnRoom& room);
/// The number of each list's items.
[[nodiscard]] std::unique_ptr<Column> length_column(ColumnRoom& room);
/// With a `count`, each value has that many items.
[[nodiscard]] std::unique_ptr<Column> list_column(ColumnRoom& room, std::unique_ptr<Column> item, std::size_t count = 0,
                                                  std::size_t item_size = 0);
/// The column of each part, by its position; null for a part that has no data.
[[nodiscard]] std::unique_ptr<Column> fields_column(ColumnRoom& room, Columns fields);
/// For keyed objects. Each column takes the member of its name, or a null.
[[nodiscard]] std::unique_ptr<Column> members_column(ColumnRoom& room, Columns members);
/// A struct of one field, which takes the whole value.
[[nodiscard]] std::unique_ptr<Column> box_column(ColumnRoom& room, std::unique_ptr<Column> held);

/// A record batch: columns of numbers that come first, and then the fields of a struct column, if there is one.
class Batches {
 public:
  Batches(ColumnRoom& room, const std::vector<std::string>& leading, std::unique_ptr<Column> values);

  [[nodiscard]] Column* values() const noexcept { return values_.get(); }
  void describe(ArrowSchema& out) const;
  /// Takes the numbers of each leading column.
  void give(std::size_t rows, std::span<const std::span<const std::uint32_t>> leading, ArrowArray& out);

 private:
  Columns leading_;
  std::unique_ptr<Column> values_;
};

}  // namespace ecsnap::c
