// The half of RowParser that makes keyed values, which follow the JSON and no schema.
#include <set>

#include "ecsnap/core/detail/hints.hpp"
#include "ecsnap/core/detail/tags.hpp"
#include "json_fields.hpp"
#include "json_hints.hpp"
#include "json_numbers.hpp"
#include "row_parser.hpp"

namespace ecsnap::detail {

bool RowParser::keyed(const Json& given, std::string_view hint) {
  switch (given.type) {
    case Json::Type::null: put(out_.shape, tag::null); return true;
    case Json::Type::boolean: return keyed_scalar(Kind::boolean, given);
    case Json::Type::number: return keyed_number(given);
    case Json::Type::string: put(out_.shape, Kind::string); return text(given);
    case Json::Type::array: return keyed_list(given, hint);
    case Json::Type::object: break;
  }
  if (!literal_ && given.items.size() == 1 && given.items[0].key.starts_with('$')) {
    const Json& inner = given.items[0];
    if (const Kind kind = wrapped_kind(inner.key); kind != tag::null) return keyed_wrapper(kind, inner, hint);
    const Kind unit = text_unit(inner.key);
    if (!hint.empty() && (unit != tag::null || is_hinted(given))) return wrong(given, "a value has two hints");
    if (unit != tag::null) return keyed_text(unit, inner);
    if (is_hinted(given)) {
      // An empty hint says nothing, and is left out.
      const std::string own = hint_of(given);
      if (own.empty() && is_hinted(inner)) return wrong(given, "a value has two hints");
      return (own.empty() || keyed_hint(given, own)) && keyed(inner, own);
    }
    if (same_letters(inner.key, "$decimal")) return raw_decimal(inner);
    if (same_letters(inner.key, "$hex")) {
      put(out_.shape, Kind::string);
      return text(given);
    }
  }
  put(out_.shape, tag::object);
  return out_.nested([&] { return with_own_equality([&] { return keyed_object(given); }); });
}

bool RowParser::keyed_hint(const Json& given, std::string_view hint) {
  met_hints_ = true;
  put(out_.shape, tag::hint);
  return keyed_key(given, hint);
}

bool RowParser::keyed_key(const Json& given, std::string_view key) {
  if (key.size() > longest_key)
    return wrong(given, concat("the key ", quote(key), " is longer than ", longest_key, " bytes"));
  const std::size_t known = out_.keys->keys().size();
  put_varint(out_.shape, out_.keys->intern(key) + 1ULL);
  return out_.keys->keys().size() == known || out_.charge(Cost::memory_bytes, key.size() + memory_cost::key);
}

bool RowParser::keyed_list(const Json& given, std::string_view hint) {
  put(out_.shape, tag::list);
  put_varint(out_.shape, item_count(given));
  const KeyPlace place = hint == hint::map   ? KeyPlace::first_of_keyed_pair
                         : hint == hint::set ? KeyPlace::whole_item
                                             : KeyPlace::none;
  return list_with_keys(given, place, [&](const Json& one, Keys& keys) {
    if (place == KeyPlace::first_of_keyed_pair && is_pair(one)) return keyed_map_item(one, keys);
    const KeyStart start = key_start();
    return keyed(one) && (place != KeyPlace::whole_item || add_key(one, start, keys));
  });
}

bool RowParser::keyed_map_item(const Json& given, Keys& keys) {
  put(out_.shape, tag::list);
  put_varint(out_.shape, 2);
  return list(given, [&](const Json& one, std::size_t position) {
    const KeyStart start = key_start();
    return keyed(one) && (position != 0 || add_key(one, start, keys));
  });
}

bool RowParser::keyed_text(Kind unit, const Json& inner) {
  if (!keyed_hint(inner, hint::text)) return false;
  if (inner.type == Json::Type::array) return keyed_wrapper(unit, inner, hint::text);
  if (inner.type != Json::Type::string) return unfit(inner, "text, which is a string or a list of code units");
  put(out_.shape, tag::packed);
  if (!code_units(unit, inner)) return false;
  put(out_.shape, unit);
  return true;
}

bool RowParser::keyed_scalar(Kind kind, const Json& given) {
  put(out_.shape, kind);
  Place place{};
  return extend_side(scalar_size(kind), place) && scalar(kind, given, place);
}

bool RowParser::keyed_number(const Json& given) {
  Decimal decimal;
  const Kind kind = natural_kind(given.text, decimal);
  if (kind == tag::null) return unfit(given, "64 bits");
  if (kind != tag::decimal) return keyed_scalar(kind, given);
  may_hold_ids_ |= decimal.exponent == 0 && std::in_range<std::uint32_t>(decimal.digits);
  put(out_.shape, kind);
  put_varint(out_.side, zigzag(decimal.digits));
  put_varint(out_.side, zigzag(decimal.exponent));
  return out_.charge(Cost::memory_bytes, 8);
}

bool RowParser::raw_decimal(const Json& given) {
  std::array<std::byte, 10> stored{};
  if (given.type != Json::Type::array || given.items.size() != 2 ||
      !number_from_json(given.items[0], Kind::i64, stored.data()) ||
      !number_from_json(given.items[1], Kind::i16, &stored[8])) {
    return unfit(given, "a decimal, which is [digits, exponent]");
  }
  put(out_.shape, tag::decimal);
  put_varint(out_.side, zigzag(load<std::int64_t>(stored.data())));
  put_varint(out_.side, zigzag(load<std::int16_t>(&stored[8])));
  return out_.charge(Cost::memory_bytes, 8);
}

bool RowParser::keyed_wrapper(Kind kind, const Json& inner, std::string_view hint) {
  if (inner.type != Json::Type::array) return keyed_scalar(kind, inner);
  put(out_.shape, tag::packed);
  put_varint(out_.shape, item_count(inner));
  put(out_.shape, kind);
  const bool is_set = hint == hint::set;
  return list_with_keys(inner, is_set ? KeyPlace::whole_item : KeyPlace::none, [&](const Json& one, Keys& keys) {
    const KeyStart start = key_start();
    Place place{};
    return extend_side(scalar_size(kind), place) && scalar(kind, one, place) && (!is_set || add_key(one, start, keys));
  });
}

bool RowParser::keyed_object(const Json& given) {
  std::set<std::string> marked;  // Two spellings can mean one key only where one of them starts with "$".
  for (const Json& one : given.items) {
    const bool escaped = !literal_ && one.key.starts_with('$');
    const std::string unescaped = escaped ? unescape_key(one.key) : std::string();
    const std::string& key = escaped ? unescaped : one.key;
    if (!keyed_key(one, key)) return false;
    if (escaped && key != one.key &&
        (!search_cost(given.items.size()) || !marked.insert(key).second ||
         (unescape_key(key) == key && given.find(key) != nullptr))) {
      return wrong(one, concat("the key ", quote(key), " is repeated"));
    }
    may_hold_ids_ = may_hold_ids_ || parse_u32(key).has_value();
    if (!keyed(one)) return out_.within(key);
  }
  put_varint(out_.shape, 0);
  return true;
}

}  // namespace ecsnap::detail
