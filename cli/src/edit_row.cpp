#include "edit_row.hpp"

#include <algorithm>

#include "ecsnap/core/detail/block.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/parse.hpp"
#include "ecsnap/interchange/detail/json_hints.hpp"
#include "edit_value.hpp"
#include "field_path.hpp"
#include "json_wrappers.hpp"
#include "lookup.hpp"

namespace ecsnap::cli {
namespace {

using detail::Json;
using detail::JsonStyle;
using detail::quote;
using Type = Json::Type;

template <class... Parts>
tl::unexpected<Error> refuse(const Parts&... parts) {
  return detail::fail(ErrorCode::invalid_argument, parts...);
}

/// A part of a row's exact JSON, and its node. All that is inside a keyed value has that value's node.
class Place {
 public:
  Place(const Schema& schema, Json& row) noexcept : value(&row), schema_(schema) {}

  Result<void> follow(std::span<const std::string> steps) {
    for (const std::string& step : steps) ECSNAP_TRY(enter(step));
    return {};
  }

  /// What the value is to a person: a number in a keyed value, say, without its kind.
  [[nodiscard]] std::string text(const World& world) const { return json_text(as_dumped(unwrapped(*value), world)); }
  [[nodiscard]] bool is_reference() const {
    if (kind() == Kind::keyed) return packed == "$entity" || value->find("$entity") != nullptr;
    return kind() == Kind::entity || (kind() == Kind::optional && schema_.node(item_node()).kind == Kind::entity);
  }

  Json* value;
  std::uint32_t node = 0;
  std::string path;
  std::string packed;  ///< For an item of a packed list, the key of the list's wrapper.

 private:
  [[nodiscard]] Kind kind() const { return schema_.node(node).kind; }
  [[nodiscard]] std::uint32_t item_node() const { return schema_.node(node).members[0].node; }
  [[nodiscard]] std::string name() const { return path.empty() ? "it" : "'" + path + "'"; }

  [[nodiscard]] Json unwrapped(const Json& part) const {
    if (is_hinted(part)) return unwrapped(under_hint(part));
    const Json* inner = wrapped(part);
    if (&part == value && is_reference() && inner == nullptr) {
      Json reference = Json::object();
      reference.add("$entity", part);
      return reference;
    }
    if (inner != nullptr)
      return inner->key == "$hex" || inner->key == "$decimal" || inner->key == "$entity" ? part : *inner;
    Json copy{part.type, part.text};
    for (const Json& item : part.items) copy.add(item.key, unwrapped(item));
    return copy;
  }

  Result<void> enter(const std::string& step) {
    for (; kind() == Kind::optional; node = item_node()) {
      const Json* inner = inside_optional(schema_, node, *value);
      if (inner == nullptr) return refuse(name(), " is null; set it as a whole");
      if (inner != value) value = value->items.data();
    }
    value = &under_hint(*value);
    if (const Json* inner = wrapped(*value); inner != nullptr) {
      if (inner->type != Type::array || inner->key == "$decimal") return no_parts(step);
      packed = inner->key;
      value = value->items.data();
    }
    if (value->type < Type::array) return no_parts(step);
    ECSNAP_TRY_VALUE(position, value->type == Type::array ? find_item(step) : find_member(step));
    path = value->type == Type::array ? path_to_item(path, position) : path_to_member(path, step);
    value = &value->items[position];
    if (kind() == Kind::keyed) return {};

    const std::vector<Schema::Member>& members = schema_.node(node).members;
    const Schema::Member& member = kind() == Kind::variant ? *std::ranges::find(members, step, &Schema::Member::name)
                                   : kind() == Kind::list || kind() == Kind::array ? members[0]
                                                                                   : members[position];
    node = member.node;
    if (member.read_only) return refuse("the field ", name(), " is read-only");
    return {};
  }

  [[nodiscard]] tl::unexpected<Error> no_parts(std::string_view step) const {
    return refuse("there is no field ", quote(step), ": ", name(), " is a single value");
  }

  [[nodiscard]] Result<std::size_t> find_item(std::string_view step) const {
    const auto position = detail::parse_whole<std::size_t>(step);
    if (position && *position < value->items.size()) return *position;
    return refuse("there is no item ", quote(step), ": ", name(), " is a list of ", value->items.size(), ", from 0");
  }

