// What a person typed, as a stored value. The text becomes JSON, that JSON gains the wrappers that the value it
// replaces would be printed with, and the parser of rows does the rest.
#include <algorithm>

#include "ecsnap/interchange/json_value.hpp"
#include "json_fields.hpp"
#include "json_numbers.hpp"
#include "json_schema.hpp"
#include "json_walk.hpp"
#include "row_parser.hpp"

namespace ecsnap {
namespace detail {
namespace {

using Type = Json::Type;

/// What is inside a wrapper such as {"$i32": 3}, or null.
const Json* inside_wrapper(const Json& value) noexcept {
  return value.type == Type::object && value.items.size() == 1 && is_marked(value) ? value.items.data() : nullptr;
}

bool is_text_wrapper(const Json& value) noexcept {
  const Json* inner = inside_wrapper(value);
  return inner != nullptr && is_code_unit(text_unit(inner->key));
}

/// The type that a keyed value has to a person, whichever way it is written.
Type sort_of(const Json& whole) {
  const Json& value = under_hint(whole);
  const Json* inner = inside_wrapper(value);
  if (inner == nullptr) return value.type;
  if (inner->key == "$hex" || is_text_wrapper(value)) return Type::string;
  return inner->key != "$decimal" && inner->type == Type::array ? Type::array : Type::number;
}

Type sort_of(const ValueView& value) {
  if (value.is_null()) return Type::null;
  if (value.kind() == Kind::string || is_text(value)) return Type::string;
  if (value.kind() == Kind::list || value.kind() == Kind::array) return Type::array;
  if (value.kind() == Kind::structure) return Type::object;
  return value.kind() == Kind::boolean ? Type::boolean : Type::number;
}

/// The key of the wrapper that says how a keyed value is stored, or nothing.
std::string kind_key(const ValueView& value) {
  const std::optional<Kind> kind = value.scalar_kind();
  if (!kind || value.kind() == Kind::boolean) return {};
  return is_text(value) ? text_key(*kind) : concat("$", name_in_json(*kind));
}

bool has_same_keys(const ValueView& object, const Json& given) {
  ValueCursor member = object.parts();
  for (const Json& one : given.items)
    if (!member.next() || EscapedKey(member.name()) != std::string_view(one.key)) return false;
  return !member.next();
}

Result<void> keep_kinds(const ValueView& old, Json& given);

Result<void> keep_kinds_of_parts(const ValueView& old, Json& given) {
  ValueCursor part = old.parts();
  if (given.type == Type::object) {
    std::map<std::string_view, Json*> by_key;
    for (Json& one : given.items) by_key.emplace(one.key, &one);
    while (part.next()) {
      const auto found = by_key.extract(EscapedKey(part.name()));
      if (found) ECSNAP_TRY(keep_kinds(part.value(), *found.mapped()));
    }
    return {};
  }
  // The new items of a longer list follow its last.
  std::optional<ValueView> model;
  for (Json& item : given.items) {
    if (part.next()) model = part.value();
    if (model) ECSNAP_TRY(keep_kinds(*model, item));
  }
  return {};
}

Result<void> keep_kinds_under_hint(const ValueView& old, Json& given) {
  if (old.is_null()) return {};
  const std::string key = kind_key(old);
  const bool list = sort_of(old) == Type::array;
  const bool suits =
      is_text(old) ? given.type == Type::string || given.type == Type::array : list == (given.type == Type::array);
  if (!key.empty() && suits && inside_wrapper(given) == nullptr) {
    put_in_wrapper(given, key);
    return {};
  }
  if (sort_of(old) != sort_of(given)) {
    constexpr std::array<std::string_view, 6> sorts = {"null", "bool", "a number", "a string", "a list", "an object"};
    return fail(ErrorCode::invalid_argument, json_text(given), " does not fit ",
                key.empty() || list ? sorts[static_cast<std::size_t>(sort_of(old))] : std::string_view(key).substr(1));
  }
  return key.empty() && inside_wrapper(given) == nullptr ? keep_kinds_of_parts(old, given) : Result<void>();
}

Result<void> keep_keyed_kinds(const ValueView& old, Json& given) {
  // The file does not say which keyed values are optional, so any may become null. A reference has a null of its own.
  if (given.type == Type::null && old.kind() != Kind::entity && old.kind() != Kind::shared) return {};
  ECSNAP_TRY(keep_kinds_under_hint(old, under_hint(given)));
  if (!has_hint_wrapper(old) || is_hinted(given) || is_text_wrapper(given)) return {};
  // The hint of a variant is about the alternative that it held, and says nothing of another.
  if (old.kind() != Kind::structure || has_same_keys(old, given)) put_in_wrapper(given, hint_key(old.hint()));
  return {};
}

Result<void> keep_kinds(const ValueView& old, Json& given) {
  if (old.is_keyed()) return keep_keyed_kinds(old, given);
  if (old.kind() == Kind::optional) {
    const std::optional<ValueView> held = old.part(std::size_t{0});
    if (!held || given.type == Type::null) return {};
    const bool listed =
        may_be_null(old.schema(), held->node_index()) && given.type == Type::array && given.items.size() == 1;
    return keep_kinds(*held, listed ? given.items[0] : given);
  }
  const bool named = old.kind() == Kind::structure || old.kind() == Kind::variant;
  if (named && given.type == Type::object) return keep_kinds_of_parts(old, given);
  if (named || old.kind() == Kind::opaque || given.type != Type::array) return {};
  ValueCursor part = old.parts();
  for (std::size_t i = 0; i < given.items.size() && part.next(); ++i)
    ECSNAP_TRY(keep_kinds(part.value(), given.items[i]));
  return {};
}

// People write ".5" and "-.5", which JSON does not take.
std::string with_leading_zero(std::string_view typed) {
  const std::size_t point = typed.starts_with('-') ? 1 : 0;
  std::string number(typed);
  if (typed.substr(point).starts_with('.')) number.insert(point, "0");
  return number;
}

Result<Json> read_word(const Schema& schema, std::uint32_t node, bool keyed_text, std::string_view typed,
                       const Limits& limits) {
  const bool optional = schema.node(node).kind == Kind::optional || keyed_text;
  for (std::size_t left = schema.nodes().size(); left != 0 && schema.node(node).kind == Kind::optional; --left)
    node = schema.node(node).members[0].node;
  const Schema::Node& type = schema.node(node);
  if (std::ranges::count(type.enumerators, typed, &Schema::Enumerator::name) != 0) return Json::string(typed);

  const bool text = type.kind == Kind::string || is_text_list(schema, node) || keyed_text;
  Result<Json> given = parse_json(text ? std::string(typed) : with_leading_zero(typed), limits);
  if (given) {
    const bool bare = given->type < Type::string && !(optional && given->type == Type::null);
    return text && bare ? Json::string(typed) : given;
  }
  // Any other word is text too, as "NaN" and "7v2" are in JSON.
  if (text || typed.find_first_of("{[\"") != 0) return Json::string(typed);
  return fail(ErrorCode::invalid_argument, "the value is not JSON: ", given.error().message());
}

/// The entities of a record stay where they are, unless the text gives their offsets.
Result<Json> read_record(const ValueView& old, std::string_view typed, const Limits& limits) {
  Result<Json> parsed = parse_json(typed, limits);
  Json record = Json::object();
  if (parsed && parsed->type == Type::object) {
    record = std::move(*parsed);
  } else {
    record.add("$hex", Json::string(parsed && parsed->type == Type::string ? std::string_view(parsed->text) : typed));
  }
  const Json* digits = record.find("$hex");
  if (old.size() == 0 || digits == nullptr || record.find("$entities") != nullptr) return record;
  if (digits->text.size() != 2 * old.bytes().size()) {
    return fail(ErrorCode::invalid_argument, "the record holds entities, whose offsets a new length may move; set '.' ",
                R"(to {"$hex": ..., "$entities": [offsets]})");
  }
  Json& offsets = record.add("$entities", Json::array());
  for (ValueCursor entity = old.parts(); entity.next();) offsets.add(Json::number(entity.offset()));
  return record;
}

// The value is not from a file, so an error is not to name a line.
void forget_lines(Json& value) {
  value.line = 0;
  for (Json& item : value.items) forget_lines(item);
}

Result<StoredValue> store_json(const Schema& schema, std::uint32_t node, const Json& given,
                               const interchange::ParseValueOptions& options) {
  Budget budget(options.limits);
  const EntityFinder find = [&](std::uint32_t id) {
    return options.entity_with_id ? options.entity_with_id(id) : std::nullopt;
  };
  RowParser parser(budget, &find);
  KeyTable keys;
  Result<void> parsed = parser.parse({schema, node, keys, nullptr}, given);
  if (!parsed && parsed.error().code != ErrorCode::limit) parsed.error().code = ErrorCode::invalid_argument;
  ECSNAP_TRY(std::move(parsed));
  const ByteSpan side = parser.lanes().side;
  for (const std::size_t place : parser.bare_ids()) {
    const auto id = load<std::uint32_t>(&side[place]);
    if (!find(id)) return fail(ErrorCode::invalid_argument, "there is no entity ", id);
  }
  const std::size_t fixed_size = schema.layout(node).fixed_size;
  const ValueBytes bytes{side.first(fixed_size), parser.lanes().shape, side.subspan(fixed_size), keys.keys()};
  return ValueAccess::store(schema, node, bytes, options.limits);
}

Result<StoredValue> parse_like(const ValueView& like, std::string_view text,
                               const interchange::ParseValueOptions& options) {
  // An item of a packed list, and an entity in a hand-written record, have no node of their own.
  const bool loose =
      ValueAccess::is_packed_item(like) || (like.node().kind == Kind::opaque && like.kind() == Kind::entity);
  const bool keyed = like.is_keyed() && !loose;
  Result<Schema> schema = like.schema();
  if (loose) schema = Schema::make({{.kind = like.kind()}});
  if (keyed && like.node().kind != Kind::keyed) schema = keyed_schema();
  ECSNAP_TRY(schema);
  const std::uint32_t node = loose ? 0 : like.node_index();

  ValueView inner = like;
  while (inner.kind() == Kind::optional && !inner.is_null()) inner = inner.part(std::size_t{0}).value_or(ValueView());
  const bool keyed_text = inner.is_keyed() && sort_of(inner) == Type::string;
  ECSNAP_TRY_VALUE(given, like.kind() == Kind::opaque ? read_record(like, text, options.limits)
                                                      : read_word(*schema, node, keyed_text, text, options.limits));
  forget_lines(given);
  if (!loose && schema->contains(Kind::keyed)) ECSNAP_TRY(keep_kinds(like, given));
  return store_json(*schema, node, given, options);
}

}  // namespace
}  // namespace detail

Result<StoredValue> interchange::parse_value(const ValueView& like, std::string_view text,
                                             const ParseValueOptions& options) noexcept {
  return detail::guarded([&] { return detail::parse_like(like, text, options); });
}

}  // namespace ecsnap
