#include "row_parser.hpp"

#include <algorithm>

#include "ecsnap/core/detail/hints.hpp"
#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "ecsnap/interchange/detail/json_hints.hpp"
#include "json_fields.hpp"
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

}  // namespace

Result<Record> RowParser::parse(KeptData& kept, const Json& row, bool literal) {
  schema_ = &kept.info.schema;
  literal_ = literal;
  line_ = row.line;
  bare_places_.clear();
  bare_ids_.clear();
  zero_signs_.clear();
  kept_ = &kept;
  may_hold_ids_ = false;
  out_.begin({});
  out_.keys = &kept.keys;
  Bytes& fixed = out_.block.fixed().own();
  const std::size_t size = schema_->layout().fixed_size;
  if (!out_.charge(Cost::memory_bytes, size) || !(fixed.extend(size), value(0, row, {&fixed, 0})) ||
      !out_.charge(Cost::memory_bytes, out_.shape.size())) {
    const Error error = out_.take_error().within(name_of(kept.info));
    return failure(line_ == 0 ? error : error.within(concat("line ", line_)));
  }
  Record record = close_record(out_, *schema_);
  for (const Place& place : bare_places_)
    bare_ids_.push_back(place.offset + (place.lane == &fixed ? 0 : record.bytes.size() - out_.side.size()));
  return record;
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
  place = {&out_.side, out_.side.size()};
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
      const bool fits = given.type == Json::Type::array && given.items.size() == count;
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
    if ((place.at()[i] >> (i == *bits / 8 ? *bits % 8 : 0)) != std::byte{0})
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
  put_varint(out_.shape, given.items.size());
  return list_with_keys(given, [&](const Json& one, Keys& keys) {
    if (node.hint == hint::map) return map_item(part, one, keys);
    const KeyStart start = key_start();
    return item(part, one) && (node.hint != hint::set || add_key(one, start, keys));
  });
}

bool RowParser::map_item(std::uint32_t index, const Json& given, Keys& keys) {
  const Schema::Node& pair = schema_->node(index);
  if (pair.kind != Kind::tuple || pair.members.size() != 2 || !is_pair(given)) return item(index, given);
  Place place{};
  if (!extend_side(schema_->layout(index).fixed_size, place)) return false;
  KeyStart start = key_start();
  start.fixed = place.offset;
  start.fixed_size = schema_->layout(pair.members[0].node).fixed_size;
  if (!value(pair.members[0].node, given.items[0], place)) return out_.within(std::size_t{0});
  if (!add_key(given.items[0], start, keys)) return false;
  place.offset += start.fixed_size;
  return value(pair.members[1].node, given.items[1], place) || out_.within(std::size_t{1});
}

bool RowParser::code_units(Kind unit, const Json& given) {
  if (!out_.charge(Cost::memory_bytes, saturating_product(given.text.size(), scalar_size(unit)))) return false;
  const Bytes stored = units_of_text(unit, given.text);
  put_varint(out_.shape, stored.size() / scalar_size(unit));
  out_.side.append(stored);
  return true;
}

bool RowParser::fields(const Schema::Node& node, const Json& given, Place place) {
  static const Json nothing;
  const auto stranger = [&]() -> const Json* {
    std::set<std::string> keys;
    for (const Schema::Member& one : node.members) keys.insert(escape_key(one.name));
    const auto found = std::ranges::find_if(given.items, [&](const Json& one) { return !keys.contains(one.key); });
    return found == given.items.end() ? nullptr : &*found;
  };
  const auto refuse_stranger = [&](const Json& one) {
    return wrong(one, concat("there is no field ", quote(one.key), suggestion_among(one.key, node.members)));
  };
  if (!out_.charge(Cost::elements, node.members.size() - std::min(node.members.size(), given.items.size())))
    return false;
  std::size_t used = 0;
  for (const Schema::Member& one : node.members) {
    if (!out_.charge(Cost::work, 8 + one.name.size())) return false;
    const std::string key = escape_key(one.name);
    const bool in_order = used < given.items.size() && given.items[used].key == key;
    if (!in_order && !search_cost(given.items.size())) return false;
    const Json* found = in_order ? &given.items[used] : given.find(key);
    if (found == nullptr && schema_->node(one.node).kind != Kind::optional) {
      const Json* other = stranger();
      return other != nullptr ? refuse_stranger(*other)
                              : wrong(given, concat("the field ", quote(one.name), " is missing"));
    }
    if (!value(one.node, found != nullptr ? *found : nothing, place)) return out_.within(one.name);
    used += found != nullptr ? 1 : 0;
    place.offset += schema_->layout(one.node).fixed_size;
  }
  const Json* other = used == given.items.size() ? nullptr : stranger();
  return other == nullptr || refuse_stranger(*other);
}

