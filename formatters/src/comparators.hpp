// The state of a comparator or a hasher is not saved: a load has that of a default value. A save checks that this one
// keeps the items in their order.
#pragma once

#include <map>
#include <string_view>

#include "ecsnap/core/type_info.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"
#include "facts.hpp"

namespace ecsnap::detail {

inline constexpr std::string_view comparator_advice =
    "that state is not saved, so give it in an ecsnap::Factory, or in a member initialiser if the container itself is "
    "the member";

bool check_default_order(const TypeInfo& type, const void* value, ValueWriter& out);

/// For a value that a load makes from a default one, just after it was written.
inline bool check_comparators(const TypeInfo& type, const void* value, ValueWriter& out) {
  return (out.facts & fact::stateful) == 0 || out.scratch || check_default_order(type, value, out);
}

/// Only a `serialize` function knows which comparator it loads with, so a save that is in doubt tries the load.
class OrderTrial {
 public:
  /// Notes which words of a live list's comparator are addresses.
  void expect(const TypeInfo& list, const void* value);
  /// False if a list that is about to be filled has a null in the place of one of those.
  [[nodiscard]] bool has_addresses(const TypeInfo& list, const void* value) const;
  bool refuse(ValueStream& stream);

  bool refused = false;

 private:
  std::map<const TypeInfo*, std::uint64_t> addresses_;
};

}  // namespace ecsnap::detail
