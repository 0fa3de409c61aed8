#pragma once

#include <memory>

#include "ecsnap/formatters/detail/object_builder.hpp"

namespace ecsnap::detail {

/// Takes the shared blocks of one world, and makes each object when a pointer first needs it. Every object lives at
/// least as long as this does.
class SharedReader final : public ISharedReader {
 public:
  SharedReader(std::shared_ptr<SharedStore> store, SharedGraph& graph) noexcept
      : store_(std::move(store)), builder_(*store_, graph), earlier_(store_->objects.size()) {}

  bool add_block(const Block& block, ValueReader& in);
  bool assign(const TypeInfo& type, void* pointer, std::uint32_t number, ValueReader& in) override;
  bool check(std::uint32_t number, ValueReader& in) override;
  /// Fails if an object points to one that never came.
  bool finish(ValueReader& in);

  /// Null unless a kept row points into it.
  [[nodiscard]] std::shared_ptr<SharedStore> needed_store() const noexcept { return needed_ ? store_ : nullptr; }

 private:
  std::shared_ptr<SharedStore> store_;
  ObjectBuilder builder_;
  std::size_t earlier_;  // The objects that the store had already, which are checked.
  std::uint32_t highest_ = 0;
  bool in_shared_block_ = false;
  bool needed_ = false;
};

}  // namespace ecsnap::detail
