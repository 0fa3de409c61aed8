#include "row_printer.hpp"

#include <algorithm>

#include "ecsnap/core/detail/hints.hpp"
#include "ecsnap/core/detail/tags.hpp"
#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "ecsnap/interchange/detail/json_hints.hpp"
#include "json_fields.hpp"
#include "json_numbers.hpp"
#include "json_parser.hpp"
#include "json_schema.hpp"

namespace ecsnap::detail {
namespace {

/// Walks a record that has been checked against its schema.
class RowPrinter {
 public:
  RowPrinter(const Schema& schema, ValueReader& in, JsonStyle style, const EntityTable* entities,
             Budget& total) noexcept
      : schema_(schema), in_(in), plain_(style == JsonStyle::plain), entities_(entities), total_(total) {}

  bool value(std::uint32_t index, const std::byte* fixed, Json& out) {
    const Schema::Node& node = schema_.node(index);
    switch (node.kind) {
      case Kind::string: return text(out);
      case Kind::keyed: return keyed(out);
      case Kind::opaque: return opaque(out);
      case Kind::enumeration: return enumerator(node, fixed, out);
      case Kind::structure:
      case Kind::duration:
      case Kind::tuple:
      case Kind::array:
        return nested(out, node.kind == Kind::tuple || node.kind == Kind::array,
                      [&] { return members(node, fixed, out); });
      case Kind::list: {
        const std::uint64_t count = in_.shape.varint();
        const std::uint32_t item_node = node.members[0].node;
        if (is_text_list(schema_, index)) return code_units(schema_.node(item_node).kind, count, out);
        return each(count, out, [&](Json& one) { return item(item_node, one); });
      }
      case Kind::optional: {
        if (in_.shape.varint(1) == 0) return in_.intact();
        if (!deeper([&] { return item(node.members[0].node, out); })) return false;
        const bool unclear = out.type == Json::Type::null || (out.type == Json::Type::array && out.items.size() == 1);
        if (plain_ || !unclear || !may_be_null(schema_, node.members[0].node)) return true;
        Json listed{Json::Type::array, {}, {}, out.key};
        listed.add(std::move(out));
        out = std::move(listed);
        return true;
      }
      case Kind::variant: {
        const Schema::Member& chosen =
            node.members[static_cast<std::size_t>(in_.shape.varint(node.members.size() - 1))];
        return nested(out, false,
                      [&] { return part(out, chosen.name, [&](Json& one) { return item(chosen.node, one); }); });
      }
      default: scalar(node.kind, fixed, plain_ && node.kind >= Kind::entity, out); return true;
    }
  }

 private:
  static void assign(Json& out, Json value) {
    value.key = std::move(out.key);
    out = std::move(value);
  }

  template <class Body>
  bool nested(Json& out, bool list, Body body) {
    out.type = list ? Json::Type::array : Json::Type::object;
    return deeper(body);
  }

  template <class Body>
  bool deeper(Body body) {
    // Room is left for the file's own levels and for a wrapper, so that what is written can be read.
    if (++depth_ + 16 > deepest_json(total_.limits())) return in_.fail(total_.depth_refusal());
    const bool done = body();
    --depth_;
    return done;
  }

  template <class Fill>
  bool part(Json& whole, std::string_view name, Fill fill) {
    if (!total_.take(Cost::elements, 1)) return in_.fail(total_.refusal(Cost::elements, 1));
    if (!in_.charge(Cost::memory_bytes, 2 * (sizeof(Json) + name.size()))) return false;
    const std::size_t index = whole.items.size();
    return fill(whole.add(escape_key(name), {})) ||
           (whole.type == Json::Type::array ? in_.within(index) : in_.within(name));
  }

  template <class Fill>
  bool each(std::uint64_t count, Json& out, Fill fill) {
    return nested(out, true, [&] {
      for (std::uint64_t i = 0; i < count; ++i)
        if (!part(out, {}, fill)) return false;
      return in_.intact();
    });
  }

