#include "row_parser.hpp"

#include <algorithm>

#include "ecsnap/core/detail/tags.hpp"
#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "json_fields.hpp"
#include "json_numbers.hpp"
#include "json_schema.hpp"

namespace ecsnap::detail {
namespace {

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

template <class Item>
bool RowParser::list(const Json& given, Item write_item) {
  return out_.charge(Cost::elements, given.items.size()) && out_.nested([&] {
    for (std::size_t i = 0; i < given.items.size(); ++i)
      if (!write_item(given.items[i])) return out_.within(i);
    return true;
  });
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
      return given.type == Json::Type::object ? fields(node, given, place) : unfit(given, schema_->text(index));
    case Kind::tuple:
    case Kind::array: {
      const std::size_t count = node.kind == Kind::array ? node.count : node.members.size();
      const bool fits = given.type == Json::Type::array && given.items.size() == count;
      return fits ? positions(node, given, place) : unfit(given, schema_->text(index));
    }
    case Kind::list:
      if (given.type != Json::Type::array) return unfit(given, schema_->text(index));
      put_varint(out_.shape, given.items.size());
      return list(given, [&](const Json& one) { return item(node.members[0].node, one); });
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
    default: return scalar(node.kind, given, place);
  }
}

bool RowParser::item(std::uint32_t node, const Json& given) {
  Place place{};
  return extend_side(schema_->layout(node).fixed_size, place) && value(node, given, place);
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
  const bool fits = kind == Kind::boolean
                        ? given.type == Json::Type::boolean
                        : number_from_json(given, kind == Kind::shared ? Kind::u32 : kind, place.at());
  return fits || unfit(given, name_in_json(kind));
}

bool RowParser::entity(const Json& given, Place place) {
  std::optional<Entity> found = given.type == Json::Type::null ? Entity{} : parse_entity(given.text);
  if (!found && number_from_json(given, Kind::u32, place.at()) &&
      load<std::uint32_t>(place.at()) != Entity::null_index) {
    found = Entity{load<std::uint32_t>(place.at()), 0};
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

bool RowParser::keyed(const Json& given) {
  switch (given.type) {
    case Json::Type::null: put(out_.shape, tag::null); return true;
    case Json::Type::boolean: return keyed_scalar(Kind::boolean, given);
    case Json::Type::number: return keyed_number(given);
    case Json::Type::string: put(out_.shape, Kind::string); return text(given);
    case Json::Type::array:
      put(out_.shape, tag::list);
      put_varint(out_.shape, given.items.size());
      return list(given, [&](const Json& one) { return keyed(one); });
    case Json::Type::object: break;
  }
  if (!literal_ && given.items.size() == 1) {
    const Json& inner = given.items[0];
    if (const Kind kind = wrapped_kind(inner.key); kind != tag::null) return keyed_wrapper(kind, inner);
    if (same_letters(inner.key, "$decimal")) return raw_decimal(inner);
    if (same_letters(inner.key, "$hex")) return put(out_.shape, Kind::string), text(given);
  }
  put(out_.shape, tag::object);
  return out_.nested([&] { return keyed_object(given); });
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

bool RowParser::keyed_wrapper(Kind kind, const Json& inner) {
  if (inner.type != Json::Type::array) return keyed_scalar(kind, inner);
  put(out_.shape, tag::packed);
  put_varint(out_.shape, inner.items.size());
  put(out_.shape, kind);
  Place place{};
  return list(inner,
              [&](const Json& one) { return extend_side(scalar_size(kind), place) && scalar(kind, one, place); });
}

bool RowParser::keyed_object(const Json& given) {
  std::set<std::string> marked;  // Two spellings can mean one key only where one of them starts with "$".
  for (const Json& one : given.items) {
    const std::string key = literal_ ? one.key : unescape_key(one.key);
    if (key.size() > longest_key)
      return wrong(one, concat("the key ", quote(key), " is longer than ", longest_key, " bytes"));
    if (key != one.key && (!search_cost(given.items.size()) || !marked.insert(key).second ||
                           (unescape_key(key) == key && given.find(key) != nullptr)))
      return wrong(one, concat("the key ", quote(key), " is repeated"));
    const std::size_t known = out_.keys->keys().size();
    put_varint(out_.shape, out_.keys->intern(key) + 1ULL);
    if (out_.keys->keys().size() != known && !out_.charge(Cost::memory_bytes, key.size() + 128)) return false;
    if (!keyed(one)) return out_.within(key);
  }
  put_varint(out_.shape, 0);
  return true;
}

Result<Record> row_from_json(const World& world, KeptData& kept, const Json& value) {
  Budget budget(kept.limits);
  RowParser parser(budget);
  ECSNAP_TRY_VALUE(record, parser.parse(kept, value));
  for (const std::size_t offset : parser.bare_ids()) {
    std::byte* const stored = reinterpret_cast<std::byte*>(record.bytes.data()) + offset;
    const auto id = load<std::uint32_t>(stored);
    if (!world.entities().occupied(id)) return fail(ErrorCode::invalid_argument, "there is no entity ", id);
    store(stored + 4, world.entities().at(id).generation);
  }
  return std::move(record);
}

}  // namespace ecsnap::detail
