#pragma once

#include <string_view>

#include "ecsnap/core/world.hpp"

namespace ecsnap {

/// A change to old data. A load runs it on the staging world, before commit, unless the file has had it already.
/// It runs on the thread that loads, and on several at once if several do.
class IPostLoadMigration {
 public:
  virtual ~IPostLoadMigration() = default;

  /// Recorded in saves, so it must never change.
  [[nodiscard]] virtual std::string_view id() const = 0;
  /// Migrations run by this number, and then by id.
  [[nodiscard]] virtual int order() const = 0;
  /// An error or a throw fails the load, and the live world stays as it was.
  virtual Result<void> run(World& world) const = 0;
};

}  // namespace ecsnap