  bool members(const Schema::Node& node, const std::byte* fixed, Json& out) {
    const bool array = node.kind == Kind::array;
    if (!array) out.items.reserve(node.members.size());
    for (std::size_t i = 0; i < (array ? node.count : node.members.size()); ++i) {
      const Schema::Member& one = node.members[array ? 0 : i];
      const std::string_view name = out.type == Json::Type::array ? std::string_view() : one.name;
      if (!part(out, name, [&](Json& inner) { return value(one.node, fixed, inner); })) return false;
      fixed += schema_.layout(one.node).fixed_size;
    }
    return true;
  }

  bool item(std::uint32_t node, Json& out) {
    const ByteSpan fixed = in_.side.take(schema_.layout(node).fixed_size);
    return in_.intact() && value(node, fixed.data(), out);
  }

  bool text(Json& out) {
    std::string_view bytes;
    if (!in_.take_string(bytes)) return false;
    assign(out, Json::string(bytes));
    return true;
  }

  // A string, or a list of numbers for what no string of JSON would give back.
  bool code_units(Kind unit, std::uint64_t count, Json& out) {
    Cursor rest = in_.side;
    const ByteSpan stored = rest.take(saturating_product(count, scalar_size(unit)));
    if (!rest.ok()) return in_.malformed();
    std::optional<std::string> unicode = text_of_units(unit, stored);
    if (!unicode || unicode->size() > total_.limits().string_bytes)
      return each(count, out, [&](Json& one) { return keyed_scalar(unit, false, one); });
    in_.side = rest;
    assign(out, {Json::Type::string, std::move(*unicode)});
    return in_.charge(Cost::memory_bytes, out.text.size());
  }

  bool enumerator(const Schema::Node& node, const std::byte* fixed, Json& out) {
    const Kind integer = schema_.node(node.members[0].node).kind;
    std::array<std::byte, 8> bits{};
    std::copy_n(fixed, scalar_size(integer), bits.data());
    const auto named =
        std::ranges::find(node.enumerators, load<std::uint64_t>(bits.data()), &Schema::Enumerator::value);
    assign(out, named == node.enumerators.end() ? number_to_json(integer, fixed) : Json::string(named->name));
    return in_.charge(Cost::memory_bytes, out.text.size()) && search_cost(node.enumerators.size());
  }

  bool search_cost(std::size_t candidates) {
    return total_.take(Cost::elements, candidates / 64) || in_.fail(total_.refusal(Cost::elements, candidates / 64));
  }

  bool opaque(Json& out) {
    out.type = Json::Type::object;
    out.add("$hex", {Json::Type::string, to_hex(text_of(in_.side.take(in_.shape.varint())))});
    const std::uint64_t count = in_.shape.varint();
    std::uint64_t end = 0;
    return count == 0 ? in_.intact() : each(count, out.add("$entities", {}), [&](Json& offset) {
      end += in_.shape.varint() + 8;
      offset = Json::number(end - 8);
      return true;
    });
  }

  [[nodiscard]] Json bare_scalar(Kind kind, const std::byte* stored) const {
    if (kind == Kind::boolean) return Json::boolean(*stored != std::byte{0});
    if (kind != Kind::entity) return number_to_json(kind == Kind::shared ? Kind::u32 : kind, stored);
    const Entity entity{load<std::uint32_t>(stored), load<std::uint32_t>(stored + 4)};
    if (entity.index == Entity::null_index && entity.generation == 0) return {};
    return entities_ != nullptr && entities_->alive(entity) ? Json::number(entity.index)
                                                            : Json::string(entity_text(entity));
  }

  static Json& wrapper(Kind kind, Json& out) {
    out.type = Json::Type::object;
    return out.add(concat("$", name_in_json(kind)), {});
  }

  void scalar(Kind kind, const std::byte* stored, bool wrapped, Json& out) const {
    Json bare = bare_scalar(kind, stored);
    assign(wrapped && !(plain_ && bare.type == Json::Type::null) ? wrapper(kind, out) : out, std::move(bare));
  }

