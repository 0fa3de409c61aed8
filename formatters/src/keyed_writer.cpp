#include <algorithm>

#include "ecsnap/formatters/detail/shared.hpp"
#include "items.hpp"
#include "keyed.hpp"
#include "plan.hpp"

namespace ecsnap::detail {
namespace {

Kind packed_kind(const TypeInfo& item) {
  return item.data().proxy.save == nullptr && item.data().kind <= Kind::entity ? item.data().kind : tag::null;
}

bool write_array(const TypeInfo& item, const std::byte* items, std::size_t count, ValueWriter& out) {
  const Kind packed = packed_kind(item);
  return put_list(out, count, packed, [&] {
    if (packed != tag::null) put_scalars(out, packed, items, count);
    for (std::size_t i = 0; packed == tag::null && i < count; ++i)
      if (!write_keyed(item, items + i * item.size(), out)) return out.within(i);
    return true;
  });
}

bool write_list(const TypeInfo& type, std::byte* value, ValueWriter& out) {
  const ListOps& ops = type.data().list;
  const TypeInfo& item = type.data().item.get();
  const std::size_t count = ops.size(value);
  if (!out.charge_list(count, cost_of(item) + ops.node_size) || !put_hint(out, type.data().hint)) return false;
  if (ops.data != nullptr) return write_array(item, static_cast<const std::byte*>(ops.data(value)), count, out);
  return put_list(out, count, tag::null, [&] {
    return write_items(type, value, out, [&](void* one) { return write_keyed(item, one, out); });
  });
}

bool write_fields(const TypeData& data, const std::byte* value, ValueWriter& out) {
  const bool named = data.kind != Kind::tuple;
  return std::ranges::all_of(data.fields, [&](const Field& field) {
    return ((!named || put_key(out, field.name)) && write_keyed(field.type(), value + field.offset, out)) ||
           out.within(field.name);
  });
}

bool write_optional(const TypeData& data, std::byte* value, ValueWriter& out) {
  if (data.choice.index(value) == 0) {
    put_tag(out, tag::null);
    return true;
  }
  const TypeInfo& item = data.item.get();
  if (!out.charge(Cost::memory_bytes, held_cost(data, cost_of(item), item.size()))) return false;
  const auto write_item = [&] { return write_keyed(item, data.choice.get(value), out); };
  // Null alone could not say which of two optionals is the empty one.
  return item.kind() == Kind::optional ? put_list(out, 1, tag::null, write_item) : write_item();
}

bool write_variant(const TypeInfo& type, std::byte* value, ValueWriter& out) {
  const TypeData& data = type.data();
  const std::size_t index = data.choice.index(value);
  if (index >= data.fields.size()) return out.fail(ErrorCode::formatter, "a variant has no value");
  if (!put_hint(out, TypeInfoAccess::alternative_hints(type)[index])) return false;
  return put_single(out, type.alternative_names()[index],
                    [&] { return write_keyed(data.fields[index].type(), data.choice.get(value), out); });
}

bool write_derived(const TypeData& data, const std::byte* value, ValueWriter& out) {
  void* pointee = data.pointer.get(value);
  if (pointee == nullptr) return put_object(out, [] { return true; });
  Pointee found;
  return find_pointee(data, pointee, out, found) && write_pointee(found, out);
}

}  // namespace

bool put_enumerator(ValueWriter& out, std::span<const Schema::Enumerator> names, Kind integer,
                    const std::byte* stored) {
  std::array<std::byte, 8> wide{};
  std::copy_n(stored, scalar_size(integer), wide.begin());
  const auto named = std::ranges::find(names, load<std::uint64_t>(wide.data()), &Schema::Enumerator::value);
  put_tag(out, named == names.end() ? integer : Kind::string);
  if (named != names.end()) return out.put_string(named->name);
  out.side.append({stored, scalar_size(integer)});
  return true;
}

bool write_keyed(const TypeInfo& type, const void* value, ValueWriter& out) {
  const TypeData& data = type.data();
  auto* bytes = static_cast<std::byte*>(const_cast<void*>(value));
  if (data.proxy.save != nullptr) {
    return write_stand_in(type, value, out,
                          [&](void* stand_in) { return write_keyed(data.item.get(), stand_in, out); });
  }
  switch (data.kind) {
    case Kind::string: put_tag(out, Kind::string); return out.put_string(*static_cast<const std::string*>(value));
    case Kind::shared: {
      std::uint32_t number = 0;
      if (!number_shared(type, value, out, number)) return false;
      put_scalar(out, Kind::shared, &number);
      return true;
    }
    case Kind::enumeration: {
      std::array<std::byte, 8> stored{};
      copy_scalar(stored.data(), value, data.item.get().kind());
      return put_enumerator(out, data.enumerators, data.item.get().kind(), stored.data());
    }
    case Kind::structure:
    case Kind::duration: return put_object(out, [&] { return write_fields(data, bytes, out); });
    case Kind::tuple:
      return put_list(out, data.fields.size(), tag::null, [&] { return write_fields(data, bytes, out); });
    case Kind::array: return write_array(data.item.get(), bytes, data.count, out);
    case Kind::list: return write_list(type, bytes, out);
    case Kind::optional: return write_optional(data, bytes, out);
    case Kind::variant: return write_variant(type, bytes, out);
    case Kind::keyed:
      if (data.serialize == nullptr) return write_derived(data, bytes, out);
      return put_object(out, [&] { return write_members(type, value, out); });
    default: put_scalar(out, data.kind, value); return true;
  }
}

}  // namespace ecsnap::detail
