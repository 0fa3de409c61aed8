#include "row_parser.hpp"

#include <algorithm>
#include <set>

#include "ecsnap/core/detail/hints.hpp"
#include "ecsnap/formatters/detail/text.hpp"
#include "json_fields.hpp"
#include "json_hints.hpp"
#include "json_numbers.hpp"
#include "json_schema.hpp"

namespace ecsnap::detail {
namespace {

// No entity reaches it, so an id whose generation is still to come is not the same key as any handle.
constexpr std::uint32_t unknown_generation = Entity::any_generation - 2;

template <class Named>
std::string suggestion_among(std::string_view typed, const std::vector<Named>& all) {
  std::vector<std::string_view> names;
  names.reserve(all.size());
  for (const Named& one : all) names.emplace_back(one.name);
  return suggestion(typed, names);
}

/// Finds the members of an object in the order of a struct's fields, which is usually theirs.
class FieldFinder {
 public:
  explicit FieldFinder(const Json& object) noexcept : object_(object) {}

  /// Null if the object has no such member.
  const Json* find(std::string_view name) {
    const std::vector<Json>& members = object_.items;
    // A key is always UTF-8, so a name that equals one needs escaping only for a "$".
    const bool in_order =
        found_ < members.size() && KeyTable::same(members[found_].key, name) && !name.starts_with('$');
    const Json* member = in_order ? &members[found_] : search(escape_key(name));
    if (member != nullptr) ++found_;
    return member;
  }
  [[nodiscard]] bool found_all() const noexcept { return found_ == object_.items.size(); }

 private:
  const Json* search(std::string_view key) {
    constexpr std::size_t few = 16;
    if (object_.items.size() <= few) return object_.find(key);
    const auto key_of = [](const Json* member) -> std::string_view { return member->key; };
    if (sorted_.empty()) {
      for (const Json& member : object_.items) sorted_.push_back(&member);
      std::ranges::sort(sorted_, {}, key_of);
    }
    const auto place = std::ranges::lower_bound(sorted_, key, {}, key_of);
    return place != sorted_.end() && key_of(*place) == key ? *place : nullptr;
  }

