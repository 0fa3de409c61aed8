#include "conversions.hpp"

#include <algorithm>

#include "ecsnap/core/detail/hints.hpp"
#include "ecsnap/core/detail/parse.hpp"
#include "ecsnap/formatters/describe.hpp"
#include "items.hpp"
#include "keyed.hpp"
#include "scratch_writer.hpp"

namespace ecsnap::detail {
namespace {

/// What today's type is.
enum class Target : std::uint8_t {
  number,
  word,   // A bitset of one word,
  words,  // and of more.
  entity,
  enumeration,
  string,
  text,   // Any other string type.
  bytes,  // A sequence of one-byte numbers.
  sequence,
  map,
  structure,
  serialized,
  derived,
  duration,
  shared,
  weak,
  optional,
  variant,
};

struct Conversion {
  Form from;
  Target to;
  Route route;
};

// Beside these, anything goes into an optional, a variant or a shared pointer, and comes out of one: see `route_of`.
constexpr Conversion conversions[] = {
    {Form::number, Target::number, Route::scalar},
    {Form::number, Target::word, Route::scalar},
    {Form::number, Target::words, Route::first_item},
    {Form::number, Target::enumeration, Route::enumerator},
    {Form::entity, Target::entity, Route::scalar},

    {Form::enumerator, Target::enumeration, Route::enumerator},
    {Form::enumerator, Target::number, Route::scalar},
    {Form::enumerator, Target::string, Route::text},
    {Form::enumerator, Target::text, Route::text},

    {Form::string, Target::string, Route::text},
    {Form::string, Target::text, Route::text},
    {Form::string, Target::bytes, Route::items},
    {Form::string, Target::enumeration, Route::enumerator},

    {Form::units, Target::string, Route::text},
    {Form::units, Target::text, Route::text},
    {Form::units, Target::bytes, Route::items},
    {Form::units, Target::sequence, Route::items},
    {Form::units, Target::words, Route::items},

    {Form::items, Target::text, Route::items},
    {Form::items, Target::bytes, Route::items},
    {Form::items, Target::sequence, Route::items},
    {Form::items, Target::map, Route::items},
    {Form::items, Target::word, Route::items},
    {Form::items, Target::words, Route::items},

    {Form::object, Target::structure, Route::fields},
    {Form::object, Target::serialized, Route::members},
    {Form::object, Target::map, Route::entries},
    {Form::object, Target::derived, Route::derived},
    {Form::duration, Target::duration, Route::duration},
};

constexpr auto routes = [] {
  std::array<std::array<Route, static_cast<std::size_t>(Target::variant) + 1>,
             static_cast<std::size_t>(Form::alternative) + 1>
      table{};
  for (const auto [from, to, route] : conversions)
    table[static_cast<std::size_t>(from)][static_cast<std::size_t>(to)] = route;
  return table;
}();

Target sequence_target(const TypeData& data) {
  if (data.list.map) return Target::map;
  if (!data.hint.empty() && is_text(data)) return Target::text;
  if (data.kind == Kind::array && !data.hint.empty()) return Target::words;
  const Kind item = data.item ? data.item.get().kind() : Kind::tuple;
  return item == Kind::u8 || item == Kind::i8 ? Target::bytes : Target::sequence;
}

Target target_of(const TypeData& data) {
  switch (data.kind) {
    case Kind::entity: return Target::entity;
    case Kind::shared: return data.pointer.weak ? Target::weak : Target::shared;
    case Kind::string: return Target::string;
    case Kind::enumeration: return Target::enumeration;
    case Kind::structure: return Target::structure;
    case Kind::duration: return Target::duration;
    case Kind::tuple:
    case Kind::array:
    case Kind::list: return sequence_target(data);
    case Kind::optional: return Target::optional;
    case Kind::variant: return Target::variant;
    case Kind::keyed: return data.serialize != nullptr ? Target::serialized : Target::derived;
    default: return data.hint.empty() ? Target::number : Target::word;
  }
}

bool holds_variant(const TypeInfo& type) {
  const TypeInfo* held = &type;
  // A stand-in may be an optional of its own original.
  for (int levels = 0; levels < 8 && (held->kind() == Kind::optional || held->kind() == Kind::shared); ++levels) {
    if (held->item() == nullptr) return false;
    held = held->item();
  }
  return held->kind() == Kind::variant;
}

bool is_pointer(const Field& alternative) { return alternative.type().kind() == Kind::shared; }

std::optional<std::size_t> null_alternative(const TypeInfo& variant) {
  const std::span<const Field> all = variant.fields();
  auto found = std::ranges::find_if(all, [](const Field& one) { return one.type().data().name == "monostate"; });
  if (found == all.end()) {
    found = std::ranges::find_if(
        all, [](const Field& one) { return one.type().kind() != Kind::variant && takes_null(one.type()); });
  }
  return found == all.end() ? std::nullopt : std::optional(static_cast<std::size_t>(found - all.begin()));
}

bool is_blank(const Value& value) {
  if (const Value::List* items = value.list()) return std::ranges::all_of(*items, is_blank);
  if (const Value::Object* members = value.object())
    return std::ranges::all_of(*members, [](const auto& member) { return is_blank(member.second); });
  return value.is_null() || value == Value(false) || value == Value(0) || value == Value("") ||
         value == Value(Entity{}) || value == Value(Value::Shared{});
}

Value default_value_of(const TypeInfo& type, const CodecContext& around) {
  Value value;
  if (type.data().construct == nullptr) return value;
  ScratchWriter scratch(around, around.budget);
  ValueReader in(around);
  if (!with_default(type, [&](void* made) { return scratch.write(type, made); })) return value;
  in.begin(scratch.bytes);
  return read_value(in, take_tag(in), value) ? value : Value();
}

}  // namespace

Route route_of(Form stored, const TypeInfo& type) {
  const Target target = target_of(type.data());
  const Route direct = routes[static_cast<std::size_t>(stored)][static_cast<std::size_t>(target)];
  if (direct != Route::none || stored == Form::other) return direct;
  switch (stored) {
    case Form::null: return takes_null(type) ? Route::null : Route::none;
    case Form::optional: return target == Target::optional ? Route::present : Route::unwrap;
    case Form::shared:
      if (target == Target::variant && std::ranges::any_of(type.fields(), is_pointer)) return Route::pick;
      // An optional of a pointer holds the pointer, and any other type the object.
      return target == Target::optional && type.item()->kind() == Kind::shared ? Route::wrap : Route::pointer;
    case Form::alternative:
      if (target == Target::variant) return Route::choose;
      if (!holds_variant(type)) return Route::unwrap;
      break;
    default: break;
  }
  if (target == Target::optional) return Route::wrap;
  if (target == Target::variant) return Route::pick;
  return target == Target::shared && (type.data().item || stored == Form::object) ? Route::own : Route::none;
}

Form form_of(const Schema& schema, std::uint32_t index) {
  const Schema::Node& node = schema.node(index);
  switch (node.kind) {
    case Kind::entity: return Form::entity;
    case Kind::shared: return Form::shared;
    case Kind::string: return Form::string;
    case Kind::enumeration: return Form::enumerator;
    case Kind::structure: return Form::object;
    case Kind::duration: return Form::duration;
    case Kind::tuple: return Form::items;
    case Kind::array:
    case Kind::list: return is_unit(schema.node(node.members[0].node).kind) ? Form::units : Form::items;
    case Kind::optional: return Form::optional;
    case Kind::variant: return Form::alternative;
    case Kind::keyed:
    case Kind::opaque: return Form::other;
    default: return Form::number;
  }
}

const TypeInfo& stored_type(const TypeInfo& type) {
  return type.data().proxy.save != nullptr ? stored_type(type.data().item.get()) : type;
}

bool is_text(const TypeData& data) noexcept { return data.kind == Kind::string || data.hint == hint::text; }

bool widens(Kind from, Kind to) noexcept {
  const auto is_signed = [](Kind kind) { return (static_cast<int>(kind) - static_cast<int>(Kind::i8)) % 2 == 0; };
  if (from == to || from == Kind::boolean) return true;
  if (to == Kind::boolean || (!is_integer(from) && is_integer(to))) return false;
  return scalar_size(to) > scalar_size(from) && (!is_integer(to) || is_signed(to) || !is_signed(from));
}

const Schema::Enumerator* find_enumerator(const TypeData& data, std::string_view name) {
  for (const auto* names : {&data.enumerators, &data.former_enumerators})
    if (const auto found = std::ranges::find(*names, name, &Schema::Enumerator::name); found != names->end())
      return &*found;
  return nullptr;
}

void assign_enumeration(const TypeInfo& type, void* value, std::uint64_t number) noexcept {
  std::array<std::byte, 8> bytes{};
  store(bytes.data(), number);
  copy_scalar(value, bytes.data(), type.data().item.get().kind());
}

const Field* find_field(std::span<const Field> fields, std::string_view name) {
  auto found = std::ranges::find(fields, name, &Field::name);
  if (found == fields.end())
    found = std::ranges::find_if(fields, [&](const Field& one) { return std::ranges::count(one.formerly, name) != 0; });
  return found == fields.end() ? nullptr : &*found;
}

bool takes_null(const TypeInfo& type) {
  const TypeInfo& stored = stored_type(type);
  const TypeData& data = stored.data();
  if (data.kind == Kind::variant) return null_alternative(stored).has_value();
  return data.kind == Kind::optional || data.pointer.get != nullptr;
}

bool read_null(const TypeInfo& type, void* value, ValueReader& in) {
  const TypeData& data = type.data();
  if (!takes_null(type)) return in.fail(ErrorCode::incompatible, "it is empty, and so cannot become " + type.name());
  if (data.proxy.save != nullptr)
    return read_stand_in(type, value, in, [&](void* stand_in) { return read_null(data.item.get(), stand_in, in); });
  if (data.kind == Kind::variant) {
    const std::size_t index = null_alternative(type).value_or(0);
    void* const chosen = data.choice.emplace(value, index);
    return !takes_null(data.fields[index].type()) || read_null(data.fields[index].type(), chosen, in);
  }
  if (data.kind == Kind::optional) {
    data.choice.emplace(value, 0);
  } else if (data.pointer.own != nullptr) {
    data.pointer.own(value, nullptr);
  } else if (data.pointer.weak && in.reads_keys) {
    // Weak pointers that had expired were distinct keys all the same.
    data.pointer.share(value, std::make_shared<char>(), nullptr);
  } else {
    data.pointer.share(value, nullptr, nullptr);
  }
  return true;
}

Places::Places(const TypeInfo& type) : whole_(type), fields_(type.data().fields), count_(fields_.size()) {
  if (type.data().kind == Kind::tuple) return;
  const bool array = type.data().kind == Kind::array;
  item_ = array ? &type.data().item.get() : &type_info<std::uint64_t>();
  count_ = array ? type.data().count : 1;
}

bool Places::drop(Kind stored, ValueReader& in) {
  Value value;
  if (!read_value(in, stored, value)) return false;
  if (is_blank(value)) return true;
  if (!default_item_) default_item_ = item_ == nullptr ? Value() : default_value_of(*item_, in.around());
  return value == *default_item_ ||
         in.fail(ErrorCode::incompatible, concat("it holds ", shortened(value.text()), ", and ", whole_.name(),
                                                 " has no place for more than ", count_));
}

}  // namespace ecsnap::detail
