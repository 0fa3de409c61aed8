// A `Value` as a stored one, with no C++ type. It is the reverse of `ValueView::to_value`.
//
// The schema says how a described value is stored. A keyed value has no schema, so each of its parts follows a model:
// the part of the old value that has the same name or position. A part with no model is stored as it is given.
#include "ecsnap/formatters/detail/value_encoder.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "ecsnap/core/detail/hints.hpp"
#include "ecsnap/core/messages.hpp"
#include "ecsnap/formatters/detail/text.hpp"
#include "keyed.hpp"

namespace ecsnap::detail {
namespace {

/// The models of a list's items in turn. The new items of a longer list follow its last.
class ItemModels {
 public:
  explicit ItemModels(const ValueView& list) noexcept : cursor_(list.parts()) {}

  const ValueView& next() noexcept {
    if (cursor_.next()) model_ = cursor_.value();
    return model_;
  }

 private:
  ValueCursor cursor_;
  ValueView model_;
};

std::map<std::string_view, ValueView> member_models(const ValueView& object) {
  std::map<std::string_view, ValueView> models;
  for (ValueCursor member = object.parts(); member.next();) models.emplace(member.name(), member.value());
  return models;
}

template <class Named>
std::string suggestion_among(std::string_view typed, const std::vector<Named>& all) {
  std::vector<std::string_view> names;
  names.reserve(all.size());
  for (const Named& one : all) names.emplace_back(one.name);
  return errors::suggestion(typed, names);
}

/// A number as it would be read from text. Empty for those that no decimal holds, such as -0.0.
std::optional<ValueView::Decimal> decimal_for(const Number& number) {
  const bool single = std::holds_alternative<float>(number);
  const bool real = single || std::holds_alternative<double>(number);
  const double wide = std::visit([](auto any) { return static_cast<double>(any); }, number);
  if (!std::isfinite(wide) || (wide == 0 && std::signbit(wide))) return std::nullopt;
  ValueView::Decimal decimal;
  if (convert_number(number, Kind::i64, &decimal.digits) == Fit::exactly) return decimal;
  if (!real) return std::nullopt;

  std::array<char, 32> room{};
  constexpr auto form = std::chars_format::scientific;
  char* const end = single ? std::to_chars(room.data(), room.data() + room.size(), std::get<float>(number), form).ptr
                           : std::to_chars(room.data(), room.data() + room.size(), wide, form).ptr;
  const char* const mark = std::find(room.data(), end, 'e');
  std::string digits(static_cast<const char*>(room.data()), mark);
  std::erase(digits, '.');
  decimal.digits = parse_whole<std::int64_t>(digits).value_or(0);
  std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, decimal.exponent);
  decimal.exponent -= static_cast<std::int32_t>(digits.size()) - (wide < 0 ? 2 : 1);
  return decimal;
}

class ValueEncoder {
 public:
  /// Where a fixed part goes. The lane may grow meanwhile.
  struct Place {
    Bytes* lane;
    std::size_t offset;
    [[nodiscard]] std::byte* at() const noexcept { return lane->data() + offset; }
  };

  ValueEncoder(const Schema& schema, ValueWriter& out) noexcept : schema_(schema), out_(out) {}

  bool extend(Bytes& lane, std::size_t size, Place& place) {
    if (!out_.charge(Cost::memory_bytes, size)) return false;
    place = {&lane, lane.size()};
    lane.extend(size);
    return true;
  }

  bool described(std::uint32_t index, const Value& given, const ValueView& model, Place place) {
    const Schema::Node& node = schema_.node(index);
    switch (node.kind) {
      case Kind::string: return text(given);
      case Kind::keyed: return keyed(given, model);
      case Kind::opaque: return record(given, model);
      case Kind::enumeration: return enumerator(node, given, place);
      case Kind::structure:
      case Kind::duration: return fields(index, given, model, place);
      case Kind::tuple:
      case Kind::array: return positions(index, given, model, place);
      case Kind::list: return list(index, given, model);
      case Kind::optional: return optional(node.members[0].node, given, model);
      case Kind::variant: return alternative(index, given, model);
      default: return scalar(node.kind, given, place.at());
    }
  }

