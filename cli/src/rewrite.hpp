#pragma once

#include <optional>
#include <string>

#include "ecsnap/backends/files.hpp"

namespace ecsnap::cli {

/// A `RewriteGuard` for a command whose output may be its own input. If the names are of two saves, it does nothing.
class Rewrite {
 public:
  Rewrite(const std::string& in, const std::string& out);

  [[nodiscard]] Result<void> check_unchanged() const { return guard_ ? guard_->check_unchanged() : Result<void>(); }

 private:
  std::optional<RewriteGuard> guard_;
};

}  // namespace ecsnap::cli
