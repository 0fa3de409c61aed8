#pragma once

#include <cstdint>

#include "ecsnap/core/detail/buffer.hpp"
#include "ecsnap/core/type_id.hpp"

namespace ecsnap::detail {

class Budget;
class ComponentTable;
class ValueReader;

/// What the backend of a formatter's record knows of the save or load around it.
struct RecordScope {
  Budget& budget;
  const ComponentTable* components;
  Context context;
  std::uint32_t version = 0;
  Buffer<std::uint64_t> references = {};  ///< The position of each `write_entity`.
  ValueReader* reader = nullptr;          ///< Of the rows, in a load.
};

}  // namespace ecsnap::detail