 private:
  bool refuse(std::string why) { return out_.fail(ErrorCode::invalid_argument, std::move(why)); }
  bool unfit(const Value& given, std::string_view wanted) {
    return refuse(concat(shortened(given.text()), " does not fit ", wanted));
  }

  bool item(std::uint32_t node, const Value& given, const ValueView& model) {
    Place place{};
    return extend(out_.side, schema_.layout(node).fixed_size, place) && described(node, given, model, place);
  }

  bool scalar(Kind kind, const Value& given, std::byte* stored) {
    std::uint64_t native = 0;
    if (kind == Kind::boolean && given.as<bool>()) {
      *stored = std::byte{*given.as<bool>()};
    } else if (kind == Kind::entity && (given.is_null() || given.as<Entity>())) {
      const Entity entity = given.as<Entity>().value_or(Entity{});
      copy_scalar(stored, &entity, kind);
    } else if (kind == Kind::shared && (given.is_null() || given.as<Value::Shared>())) {
      store(stored, given.as<Value::Shared>().value_or(Value::Shared{}).number);
    } else if (const auto* number = std::get_if<Number>(&given.data());
               is_number(kind) && number != nullptr && convert_number(*number, kind, &native) != Fit::no) {
      copy_scalar(stored, &native, kind);
    } else {
      return unfit(given, to_string(kind));
    }
    return true;
  }

  bool text(const Value& given) {
    const auto* letters = std::get_if<std::string>(&given.data());
    return letters != nullptr ? out_.put_string(*letters) : unfit(given, "a string");
  }

  /// Writes the count and the units.
  bool code_units(Kind unit, const std::string& letters) {
    if (!out_.charge(Cost::memory_bytes, saturating_product(letters.size(), scalar_size(unit)))) return false;
    const std::optional<Bytes> units = units_of_utf8(letters, scalar_size(unit));
    if (!units) return refuse(concat(quote(letters), " is not valid UTF-8; give a list of code units"));
    put_varint(out_.shape, units->size() / scalar_size(unit));
    out_.side.append(*units);
    return true;
  }

  bool record(const Value& given, const ValueView& old) {
    const auto* bytes = std::get_if<std::string>(&given.data());
    if (bytes == nullptr) return unfit(given, "a hand-written record, which is a string of its bytes");
    out_.side.append(bytes_of(*bytes));
    if (bytes->size() == old.bytes().size()) {
      out_.shape.append(ValueAccess::extent(old).shape);
      return true;
    }
    if (old.size() != 0) return refuse("the record holds entities, whose offsets a new length may move");
    put_varint(out_.shape, bytes->size());
    put_varint(out_.shape, 0);
    return true;
  }

  bool enumerator(const Schema::Node& node, const Value& given, Place place) {
    const Kind integer = schema_.node(node.members[0].node).kind;
    const auto* name = std::get_if<std::string>(&given.data());
    if (name == nullptr) return scalar(integer, given, place.at());
    const auto found = std::ranges::find(node.enumerators, *name, &Schema::Enumerator::name);
    if (found == node.enumerators.end())
      return refuse(concat("there is no enumerator ", quote(*name), suggestion_among(*name, node.enumerators)));
    std::array<std::byte, 8> bits{};
    store(bits.data(), found->value);
    std::copy_n(bits.data(), scalar_size(integer), place.at());
    return true;
  }

