#include "edit_value.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/interchange/detail/json_hints.hpp"
#include "field_path.hpp"
#include "json_wrappers.hpp"

namespace ecsnap::cli {
namespace {

using detail::Json;
using Type = Json::Type;

bool is_text(const Json& inner) { return detail::is_code_unit(detail::text_unit(inner.key)); }

/// The type that a keyed value has to a person, whichever way it is written.
Type sort_of(const Json& whole) {
  const Json& value = under_hint(whole);
  const Json* inner = wrapped(value);
  if (inner == nullptr) return value.type;
  if (inner->key == "$hex" || is_text(*inner)) return Type::string;
  if (inner->key != "$decimal" && inner->type == Type::array) return Type::array;
  return Type::number;
}

Result<void> keep_kinds(const Json& old, Json& given);

// The hint of a variant is about the alternative that it held, and says nothing of another.
Result<void> keep_hint(const Json& old, Json& given) {
  const Json& plain = under_hint(old);
  ECSNAP_TRY(keep_kinds(plain, under_hint(given)));
  const Json* inner = wrapped(given);
  if (is_hinted(given) || (inner != nullptr && is_text(*inner))) return {};
  if (sort_of(plain) != Type::object || std::ranges::equal(plain.items, given.items, {}, &Json::key, &Json::key))
    put_in_wrapper(given, old.items[0].key);
  return {};
}

Result<void> keep_kinds(const Json& old, Json& given) {
  if (is_hinted(old) || is_hinted(given)) return keep_hint(old, given);
  const Json* inner = wrapped(old);
  const bool has_kind = inner != nullptr && inner->key != "$hex" && inner->key != "$decimal";
  const bool list = sort_of(old) == Type::array;
  if (old.type == Type::null) return {};
  const bool takes_its_kind = has_kind && is_text(*inner) ? given.type == Type::string || given.type == Type::array
                                                          : has_kind && list == (given.type == Type::array);
  if (takes_its_kind && wrapped(given) == nullptr) {
    put_in_wrapper(given, inner->key);
    return {};
  }
  if (sort_of(old) != sort_of(given)) {
    constexpr std::array<std::string_view, 6> sorts = {"null", "bool", "a number", "a string", "a list", "an object"};
    return detail::fail(ErrorCode::invalid_argument, json_text(given), " does not fit ",
                        has_kind && !list ? inner->key.substr(1) : sorts[static_cast<std::size_t>(sort_of(old))]);
  }
  if (inner != nullptr || wrapped(given) != nullptr || old.items.empty()) return {};
  for (std::size_t i = 0; i < given.items.size(); ++i) {
    // The new items of a longer list follow its last.
    const Json* model = list ? &old.items[std::min(i, old.items.size() - 1)] : old.find(given.items[i].key);
    if (model != nullptr) ECSNAP_TRY(keep_kinds(*model, given.items[i]));
  }
  return {};
}

/// Calls `visit(member, step, part of a, part of b)` for the parts that two values of a node both have.
template <class Visit>
void each_common_part(const Schema& schema, std::uint32_t index, const Json& a, const Json& b, Visit visit) {
  const Schema::Node& node = schema.node(index);
  if (node.kind == Kind::optional) {
    const Json* first = inside_optional(schema, index, a);
    const Json* second = inside_optional(schema, index, b);
    if (first != nullptr && second != nullptr) visit(node.members[0], std::nullopt, *first, *second);
  } else if (node.kind == Kind::list || node.kind == Kind::array || node.kind == Kind::tuple) {
    const std::size_t most = node.kind == Kind::tuple ? node.members.size() : SIZE_MAX;
    for (std::size_t i = 0; i < std::min({a.items.size(), b.items.size(), most}); ++i)
      visit(node.members[node.kind == Kind::tuple ? i : 0], i, a.items[i], b.items[i]);
  } else if (node.kind == Kind::structure || node.kind == Kind::duration || node.kind == Kind::variant) {
    for (const Schema::Member& member : node.members) {
      const Json* first = a.find(detail::escape_key(member.name));
      const Json* second = b.find(detail::escape_key(member.name));
      if (first != nullptr && second != nullptr) visit(member, std::nullopt, *first, *second);
    }
  }
}

Result<void> keep_kinds_inside(const Schema& schema, std::uint32_t node, const Json& old, Json& given) {
  if (schema.node(node).kind == Kind::keyed) return keep_kinds(old, given);
  Result<void> kept;
  each_common_part(schema, node, old, given,
                   [&](const Schema::Member& member, std::optional<std::size_t>, const Json& model, const Json& part) {
                     // It is a part of `given`.
                     if (kept) kept = keep_kinds_inside(schema, member.node, model, const_cast<Json&>(part));
                   });
  return kept;
}

std::optional<std::string> find_change(const Schema& schema, std::uint32_t node, const std::string& path,
                                       const Json& before, const Json& after) {
  std::optional<std::string> found;
  each_common_part(
      schema, node, before, after,
      [&](const Schema::Member& member, std::optional<std::size_t> position, const Json& a, const Json& b) {
        if (found || a.same(b)) return;
        const std::string longer = position              ? path_to_item(path, *position)
                                   : member.name.empty() ? path
                                                         : path_to_member(path, member.name);
        found = member.read_only ? longer : find_change(schema, member.node, longer, a, b);
      });
  return found;
}

// People write ".5" and "-.5", which JSON does not take.
std::string with_leading_zero(std::string_view typed) {
  const std::size_t point = typed.starts_with('-') ? 1 : 0;
  std::string number(typed);
  if (typed.substr(point).starts_with('.')) number.insert(point, "0");
  return number;
}

Result<Json> read_word(const Schema& schema, std::uint32_t node, const Json& old, std::string_view typed,
                       const Limits& limits) {
  const bool optional = schema.node(node).kind == Kind::optional;
  for (std::size_t left = schema.nodes().size(); left != 0 && schema.node(node).kind == Kind::optional; --left)
    node = schema.node(node).members[0].node;
  const Schema::Node& type = schema.node(node);
  if (std::ranges::count(type.enumerators, typed, &Schema::Enumerator::name) != 0) return Json::string(typed);

  const bool text = type.kind == Kind::string || detail::is_text_list(schema, node) ||
                    (type.kind == Kind::keyed && sort_of(old) == Type::string);
  Result<Json> given = detail::parse_json(text ? std::string(typed) : with_leading_zero(typed), limits);
  if (given) {
    const bool bare = given->type < Type::string && !(optional && given->type == Type::null);
    return text && bare ? Json::string(typed) : given;
  }
  // Any other word is text too, as "NaN" and "7v2" are in JSON.
  if (text || typed.find_first_of("{[\"") != 0) return Json::string(typed);
  return detail::fail(ErrorCode::invalid_argument, "the value is not JSON: ", given.error().message());
}

// The value is not from a file, so an error is not to name a line.
void forget_lines(Json& value) {
  value.line = 0;
  for (Json& item : value.items) forget_lines(item);
}

}  // namespace

const Json* inside_optional(const Schema& schema, std::uint32_t node, const Json& value) {
  if (value.type == Type::null) return nullptr;
  const Kind inner = schema.node(schema.node(node).members[0].node).kind;
  const bool may_be_null = inner == Kind::optional || inner == Kind::keyed || inner == Kind::entity;
  return may_be_null && value.type == Type::array && value.items.size() == 1 ? value.items.data() : &value;
}

Result<Json> replacement(const Schema& schema, std::uint32_t node, const Json& old, std::string_view typed,
                         const Limits& limits) {
  ECSNAP_TRY_VALUE(given, read_word(schema, node, old, typed, limits));
  forget_lines(given);
  ECSNAP_TRY(keep_kinds_inside(schema, node, old, given));
  return std::move(given);
}

std::optional<std::string> changed_read_only(const Schema& schema, const Json& before, const Json& after) {
  return find_change(schema, 0, {}, before, after);
}

}  // namespace ecsnap::cli
