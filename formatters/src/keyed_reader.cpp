#include <algorithm>

#include "alternatives.hpp"
#include "ecsnap/core/detail/hints.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"
#include "ecsnap/formatters/detail/shared.hpp"
#include "items.hpp"
#include "keyed.hpp"
#include "plan.hpp"

namespace ecsnap::detail {
namespace {

bool is_list(Kind stored) { return stored == tag::list || stored == tag::packed; }

// Outside a load, as in the inspector, a value is today's type already, and any other is a mistake.
bool is_loading(const ValueReader& in) { return in.around().entities != nullptr; }

bool read_member(const TypeInfo& type, void* value, std::string_view key, ValueReader& in) {
  return in.inside(key, [&] { return read_keyed(type, value, take_tag(in), in); });
}

// A part of a field that is waiting must stay where it is, and reading the field again could move it.
bool read_field_once(const Field& field, std::byte* value, std::string_view key, std::vector<const Field*>& waiting,
                     ValueReader& in) {
  if (std::ranges::find(waiting, &field) != waiting.end())
    return in.fail(ErrorCode::incompatible, concat("the field ", quote(field.name), " is stored twice"));
  const std::size_t before = in.waiting->count();
  if (!read_member(field.type(), value + field.offset, key, in)) return false;
  if (in.waiting->count() != before) waiting.push_back(&field);
  return true;
}

bool read_fields(const TypeData& data, std::byte* value, ValueReader& in) {
  const Field* const end = data.fields.data() + data.fields.size();
  const Field* expected = data.fields.data();
  std::vector<const Field*> waiting;
  while (const auto key = take_key(in)) {
    const Field* field = expected;
    if (field == end || field->name != *key) {
      // The field may have come before, and reading it again takes time and no more memory.
      if (!in.charge(Cost::work, work_cost::field_search + 2 * data.fields.size())) return false;
      field = find_field(data.fields, *key);
    }
    if (field == nullptr) {
      if (!in.note(in.skipped, *key) || !skip_keyed(in, take_tag(in))) return in.within(*key);
      continue;
    }
    const bool done = in.waiting != nullptr ? read_field_once(*field, value, *key, waiting, in)
                                            : read_member(field->type(), value + field->offset, *key, in);
    if (!done) return false;
    expected = field + 1;
  }
  return in.intact();
}

// Reads an object that must have one member.
template <class Read>
bool read_single(const TypeInfo& type, ValueReader& in, Read read) {
  return in.nested([&] {
    const auto key = take_key(in);
    if (key && !read(*key)) return false;
    if (key && !take_key(in)) return in.intact();
    return in.intact() &&
           in.fail(ErrorCode::incompatible, "it must be an object of one member to become " + type.name());
  });
}

bool read_places(const TypeInfo& type, std::byte* value, const ListHead& head, ValueReader& in) {
  Places places(type);
  if (head.count != places.count() && !is_loading(in)) {
    return in.fail(ErrorCode::incompatible,
                   concat("it is stored as a list of ", head.count, ", which cannot become ", type.name()));
  }
  for (std::size_t i = 0; i < head.count; ++i) {
    const Kind stored = head.item_tag(in);
    const bool placed = i < places.count();
    if (!(placed ? read_keyed(places.type(i), value + places.offset(i), stored, in) : places.drop(stored, in)))
      return in.within(i);
  }
  return true;
}

bool read_list(const TypeInfo& type, void* value, const ListHead& head, ValueReader& in) {
  const ListOps& ops = type.data().list;
  const TypeInfo& item = type.data().item.get();
  if (!in.charge_list(head.count, cost_of(item) + ops.node_size)) return false;
  if (ops.data != nullptr && is_number(head.packed) && item.data().proxy.save == nullptr &&
      item.kind() == head.packed) {
    return read_all_items(type, value, head.count, in, [&](void* items) {
      const ByteSpan bytes = in.side.take(head.count * item.size());
      copy_numbers(static_cast<std::byte*>(items), bytes.data(), bytes.size(), item.size());
      return true;
    });
  }
  in.trail.emplace_back("[]");
  const bool done =
      read_items(type, value, head.count, in, [&](void* one) { return read_keyed(item, one, head.item_tag(in), in); });
  in.trail.pop_back();
  return done;
}

bool read_sequence(const TypeInfo& type, std::byte* value, Kind stored, ValueReader& in) {
  ListHead head;
  return head.take(in, stored) && in.nested([&] {
    return type.data().kind == Kind::list ? read_list(type, value, head, in) : read_places(type, value, head, in);
  });
}

bool read_any_text(const TypeInfo& type, void* value, Kind stored, ValueReader& in) {
  const bool surely_text = stored == Kind::string || in.hint == hint::text;
  if (stored == Kind::string && type.data().kind == Kind::string)
    return read_string(in, *static_cast<std::string*>(value));
  ListHead head;
  if (!head.take(in, stored)) return false;
  if (head.packed != tag::null) {
    const std::size_t width = scalar_size(head.packed);
    return read_text(type, value, in.side.take(head.count * width), width, surely_text, in);
  }
  // Each unit has a tag of its own.
  if (type.data().kind == Kind::list) return in.nested([&] { return read_list(type, value, head, in); });
  if (!in.charge_string(head.count)) return false;
  std::string& text = *static_cast<std::string*>(value);
  text.resize(head.count);
  for (std::size_t i = 0; i < head.count; ++i)
    if (!read_keyed_scalar(Kind::u8, &text[i], take_tag(in), in)) return in.within(i);
  return true;
}

// Null alone could not say which of two optionals is the empty one, so the inner one is in a list of one.
bool is_inner_optional(const TypeInfo& item, Kind stored, const ValueReader& in) {
  if (stored != tag::list || !in.hint.empty() || Cursor(in.shape).varint() != 1) return false;
  const Kind kind = item.kind();
  return kind == Kind::optional || !(kind == Kind::string || (kind >= Kind::tuple && kind != Kind::duration));
}

bool read_optional(const TypeData& data, void* value, Kind stored, ValueReader& in) {
  const TypeInfo& item = data.item.get();
  if (!in.charge(Cost::memory_bytes, held_cost(data, cost_of(item), item.size()))) return false;
  if (!is_inner_optional(item, stored, in)) {
    const auto read = [&] { return read_keyed(item, data.choice.emplace(value, 1), stored, in); };
    return item.kind() == Kind::optional ? in.nested(read) : read();
  }
  ListHead head;
  return head.take(in, stored) && in.nested([&] {
    const Kind inner = take_tag(in);
    void* const held = data.choice.emplace(value, 1);
    return inner == tag::null ? read_null(item, held, in) : read_keyed(item, held, inner, in);
  });
}

// For an alternative whose name has just been taken.
StoredAlternative alternative_at(std::string_view name, std::string_view its_hint, const ValueReader& in) {
  return {name, its_hint, its_hint.starts_with(hint::type), [&in] {
            const auto ahead = std::make_unique<ValueReader>(in.around());
            ahead->look_ahead_of(in);
            const Kind stored = take_tag(*ahead);
            return Outline::of_value(*ahead, stored, 1);
          }};
}

// Nearly every alternative has today's name and hint, or no hint and no namesake.
std::optional<std::size_t> find_unchanged(const TypeInfo& variant, std::string_view name, std::string_view its_hint) {
  const std::span<const std::string> names = variant.alternative_names();
  const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
  if (index == names.size()) return std::nullopt;
  const std::string& own = TypeInfoAccess::alternative_hints(variant)[index];
  const bool has_namesake = own.starts_with(hint::exactly) && variant.fields()[index].type().kind() > Kind::f64;
  return own == its_hint || (its_hint.empty() && !has_namesake) ? std::optional(index) : std::nullopt;
}

// Looking ahead passes over the value again.
bool charge_search(const TypeInfo& type, std::string_view name, ValueReader& in) {
  return in.charge(Cost::work, (work_cost::alternative_search + name.size() / 8) * (1 + type.fields().size()));
}

bool read_alternative(const TypeInfo& type, void* value, ValueReader& in) {
  return read_single(type, in, [&, its_hint = in.hint](std::string_view name) {
    auto index = find_unchanged(type, name, its_hint);
    if (!index && !charge_search(type, name, in)) return false;
    if (!index) index = find_alternative(type, alternative_at(name, its_hint, in));
    if (!index) return in.fail(missing_alternative(name, its_hint, type));
    return read_member(type.data().fields[*index].type(), type.data().choice.emplace(value, *index), name, in);
  });
}

bool unwrap_alternative(const TypeInfo& type, void* value, ValueReader& in) {
  return read_single(type, in, [&, its_hint = in.hint](std::string_view name) {
    if (!charge_search(type, name, in)) return false;
    if (name == "monostate" && takes_null(type)) return skip_keyed(in, take_tag(in)) && read_null(type, value, in);
    if (!is_alternative_of(type, alternative_at(name, its_hint, in)))
      return in.fail(missing_alternative(name, its_hint, type));
    const Kind stored = take_tag(in);
    return stored == tag::null ? read_null(type, value, in) : read_keyed(type, value, stored, in);
  });
}

bool read_picked(const TypeInfo& type, void* value, Kind stored, ValueReader& in) {
  if (!charge_search(type, {}, in)) return false;
  const Outline outline = Outline::of_value(in, stored);
  const auto index = pick_alternative(type, outline);
  const auto has_field = [&](const Field& one) { return find_field(one.type().fields(), outline.keys[0]) != nullptr; };
  if (!index && outline.form == Form::object && outline.keys.size() == 1 &&
      std::ranges::none_of(type.fields(), has_field))
    return in.fail(missing_alternative(outline.keys[0], {}, type));
  if (!index) return wrong_kind(in, stored, "just one alternative of " + type.name());
  return in.nested([&] {
    return read_keyed(type.data().fields[*index].type(), type.data().choice.emplace(value, *index), stored, in);
  });
}

bool read_enumerator(const TypeInfo& type, void* value, Kind stored, ValueReader& in) {
  if (stored != Kind::string) return read_keyed_scalar(type.data().item.get().kind(), value, stored, in);
  std::string_view name;
  if (!in.take_string(name)) return false;
  const Schema::Enumerator* found = find_enumerator(type.data(), name);
  if (found == nullptr) {
    return in.fail(ErrorCode::incompatible,
                   concat("it is stored as ", quote(name), ", which is no enumerator of ", type.name(),
                          is_loading(in) ? "; if it was renamed, list it with ECSNAP_FIELD and .formerly" : ""));
  }
  assign_enumeration(type, value, found->value);
  return true;
}

// Into a unique pointer or a shared one.
bool read_derived(const TypeInfo& type, void* pointer, ValueReader& in) {
  const auto id = take_key(in);
  if (!read_null(type, pointer, in) || !id) return in.ok() && in.intact();
  const DerivedType* derived = find_derived(type.data(), *id, in);
  if (derived == nullptr)
    return in.ok() && skip_keyed(in, take_tag(in)) && (take_key(in) ? in.malformed() : in.intact());
  void* const object = make_pointee(type, pointer, derived, in);
  return object != nullptr && read_member(*derived->type, object, *id, in) &&
         (take_key(in) ? in.malformed() : in.intact());
}

bool read_owned(const TypeInfo& type, void* pointer, Kind stored, ValueReader& in) {
  if (!type.data().item) return in.nested([&] { return read_derived(type, pointer, in); });
  void* const object = make_pointee(type, pointer, nullptr, in);
  const TypeInfo& item = type.data().item.get();
  const auto read = [&] { return read_keyed(item, object, stored, in); };
  return object != nullptr && (item.kind() == Kind::shared ? in.nested(read) : read());
}

// Format 1.0 stores a struct, a variant and a duration alike, as an object. Today's type says which to take it for.
Form form_of_object(const TypeInfo& type, const ValueReader& in) {
  const TypeData& data = type.data();
  if (data.kind == Kind::keyed || data.list.map) return Form::object;
  Cursor shape = in.shape;
  const auto number = static_cast<std::size_t>(shape.varint(in.keys.size()));
  if (number == 0) return data.kind == Kind::duration ? Form::duration : Form::object;
  const std::string_view key = in.keys[number - 1];
  switch (data.kind) {
    case Kind::structure: {
      const bool names_type = key == data.name && find_field(data.fields, key) == nullptr;
      return names_type && Outline::of_value(in, tag::object, 1).keys.size() == 1 ? Form::alternative : Form::object;
    }
    case Kind::duration: return key.starts_with("duration<") ? Form::alternative : Form::duration;
    case Kind::optional:
    case Kind::shared: return key == "monostate" && takes_null(type) ? Form::alternative : Form::object;
    case Kind::variant: {
      const bool named =
          find_unchanged(type, key, {}) || find_alternative(type, {key, {}, false, [] { return Outline(); }});
      return named ? Form::alternative : Form::object;
    }
    default: return is_alternative_of(type, {key, {}, false, {}}) ? Form::alternative : Form::object;
  }
}

}  // namespace

Form form_of(const ValueReader& in, Kind stored) {
  if (stored == tag::null) return Form::null;
  if (stored <= Kind::f64 || stored == tag::decimal) return Form::number;
  if (stored == tag::object) return is_alternative_hint(in.hint) ? Form::alternative : Form::object;
  if (is_list(stored)) {
    Cursor shape = in.shape;
    const bool empty = shape.varint() == 0 && stored == tag::list;
    return !empty && is_unit(static_cast<Kind>(shape.varint(0x7F))) ? Form::units : Form::items;
  }
  if (stored == Kind::entity) return Form::entity;
  if (stored == Kind::shared) return Form::shared;
  return stored == Kind::string ? Form::string : Form::other;
}

bool ListHead::take(ValueReader& in, Kind list_tag) {
  const std::uint64_t stored = in.shape.varint();
  if (list_tag == Kind::string) {
    if (!in.check_string(stored)) return false;
    packed = Kind::u8;
  } else {
    packed = list_tag == tag::packed ? static_cast<Kind>(in.shape.varint(0x7F)) : tag::null;
  }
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
  if (stored == data.kind && stored <= Kind::entity && data.proxy.save == nullptr)
    return read_keyed_scalar(stored, value, stored, in);
  // These run user code, or move their items.
  if (in.waiting != nullptr && (data.proxy.save != nullptr || data.serialize != nullptr ||
                                data.list.insert != nullptr || data.list.finish != nullptr)) {
    return in.waiting->read(type, value, stored, in);
  }
  return read_now(type, value, stored, in);
}

bool read_now(const TypeInfo& type, void* value, Kind stored, ValueReader& in) {
  const TypeData& data = type.data();
  auto* const bytes = static_cast<std::byte*>(value);
  if (data.proxy.save != nullptr) {
    return read_stand_in(type, value, in,
                         [&](void* stand_in) { return read_keyed(data.item.get(), stand_in, stored, in); });
  }
  Form form = form_of(in, stored);
  if (form == Form::object) form = form_of_object(type, in);
  // A list with no items does not say what they would have been.
  if (stored == tag::list && data.kind == Kind::string && Cursor(in.shape).varint() == 0) form = Form::units;
  switch (route_of(form, type)) {
    case Route::null: return read_null(type, value, in) && in.intact();
    case Route::scalar: return read_keyed_scalar(data.kind, value, stored, in);
    case Route::enumerator: return read_enumerator(type, value, stored, in);
    case Route::text: return read_any_text(type, value, stored, in);
    case Route::items: return read_sequence(type, bytes, stored, in);
    case Route::first_item: return read_keyed_scalar(Kind::u64, value, stored, in);
    case Route::fields: return in.nested([&] { return read_fields(data, bytes, in); });
    case Route::members:
      return in.pointers_only ? skip_keyed(in, stored) : in.nested([&] { return read_members(type, value, in); });
    case Route::entries: return in.nested([&] { return read_object_as_map(type, value, in); });
    case Route::derived: return in.nested([&] { return read_derived(type, value, in); });
    case Route::duration:
      return read_single(type, in, [&](std::string_view unit) {
        return read_duration(data.fields[0], unit, value, take_tag(in), in);
      });
    case Route::pointer: {
      const auto number = in.side.get<std::uint32_t>();
      return in.intact() && assign_shared(type, value, number, in);
    }
    case Route::own: return read_owned(type, value, stored, in);
    case Route::wrap: return read_optional(data, value, stored, in);
    case Route::choose: return read_alternative(type, value, in);
    case Route::pick: return read_picked(type, value, stored, in);
    case Route::unwrap: return unwrap_alternative(type, value, in);
    case Route::present:
    case Route::none: break;
  }
  if (data.kind <= Kind::entity && is_imported_scalar(data.kind, stored, in))
    return read_imported_scalar(data.kind, value, stored, in);
  return stored == tag::null && is_loading(in) ? keep_default(in) : wrong_kind(in, stored, type.name());
}

}  // namespace ecsnap::detail