  bool fields(std::uint32_t index, const Value& given, const ValueView& model, Place place) {
    if (given.object() == nullptr) return unfit(given, schema_.text(index));
    const std::vector<Schema::Member>& members = schema_.node(index).members;
    std::map<std::string_view, const Value*> values;
    for (const Schema::Member& member : members) values.emplace(member.name, nullptr);
    for (const auto& [name, value] : *given.object()) {
      const auto found = values.find(name);
      if (found == values.end())
        return refuse(concat("there is no field ", quote(name), suggestion_among(name, members)));
      if (std::exchange(found->second, &value) != nullptr)
        return refuse(concat("the field ", quote(name), " is repeated"));
    }
    static const Value nothing;
    ItemModels models(model);
    for (const Schema::Member& member : members) {
      const Value* value = values[member.name];
      if (value == nullptr && schema_.node(member.node).kind != Kind::optional)
        return refuse(concat("the field ", quote(member.name), " is missing"));
      if (!described(member.node, value != nullptr ? *value : nothing, models.next(), place))
        return out_.within(member.name);
      place.offset += schema_.layout(member.node).fixed_size;
    }
    return true;
  }

  bool positions(std::uint32_t index, const Value& given, const ValueView& model, Place place) {
    const Schema::Node& node = schema_.node(index);
    const bool array = node.kind == Kind::array;
    if (given.list() == nullptr || given.list()->size() != (array ? node.count : node.members.size()))
      return unfit(given, schema_.text(index));
    ItemModels models(model);
    for (std::size_t i = 0; i < given.list()->size(); ++i) {
      const std::uint32_t part = node.members[array ? 0 : i].node;
      if (!described(part, given[i], models.next(), place)) return out_.within(i);
      place.offset += schema_.layout(part).fixed_size;
    }
    return true;
  }

  template <class Write>
  bool each_item(const Value::List& items, Write write) {
    for (std::size_t i = 0; i < items.size(); ++i)
      if (!write(items[i])) return out_.within(i);
    return true;
  }

  bool list(std::uint32_t index, const Value& given, const ValueView& model) {
    const Schema::Node& node = schema_.node(index);
    const std::uint32_t part = node.members[0].node;
    const auto* letters = std::get_if<std::string>(&given.data());
    if (letters != nullptr && node.hint == hint::text && is_unit(schema_.node(part).kind))
      return code_units(schema_.node(part).kind, *letters);
    if (given.list() == nullptr) return unfit(given, schema_.text(index));
    put_varint(out_.shape, given.list()->size());
    ItemModels models(model);
    return out_.nested(
        [&] { return each_item(*given.list(), [&](const Value& one) { return item(part, one, models.next()); }); });
  }

  // Null alone could not say which of two optionals is the empty one, so the inner one may be in a list of one.
  bool optional(std::uint32_t part, const Value& given, const ValueView& model) {
    put_varint(out_.shape, given.is_null() ? 0 : 1);
    if (given.is_null()) return true;
    const bool listed =
        schema_.node(part).kind == Kind::optional && given.list() != nullptr && given.list()->size() == 1;
    return out_.nested([&] { return item(part, listed ? given.list()->front() : given, ItemModels(model).next()); });
  }

  bool alternative(std::uint32_t index, const Value& given, const ValueView& model) {
    if (given.object() == nullptr || given.object()->size() != 1)
      return unfit(given, concat(schema_.text(index), ", which is an object of one member"));
    const std::string& name = given.object()->front().first;
    const Value& value = given.object()->front().second;
    const std::vector<Schema::Member>& members = schema_.node(index).members;
    const auto chosen = std::ranges::find(members, name, &Schema::Member::name);
    if (chosen == members.end())
      return refuse(concat("there is no alternative ", quote(name), suggestion_among(name, members)));
    put_varint(out_.shape, static_cast<std::uint64_t>(chosen - members.begin()));
    return out_.nested([&] { return item(chosen->node, value, model.part(name).value_or(ValueView())); }) ||
           out_.within(name);
  }

  bool keyed(const Value& given, const ValueView& model) {
    // The file does not say which keyed values are optional, so any may become null.
    const bool is_reference = model.kind() == Kind::entity || model.kind() == Kind::shared;
    if (model.is_null() || (given.is_null() && !is_reference)) return write_value(given, out_);
    if (model.kind() == Kind::structure) return keyed_object(given, model);
    if (!put_hint(out_, model.hint())) return false;
    switch (model.kind()) {
      case Kind::keyed: return decimal(given);
      case Kind::list: return keyed_list(given, model);
      case Kind::array: return packed_list(given, model);
      case Kind::string: put_tag(out_, Kind::string); return text(given);
      default: put_tag(out_, model.kind()); return untagged(model.kind(), given);
    }
  }

