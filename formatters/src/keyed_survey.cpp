#include "keyed_survey.hpp"

#include "keyed.hpp"
#include "mixing.hpp"

namespace ecsnap::detail {

void KeyedSurvey::take(ValueReader& in, Kind stored) {
  pointers.clear();
  left_after_data = in.side.left();
  value(in, stored, {});
}

void KeyedSurvey::value(ValueReader& in, Kind stored, std::string_view key) {
  if (stored == tag::null) return;
  if (stored == Kind::shared) {
    if (const auto number = in.side.get<std::uint32_t>(); number != 0) pointers.push_back({number - 1, key});
    return;
  }
  if (stored == tag::object) {
    while (const auto member = take_key(in)) value(in, take_tag(in), *member);
    return;
  }
  if (stored == tag::list || stored == tag::packed) {
    ListHead head;
    if (!head.take(in, stored)) return;
    if (head.packed == tag::null || head.packed == Kind::shared) {
      for (std::size_t i = 0; i < head.count; ++i) value(in, head.item_tag(in), key);
      return;
    }
    in.side.take(head.count * scalar_size(head.packed));
  } else if (stored == Kind::string) {
    in.side.take(in.shape.varint());
  } else if (stored == tag::decimal) {
    in.side.varint();
    in.side.varint();
  } else {
    in.side.take(scalar_size(stored));
  }
  left_after_data = in.side.left();
}

std::uint64_t take_outline(ValueReader& in, Kind stored) {
  auto outline = static_cast<std::uint64_t>(stored);
  if (stored != tag::object) return outline;
  KeyedSurvey member;
  while (const auto key = take_key(in)) {
    outline += mixed(0, *key);
    member.take(in, take_tag(in));
  }
  return outline;
}

}  // namespace ecsnap::detail
