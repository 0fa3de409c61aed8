// The strongly connected components of a graph, by Tarjan's method, with no recursion.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace ecsnap::detail {

/// A default `T` for each number, in pages that exist only where they are used. Entries never move.
template <class T>
class PagedTable {
 public:
  T& operator[](std::uint32_t number) {
    const std::size_t page = number / page_size;
    if (page >= pages_.size()) pages_.resize(page + 1);
    if (!pages_[page]) pages_[page] = std::make_unique<std::array<T, page_size>>();
    return (*pages_[page])[number % page_size];
  }

 private:
  static constexpr std::size_t page_size = 128;
  std::vector<std::unique_ptr<std::array<T, page_size>>> pages_;
};

/// Components are numbered from 1, each after all those that it reaches.
class StrongComponents {
 public:
  /// Appends the nodes that one points to.
  using Targets = std::function<void(std::uint32_t node, std::vector<std::uint32_t>& out)>;

  /// Adds all that `root` reaches and that is not here yet.
  void add(std::uint32_t root, const Targets& targets);

  /// 0 for a node that was not added.
  [[nodiscard]] std::uint32_t of(std::uint32_t node) { return nodes_[node].component; }
  [[nodiscard]] std::span<const std::uint32_t> targets_of(std::uint32_t node) {
    return std::span(targets_).subspan(nodes_[node].first_target, nodes_[node].target_count);
  }
  [[nodiscard]] std::uint32_t count() const noexcept { return static_cast<std::uint32_t>(ends_.size() - 1); }
  /// The node by which the component was entered is the last.
  [[nodiscard]] std::span<const std::uint32_t> members_of(std::uint32_t component) const noexcept {
    return std::span(members_).subspan(ends_[component - 1], ends_[component] - ends_[component - 1]);
  }
  [[nodiscard]] bool is_cycle(std::uint32_t component);

 private:
  struct Node {
    std::size_t first_target = 0;
    std::size_t target_count = 0;
    std::uint32_t visit = 0;  // From 1, in the order of the search.
    std::uint32_t component = 0;
  };

  PagedTable<Node> nodes_;
  std::vector<std::uint32_t> targets_;
  std::vector<std::uint32_t> members_;
  std::vector<std::uint32_t> ends_{0};  // Of each component in `members_`.
  std::uint32_t visits_ = 0;
};

}  // namespace ecsnap::detail
