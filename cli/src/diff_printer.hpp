#pragma once

#include <memory>
#include <optional>
#include <string>

#include "ecsnap/ecsnap.hpp"
#include "ecsnap/interchange/json_value.hpp"

namespace ecsnap::cli {

/// Prints the differences of two saves to standard output as they are found, so that none is held.
class DiffPrinter {
 public:
  /// The limits of `a` bound the work of all that is printed.
  DiffPrinter(const SnapshotView& a, const SnapshotView& b, bool as_json);

  [[nodiscard]] Result<void> print(const Difference& difference);
  void finish(std::optional<Tick> tick) const;

 private:
  /// One of the saves, with the entities of the world that is being compared.
  struct Save {
    SnapshotView view;
    std::optional<std::string> world = {};
    std::shared_ptr<const EntityTable> entities = {};
  };
  /// One side of a difference, and how to print it if it is a stored value.
  struct Shown {
    const Difference::Side& side;
    interchange::JsonValueOptions options;
  };

  [[nodiscard]] static Result<Shown> shown(const Difference& difference, const Difference::Side& side, Save& save);
  [[nodiscard]] Result<void> print_line(const Difference& difference, const Shown& a, const Shown& b);
  [[nodiscard]] Result<void> print_object(const Difference& difference, const Shown& a, const Shown& b);
  [[nodiscard]] Result<std::string> brief(const Difference& difference, const Shown& value);
  [[nodiscard]] Result<void> print_whole(const Difference& difference, const Shown& value);

  Save a_;
  Save b_;
  bool as_json_;
  interchange::JsonPrinter printer_;
  std::uint64_t count_ = 0;
};

}  // namespace ecsnap::cli
