// What can be learnt of a shared object from its record alone.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ecsnap/formatters/detail/value_io.hpp"

namespace ecsnap::detail {

struct KeyedSurvey {
  struct Pointer {
    std::uint32_t object;  ///< From 0.
    std::string_view key;  ///< That of the nearest member around the pointer.
  };

  /// Passes over a value that a scanner has checked.
  void take(ValueReader& in, Kind stored);

  std::vector<Pointer> pointers;  ///< Those that are not null.
  /// What is left of the side lane after the last part that is no pointer.
  std::size_t left_after_data = 0;

 private:
  void value(ValueReader& in, Kind stored, std::string_view key);
};

/// A digest of the names of the members of a checked value, or else of its kind. It passes over the value.
[[nodiscard]] std::uint64_t take_outline(ValueReader& in, Kind stored);

}  // namespace ecsnap::detail