  [[nodiscard]] Result<std::size_t> find_member(std::string_view step) const {
    if (const Json* found = value->find(detail::escape_key(step)))
      return static_cast<std::size_t>(found - value->items.data());
    std::vector<std::string_view> names;
    names.reserve(value->items.size());
    for (const Json& member : value->items) names.emplace_back(member.key);
    return refuse("there is no field ", quote(step), path.empty() ? "" : " in " + name(), hint_for(step, names));
  }

  const Schema& schema_;
};

Result<detail::Record> record_from(const World& world, detail::KeptData& kept, const Json& row) {
  Result<detail::Record> record = row_from_json(world, kept, row);
  if (record || record.error().code == ErrorCode::limit) return record;
  // The caller names the component.
  const std::string own = detail::name_of(kept.info) + ": ";
  const std::string_view message = record.error().message();
  return refuse(message.substr(message.starts_with(own) ? own.size() : 0));
}

Result<Json> hand_written_row(const Json& old, std::span<const std::string> steps, std::string_view typed,
                              const Limits& limits) {
  const bool digits = steps.size() == 1 && steps[0] == "$hex";
  if (!digits && !steps.empty())
    return refuse("a hand-written record has no fields that the file knows of; set '$hex' to all of its bytes");
  Result<Json> parsed = detail::parse_json(typed, limits);
  Json row = Json::object();
  if (!digits && parsed && parsed->type == Type::object) {
    row = std::move(*parsed);
  } else {
    row.add("$hex", Json::string(parsed && parsed->type == Type::string ? std::string_view(parsed->text) : typed));
  }
  const Json* references = old.find("$entities");
  const Json* bytes = row.find("$hex");
  if (references == nullptr || bytes == nullptr || row.find("$entities") != nullptr) return row;
  if (bytes->text.size() != old.items[0].text.size()) {
    return refuse("the record holds entities, whose offsets a new length may move; set '.' to ",
                  R"({"$hex": ..., "$entities": [offsets]})");
  }
  row.add("$entities", *references);
  return row;
}

Result<Change> edit_hand_written(const World& world, detail::KeptData& kept, detail::Record& record, const Json& before,
                                 std::span<const std::string> steps, std::string_view typed) {
  ECSNAP_TRY_VALUE(row, hand_written_row(before, steps, typed, kept.limits));
  ECSNAP_TRY_VALUE(edited, record_from(world, kept, row));
  ECSNAP_TRY_VALUE(after, row_to_json(world, kept, edited, JsonStyle::exact));
  record = std::move(edited);
  if (steps.empty()) return Change{{}, json_text(before), json_text(after)};
  return Change{"$hex", json_text(before.items[0]), json_text(after.items[0])};
}

}  // namespace

Result<Change> edit_row(const World& world, detail::KeptData& kept, detail::Record& record,
                        std::span<const std::string> steps, std::string_view typed) {
  const Schema& schema = kept.info.schema;
  ECSNAP_TRY_VALUE(before, row_to_json(world, kept, record, JsonStyle::exact));
  if (schema.node().kind == Kind::opaque) return edit_hand_written(world, kept, record, before, steps, typed);

  Json row = before;
  Place place(schema, row);
  ECSNAP_TRY(place.follow(steps));
  Change change{place.path, place.text(world), {}};
  // An item of a packed list has the list's kind, and no other.
  const Json any;
  Result<Json> given = replacement(schema, place.node, place.packed.empty() ? *place.value : any, typed, kept.limits);
  if (!given) return failure(place.path.empty() ? given.error() : given.error().within("field '" + place.path + "'"));
  given->key = place.value->key;
  *place.value = std::move(*given);

  ECSNAP_TRY_VALUE(edited, record_from(world, kept, row));
  ECSNAP_TRY_VALUE(after, row_to_json(world, kept, edited, JsonStyle::exact));
  if (const auto locked = changed_read_only(schema, before, after))
    return refuse("the field '", *locked, "' is read-only");
  Place result(schema, after);
  ECSNAP_TRY(result.follow(steps));
  // The parser checks only a plain id, since a file may hold references to the dead.
  const Json* target = wrapped(*result.value) != nullptr ? wrapped(*result.value) : result.value;
  if (result.is_reference() && target->type == Type::string) ECSNAP_TRY(find_entity(world, target->text));
  change.after = result.text(world);
  record = std::move(edited);
  return change;
}

}  // namespace ecsnap::cli
