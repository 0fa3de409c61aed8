#include "ecsnap/formatters/detail/shared_graph.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>

#include "ecsnap/core/detail/buffer.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

struct SharedHome {
  explicit SharedHome(const ValueType& its_type) : type(its_type), memory(type.size(), type.id.alignment()) {}
  SharedHome(const SharedHome&) = delete;
  SharedHome& operator=(const SharedHome&) = delete;
  ~SharedHome() { empty(); }

  void empty() noexcept {
    if (std::exchange(occupied, false)) type.destroy(memory.data());
  }
  void fill(const TypeInfo& info) {
    info.data().construct(info, memory.data(), 1);
    occupied = true;
  }

  ValueType type;  // A copy, since a world may outlast the statics that describe its types.
  Allocation memory;
  bool occupied = false;
  SharedHome* next_waiting = nullptr;
};

namespace {

/// One thread's outermost deletion. They are kept in a list, since macOS never unloads a plugin that has a
/// `thread_local`.
class Deletion {
 public:
  /// Gives this thread's, which is `fresh` if it has none yet.
  static Deletion& enter(Deletion& fresh) noexcept {
    const Hold hold;
    for (Deletion* one = first; one != nullptr; one = one->next_)
      if (one->thread_ == fresh.thread_) return *one;
    fresh.next_ = std::exchange(first, &fresh);
    return fresh;
  }
  void leave() noexcept {
    const Hold hold;
    Deletion** link = &first;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
  }

  int nested = 0;
  SharedHome* waiting = nullptr;

 private:
  // Not a mutex, which might have ended before a global world does.
  struct Hold {
    Hold() noexcept {
      while (held.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
    }
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold() { held.store(false, std::memory_order_release); }
  };

  static inline std::atomic<bool> held = false;
  static inline Deletion* first = nullptr;
  std::thread::id thread_ = std::this_thread::get_id();
  Deletion* next_ = nullptr;
};

}  // namespace

// Destructors nest as usual up to a point. Deeper objects wait for the outermost call, which takes no allocation.
void SharedDeleter::operator()(const void* /*object*/) const noexcept {
  constexpr int most_nested = 8;
  Deletion fresh;
  Deletion& deletion = Deletion::enter(fresh);
  if (deletion.nested == most_nested) {
    home->next_waiting = std::exchange(deletion.waiting, home);
    return;
  }
  ++deletion.nested;
  delete home;
  if (&deletion == &fresh) {
    while (fresh.waiting != nullptr) delete std::exchange(fresh.waiting, fresh.waiting->next_waiting);
    fresh.leave();
  }
  --deletion.nested;
}

namespace {

std::shared_ptr<void> make_at_home(const TypeInfo& type, Adopt adopt, SharedHome*& its_home) {
  auto home = std::make_unique<SharedHome>(type.data().value);
  home->fill(type);
  its_home = home.release();
  return adopt(its_home->memory.data(), {its_home});
}

}  // namespace

std::shared_ptr<void> make_shared_object(const TypeInfo& type, Adopt adopt) {
  SharedHome* home = nullptr;
  return make_at_home(type, adopt, home);
}

std::shared_ptr<void> SharedGraph::make(const TypeInfo& type, Adopt adopt) {
  SharedHome* home = nullptr;
  std::shared_ptr<void> object = make_at_home(type, adopt, home);
  nodes_.push_back({object, home, &type});
  return object;
}

void SharedGraph::renew(std::size_t number) {
  nodes_[number].first_edge = none;
  refill(number);
}

// Nothing can set the weak pointer in `enable_shared_from_this` again. It is all that the class holds, so it is moved
// out and back in.
void SharedGraph::refill(std::size_t number) {
  const Node& node = nodes_[number];
  const auto link_of = node.type->data().owner_link;
  auto* const link = link_of == nullptr ? nullptr : static_cast<std::byte*>(link_of(node.home->memory.data()));
  std::array<std::byte, sizeof(std::weak_ptr<void>)> held{};
  const auto swap_link = [&] {
    if (link != nullptr) std::swap_ranges(held.begin(), held.end(), link);
  };
  swap_link();
  node.home->empty();
  node.home->fill(*node.type);
  swap_link();
}

std::map<const void*, std::size_t> SharedGraph::numbers() const {
  std::map<const void*, std::size_t> found;
  for (std::size_t number = 0; number < nodes_.size(); ++number)
    if (!nodes_[number].object.expired()) found.emplace(nodes_[number].home->memory.data(), number);
  return found;
}

void SharedGraph::add_edge(std::size_t owner, std::size_t owned) {
  edges_.push_back({owned, nodes_[owner].first_edge});
  nodes_[owner].first_edge = edges_.size() - 1;
}

void SharedGraph::forget() noexcept {
  nodes_ = std::vector<Node>();
  edges_ = std::vector<Edge>();
}

// An object with more owners than the graph accounts for is held by user code, and so is all that it reaches.
void SharedGraph::mark_held() noexcept {
  const auto each_owned = [&](const Node& node, auto visit) {
    for (std::size_t edge = node.first_edge; edge != none; edge = edges_[edge].next) visit(edges_[edge].owned);
  };
  for (const Node& node : nodes_)
    if (!node.object.expired()) each_owned(node, [&](std::size_t owned) { ++nodes_[owned].owners; });
  std::size_t top = none;
  const auto mark = [&](std::size_t number) {
    if (!std::exchange(nodes_[number].marked, true)) nodes_[number].next_marked = std::exchange(top, number);
  };
  for (std::size_t number = 0; number < nodes_.size(); ++number)
    if (nodes_[number].object.use_count() > nodes_[number].owners) mark(number);
  while (top != none) each_owned(nodes_[std::exchange(top, nodes_[top].next_marked)], mark);
}

SharedGraph::~SharedGraph() { free_unheld(); }

// An object that starts again as a default one lets go of the others, and is still whole for their destructors.
void SharedGraph::free_unheld() noexcept {
  for (Node& node : nodes_) {
    node.owners = 0;
    node.marked = false;
  }
  mark_held();
  for (const Node& node : nodes_) {
    const std::shared_ptr<void> held = node.marked ? nullptr : node.object.lock();
    if (!held) continue;
    node.home->empty();
    (void)guarded([&]() -> Result<void> {
      node.home->fill(*node.type);
      return {};
    });
  }
}

}  // namespace ecsnap::detail
