#include <algorithm>

#include "ecsnap/core/detail/hints.hpp"
#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "ecsnap/formatters/detail/values.hpp"
#include "keyed.hpp"

namespace ecsnap::detail {
namespace {

template <class T>
bool read_as(ValueReader& in, Kind stored, Value& value) {
  T read{};
  if (!read_keyed_scalar(stored, &read, stored, in)) return false;
  value = read;
  return true;
}

bool read_list_value(ValueReader& in, const ListHead& head, Value& value) {
  if (!in.charge_items(head.count, sizeof(Value))) return false;
  Value::List items(head.count);
  for (std::size_t i = 0; i < head.count; ++i)
    if (!read_value(in, head.item_tag(in), items[i])) return in.within(i);
  value = std::move(items);
  return true;
}

// Takes nothing if the units are no Unicode.
bool take_text_value(ValueReader& in, const ListHead& head, Value& value) {
  if (!is_unit(head.packed)) return false;
  Cursor side = in.side;
  const std::size_t width = scalar_size(head.packed);
  std::optional<std::string> text = utf8_of(side.take(head.count * width), width);
  if (!text) return false;
  value = std::move(*text);
  in.side = side;
  return true;
}

bool read_object_value(ValueReader& in, Value& value) {
  Value::Object members;
  while (const auto key = take_key(in)) {
    if (!in.charge_items(1, 2 * sizeof(Value) + key->size())) return false;
    if (!read_value(in, take_tag(in), members.emplace_back(*key, Value()).second)) return in.within(*key);
  }
  value = std::move(members);
  return in.intact();
}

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
  if (stored == tag::null) return in.intact();
  if (stored == Kind::boolean) return read_as<bool>(in, stored, value);
  if (stored == Kind::entity) return read_as<Entity>(in, stored, value);
  if (stored == Kind::shared) return read_as<Value::Shared>(in, stored, value);
  if (stored == tag::object) return in.nested([&] { return read_object_value(in, value); });
  if (stored == tag::list || stored == tag::packed) {
    const bool text = in.hint == hint::text;
    ListHead head;
    if (!head.take(in, stored)) return false;
    return (text && take_text_value(in, head, value)) || in.nested([&] { return read_list_value(in, head, value); });
  }
  if (stored == Kind::string) {
    std::string_view text;
    if (!in.take_string(text)) return false;
    value = std::string(text);
    return true;
  }
  Number number;
  if (!take_number(in, stored, Kind::f64, number)) return false;
  value = Value(number);
  return true;
}

Result<Value> decode_record(const KeptData& kept, const Record& record, Budget& pass) {
  Budget budget(kept.limits);
  ValueReader in({budget});
  ValueWriter tokens({budget});
  open_record(record, kept, in);
  Value value;
  if (transcode(kept.info.schema, 0, in.fixed.next(), in, tokens)) {
    in.begin(tokens);
    if (read_value(in, take_tag(in), value)) {
      const std::uint64_t work =
          128 + budget.used(Cost::work) + 16 * budget.used(Cost::elements) + budget.used(Cost::memory_bytes) / 16;
      if (pass.take(Cost::work, work)) return value;
      in.fail(pass.refusal(Cost::work, work));
    }
  }
  return failure(in.take_error().within(name_of(kept.info)));
}

}  // namespace ecsnap::detail
