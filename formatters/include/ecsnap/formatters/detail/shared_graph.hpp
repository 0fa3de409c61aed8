// The lives of the shared objects that a load makes. A file chooses how they point to each other.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "ecsnap/core/type_info.hpp"
#include "ecsnap/formatters/detail/shared_deleter.hpp"

namespace ecsnap::detail {

/// A default object that is in no graph.
[[nodiscard]] std::shared_ptr<void> make_shared_object(const TypeInfo& type, Adopt adopt);

/// Makes shared objects, and remembers which of them own which. When it ends, it frees those that nothing but a cycle
/// keeps alive. A chain of its objects takes no more stack to destroy than a few of them do, then or later.
class SharedGraph {
 public:
  static constexpr std::size_t none = SIZE_MAX;

  SharedGraph() = default;
  SharedGraph(const SharedGraph&) = delete;
  SharedGraph& operator=(const SharedGraph&) = delete;
  ~SharedGraph();

  /// A default object, whose number is `size()` before the call.
  [[nodiscard]] std::shared_ptr<void> make(const TypeInfo& type, Adopt adopt);
  [[nodiscard]] std::size_t size() const noexcept { return nodes_.size(); }
  void add_edge(std::size_t owner, std::size_t owned);
  /// Makes an object a default one again, in its place and with its owners.
  void renew(std::size_t number);
  /// Likewise, for an object that is about to own the same objects again.
  void refill(std::size_t number);
  /// The number of each object that is alive, by its address.
  [[nodiscard]] std::map<const void*, std::size_t> numbers() const;
  /// Frees those that nothing but a cycle keeps alive.
  void free_unheld() noexcept;
  /// Leaves the objects to a live world, where they may come to point anywhere.
  void forget() noexcept;

 private:
  struct Node {
    std::weak_ptr<void> object;
    SharedHome* home;
    const TypeInfo* type;
    std::size_t first_edge = none;
    std::size_t next_marked = none;
    long owners = 0;  // Among the objects that are alive.
    bool marked = false;
  };
  struct Edge {
    std::size_t owned;
    std::size_t next;
  };

  void mark_held() noexcept;

  std::vector<Node> nodes_;
  std::vector<Edge> edges_;
};

}  // namespace ecsnap::detail
