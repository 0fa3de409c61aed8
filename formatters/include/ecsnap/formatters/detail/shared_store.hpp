#pragma once

#include <deque>
#include <memory>

#include "ecsnap/core/detail/pool.hpp"
#include "ecsnap/core/type_info.hpp"

namespace ecsnap::detail {

/// The shared objects of a file. A world keeps them only if kept rows point to them.
class SharedStore {
 public:
  struct Object {
    Record record;
    /// Once a typed pointer has needed it. While it lives, a save writes it and not the record.
    std::weak_ptr<void> made = {};
    const TypeInfo* type = nullptr;
    std::string id = {};
    std::size_t node = 0;  ///< In the graph of the load that made it.
  };

  explicit SharedStore(const Limits& limits);

  ModulePins pins;
  KeptData rows;
  std::deque<Object> objects;
};

}  // namespace ecsnap::detail
