#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "ecsnap/core/backend.hpp"
#include "ecsnap/core/box.hpp"
#include "ecsnap/core/schema.hpp"

namespace ecsnap {
namespace detail {

struct FormatterAccess;
class ValueReader;
class ValueWriter;

/// Turns the rows of one stored pool into values.
class IRowDecoder {
 public:
  virtual ~IRowDecoder() = default;
  /// Constructs the next `count` values at `values`. After a failure or a throw, none of them exists.
  virtual bool read(ValueReader& in, void* values, std::size_t count) const = 0;
};

/// The whole-block form of a formatter.
class IRowCodec {
 public:
  virtual ~IRowCodec() = default;
  [[nodiscard]] virtual const Schema& schema() const = 0;
  /// What one value costs in memory before its containers are filled.
  [[nodiscard]] virtual std::uint64_t value_cost() const = 0;
  /// Appends rows until the block is full or `out` fails, and gives the number that were written whole. `lasting`
  /// values outlive the save, so the block may borrow them.
  virtual std::size_t write(ValueWriter& out, const void* values, std::size_t count, bool lasting) const = 0;
  /// Null where rows of that schema cannot become this type, and then `in` has the error. The decoder borrows this
  /// codec.
  [[nodiscard]] virtual std::shared_ptr<const IRowDecoder> decoder(const Schema& stored, ValueReader& in) const = 0;
  /// Whether reading over an old value, which may have memory to spare, gives the same as making a new one.
  [[nodiscard]] virtual bool can_overwrite() const { return false; }
  /// If it can, like the `read` of its own schema's decoder, where the first `existing` values are old ones.
  virtual bool overwrite(ValueReader& /*in*/, void* /*values*/, std::size_t /*count*/, std::size_t /*existing*/) const {
    return false;
  }
  /// Adds a sentence for each way in which rows of that schema may fail to load. Only a described type has any.
  virtual void list_risks(const Schema& /*stored*/, std::vector<std::string>& /*risks*/) const {}
};

}  // namespace detail

/// A formatter whose type the caller does not know. Derive from `BinaryComponentFormatter<T>` to write one. Its
/// functions run on the thread that saves or loads, and on several at once if several do.
class IBoxedFormatter {
 public:
  virtual ~IBoxedFormatter() = default;

  /// The stable id that this formatter is meant for, or empty. A registration under another id is a conflict.
  [[nodiscard]] virtual std::string_view stable_id() const { return {}; }
  /// Stored once per pool; `read` sees the stored one as `in.version()`. Data of a higher version is refused.
  [[nodiscard]] virtual std::uint32_t version() const { return 0; }
  [[nodiscard]] TypeId type() const { return value_type().id; }
  /// Null for a hand-written formatter.
  [[nodiscard]] virtual const TypeInfo* type_info() const { return nullptr; }

  /// Fails `out` if the box holds another type.
  void write_boxed(const Box& value, ISnapshotBackend& out) const;
  /// Empty if `in` fails.
  [[nodiscard]] Box read_boxed(ISnapshotBackend& in) const;

 private:
  friend struct detail::FormatterAccess;

  [[nodiscard]] virtual const detail::ValueType& value_type() const = 0;
  virtual void write_value(const void* value, ISnapshotBackend& out) const = 0;
  /// Constructs a value at `storage`, even when `in` fails.
  virtual void read_value(void* storage, ISnapshotBackend& in) const = 0;
  /// The codec borrows this formatter.
  [[nodiscard]] virtual Result<std::shared_ptr<const detail::IRowCodec>> codec() const = 0;
};

template <class T>
class IComponentFormatter : public IBoxedFormatter {
 public:
  virtual void write(const T& value, ISnapshotBackend& out) const = 0;
  /// To refuse a value, call `in.fail` and return anything.
  virtual T read(ISnapshotBackend& in) const = 0;

 private:
  [[nodiscard]] const detail::ValueType& value_type() const final { return detail::value_type<T>(); }
  void write_value(const void* value, ISnapshotBackend& out) const final { write(*static_cast<const T*>(value), out); }
  void read_value(void* storage, ISnapshotBackend& in) const final { ::new (storage) T(read(in)); }
};

namespace detail {

struct FormatterAccess {
  static const ValueType& value_type(const IBoxedFormatter& formatter) { return formatter.value_type(); }
  static void write(const IBoxedFormatter& formatter, const void* value, ISnapshotBackend& out) {
    formatter.write_value(value, out);
  }
  static void read(const IBoxedFormatter& formatter, void* storage, ISnapshotBackend& in) {
    formatter.read_value(storage, in);
  }
  static Result<std::shared_ptr<const IRowCodec>> codec(const IBoxedFormatter& formatter) { return formatter.codec(); }
};

/// Defined in formatters/: `make()` gives the formatter of a described, keyed or empty type, and otherwise null.
template <class T>
struct DefaultFormatter;

}  // namespace detail
}  // namespace ecsnap
