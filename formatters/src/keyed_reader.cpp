#include <algorithm>

#include "ecsnap/formatters/detail/scanner.hpp"
#include "ecsnap/formatters/detail/shared.hpp"
#include "items.hpp"
#include "keyed.hpp"
#include "plan.hpp"

namespace ecsnap::detail {
namespace {

bool is_list(Kind stored) { return stored == tag::list || stored == tag::packed; }

bool read_member(const TypeInfo& type, void* value, std::string_view key, ValueReader& in) {
  return in.inside(key, [&] { return read_keyed(type, value, take_tag(in), in); });
}

bool read_fields(const TypeData& data, std::byte* value, ValueReader& in) {
  auto expected = data.fields.begin();
  while (const auto key = take_key(in)) {
    auto field = expected;
    if (field == data.fields.end() || field->name != *key) {
      // The field may have come before, and reading it again takes time and no more memory.
      if (!in.charge(Cost::work, 32 + 2 * data.fields.size())) return false;
      field = std::ranges::find(data.fields, *key, &Field::name);
    }
    if (field == data.fields.end()) {
      field = std::ranges::find_if(data.fields,
                                   [&](const Field& one) { return std::ranges::count(one.formerly, *key) != 0; });
    }
    if (field == data.fields.end()) {
      if (!in.note(in.skipped, *key) || !skip_keyed(in, take_tag(in))) return in.within(*key);
      continue;
    }
    if (!read_member(field->type(), value + field->offset, *key, in)) return false;
    expected = field + 1;
  }
  return in.intact();
}

// Reads an object that must have one member.
template <class Read>
bool read_single(const TypeInfo& type, ValueReader& in, Read read) {
  const auto key = take_key(in);
  if (key && !read(*key)) return false;
  if (key && !take_key(in)) return in.intact();
  return in.intact() && in.fail(ErrorCode::incompatible, "it must be an object of one member to become " + type.name());
}

bool read_exactly(const TypeInfo& type, std::byte* value, const ListHead& head, ValueReader& in) {
  const TypeData& data = type.data();
  const bool array = data.kind == Kind::array;
  if (head.count != (array ? data.count : data.fields.size())) {
    return in.fail(ErrorCode::incompatible,
                   concat("it is stored as a list of ", head.count, ", which cannot become ", type.name()));
  }
  for (std::size_t i = 0; i < head.count; ++i) {
    const TypeInfo& item = array ? data.item.get() : data.fields[i].type();
    if (!read_keyed(item, value + (array ? i * item.size() : data.fields[i].offset), head.item_tag(in), in)) {
      return in.within(i);
    }
  }
  return true;
}

bool read_list(const TypeInfo& type, void* value, const ListHead& head, ValueReader& in) {
  const ListOps& ops = type.data().list;
  const TypeInfo& item = type.data().item.get();
  if (!in.charge_list(head.count, cost_of(item) + ops.node_size)) return false;
  if (ops.data != nullptr && is_number(head.packed) && item.data().proxy.save == nullptr &&
      item.kind() == head.packed) {
    ops.reset(value, head.count);
    const ByteSpan bytes = in.side.take(head.count * item.size());
    copy_numbers(static_cast<std::byte*>(ops.data(value)), bytes.data(), bytes.size(), item.size());
    if (ops.finish != nullptr) ops.finish(value);
    return true;
  }
  in.trail.emplace_back("[]");
  const bool done =
      read_items(type, value, head.count, in, [&](void* one) { return read_keyed(item, one, head.item_tag(in), in); });
  in.trail.pop_back();
  return done;
}

bool read_optional(const TypeData& data, void* value, Kind stored, ValueReader& in) {
  if (stored == tag::null) {
    data.choice.emplace(value, 0);
    return in.intact();
  }
  const TypeInfo& item = data.item.get();
  if (!in.charge(Cost::memory_bytes, held_cost(data, cost_of(item), item.size()))) return false;
  if (item.kind() != Kind::optional) return read_keyed(item, data.choice.emplace(value, 1), stored, in);
  ListHead head;
  if (!is_list(stored) || !head.take(in, stored) || head.count != 1)
    return wrong_kind(in, stored, "an optional of an optional");
  return in.nested([&] { return read_keyed(item, data.choice.emplace(value, 1), head.item_tag(in), in); });
}

bool read_alternative(const TypeInfo& type, void* value, std::string_view name, ValueReader& in) {
  const std::span<const std::string> names = type.alternative_names();
  const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
  if (index == names.size()) return in.fail(missing_alternative(name, type));
  return read_member(type.data().fields[index].type(), type.data().choice.emplace(value, index), name, in);
}

bool read_enumerator(const TypeInfo& type, void* value, Kind stored, ValueReader& in) {
  const TypeData& data = type.data();
  const Kind integer = data.item.get().kind();
  if (stored != Kind::string) return read_keyed_scalar(integer, value, stored, in);
  std::string_view name;
  if (!in.take_string(name)) return false;
  const auto found = std::ranges::find(data.enumerators, name, &Schema::Enumerator::name);
  if (found == data.enumerators.end()) {
    return in.fail(ErrorCode::incompatible,
                   concat("it is stored as ", quote(name), ", which is no enumerator of ", type.name()));
  }
  std::array<std::byte, 8> bytes{};
  store(bytes.data(), found->value);
  copy_scalar(value, bytes.data(), integer);
  return true;
}

bool read_derived(const TypeData& data, void* value, ValueReader& in) {
  data.pointer.own(value, nullptr);
  const auto id = take_key(in);
  if (!id) return in.intact();
  const DerivedType* derived = find_derived(data, *id, in);
  if (derived == nullptr || !charge_pointee(*derived->type, in)) return false;
  auto* object = static_cast<std::byte*>(derived->make());
  data.pointer.own(value, object + derived->base_offset);
  return read_member(*derived->type, object, *id, in) && (take_key(in) ? in.malformed() : in.intact());
}

bool read_object(const TypeInfo& type, std::byte* value, ValueReader& in) {
  const TypeData& data = type.data();
  switch (data.kind) {
    case Kind::structure: return read_fields(data, value, in);
    case Kind::variant:
      return read_single(type, in, [&](std::string_view name) { return read_alternative(type, value, name, in); });
    case Kind::duration:
      return read_single(type, in, [&](std::string_view unit) {
        return read_duration(data.fields[0], unit, value, take_tag(in), in);
      });
    default: return data.serialize != nullptr ? read_members(type, value, in) : read_derived(data, value, in);
  }
}

}  // namespace

bool ListHead::take(ValueReader& in, Kind list_tag) {
  const std::uint64_t stored = in.shape.varint();
  packed = list_tag == tag::packed ? take_tag(in) : tag::null;
  if (list_tag == tag::packed && scalar_size(packed) == 0) return in.malformed();
  if (!check_count(in, stored, {.fixed_size = scalar_size(packed), .variable = packed == tag::null})) return false;
  count = static_cast<std::size_t>(stored);
  return true;
}

bool skip_keyed(ValueReader& in, Kind stored) { return Scanner(Schema(), in).skip_keyed(stored); }

bool wrong_kind(ValueReader& in, Kind stored, std::string_view wanted) {
  if (!in.intact()) return false;
  if (stored != tag::null && stored != tag::decimal && stored != tag::object && !is_list(stored) &&
      stored > Kind::string) {
    return in.malformed();
  }
  const std::string_view name = stored == tag::null      ? "null"
                                : stored == tag::decimal ? "a number"
                                : stored == tag::object  ? "an object"
                                : is_list(stored)        ? "a list"
                                                         : to_string(stored);
  return in.fail(ErrorCode::incompatible, concat("it is stored as ", name, ", which cannot become ", wanted));
}

bool read_keyed(const TypeInfo& type, void* value, Kind stored, ValueReader& in) {
  const TypeData& data = type.data();
  auto* bytes = static_cast<std::byte*>(value);
  if (data.proxy.save != nullptr) {
    return read_stand_in(type, value, in,
                         [&](void* stand_in) { return read_keyed(data.item.get(), stand_in, stored, in); });
  }
  switch (data.kind) {
    case Kind::string:
      if (stored == Kind::string) return read_string(in, *static_cast<std::string*>(value));
      break;
    case Kind::shared:
      if (stored != Kind::shared) break;
      if (const auto number = in.side.get<std::uint32_t>(); in.intact()) return assign_shared(type, value, number, in);
      return false;
    case Kind::enumeration: return read_enumerator(type, value, stored, in);
    case Kind::optional: return read_optional(data, value, stored, in);
    case Kind::tuple:
    case Kind::array:
    case Kind::list: {
      if (stored == tag::object && data.list.map) return in.nested([&] { return read_object_as_map(type, value, in); });
      if (!is_list(stored)) break;
      ListHead head;
      return head.take(in, stored) && in.nested([&] {
        return data.kind == Kind::list ? read_list(type, value, head, in) : read_exactly(type, bytes, head, in);
      });
    }
    case Kind::structure:
    case Kind::duration:
    case Kind::variant:
    case Kind::keyed:
      if (stored == tag::object) return in.nested([&] { return read_object(type, bytes, in); });
      break;
    default: return read_keyed_scalar(data.kind, value, stored, in);
  }
  return stored == tag::null && in.around().entities != nullptr ? keep_default(in)
                                                                : wrong_kind(in, stored, type.name());
}

}  // namespace ecsnap::detail
