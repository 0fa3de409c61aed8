// The values of the lists and optionals that a `TypeRegistry` builds. Only their type makes and moves them.
#pragma once

#include <cstddef>

#include "ecsnap/core/detail/buffer.hpp"
#include "ecsnap/core/type_info.hpp"

namespace ecsnap {

namespace detail {

/// A listed type: its description, and how its values are held.
struct ItemType {
  const TypeInfo* info = nullptr;
  const ValueType* value = nullptr;
};

}  // namespace detail

/// Items of one type, which lie together. Running out of memory throws, and leaves the list as it was.
class ValueList {
 public:
  explicit ValueList(const detail::ItemType& item) noexcept : item_(item), memory_(0, item.info->id().alignment()) {}
  ValueList(const ValueList&) = delete;
  ValueList& operator=(const ValueList&) = delete;
  ~ValueList() { item_.value->destroy(memory_.data(), size_); }

  [[nodiscard]] const TypeInfo& item_type() const noexcept { return *item_.info; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  /// Gives the address of an item, which lasts until the list grows.
  [[nodiscard]] void* at(std::size_t index) noexcept { return memory_.data() + index * item_.info->size(); }
  [[nodiscard]] const void* at(std::size_t index) const noexcept { return const_cast<ValueList*>(this)->at(index); }

  /// Removes items from the end, or adds default ones.
  void resize(std::size_t count);
  /// Makes room for this many items.
  void reserve(std::size_t count);
  /// Exchanges the items with those of another list of the same type.
  void swap(ValueList& other) noexcept;

 private:
  detail::ItemType item_;
  detail::Allocation memory_;
  std::size_t size_ = 0;
};

/// One value or none.
class OptionalValue {
 public:
  explicit OptionalValue(const detail::ItemType& item) noexcept : held_(item) {}

  /// Gives the value, or null.
  [[nodiscard]] void* get() noexcept { return held_.size() == 0 ? nullptr : held_.at(0); }
  [[nodiscard]] const void* get() const noexcept { return const_cast<OptionalValue*>(this)->get(); }
  /// Replaces what it holds with a default value, and gives that.
  void* emplace();
  void reset() { held_.resize(0); }
  void swap(OptionalValue& other) noexcept { held_.swap(other.held_); }

 private:
  ValueList held_;
};

}  // namespace ecsnap