  bool untagged(Kind kind, const Value& given) {
    Place place{};
    return extend(out_.side, scalar_size(kind), place) && scalar(kind, given, place.at());
  }

  bool decimal(const Value& given) {
    const auto* number = std::get_if<Number>(&given.data());
    if (number == nullptr) return unfit(given, "a number");
    const std::optional<ValueView::Decimal> written = decimal_for(*number);
    if (!written) return write_value(given, out_);
    put_tag(out_, tag::decimal);
    put_varint(out_.side, zigzag(written->digits));
    put_varint(out_.side, zigzag(written->exponent));
    return true;
  }

  bool keyed_list(const Value& given, const ValueView& model) {
    if (given.list() == nullptr) return unfit(given, "a list");
    ItemModels models(model);
    return put_list(out_, given.list()->size(), tag::null, [&] {
      return each_item(*given.list(), [&](const Value& one) { return keyed(one, models.next()); });
    });
  }

  bool packed_list(const Value& given, const ValueView& model) {
    const Kind kind = *model.scalar_kind();
    const auto* letters = std::get_if<std::string>(&given.data());
    if (letters != nullptr && model.hint() == hint::text && is_unit(kind)) {
      put_tag(out_, tag::packed);
      if (!code_units(kind, *letters)) return false;
      put_tag(out_, kind);
      return true;
    }
    if (given.list() == nullptr) return unfit(given, "a list");
    return put_list(out_, given.list()->size(), kind,
                    [&] { return each_item(*given.list(), [&](const Value& one) { return untagged(kind, one); }); });
  }

  bool keyed_object(const Value& given, const ValueView& model) {
    if (given.object() == nullptr) return unfit(given, "an object");
    const auto models = member_models(model);
    // The hint of a variant is about the alternative that it held, and says nothing of another.
    const auto has_model = [&](const auto& member) { return models.contains(member.first); };
    const bool same_members =
        given.object()->size() == models.size() && std::ranges::all_of(*given.object(), has_model);
    if (same_members && !put_hint(out_, model.hint())) return false;
    return put_object(out_, [&] {
      for (const auto& [name, value] : *given.object()) {
        const auto found = models.find(name);
        if (!put_key(out_, name) || !keyed(value, found != models.end() ? found->second : ValueView()))
          return out_.within(name);
      }
      return true;
    });
  }

  const Schema& schema_;
  ValueWriter& out_;
};

Result<StoredValue> encode(const Schema& schema, std::uint32_t node, const Value& given, const ValueView& old,
                           const Limits& limits) {
  Budget budget(limits);
  ValueWriter out({budget});
  ValueEncoder encoder(schema, out);
  Bytes fixed;
  ValueEncoder::Place place{};
  if (!encoder.extend(fixed, schema.layout(node).fixed_size, place) || !encoder.described(node, given, old, place))
    return failure(out.take_error());
  return ValueAccess::store(schema, node, {fixed, out.shape, out.side, out.keys->keys()}, limits);
}

}  // namespace

Result<StoredValue> encode_like(const ValueView& old, const Value& given, const Limits& limits) {
  // An item of a packed list has the list's kind, and no tag.
  ECSNAP_TRY_VALUE(schema, ValueAccess::is_packed_item(old) ? Schema::make({{.kind = old.kind()}}) : old.schema());
  const std::uint32_t node = ValueAccess::is_packed_item(old) ? 0 : old.node_index();
  return encode(schema, node, given, old, limits);
}

Result<StoredValue> encode_row(const Schema& schema, const Value& given, const Limits& limits) {
  return encode(schema, 0, given, ValueView(), limits);
}

}  // namespace ecsnap::detail
