// The rows that a world keeps for a type that this program does not know.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/core/detail/key_table.hpp"
#include "ecsnap/core/detail/past_pools.hpp"
#include "ecsnap/core/limits.hpp"
#include "ecsnap/core/manifest.hpp"
#include "ecsnap/core/value.hpp"

namespace ecsnap::detail {

struct KeptData;

/// One such row: its lanes, one after another.
struct Record {
  std::string bytes;
};

/// Reads records as `Value`s. Whoever fills a pool with records gives it one, as a formatter gives an `IRowCodec`.
class IRecordDecoder {
 public:
  /// One row at a time is held, so each has the limits to itself; only its work adds up, in `pass`.
  [[nodiscard]] virtual Result<Value> decode(const KeptData& kept, const Record& record, Budget& pass) const = 0;

 protected:
  ~IRecordDecoder() = default;
};

/// What gives the records of one pool their meaning.
struct KeptData {
  PoolInfo info;
  KeyTable keys = {};
  Limits limits = {};                       ///< Those of the load.
  const IRecordDecoder* decoder = nullptr;  ///< Null only where no record is read as a `Value`, as for marks.
  /// Numbers the pools of one key, which differ in their schemas or in their pasts.
  std::uint32_t twin = 0;
  OwnPast past = {};
  /// The type is registered, and each row points to an object whose class is not.
  bool held = false;
  /// Where held rows stood among the typed ones, in ascending order.
  std::vector<std::uint32_t> places = {};

  /// Reads a record by field name. Fails past the limits, and if there is no decoder.
  [[nodiscard]] Result<Value> decode(const Record& record, Budget& pass) const;
};

}  // namespace ecsnap::detail
