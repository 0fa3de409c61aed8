// Between `Value` trees and stored values.
#include <algorithm>

#include "ecsnap/core/detail/hints.hpp"
#include "ecsnap/formatters/detail/checked_lanes.hpp"
#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "ecsnap/formatters/detail/text.hpp"
#include "ecsnap/formatters/detail/values.hpp"
#include "keyed.hpp"

namespace ecsnap {
namespace detail {
namespace {

/// Builds the tree of a view, and charges `stream` before it allocates.
class TreeBuilder {
 public:
  explicit TreeBuilder(ValueStream& stream) noexcept : stream_(stream) {}

  bool build(const ValueView& whole, std::string_view its_hint, Value& out) {
    ValueCursor at(whole);
    return value(at, its_hint, out);
  }

 private:
  bool part(ValueCursor& at, Value& out) { return value(at, at.value().hint(), out); }

  bool value(ValueCursor& at, std::string_view its_hint, Value& out) {
    const ValueView& view = at.value();
    if (!view.is_keyed() && !stream_.charge(Cost::work, 16 + view.node().enumerators.size())) return false;
    switch (view.kind()) {
      case Kind::string:
      case Kind::opaque: out = std::string(text_of(view.bytes())); return true;
      case Kind::enumeration: return enumeration(view, out);
      case Kind::structure:
      case Kind::duration:
      case Kind::variant: return stream_.nested([&] { return object(at, out); });
      case Kind::tuple:
      case Kind::array:
      case Kind::list:
        return (its_hint == hint::text && text(view, out)) || stream_.nested([&] { return list(at, out); });
      case Kind::optional: return optional(at, out);
      case Kind::keyed: return decimal(view, out);
      default: out = scalar(view.kind(), view.bytes().data()); return true;
    }
  }

  static Value scalar(Kind kind, const std::byte* stored) {
    if (kind == Kind::boolean) return *stored != std::byte{0};
    if (kind == Kind::entity) return Entity{load<std::uint32_t>(stored), load<std::uint32_t>(stored + 4)};
    if (kind == Kind::shared) return Value::Shared{load<std::uint32_t>(stored)};
    return Value(stored_number(kind, stored));
  }

  bool decimal(const ValueView& view, Value& out) {
    const std::optional<ValueView::Decimal> number = view.decimal();
    if (!number) return true;
    out = Value(decimal_value(number->digits, number->exponent, number->exponent == 0 ? Kind::i64 : Kind::f64));
    return stream_.charge(Cost::work, 96);
  }

  bool enumeration(const ValueView& view, Value& out) {
    const Schema::Enumerator* named = view.enumerator();
    if (named != nullptr && !stream_.charge_string(named->name.size())) return false;
    out = named != nullptr ? Value(named->name) : scalar(*view.scalar_kind(), view.bytes().data());
    return true;
  }

  // False unless the items are the code units of valid Unicode.
  static bool text(const ValueView& view, Value& out) {
    const std::optional<Kind> unit = view.scalar_kind();
    if (!unit || !is_unit(*unit) || (view.kind() == Kind::array && !view.is_keyed())) return false;
    std::optional<std::string> unicode = utf8_of(view.bytes(), scalar_size(*unit));
    if (unicode) out = std::move(*unicode);
    return unicode.has_value();
  }

  bool list(ValueCursor& at, Value& out) {
    const ValueView& view = at.value();
    if (!stream_.charge_items(view.size(), sizeof(Value))) return false;
    Value::List items(view.size());
    if (const std::optional<Kind> kind = view.scalar_kind()) {
      const std::byte* const stored = view.bytes().data();
      for (std::size_t i = 0; i < items.size(); ++i) items[i] = scalar(*kind, stored + i * scalar_size(*kind));
    } else {
      for (ValueCursor item = at.parts(); item.next();)
        if (!part(item, items[item.index()])) return stream_.within(item.index());
    }
    out = std::move(items);
    return true;
  }

