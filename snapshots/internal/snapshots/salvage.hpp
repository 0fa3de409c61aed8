#pragma once

#include "ecsnap/archive/detail/archive.hpp"
#include "ecsnap/saves/salvage.hpp"
#include "ecsnap/snapshots/location.hpp"

namespace ecsnap::detail {

/// One salvage, in two steps so that each can wait its turn on its own file. Both refuse an `out` that is the input.
class Salvage {
 public:
  explicit Salvage(const Limits& limits) noexcept : loading_(limits) {}

  /// Finds all that is whole. It fails with `corrupt` if that is nothing.
  [[nodiscard]] Result<void> recover(const Location& damaged, const Location& out);
  [[nodiscard]] Result<void> write(const Location& damaged, const Location& out, const WriterSettings& settings,
                                   std::optional<Format> format);

  SalvageResult result;

 private:
  Budget loading_;  // What a load of the new file will use.
  Snapshot recovered_;
};

}  // namespace ecsnap::detail
