// A container in a cycle may be ordered by something that its load cannot have yet. Nothing can see what a comparator
// looks at, so a save builds a copy of such a cycle, as its load would.
#pragma once

#include <functional>

#include "ecsnap/formatters/detail/object_builder.hpp"
#include "strong_components.hpp"

namespace ecsnap::detail {

/// Objects are named by the order in which they are added, from 0. Each is copied at most once. A cycle that reaches a
/// `serialize` function is not tried, since loading with one may need the load's context, or change the game.
class CycleTrial final : ISharedWriter, ISharedReader {
 public:
  /// Gives an object's place plus 1, or 0 for one that is not saved.
  using NumberOf = std::function<std::uint32_t(const std::shared_ptr<void>& owner)>;

  CycleTrial(const CodecContext& around, NumberOf number_of);

  /// For the object that is being written.
  void add_target(std::uint32_t object) { targets_.push_back(object); }
  /// Ends that object. `pointer` is the type of a pointer to it, or null where it is kept.
  void add_object(const Pointee& pointee, const TypeInfo* pointer, Facts facts);
  /// Call it when every target has been added. Fails `out` if a cycle among the new objects would not load.
  bool try_new_cycles(ValueWriter& out);

 private:
  struct Object {
    Pointee pointee;
    const TypeInfo* pointer;
    std::size_t targets_end;
    Facts facts;
    bool untried = false;  // It reaches an object that cannot be copied.
    bool recorded = false;
  };
  struct Copies {
    explicit Copies(const Limits& limits) : store(limits) {}
    SharedStore store;
    SharedGraph graph;
    ObjectBuilder builder{store, graph};
  };

  bool number(const TypeInfo& type, const void* pointer, ValueWriter& out, std::uint32_t& result) override;
  bool renumber(std::uint32_t& /*number*/, ValueWriter& /*out*/) override { return true; }
  bool assign(const TypeInfo& type, void* pointer, std::uint32_t number, ValueReader& in) override;
  bool check(std::uint32_t /*number*/, ValueReader& /*in*/) override { return true; }

  bool needs_trial(std::uint32_t component);
  bool record_from(std::uint32_t root);
  bool copy(std::uint32_t root, ValueWriter& out);

  Budget budget_;
  CodecContext around_;
  NumberOf number_of_;
  std::vector<Object> objects_;
  std::vector<std::uint32_t> targets_;
  std::uint32_t first_new_ = 0;
  bool in_doubt_ = false;  // About a new object.
  StrongComponents components_;
  std::unique_ptr<Copies> copies_;
  bool given_up_ = false;
};

}  // namespace ecsnap::detail