  bool object(ValueCursor& at, Value& out) {
    Value::Object members;
    for (ValueCursor member = at.parts(); member.next();) {
      if (!stream_.charge_items(1, 2 * sizeof(Value) + member.name().size())) return false;
      if (!part(member, members.emplace_back(member.name(), Value()).second)) return stream_.within(member.name());
    }
    out = std::move(members);
    return true;
  }

  // Null alone could not say which of two optionals is the empty one, so the inner one is in a list of one.
  bool optional(ValueCursor& at, Value& out) {
    const ValueView& view = at.value();
    if (view.is_null()) return true;
    if (view.schema().node(view.node().members[0].node).kind == Kind::optional)
      return stream_.nested([&] { return list(at, out); });
    for (ValueCursor held = at.parts(); held.next();)
      if (!part(held, out)) return false;
    return true;
  }

  ValueStream& stream_;
};

}  // namespace

bool write_value(const Value& value, ValueWriter& out) {
  const auto write = [&]<class T>(const T& held) {
    if constexpr (std::is_same_v<T, std::monostate>) {
      put_tag(out, tag::null);
    } else if constexpr (std::is_same_v<T, Number>) {
      std::visit([&]<class N>(N number) { put_scalar(out, scalar_kind<N>(), &number); }, held);
    } else if constexpr (std::is_same_v<T, std::string>) {
      put_tag(out, Kind::string);
      return out.put_string(held);
    } else if constexpr (std::is_same_v<T, Value::Shared>) {
      put_scalar(out, Kind::shared, &held.number);
    } else if constexpr (std::is_same_v<T, Value::List>) {
      return put_list(out, held.size(), tag::null, [&] {
        return std::ranges::all_of(held, [&](const Value& item) { return write_value(item, out); });
      });
    } else if constexpr (std::is_same_v<T, Value::Object>) {
      return put_object(out, [&] {
        return std::ranges::all_of(
            held, [&](const auto& one) { return put_key(out, one.first) && write_value(one.second, out); });
      });
    } else {
      put_scalar(out, scalar_kind<T>(), &held);
    }
    return true;
  };
  return std::visit(write, value.data());
}

bool read_value(ValueReader& in, Kind stored, Value& value) {
  const CheckedLanes lanes = lanes_left(Schema(), in);
  const std::byte* const shape = in.shape.next();
  const std::byte* const side = in.side.next();
  const std::string_view its_hint = in.hint;
  return skip_keyed(in, stored) &&
         TreeBuilder(in).build(ValueOpener::after_tag(lanes, stored, shape, side), its_hint, value);
}

// A record was checked when it was made.
Result<Value> decode_record(const KeptData& kept, const Record& record, Budget& pass) {
  Budget budget(kept.limits);
  ValueReader in({budget});
  open_record(record, kept, in);
  const CheckedLanes lanes = lanes_left(kept.info.schema, in);
  const ValueView row = ValueOpener::described(lanes, 0, in.fixed.next(), in.shape.next(), in.side.next());
  if (Value value; TreeBuilder(in).build(row, row.hint(), value)) {
    const std::uint64_t work =
        128 + budget.used(Cost::work) + 16 * budget.used(Cost::elements) + budget.used(Cost::memory_bytes) / 16;
    if (pass.take(Cost::work, work)) return value;
    in.fail(pass.refusal(Cost::work, work));
  }
  return failure(in.take_error().within(name_of(kept.info)));
}

}  // namespace detail

Result<Value> ValueView::to_value(const Limits& limits) const noexcept {
  return detail::guarded([&]() -> Result<Value> {
    detail::Budget budget(limits);
    detail::ValueStream stream({budget});
    if (Value value; detail::TreeBuilder(stream).build(*this, hint(), value)) return value;
    return failure(stream.take_error());
  });
}

}  // namespace ecsnap
