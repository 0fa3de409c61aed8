#pragma once

#include <ecsnap/saves/snapshotter.hpp>

#include "game.hpp"

namespace siege {

class Saving {
 public:
  /// Borrows the game.
  explicit Saving(Game& game);

  /// Fails with the first thing in the game that a save would refuse or miss.
  [[nodiscard]] ecsnap::Result<void> check() const;
  [[nodiscard]] ecsnap::Result<void> save(const std::string& path);
  [[nodiscard]] ecsnap::Result<void> load(const std::string& path);

 private:
  Game& game_;
  ecsnap::Snapshotter snap_;
};

}  // namespace siege
