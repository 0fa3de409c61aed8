// How a formatter writes and reads whole blocks of rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "ecsnap/core/schema.hpp"

namespace ecsnap::detail {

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

}  // namespace ecsnap::detail
