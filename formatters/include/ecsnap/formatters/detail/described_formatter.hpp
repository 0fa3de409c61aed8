#pragma once

#include <memory>

#include "ecsnap/core/formatter.hpp"
#include "ecsnap/formatters/detail/describable.hpp"

namespace ecsnap::detail {

/// A sentence for each field of `stored` that cannot load as `type`, or can only for some values. `keyed` says that
/// values of that schema were stored in the keyed form, as those behind pointers are.
[[nodiscard]] std::vector<std::string> list_risks(const Schema& stored, const TypeInfo& type, bool keyed);

/// All of a described or keyed formatter that does not depend on its C++ type.
class DescribedRows {
 public:
  explicit DescribedRows(const TypeInfo& described);
  /// For a type that is made late. A load fills the `room` that `Late` describes, and `value` moves it on from there.
  DescribedRows(const TypeInfo& described, const TypeInfo& room, const ValueType& value);

  void write(const void* value, ISnapshotBackend& out) const;
  /// Reads into a default value, or into the room of one that is made late.
  void read(void* value, ISnapshotBackend& in) const;

  const TypeInfo& type;
  Result<std::shared_ptr<const IRowCodec>> codec;
};

template <class T>
class DescribedFormatter final : public IComponentFormatter<T> {
 public:
  void write(const T& value, ISnapshotBackend& out) const override { rows_.write(std::addressof(value), out); }
  T read(ISnapshotBackend& in) const override {
    T value = make_default<T>();
    rows_.read(std::addressof(value), in);
    return value;
  }
  [[nodiscard]] const TypeInfo* type_info() const override { return &rows_.type; }
  [[nodiscard]] Result<std::shared_ptr<const IRowCodec>> codec() const override { return rows_.codec; }

 private:
  DescribedRows rows_{made_type_info<T>()};
};

/// Makes the formatter of a type that a function cannot return: one that is immovable, is made late, or was built at
/// run time. `room` is null unless it is made late.
[[nodiscard]] std::unique_ptr<IBoxedFormatter> make_untyped_formatter(const TypeInfo& type, const ValueType& value,
                                                                      const TypeInfo* room = nullptr);

template <class T>
struct DefaultFormatter {
  static std::unique_ptr<IBoxedFormatter> make() {
    if constexpr (!has_default_formatter<T>()) {
      return nullptr;
    } else if constexpr (MadeLate<T>) {
      return make_untyped_formatter(type_info<T>(), value_type<T>(), &Late<T>::info());
    } else if constexpr (!std::is_move_constructible_v<T>) {
      return make_untyped_formatter(made_type_info<T>(), value_type<T>());
    } else {
      return std::unique_ptr<IBoxedFormatter>(new DescribedFormatter<T>());
    }
  }
};

}  // namespace ecsnap::detail
