#pragma once

#include <deque>
#include <memory>

#include "ecsnap/core/detail/pool_set.hpp"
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
  };

  explicit SharedStore(const Limits& limits);

  /// Frees the objects that no kept row of `pools` reaches, and numbers the rest again. It waits until the store has
  /// grown by as much as that costs. A failure changes nothing.
  [[nodiscard]] Result<void> collect(const PoolSet& pools);

  ModulePins pins;
  KeptData rows;
  std::deque<Object> objects;

 private:
  std::size_t survivors_ = 0;  // Of the last collection.
};

}  // namespace ecsnap::detail
