#pragma once

#include <memory>
#include <vector>

#include "ecsnap/formatters/detail/shared.hpp"
#include "ecsnap/formatters/detail/shared_graph.hpp"
#include "ecsnap/formatters/detail/shared_store.hpp"

namespace ecsnap::detail {

/// Makes the typed objects of one load from their records. Every object lives at least as long as this does.
class ObjectBuilder {
 public:
  ObjectBuilder(SharedStore& store, SharedGraph& graph) noexcept : store_(store), graph_(graph) {}

  /// The store must have the object, and every object that it reaches.
  bool assign(const TypeInfo& type, void* pointer, std::uint32_t number, ValueReader& in);

 private:
  bool make(SharedStore::Object& object, const TypeData& pointer, ValueReader& in);
  bool fill(const SharedStore::Object& object, ValueReader& in);

  SharedStore& store_;
  SharedGraph& graph_;
  std::size_t filling_ = SharedGraph::none;
  std::vector<std::shared_ptr<void>> made_;
  std::vector<const SharedStore::Object*> unfilled_;
  std::uint64_t outer_depth_ = 0;
};

}  // namespace ecsnap::detail
