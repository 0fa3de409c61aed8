// Finds the program's entities by the names that a file has for them.
#pragma once

#include <map>
#include <set>

#include "ecsnap/saves/options.hpp"
#include "snapshots/outside_table.hpp"

namespace ecsnap::detail {

/// Reads the table of outside entities that a staged world keeps. It is empty if there is none.
[[nodiscard]] Result<OutsideTable> outside_table_of(const World& staged, Budget& budget);

/// It borrows all that it is given.
class ProgramNames {
 public:
  ProgramNames(const ComponentRegistry& components, IWorldAdapter& world, const LoadOptions& options) noexcept
      : components_(components), world_(world), options_(options) {}

  /// Says whether the entity was a program's, and the world has a program to ask.
  [[nodiscard]] bool resolves(const OutsideEntity& outside) const;
  /// Gives the live handle, or null if the program has no entity of that name.
  [[nodiscard]] Entity find(const OutsideEntity& outside);
  /// Fails if `find` has missed a name, unless the options allow that. Then each such name is a warning.
  [[nodiscard]] Result<void> report(std::vector<std::string>& warnings) const;

 private:
  const ComponentRegistry& components_;
  IWorldAdapter& world_;
  const LoadOptions& options_;
  std::map<std::string, Entity, std::less<>> found_;
};

}  // namespace ecsnap::detail
