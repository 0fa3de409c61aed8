#pragma once

#include <vector>

#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/core/entity_table.hpp"
#include "json_tree.hpp"

namespace ecsnap::detail {

/// Builds an entity table from JSON that may have been edited. The entities and the references to them decide, and
/// the bookkeeping members count only where they agree.
class SlotBuilder {
 public:
  explicit SlotBuilder(Budget& budget) noexcept : budget_(budget) {}

  /// `stated` says that its generation is given, and is not just the default.
  [[nodiscard]] Result<void> add_live(Entity entity, bool stated = true);
  /// Reads "free" and "retired". An entity that took such an id, and states no generation, gets the one that a world
  /// would have given it, so that dead references stay dead. Call it after the last `add_live`.
  [[nodiscard]] Result<void> read_dead(const Json& world);
  /// An id that no entity has is retired. Call it after `read_dead`.
  [[nodiscard]] Result<void> refer_to(std::uint32_t id);
  /// Reads "neverUsed".
  [[nodiscard]] Result<void> finish(const Json& world, EntityTable& table);

  [[nodiscard]] bool live(std::uint32_t id) const noexcept { return id < uses_.size() && uses_[id] >= Use::live; }
  /// 0 for an id that is not alive.
  [[nodiscard]] std::uint32_t generation(std::uint32_t id) const noexcept {
    return live(id) ? parts_.generations[id] : 0;
  }

 private:
  enum class Use : std::uint8_t { none, taken, live, live_with_any_generation };

  Result<void> cover(std::uint32_t id);
  void offer_generation(Entity next);

  Budget& budget_;
  EntityTable::Parts parts_;
  std::vector<Use> uses_;
  std::vector<Entity> free_;
  std::vector<Entity> retired_;
};

}  // namespace ecsnap::detail
