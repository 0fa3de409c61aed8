// Which saves a slot's save carries on from.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace ecsnap::detail {

/// A line is the saves that one `SaveSlots` wrote one after another, so its id and a number stand for all of them up to
/// that number.
struct Lineage {
  /// Empty unless `text` gave it.
  [[nodiscard]] static std::optional<Lineage> parse(std::string_view text);
  /// "NUMBER LINE PLACE", and then "LINE:NUMBER" for each earlier line. Ids are in hex.
  [[nodiscard]] std::string text() const;

  /// Whether this is the other save, or carries on from it.
  [[nodiscard]] bool follows(const Lineage& other) const noexcept;
  /// Carries on from the other save, and from all that it does.
  void follow(const Lineage& other);

  std::uint64_t number = 0;
  std::uint64_t line = 0;
  std::uint64_t place = 0;  ///< Stands for the machine and the folder that it was written in. 0 if it is not known.
  std::map<std::uint64_t, std::uint64_t> earlier = {};  ///< The last number that it follows, of each other line.
};

}  // namespace ecsnap::detail
