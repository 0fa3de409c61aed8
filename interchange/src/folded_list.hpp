#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "ecsnap/core/detail/buffer.hpp"
#include "json_tree.hpp"

namespace ecsnap::detail {

/// The items of a long list that was read, kept as compressed pages in place of a tree node for each.
///
/// What a list means may depend on text that comes after it, such as its entity's id or a second member beside it, so
/// the list has to wait until its entity is whole. In this form, it takes about as much memory as its stored values.
class FoldedList {
 public:
  /// A shorter list is never folded, so a pair or a list of one always has its `items`.
  static constexpr std::size_t shortest = 4;

  /// Adds the items as a page, and gives the bytes that the page takes.
  std::size_t add_page(std::span<const Json> items);

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::size_t page_count() const noexcept { return pages_.size(); }
  /// Makes `items` the items of one page.
  void unfold(std::size_t page, std::vector<Json>& items) const;

  /// If it is set, each item passes through it as it is unfolded.
  std::function<void(Json&)> prepare;

 private:
  struct Page {
    std::vector<std::byte> compressed;
    std::size_t plain_size;
    std::vector<std::shared_ptr<FoldedList>> inner;  ///< The folded lists within its items, in their order.
  };

  std::vector<Page> pages_;
  std::size_t size_ = 0;
};

/// The number of a list's items, whether it is folded or not.
[[nodiscard]] inline std::size_t item_count(const Json& list) noexcept {
  return list.folded ? list.folded->size() : list.items.size();
}

/// Calls `visit` with each item of a list, whether it is folded or not, until that gives false.
template <class List, class Visit>
bool each_item(List& list, Visit visit) {
  const std::size_t pages = list.folded ? list.folded->page_count() : 1;
  std::vector<Json> unfolded;
  for (std::size_t page = 0; page < pages; ++page) {
    if (list.folded) list.folded->unfold(page, unfolded);
    for (List& item : list.folded ? unfolded : list.items)
      if (!visit(item)) return false;
  }
  return true;
}

}  // namespace ecsnap::detail
