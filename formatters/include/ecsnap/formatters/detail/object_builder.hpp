#pragma once

#include <memory>

#include "ecsnap/formatters/detail/shared.hpp"
#include "ecsnap/formatters/detail/shared_graph.hpp"
#include "ecsnap/formatters/detail/shared_store.hpp"

namespace ecsnap::detail {

class Construction;

/// Makes the typed objects of one load from their records. Every object lives at least as long as this does.
class ObjectBuilder {
 public:
  ObjectBuilder(SharedStore& store, SharedGraph& graph) noexcept;
  ObjectBuilder(const ObjectBuilder&) = delete;
  ObjectBuilder& operator=(const ObjectBuilder&) = delete;
  ~ObjectBuilder();

  /// As in `ISharedReader`. The store must have the object, and every object that it reaches. When the call for a row
  /// returns, all of those are whole. After a failure it is of use only if that was for an unknown class: the objects
  /// that reach the class then stay records, and fail alike for every later pointer.
  bool assign(const TypeInfo& type, void* pointer, std::uint32_t number, ValueReader& in);

 private:
  SharedStore& store_;
  SharedGraph& graph_;
  std::unique_ptr<Construction> construction_;  // Made for the first pointer, so that other loads allocate nothing.
};

}  // namespace ecsnap::detail
