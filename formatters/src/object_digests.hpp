// Tells live shared objects apart by what they hold and reach, so that a container that is placed by addresses is saved
// in the same order in every run.
#pragma once

#include <unordered_map>

#include "scratch_writer.hpp"
#include "strong_components.hpp"

namespace ecsnap::detail {

/// A digest depends on the object alone, and not on what was asked before. The objects must not change meanwhile.
class ObjectDigests {
 public:
  explicit ObjectDigests(const CodecContext& around) : budget_(around.budget.limits()), scratch_(around, budget_) {}

  [[nodiscard]] std::uint64_t of(const std::shared_ptr<void>& owner, const Pointee& pointee);

 private:
  struct Node {
    std::shared_ptr<void> owner;
    Pointee pointee;
    std::uint64_t digest = 0;
    std::size_t first_place = 0;
  };

  std::uint32_t node_of(const std::shared_ptr<void>& owner, const Pointee& pointee);
  void open(std::uint32_t number, std::vector<std::uint32_t>& targets);
  [[nodiscard]] std::uint64_t with_targets(std::uint32_t number);
  void finish(std::uint32_t component);

  Budget budget_;  // The save itself reports what is past a limit.
  ScratchWriter scratch_;
  std::unordered_map<const void*, std::uint32_t> numbers_;
  std::vector<Node> nodes_;
  std::vector<std::uint64_t> places_;  // Of each pointer within its object.
  StrongComponents components_;
};

}  // namespace ecsnap::detail
