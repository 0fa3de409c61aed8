#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ecsnap/interchange/detail/json.hpp"

namespace ecsnap::cli {

/// Where two saves differ, and how. What does not apply is empty.
struct Difference {
  /// "entity", "component", "resource", "schema" and so on: docs/command.md lists them.
  std::string_view kind;
  std::optional<std::uint32_t> entity = {};
  std::optional<std::string> component = {};
  /// A key of the metadata, or the name of a plugin, an attachment, a migration or a shared object.
  std::optional<std::string> name = {};
  std::string field = {};  ///< A printable path.
  /// Where the values start: in bytes, or in a list of ids.
  std::optional<std::size_t> offset = {};
  /// How many values it stands for.
  std::optional<std::size_t> count = {};
  /// Empty on the side that does not have it.
  std::optional<detail::Json> a = {};
  std::optional<detail::Json> b = {};
};

/// Prints differences as they are found, so that none is held.
class DiffPrinter {
 public:
  explicit DiffPrinter(bool as_json) noexcept : as_json_(as_json) {}

  void print(const Difference& difference);
  /// Prints it with these values, unless they are the same.
  void compare(Difference place, std::optional<detail::Json> a, std::optional<detail::Json> b);
  void finish() const;
  [[nodiscard]] std::uint64_t count() const noexcept { return count_; }

  /// Set while one world of several is compared.
  std::optional<std::string> world;

 private:
  [[nodiscard]] std::string as_line(const Difference& difference) const;
  [[nodiscard]] detail::Json as_object(const Difference& difference) const;

  bool as_json_;
  std::uint64_t count_ = 0;
};

}  // namespace ecsnap::cli
