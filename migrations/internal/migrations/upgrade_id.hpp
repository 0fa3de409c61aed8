#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ecsnap::detail {

/// The id of an upgrade, which is made of the stable ids of its two sides. It borrows its text.
struct UpgradeId {
  std::string_view from;
  std::string_view to;

  /// Gives every way to read a migration's id as an upgrade's. A stable id may hold the arrow, so there can be several.
  [[nodiscard]] static std::vector<UpgradeId> readings(std::string_view id);
  /// Gives "from->to".
  [[nodiscard]] std::string text() const;
};

}  // namespace ecsnap::detail
