#include "ecsnap/interchange/detail/json_hints.hpp"

#include <boost/locale/utf.hpp>

#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/hints.hpp"
#include "ecsnap/core/detail/tags.hpp"
#include "json_fields.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::string_view hint_prefix = "$hint:";

template <class To, class From>
std::optional<std::basic_string<To>> recode(std::basic_string_view<From> text) {
  namespace utf = boost::locale::utf;
  std::basic_string<To> recoded;
  for (auto next = text.begin(); next != text.end();) {
    const utf::code_point point = utf::utf_traits<From>::decode(next, text.end());
    if (point >= utf::incomplete) return std::nullopt;
    utf::utf_traits<To>::encode(point, std::back_inserter(recoded));
  }
  return recoded;
}

template <class Unit>
std::optional<std::string> decode_units(ByteSpan stored) {
  std::basic_string<Unit> units(stored.size() / sizeof(Unit), Unit{});
  copy_numbers(reinterpret_cast<std::byte*>(units.data()), stored.data(), stored.size(), sizeof(Unit));
  return recode<char, Unit>(units);
}

template <class Unit>
Bytes encode_units(std::string_view text) {
  Bytes stored;
  for (const Unit unit : recode<Unit>(text).value_or(std::basic_string<Unit>())) put(stored, unit);
  return stored;
}

}  // namespace

std::string hint_key(std::string_view hint) { return concat(hint_prefix, escape_key(hint)); }

bool is_hinted(const Json& value) noexcept {
  return value.type == Json::Type::object && value.items.size() == 1 && value.items[0].key.starts_with(hint_prefix);
}

std::string hint_of(const Json& value) {
  return is_hinted(value) ? unescape_key(std::string_view(value.items[0].key).substr(hint_prefix.size())) : "";
}

void put_in_wrapper(Json& value, std::string key) {
  Json wrapper{Json::Type::object, {}, {}, std::move(value.key), value.line};
  wrapper.add(std::move(key), std::move(value));
  value = std::move(wrapper);
}

bool is_text_list(const Schema& schema, std::uint32_t node) noexcept {
  const Schema::Node& list = schema.node(node);
  return list.kind == Kind::list && list.hint == hint::text && is_code_unit(schema.node(list.members[0].node).kind);
}

std::string text_key(Kind unit) { return concat("$utf", 8 * scalar_size(unit)); }

Kind text_unit(std::string_view key) noexcept {
  if (same_letters(key, "$utf8")) return Kind::u8;
  if (same_letters(key, "$utf16")) return Kind::u16;
  return same_letters(key, "$utf32") ? Kind::u32 : tag::null;
}

std::optional<std::string> text_of_units(Kind unit, ByteSpan stored) {
  if (unit == Kind::u8) return decode_units<char>(stored);
  return unit == Kind::u16 ? decode_units<char16_t>(stored) : decode_units<char32_t>(stored);
}

Bytes units_of_text(Kind unit, std::string_view text) {
  if (unit == Kind::u8) return encode_units<char>(text);
  return unit == Kind::u16 ? encode_units<char16_t>(text) : encode_units<char32_t>(text);
}

}  // namespace ecsnap::detail
