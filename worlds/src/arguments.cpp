#include "ecsnap/saves/arguments.hpp"

#include <algorithm>

namespace ecsnap::detail {

IWorldAdapter& adapter_of(const ConstWorldRef& world) {
  if (world.adapt_ != nullptr && !world.made_) world.made_ = world.adapt_(world.store_);
  if (world.made_) return *world.made_;
  return world.other_ != nullptr ? *world.other_ : world.world_;
}

Context native_of(const ConstWorldRef& world) {
  const Context native = adapter_of(world).native();
  return world.const_ ? native.as_const() : native;
}

void list_worlds(const Worlds& worlds, std::vector<NamedWorld>& all) {
  all.assign(worlds.list_.begin(), worlds.list_.end());
  if (worlds.one_) all.push_back(*worlds.one_);
  if (worlds.model_ != nullptr) {
    for (auto& [name, world] : const_cast<Model&>(*worlds.model_))
      all.push_back({name, worlds.const_model_ ? ConstWorldRef(std::as_const(world)) : ConstWorldRef(world)});
  }
  std::ranges::sort(all, {}, &NamedWorld::name);
}

}  // namespace ecsnap::detail