bool RowParser::positions(const Schema::Node& node, const Json& given, Place place) {
  for (std::size_t i = 0; i < given.items.size(); ++i) {
    const std::uint32_t part = node.members[node.kind == Kind::array ? 0 : i].node;
    if (!value(part, given.items[i], place)) return out_.within(i);
    place.offset += schema_->layout(part).fixed_size;
  }
  return true;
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
  std::copy_n(bits.data(), scalar_size(integer), place.at());
  return search_cost(node.enumerators.size());
}

bool RowParser::scalar(Kind kind, const Json& given, Place place) {
  if (given.items.size() == 1 && wrapped_kind(given.items[0].key) == kind) return scalar(kind, given.items[0], place);
  if (kind == Kind::entity) return entity(given, place);
  if (kind == Kind::boolean) *place.at() = std::byte{given.text == "true"};
  if (given.text.starts_with("NaN")) ++nans_;
  const bool fits = kind == Kind::boolean
                        ? given.type == Json::Type::boolean
                        : number_from_json(given, kind == Kind::shared ? Kind::u32 : kind, place.at());
  if (!fits) return unfit(given, name_in_json(kind));
  const bool negative_zero = kind == Kind::f32
                                 ? load<std::uint32_t>(place.at()) == std::uint32_t{1} << 31
                                 : kind == Kind::f64 && load<std::uint64_t>(place.at()) == std::uint64_t{1} << 63;
  if (negative_zero) zero_signs_.push_back({place.lane, place.offset + scalar_size(kind) - 1});
  return true;
}

bool RowParser::entity(const Json& given, Place place) {
  std::optional<Entity> found = given.type == Json::Type::null ? Entity{} : parse_entity(given.text);
  if (found && given.type != Json::Type::null) ++handles_;
  if (!found && number_from_json(given, Kind::u32, place.at()) &&
      load<std::uint32_t>(place.at()) != Entity::null_index) {
    const auto id = load<std::uint32_t>(place.at());
    found = entities_ != nullptr && entities_->occupied(id) ? entities_->at(id) : Entity{id, unknown_generation};
    bare_places_.push_back(place);
  }
  if (!found) return unfit(given, "an entity, which is an id such as 7, text such as \"7v2\", or null");
  store(place.at(), found->index);
  store(place.at() + 4, found->generation);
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
  const auto offsets = items_in(member(given, "$entities"), Json::Type::array);
  if (!offsets) return wrong(given, "'$entities' must be a list of offsets");
  put_varint(out_.shape, offsets->size());
  std::uint64_t end = 0;
  for (const Json& one : *offsets) {
    const auto offset = count_in(&one, bytes->size());
    if (!offset || *offset < end || *offset + 8 > bytes->size())
      return wrong(one,
                   concat("an entity at offset ", sketch(one), " is not inside the record and after the one before"));
    put_varint(out_.shape, *offset - end);
    end = *offset + 8;
  }
  return true;
}

Result<Record> row_from_json(const World& world, KeptData& kept, const Json& value) {
  Budget budget(kept.limits);
  RowParser parser(budget, &world.entities());
  ECSNAP_TRY_VALUE(record, parser.parse(kept, value));
  for (const std::size_t offset : parser.bare_ids()) {
    const auto id = load<std::uint32_t>(&bytes_of(record.bytes)[offset]);
    if (!world.entities().occupied(id)) return fail(ErrorCode::invalid_argument, "there is no entity ", id);
  }
  return std::move(record);
}

}  // namespace ecsnap::detail