  const Json& object_;
  std::size_t found_ = 0;
  std::vector<const Json*> sorted_;
};

}  // namespace

Result<void> RowParser::parse(const Target& target, const Json& row, bool literal) {
  schema_ = &target.schema;
  pool_ = target.pool;
  literal_ = literal;
  line_ = row.line;
  bare_ids_.clear();
  zero_signs_.clear();
  may_hold_ids_ = false;
  out_.shape.clear();
  out_.side.clear();
  out_.keys = &target.keys;
  if (item(target.node, row) && out_.charge(Cost::memory_bytes, out_.shape.size())) return {};
  Error error = out_.take_error();
  if (pool_ != nullptr) error = error.within(name_of(*pool_));
  return failure(line_ == 0 ? error : error.within(concat("line ", line_)));
}

bool RowParser::wrong(const Json& given, std::string_view why) {
  if (given.line != 0) line_ = given.line;
  return out_.fail(ErrorCode::corrupt, std::string(why));
}

bool RowParser::unfit(const Json& given, std::string_view wanted) {
  return wrong(given, concat(sketch(given), " does not fit ", wanted));
}

bool RowParser::extend_side(std::size_t size, Place& place) {
  if (!out_.charge(Cost::memory_bytes, size)) return false;
  place = out_.side.size();
  out_.side.extend(size);
  return true;
}

bool RowParser::value(std::uint32_t index, const Json& given, Place place) {
  const Schema::Node& node = schema_->node(index);
  switch (node.kind) {
    case Kind::string: return text(given);
    case Kind::keyed: return keyed(given);
    case Kind::opaque: return opaque(given);
    case Kind::enumeration: return enumerator(node, given, place);
    case Kind::structure:
    case Kind::duration:
      if (given.type != Json::Type::object) return unfit(given, schema_->text(index));
      return with_own_equality([&] { return fields(node, given, place); });
    case Kind::tuple:
    case Kind::array: {
      const std::size_t count = node.kind == Kind::array ? node.count : node.members.size();
      const bool fits = given.type == Json::Type::array && item_count(given) == count;
      if (!fits) return unfit(given, schema_->text(index));
      return positions(node, given, place) && (node.hint.empty() || check_bits(index, given, place));
    }
    case Kind::list: return items(index, given);
    case Kind::optional: {
      put_varint(out_.shape, given.type == Json::Type::null ? 0 : 1);
      const bool listed =
          may_be_null(*schema_, node.members[0].node) && given.type == Json::Type::array && given.items.size() == 1;
      return given.type == Json::Type::null ||
             out_.nested([&] { return item(node.members[0].node, listed ? given.items[0] : given); });
    }
    case Kind::variant:
      if (given.type == Json::Type::object && given.items.size() == 1) return alternative(node, given.items[0]);
      return unfit(given, concat(schema_->text(index), ", which is an object of one member"));
    default: return scalar(node.kind, given, place) && (node.hint.empty() || check_bits(index, given, place));
  }
}

// The words of a bitset are stored with the lowest bit first.
bool RowParser::check_bits(std::uint32_t index, const Json& given, Place place) {
  const std::optional<std::size_t> bits = hint::bits_of(schema_->node(index).hint);
  if (!bits) return true;
  for (std::size_t i = *bits / 8; i < schema_->layout(index).fixed_size; ++i) {
    if ((at(place)[i] >> (i == *bits / 8 ? *bits % 8 : 0)) != std::byte{0})
      return unfit(given, concat("a bitset of ", *bits, " bits"));
  }
  return true;
}

bool RowParser::item(std::uint32_t node, const Json& given) {
  Place place{};
  return extend_side(schema_->layout(node).fixed_size, place) && value(node, given, place);
}

bool RowParser::items(std::uint32_t index, const Json& given) {
  const Schema::Node& node = schema_->node(index);
  const std::uint32_t part = node.members[0].node;
  if (given.type == Json::Type::string && is_text_list(*schema_, index))
    return code_units(schema_->node(part).kind, given);
  if (given.type != Json::Type::array) return unfit(given, schema_->text(index));
  put_varint(out_.shape, item_count(given));
  const KeyPlace place = node.hint == hint::map   ? KeyPlace::first_of_pair
                         : node.hint == hint::set ? KeyPlace::whole_item
                                                  : KeyPlace::none;
  return list_with_keys(given, place, [&](const Json& one, Keys& keys) {
    if (place == KeyPlace::first_of_pair) return map_item(part, one, keys);
    const KeyStart start = key_start();
    return item(part, one) && (place == KeyPlace::none || add_key(one, start, keys));
  });
}

bool RowParser::map_item(std::uint32_t index, const Json& given, Keys& keys) {
  const Schema::Node& pair = schema_->node(index);
  if (pair.kind != Kind::tuple || pair.members.size() != 2 || !is_pair(given)) return item(index, given);
  Place place{};
  if (!extend_side(schema_->layout(index).fixed_size, place)) return false;
  KeyStart start = key_start();
  start.fixed = place;
  start.fixed_size = schema_->layout(pair.members[0].node).fixed_size;
  if (!value(pair.members[0].node, given.items[0], place)) return out_.within(std::size_t{0});
  if (!add_key(given.items[0], start, keys)) return false;
  place += start.fixed_size;
  return value(pair.members[1].node, given.items[1], place) || out_.within(std::size_t{1});
}

bool RowParser::code_units(Kind unit, const Json& given) {
  if (!out_.charge(Cost::memory_bytes, saturating_product(given.text.size(), scalar_size(unit)))) return false;
  const Bytes stored = units_of_utf8(given.text, scalar_size(unit)).value_or(Bytes());
  put_varint(out_.shape, stored.size() / scalar_size(unit));
  out_.side.append(stored);
  return true;
}

bool RowParser::fields(const Schema::Node& node, const Json& given, Place place) {
  static const Json nothing;
  if (!out_.charge(Cost::elements, node.members.size() - std::min(node.members.size(), given.items.size())))
    return false;
  FieldFinder finder(given);
  for (const Schema::Member& one : node.members) {
    if (!out_.charge(Cost::work, 8 + one.name.size())) return false;
    const Json* found = finder.find(one.name);
    if (found == nullptr && schema_->node(one.node).kind != Kind::optional) return refuse_fields(node, given, one.name);
    if (!value(one.node, found != nullptr ? *found : nothing, place)) return out_.within(one.name);
    place += schema_->layout(one.node).fixed_size;
  }
  return finder.found_all() || refuse_fields(node, given, {});
}

bool RowParser::refuse_fields(const Schema::Node& node, const Json& given, std::string_view missing) {
  std::set<std::string> keys;
  for (const Schema::Member& one : node.members) keys.insert(escape_key(one.name));
  for (const Json& one : given.items) {
    if (keys.contains(one.key)) continue;
    return wrong(one, concat("there is no field ", quote(one.key), suggestion_among(one.key, node.members)));
  }
  return wrong(given, concat("the field ", quote(missing), " is missing"));
}

bool RowParser::positions(const Schema::Node& node, const Json& given, Place place) {
  return each_position(given, [&](const Json& one, std::size_t position) {
    const std::uint32_t part = node.members[node.kind == Kind::array ? 0 : position].node;
    return value(part, one, std::exchange(place, place + schema_->layout(part).fixed_size));
  });
}

bool RowParser::alternative(const Schema::Node& node, const Json& given) {
  const std::string name = unescape_key(given.key);
  const auto chosen = std::ranges::find(node.members, name, &Schema::Member::name);
  if (chosen == node.members.end())
    return wrong(given, concat("there is no alternative ", quote(name), suggestion_among(name, node.members)));
  put_varint(out_.shape, static_cast<std::uint64_t>(chosen - node.members.begin()));
  return (search_cost(node.members.size()) && out_.nested([&] { return item(chosen->node, given); })) ||
         out_.within(name);
}

bool RowParser::enumerator(const Schema::Node& node, const Json& given, Place place) {
  const Kind integer = schema_->node(node.members[0].node).kind;
  const auto name = bytes_in(given);
  if (!name) return scalar(integer, given, place);
  const auto found = std::ranges::find(node.enumerators, *name, &Schema::Enumerator::name);
  if (found == node.enumerators.end())
    return wrong(given, concat("there is no enumerator ", quote(*name), suggestion_among(*name, node.enumerators)));
  std::array<std::byte, 8> bits{};
  store(bits.data(), found->value);
  std::copy_n(bits.data(), scalar_size(integer), at(place));
  return search_cost(node.enumerators.size());
}

bool RowParser::scalar(Kind kind, const Json& given, Place place) {
  if (given.items.size() == 1 && wrapped_kind(given.items[0].key) == kind) return scalar(kind, given.items[0], place);
  if (kind == Kind::entity) return entity(given, place);
  if (kind == Kind::boolean) *at(place) = std::byte{given.text == "true"};
  if (given.type == Json::Type::string && given.text.starts_with("NaN")) ++nans_;
  const bool fits = kind == Kind::boolean ? given.type == Json::Type::boolean
                                          : number_from_json(given, kind == Kind::shared ? Kind::u32 : kind, at(place));
  if (!fits) return unfit(given, name_in_json(kind));
  const bool negative_zero = kind == Kind::f32
                                 ? load<std::uint32_t>(at(place)) == std::uint32_t{1} << 31
                                 : kind == Kind::f64 && load<std::uint64_t>(at(place)) == std::uint64_t{1} << 63;
  if (negative_zero) zero_signs_.push_back(place + scalar_size(kind) - 1);
  return true;
}

bool RowParser::entity(const Json& given, Place place) {
  std::optional<Entity> found = given.type == Json::Type::null ? Entity{} : parse_entity(given.text);
  if (found && given.type != Json::Type::null) ++handles_;
  if (!found && number_from_json(given, Kind::u32, at(place)) && load<std::uint32_t>(at(place)) != Entity::null_index) {
    const auto id = load<std::uint32_t>(at(place));
    if (entities_ != nullptr) found = (*entities_)(id);
    if (!found) found = Entity{id, unknown_generation};
    bare_ids_.push_back(place);
  }
  if (!found) return unfit(given, "an entity, which is an id such as 7, text such as \"7v2\", or null");
  store(at(place), found->index);
  store(at(place) + 4, found->generation);
  return true;
}

bool RowParser::text(const Json& given) {
  if (given.type == Json::Type::string) return out_.put_string(given.text);
  const auto bytes = bytes_in(given);
  return bytes ? out_.put_string(*bytes) : unfit(given, "a string, which is text or {\"$hex\": pairs of digits}");
}

bool RowParser::opaque(const Json& given) {
  const Json* digits = check_members(given, {"$hex", "$entities"}) ? member(given, "$hex") : nullptr;
  const auto bytes = digits != nullptr && digits->type == Json::Type::string ? from_hex(digits->text) : std::nullopt;
  if (!bytes) return unfit(given, "a hand-written record, which is {\"$hex\": pairs of digits}");
  if (!out_.charge(Cost::memory_bytes, bytes->size())) return false;
  put_varint(out_.shape, bytes->size());
  out_.side.append(bytes_of(*bytes));
  const Json* offsets = member(given, "$entities");
  if (offsets != nullptr && offsets->type != Json::Type::array)
    return wrong(given, "'$entities' must be a list of offsets");
  put_varint(out_.shape, offsets != nullptr ? item_count(*offsets) : 0);
  std::uint64_t end = 0;
  return offsets == nullptr || each_item(*offsets, [&](const Json& one) {
           const auto offset = count_in(&one, bytes->size());
           if (!offset || *offset < end || *offset + 8 > bytes->size()) {
             return wrong(one, concat("an entity at offset ", sketch(one),
                                      " is not inside the record and after the one before"));
           }
           put_varint(out_.shape, *offset - end);
           end = *offset + 8;
           return true;
         });
}

}  // namespace ecsnap::detail
