#include "ecsnap/core/value_list.hpp"

#include <algorithm>

#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/core/detail/scope_exit.hpp"

namespace ecsnap {

void ValueList::reserve(std::size_t count) {
  const std::size_t stride = item_.info->size();
  const auto bytes = std::min<std::uint64_t>(detail::saturating_product(count, stride), SIZE_MAX);
  if (bytes <= memory_.size()) return;
  detail::Allocation larger(std::max(static_cast<std::size_t>(bytes), memory_.size() * 2),
                            item_.info->id().alignment());
  std::size_t moved = 0;
  detail::ScopeExit undo([&] { item_.value->destroy(larger.data(), moved); });
  for (; moved < size_; ++moved) item_.value->move(larger.data() + moved * stride, at(moved));
  undo.dismiss();
  item_.value->destroy(memory_.data(), size_);
  memory_ = std::move(larger);
}

void ValueList::resize(std::size_t count) {
  if (count > size_) {
    reserve(count);
    item_.info->data().construct(*item_.info, at(size_), count - size_);
  } else {
    item_.value->destroy(at(count), size_ - count);
  }
  size_ = count;
}

void ValueList::swap(ValueList& other) noexcept {
  std::swap(memory_, other.memory_);
  std::swap(size_, other.size_);
}

void* OptionalValue::emplace() {
  held_.resize(0);
  held_.resize(1);
  return held_.at(0);
}

}  // namespace ecsnap