  bool keyed_scalar(Kind kind, bool wrapped, Json& out) {
    const ByteSpan stored = in_.side.take(scalar_size(kind));
    if (stored.empty()) return in_.malformed();
    scalar(kind, stored.data(), wrapped, out);
    return true;
  }

  Kind take_kind() { return static_cast<Kind>(in_.shape.varint(0x7F)); }

  bool keyed(Json& out) {
    const Kind kind = take_kind();
    return kind == tag::hint ? hinted(out) : keyed(kind, out);
  }

  bool hinted(Json& out) {
    const auto number = static_cast<std::size_t>(in_.shape.varint(in_.keys.size()));
    if (number == 0) return in_.malformed();
    const std::string_view name = in_.keys[number - 1];
    const Kind kind = take_kind();
    const auto in_wrapper = [&](std::string key, auto fill) {
      if (plain_) return fill(out);
      return in_.charge(Cost::memory_bytes, 2 * (sizeof(Json) + key.size())) &&
             nested(out, false, [&] { return fill(out.add(std::move(key), {})); });
    };
    if (name == hint::text && kind == tag::packed) {
      const Cursor head = in_.shape;
      const std::uint64_t count = in_.shape.varint();
      if (const Kind unit = take_kind(); is_code_unit(unit))
        return in_wrapper(text_key(unit), [&](Json& inner) { return code_units(unit, count, inner); });
      in_.shape = head;
    }
    return in_wrapper(hint_key(name), [&](Json& inner) { return keyed(kind, inner); });
  }

  bool keyed(Kind kind, Json& out) {
    if (kind == tag::null) return in_.intact();
    if (kind == Kind::string) return text(out);
    if (kind == tag::object) return nested(out, false, [&] { return keyed_members(out); });
    if (kind == tag::list) return each(in_.shape.varint(), out, [&](Json& one) { return keyed(one); });
    if (kind == tag::packed) {
      const std::uint64_t count = in_.shape.varint();
      const auto packed = static_cast<Kind>(in_.shape.varint(static_cast<std::uint64_t>(Kind::shared)));
      return each(count, plain_ ? out : wrapper(packed, out),
                  [&](Json& one) { return keyed_scalar(packed, plain_ && packed >= Kind::entity, one); });
    }
    if (kind != tag::decimal) return keyed_scalar(kind, kind >= Kind::entity || (!plain_ && is_number(kind)), out);
    const std::int64_t digits = unzigzag(in_.side.varint());
    assign(out, decimal_to_json({digits, unzigzag(in_.side.varint(0xFFFF))}));
    return in_.intact();
  }

  bool keyed_members(Json& out) {
    while (const auto number = static_cast<std::size_t>(in_.shape.varint(in_.keys.size())))
      if (!part(out, in_.keys[number - 1], [&](Json& one) { return keyed(one); })) return false;
    const Json* again = plain_ ? nullptr : repeated_member(out);
    if (again != nullptr) return in_.fail(ErrorCode::corrupt, concat("the key ", quote(again->key), " is repeated"));
    return in_.intact();
  }

  const Schema& schema_;
  ValueReader& in_;
  bool plain_;
  const EntityTable* entities_;
  Budget& total_;
  std::uint64_t depth_ = 0;
};

}  // namespace

Result<Json> print_row(const KeptData& kept, const Record& record, JsonStyle style, const EntityTable* entities,
                       Budget& total) {
  // One row at a time is held, so each has the limit on memory to itself.
  Budget own(kept.limits);
  ValueReader in({own});
  open_record(record, kept, in);
  Json row;
  if (RowPrinter(kept.info.schema, in, style, entities, total).value(0, in.fixed.next(), row)) return row;
  return failure(in.take_error().within(name_of(kept.info)));
}

Result<Json> row_to_json(const World& world, const KeptData& kept, const Record& record, JsonStyle style) {
  Budget total(kept.limits);
  return print_row(kept, record, style, style == JsonStyle::plain ? &world.entities() : nullptr, total);
}

}  // namespace ecsnap::detail
