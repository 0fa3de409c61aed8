#include "json_hints.hpp"

#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/hints.hpp"
#include "ecsnap/core/detail/tags.hpp"
#include "json_fields.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::string_view hint_prefix = "$hint:";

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

}  // namespace ecsnap::detail
