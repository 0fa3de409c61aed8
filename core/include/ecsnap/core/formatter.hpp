#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "ecsnap/core/backend.hpp"
#include "ecsnap/core/box.hpp"
#include "ecsnap/core/detail/access.hpp"
#include "ecsnap/core/detail/row_codec.hpp"
#include "ecsnap/core/schema.hpp"

namespace ecsnap {

/// A formatter whose type the caller does not know. Derive from `BinaryComponentFormatter<T>` to write one. Its
/// functions run on the thread that saves or loads, and on several at once if several do.
class IBoxedFormatter {
 public:
  virtual ~IBoxedFormatter() = default;

  /// Gives the stable id that this formatter is meant for, or empty. A registration under another id is a conflict.
  [[nodiscard]] virtual std::string_view stable_id() const { return {}; }
  /// Gives the version of what `write` writes. It is stored once per pool, and `read` sees the stored one as
  /// `in.version()`. Data of a higher version is refused.
  [[nodiscard]] virtual std::uint32_t version() const { return 0; }
  /// Gives the type that it formats.
  [[nodiscard]] TypeId type() const { return value_type().id; }
  /// Gives the description of that type. Null for a hand-written formatter.
  [[nodiscard]] virtual const TypeInfo* type_info() const { return nullptr; }

  /// Writes the value in a box. Fails `out` if the box holds another type.
  void write_boxed(const Box& value, ISnapshotBackend& out) const;
  /// Reads a value into a box, which is empty if `in` fails.
  [[nodiscard]] Box read_boxed(ISnapshotBackend& in) const;

 private:
  friend detail::FormatterAccess;

  [[nodiscard]] virtual const detail::ValueType& value_type() const = 0;
  virtual void write_value(const void* value, ISnapshotBackend& out) const = 0;
  /// Constructs a value at `storage`, even when `in` fails. Only one that is not `typed_` may give false instead.
  virtual bool read_value(void* storage, ISnapshotBackend& in) const = 0;
  /// The codec borrows this formatter.
  [[nodiscard]] virtual Result<std::shared_ptr<const detail::IRowCodec>> codec() const = 0;

  bool typed_ = true;  // It is an `IComponentFormatter` of its type.
};

/// A formatter of `T`.
template <class T>
class IComponentFormatter : public IBoxedFormatter {
 public:
  /// Writes one value. To refuse it, call `out.fail`.
  virtual void write(const T& value, ISnapshotBackend& out) const = 0;
  /// Reads one value. To refuse it, call `in.fail` and return anything.
  virtual T read(ISnapshotBackend& in) const = 0;

 private:
  [[nodiscard]] const detail::ValueType& value_type() const final { return detail::value_type<T>(); }
  void write_value(const void* value, ISnapshotBackend& out) const final { write(*static_cast<const T*>(value), out); }
  bool read_value(void* storage, ISnapshotBackend& in) const final {
    ::new (storage) T(read(in));
    return true;
  }
};

namespace detail {

struct FormatterAccess {
  static bool typed(const IBoxedFormatter& formatter) noexcept { return formatter.typed_; }
  static void mark_untyped(IBoxedFormatter& formatter) noexcept { formatter.typed_ = false; }
  static const ValueType& value_type(const IBoxedFormatter& formatter) { return formatter.value_type(); }
  static void write(const IBoxedFormatter& formatter, const void* value, ISnapshotBackend& out) {
    formatter.write_value(value, out);
  }
  static void read(const IBoxedFormatter& formatter, void* storage, ISnapshotBackend& in) {
    formatter.read_value(storage, in);
  }
  static Result<std::shared_ptr<const IRowCodec>> codec(const IBoxedFormatter& formatter) { return formatter.codec(); }
};

/// A point of customisation, which only a caller of `add<T>(id)` needs: `make()` gives the formatter of a described,
/// keyed or empty type, and otherwise null.
template <class T>
struct DefaultFormatter;

}  // namespace detail
}  // namespace ecsnap
