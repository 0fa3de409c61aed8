// Random graphs of shared objects, whose containers and stand-ins look through their pointers.
#pragma once

#include <map>
#include <queue>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "support/test.hpp"

namespace ecsnap::test::graphs {

struct ById {
  template <class Pointer>
  static int id_of(const Pointer& pointer) {
    if constexpr (requires { pointer.lock(); }) {
      return pointer.lock()->id;
    } else {
      return pointer->id;
    }
  }
  template <class Pointer>
  bool operator()(const Pointer& a, const Pointer& b) const {
    return id_of(a) < id_of(b);
  }
};
struct SameId {
  template <class Pointer>
  std::size_t operator()(const Pointer& one) const {
    return static_cast<std::size_t>(one->id);
  }
  template <class Pointer>
  bool operator()(const Pointer& a, const Pointer& b) const {
    return a->id == b->id;
  }
};

/// Is saved as its pointers alone.
template <class Node>
struct Index {
  std::map<int, std::shared_ptr<Node>> by_id;
};

template <class Node>
struct Links {
  using Pointer = std::shared_ptr<Node>;
  std::set<Pointer, ById> ordered;
  std::unordered_map<Pointer, int, SameId, SameId> hashed;
  std::vector<std::set<std::weak_ptr<Node>, ById>> watched;
  std::unordered_set<Pointer> by_address;
  std::priority_queue<Pointer, std::vector<Pointer>, ById> heap;
  Index<Node> index;
  std::vector<Pointer> plain;
  std::weak_ptr<Node> back;
};
template <class Node>
ECSNAP_FIELDS(Links<Node>, ordered, hashed, watched, by_address, heap, index, plain, back);

/// The key comes last, so a load that goes by the order of fields finds none.
struct Described {
  Links<Described> links;
  int id = 0;
};
ECSNAP_FIELDS(Described, links, id);

template <bool IdFirst>
struct Keyed {
  Links<Keyed> links;
  int id = 0;
  void serialize(Serializer& s) {
    if (IdFirst) s("id", id);
    s("links", links);
    if (!IdFirst) s("id", id);
  }
};

template <class Node>
struct Roots {
  std::vector<std::shared_ptr<Node>> nodes;
  std::set<std::shared_ptr<Node>, ById> favourites;
};
template <class Node>
ECSNAP_FIELDS(Roots<Node>, favourites, nodes);

}  // namespace ecsnap::test::graphs

template <class Node>
struct ecsnap::SaveAs<ecsnap::test::graphs::Index<Node>> {
  using Pointers = std::vector<std::shared_ptr<Node>>;
  static Pointers save(const test::graphs::Index<Node>& index) {
    Pointers all;
    for (const auto& [id, node] : index.by_id) all.push_back(node);
    return all;
  }
  static test::graphs::Index<Node> load(const Pointers& all) {
    test::graphs::Index<Node> index;
    for (const auto& node : all) index.by_id[node->id] = node;
    return index;
  }
};

namespace ecsnap::test::graphs {

enum class Shape : std::uint8_t { acyclic, chain, ring, any };

template <class Node>
void link(Node& from, const std::shared_ptr<Node>& to, std::uint32_t way) {
  Links<Node>& links = from.links;
  switch (way % 8) {
    case 0: links.ordered.insert(to); break;
    case 1: links.hashed[to] = to->id; break;
    case 2:
      links.watched.resize(1);
      links.watched[0].insert(to);
      break;
    case 3: links.by_address.insert(to); break;
    case 4: links.heap.push(to); break;
    case 5: links.index.by_id[to->id] = to; break;
    case 6: links.plain.push_back(to); break;
    default: links.back = to; break;
  }
}

/// `nodes` holds every object, in any order.
template <class Node>
Roots<Node> random_graph(Random& random, std::uint32_t count, Shape shape) {
  Roots<Node> roots;
  auto& nodes = roots.nodes;
  for (std::uint32_t i = 0; i < count; ++i) nodes.emplace_back(std::make_shared<Node>())->id = static_cast<int>(i) + 1;
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::uint32_t way = random.below(8);
    const std::uint32_t left = count - i - 1;
    if (shape == Shape::ring || (shape == Shape::chain && left != 0)) link(*nodes[i], nodes[(i + 1) % count], way);
    const bool forwards = shape == Shape::acyclic || shape == Shape::chain;
    for (std::uint32_t more = random.below(4); more != 0 && !(forwards && left == 0); --more) {
      const std::uint32_t reach = shape == Shape::chain ? std::min(left, 4U) : left;
      const std::uint32_t to = forwards ? i + 1 + random.below(reach) : random.below(count);
      link(*nodes[i], nodes[to], random.one_in(2) ? way : random.below(8));
    }
  }
  if (random.one_in(2)) roots.favourites = {nodes[random.below(count)], nodes[random.below(count)]};
  if (random.one_in(2)) std::swap(nodes[0], nodes[random.below(count)]);
  return roots;
}

/// Every link by id. A "!" marks a pointer to another object of that id, or an item that its container cannot find.
template <class Node>
std::string structure_of(const Roots<Node>& roots) {
  std::map<int, const Node*> by_id;
  for (const auto& node : roots.nodes) by_id[node->id] = node.get();
  std::string text;
  const auto add = [&](const std::shared_ptr<Node>& node, bool found = true) {
    text += !node ? "- " : std::to_string(node->id) + (found && by_id[node->id] == node.get() ? " " : "! ");
  };
  for (const auto& one : roots.favourites) add(one, roots.favourites.contains(one));
  for (const auto& node : roots.nodes) {
    const Links<Node>& links = node->links;
    text += "\n" + std::to_string(node->id) + ": ordered ";
    for (const auto& one : links.ordered) add(one, links.ordered.contains(one));
    text += "hashed ";
    for (const auto& [one, id] :
         std::multimap<std::shared_ptr<Node>, int, ById>(links.hashed.begin(), links.hashed.end()))
      add(one, links.hashed.contains(one) && id == one->id);
    text += "watched ";
    for (const auto& set : links.watched)
      for (const auto& one : set) add(one.lock(), set.contains(one));
    text += "by address ";
    for (const auto& one : std::multiset<std::shared_ptr<Node>, ById>(links.by_address.begin(), links.by_address.end()))
      add(one, links.by_address.contains(one));
    text += "heap ";
    for (auto heap = links.heap; !heap.empty(); heap.pop()) add(heap.top());
    text += "index ";
    for (const auto& [id, one] : links.index.by_id) add(one, id == one->id);
    text += "plain ";
    for (const auto& one : links.plain) add(one);
    add(links.back.lock());
  }
  return text;
}

/// Breaks the cycles, so that the objects are freed.
template <class Node>
void unlink(const Roots<Node>& roots) {
  for (const auto& node : roots.nodes) node->links = {};
}

/// The structure of a graph that is no longer needed.
template <class Node>
std::string last_structure_of(const Roots<Node>* roots) {
  if (roots == nullptr) return "no graph";
  std::string text = structure_of(*roots);
  unlink(*roots);
  return text;
}

}  // namespace ecsnap::test::graphs
