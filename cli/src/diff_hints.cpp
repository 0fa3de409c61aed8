#include "diff_hints.hpp"

#include <algorithm>

#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/parse.hpp"
#include "ecsnap/interchange/detail/json_hints.hpp"

namespace ecsnap::cli {
namespace {

using detail::Json;

bool agree(std::string_view a, std::string_view b) { return a.empty() || b.empty() || a == b; }

bool hints_agree(const Schema::Node& a, const Schema::Node& b) {
  return agree(a.hint, b.hint) &&
         std::ranges::equal(a.members, b.members, agree, &Schema::Member::hint, &Schema::Member::hint);
}

bool spells(const Json& list, std::string_view text, Kind unit) {
  const std::size_t width = detail::scalar_size(unit);
  const detail::Bytes stored = detail::units_of_text(unit, text);
  if (stored.size() != list.items.size() * width) return false;
  for (std::size_t i = 0; i < list.items.size(); ++i) {
    std::array<std::byte, 4> wide{};
    std::copy_n(stored.data() + i * width, width, wide.data());
    const Json& item = list.items[i];
    if (item.type != Json::Type::number ||
        detail::parse_whole<std::uint32_t>(item.text) != detail::load<std::uint32_t>(wide.data()))
      return false;
  }
  return true;
}

// Keyed text is stored as a packed list of its units.
bool same_wrapper(std::string_view a, std::string_view b) {
  const auto is_packed_form = [](std::string_view text, std::string_view packed) {
    const Kind unit = detail::text_unit(text);
    return detail::is_code_unit(unit) && packed == detail::concat("$", to_string(unit));
  };
  return a == b || is_packed_form(a, b) || is_packed_form(b, a);
}

}  // namespace

bool same_type(const Schema& a, const Schema& b) {
  return a == b || (a.without_hints() == b.without_hints() && std::ranges::equal(a.nodes(), b.nodes(), hints_agree));
}

bool same_stored(const Json& a, const Json& b) {
  if (!agree(hint_of(a), hint_of(b))) return false;
  const Json& first = under_hint(a);
  const Json& second = under_hint(b);
  if (first.type != second.type) return same_text(first, second);
  const auto same_item = [](const Json& x, const Json& y) { return same_wrapper(x.key, y.key) && same_stored(x, y); };
  return first.text == second.text && std::ranges::equal(first.items, second.items, same_item);
}

bool same_text(const Json& a, const Json& b) {
  const Json& text = a.type == Json::Type::string ? a : b;
  const Json& list = a.type == Json::Type::string ? b : a;
  return text.type == Json::Type::string && list.type == Json::Type::array &&
         std::ranges::any_of(std::array{Kind::u8, Kind::u16, Kind::u32},
                             [&](Kind unit) { return spells(list, text.text, unit); });
}

}  // namespace ecsnap::cli
