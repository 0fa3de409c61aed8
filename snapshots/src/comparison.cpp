#include "comparison.hpp"

#include <algorithm>

namespace ecsnap::detail {

void Comparison::report(Difference& difference) {
  if (!running_) return;
  difference.world = world;
  ++count_;
  running_ = visit_(difference);
}

void Comparison::report_facts(Difference place, Value a, Value b) {
  if (a == b) return;
  if (!a.is_null()) place.a = std::move(a);
  if (!b.is_null()) place.b = std::move(b);
  report(place);
}

void Comparison::report_bytes(Difference place, ByteSpan a, ByteSpan b) {
  const auto start = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  a = a.subspan(start);
  b = b.subspan(start);
  if (a.empty() && b.empty()) return;
  const auto tail =
      static_cast<std::size_t>(std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin());
  place.offset = start;
  place.a = a.first(a.size() - tail);
  place.b = b.first(b.size() - tail);
  report(place);
}

void Comparison::end_with(Error cause) {
  if (running_) error = std::move(cause);
  running_ = false;
}

FieldPath property_path(std::string_view name) {
  FieldPath path;
  path.push_name(name);
  return path;
}

}  // namespace ecsnap::detail
