// Parts of a staged world: rows that wait to join it, and some of its entities as a world of their own.
#pragma once

#include <vector>

#include "ecsnap/core/world.hpp"

namespace ecsnap::detail {

/// Rows that belong to a world's entities, and are not in its pools yet.
struct Layer {
  OwnPast past;
  PoolSet pools;
};

/// Moves the rows into the world. Where an entity has both, the layer's row wins only if it is ahead of the world.
void join_layer(World& world, Layer& layer);
/// Joins and removes the layers that have no past of their own.
void join_plain_layers(World& world, std::vector<Layer>& layers);

/// Some entities of a world, as a world of their own for a migration to run on. They keep their handles, and an entity
/// that it creates gets the handle that the whole would have given. The others are not alive in it.
class WorldPart {
 public:
  /// `shown` has a flag for each slot. The part starts with no rows.
  [[nodiscard]] static Result<WorldPart> of(World& whole, std::vector<bool> shown);

  /// Moves in every row of its entities. The whole is of no use until `give_back`.
  void take_rows(bool with_resources);
  /// Does to the whole's entities what was done to those of the part, and returns the rows that were taken to their
  /// places. Any other rows stay in the part.
  [[nodiscard]] Result<void> give_back();

  World world;

 private:
  WorldPart(World& whole, std::vector<bool> shown) noexcept : whole_(&whole), shown_(std::move(shown)) {}

  [[nodiscard]] bool shows(std::uint32_t slot) const { return slot < shown_.size() && shown_[slot]; }
  Result<void> give_back_entities();

  World* whole_;
  std::vector<bool> shown_;
  bool took_rows_ = false;
  bool took_resources_ = false;
};

}  // namespace ecsnap::detail
