#pragma once

#include <optional>
#include <string>

#include "ecsnap/backends/detail/folder.hpp"

namespace ecsnap::cli {

/// Guards a command whose output may be its own input. Make it before reading. While it lasts, other commands that
/// rewrite a save of the same folder wait. If the two names are different saves, it does nothing.
class Rewrite {
 public:
  Rewrite(const std::string& in, const std::string& out);

  /// Fails if a program that does not wait, such as the game, has written the save meanwhile.
  [[nodiscard]] Result<void> check_unchanged() const;

 private:
  std::filesystem::path save_;  // Empty where the output is another.
  std::optional<detail::Folder> folder_;
  detail::Folder::Lock lock_;
  std::string stamps_;
};

}  // namespace ecsnap::cli
