#include "json_kinds.hpp"

#include "ecsnap/core/detail/tags.hpp"
#include "ecsnap/interchange/detail/json_hints.hpp"
#include "json_fields.hpp"
#include "json_numbers.hpp"

namespace ecsnap::detail {
namespace {

// A usual hint is copied to every value that has none, which for a long one would take far more memory than the text.
constexpr std::size_t longest_usual_hint = 128;

// A scalar's wrapper holds the scalar, and that of a packed list holds the list.
Kind wrapper_kind(const Json& value) {
  return value.type == Json::Type::object && value.items.size() == 1 ? wrapped_kind(value.items[0].key) : tag::null;
}

bool is_marked(const Json& value) {
  return !value.items.empty() && value.items[0].key.starts_with('$') && !value.items[0].key.starts_with("$$") &&
         !value.items[0].key.starts_with("$hex:");
}

bool is_list(const Json& value) {
  return (wrapper_kind(value) != tag::null ? value.items[0] : value).type == Json::Type::array;
}

bool has_one_member(const Json& value) {
  return value.type == Json::Type::object && value.items.size() == 1 && !is_marked(value);
}

// Text that is not valid Unicode is a list of numbers, which always keeps its wrapper.
bool is_wrapped_text(const Json& value) {
  return value.items.size() == 1 && value.items[0].type == Json::Type::string &&
         text_unit(value.items[0].key) != tag::null;
}

void take_out_of_wrapper(Json& value) {
  Json inner = std::move(value.items[0]);
  inner.key = std::move(value.key);
  value = std::move(inner);
}

}  // namespace

void UsualKinds::Agreed::learn(std::string_view one) {
  if (!std::exchange(seen, true)) text = one;
  if (text != one || one.size() > longest_usual_hint) text.clear();
}

void UsualKinds::learn(const Json& whole) {
  const Json& value = under_hint(whole);
  if (value.type == Json::Type::string) text_key_.learn({});
  if (is_wrapped_text(value)) text_key_.learn(value.items[0].key);
  if (is_list(value)) list_hint_.learn(hint_of(whole));

  const Kind kind = wrapper_kind(value);
  const bool packed = kind != tag::null && value.items[0].type == Json::Type::array;
  const Form form = is_number(kind)                                         ? (packed ? Form::packed : Form::number)
                    : value.type == Json::Type::number                      ? Form::bare
                    : value.type == Json::Type::array                       ? Form::list
                    : value.type == Json::Type::object && !is_marked(value) ? Form::object
                                                                            : Form::unseen;
  // What has no wrapper must never be given one.
  if (form_ == Form::unseen || (form_ == Form::number && form == Form::bare) ||
      (form_ == Form::packed && form == Form::list)) {
    form_ = form;
    kind_ = kind;
  }
  if (form != form_ || form < Form::list) return;
  for (const Json& item : value.items) parts_[item.key].learn(item);
  if (has_one_member(value)) parts_[value.items[0].key].alternative_hint_.learn(hint_of(whole));
}

std::string_view UsualKinds::usual_hint(const Json& value) const {
  if (is_list(value)) return list_hint_.text;
  const auto part = has_one_member(value) && form_ == Form::object ? parts_.find(value.items[0].key) : parts_.end();
  return part == parts_.end() ? std::string_view() : part->second.alternative_hint_.text;
}

void UsualKinds::unwrap(Json& value) const {
  if (!is_hinted(value)) return unwrap_kinds(value);
  const std::string_view usual = usual_hint(value.items[0]);
  unwrap_kinds(value.items[0]);
  if (!usual.empty() && usual == hint_of(value)) take_out_of_wrapper(value);
}

void UsualKinds::wrap(Json& value) const {
  if (is_hinted(value)) return wrap_kinds(value.items[0]);
  const std::string_view usual = usual_hint(value);
  wrap_kinds(value);
  if (!usual.empty()) put_in_wrapper(value, hint_key(usual));
}

void UsualKinds::unwrap_kinds(Json& value) const {
  if (is_wrapped_text(value) && value.items[0].key == text_key_.text) return take_out_of_wrapper(value);
  if (const Kind kind = wrapper_kind(value); is_number(kind)) {
    const Json& inner = value.items[0];
    Decimal unused;
    const bool usual = inner.type == Json::Type::array ? form_ == Form::packed && kind == kind_
                       : form_ == Form::number
                           ? inner.type == Json::Type::number && kind == kind_
                           : inner.type == Json::Type::number && natural_kind(inner.text, unused) == kind;
    if (usual) take_out_of_wrapper(value);
    return;
  }
  if (is_marked(value)) return;
  static const UsualKinds none;
  const bool known = form_ == (value.type == Json::Type::array ? Form::list : Form::object);
  for (Json& item : value.items) {
    const auto part = known ? parts_.find(item.key) : parts_.end();
    (part == parts_.end() ? none : part->second).unwrap(item);
  }
}

void UsualKinds::wrap_kinds(Json& value) const {
  const bool list = value.type == Json::Type::array;
  if (value.type == Json::Type::string && !text_key_.text.empty()) {
    put_in_wrapper(value, text_key_.text);
  } else if (list ? form_ == Form::packed : form_ == Form::number && value.type == Json::Type::number) {
    put_in_wrapper(value, concat("$", name_in_json(kind_)));
  } else if (form_ == (list ? Form::list : Form::object) && !is_marked(value)) {
    for (Json& item : value.items)
      if (const auto part = parts_.find(item.key); part != parts_.end()) part->second.wrap(item);
  }
}

Json UsualKinds::to_json() const {
  Json kinds = kinds_to_json();
  Json hints = Json::object();
  if (!text_key_.text.empty()) hints.add("$text", Json::string(text_key_.text.substr(1)));
  if (!list_hint_.text.empty()) hints.add("$list", Json::string(list_hint_.text));
  if (!alternative_hint_.text.empty()) hints.add("$alternative", Json::string(alternative_hint_.text));
  if (hints.items.empty()) return kinds;
  if (kinds.type != Json::Type::null) hints.add("$kinds", std::move(kinds));
  return hints;
}

Json UsualKinds::kinds_to_json() const {
  if (form_ == Form::number || form_ == Form::packed)
    return Json::string(concat(name_in_json(kind_), form_ == Form::packed ? "[]" : ""));
  Json kinds = form_ == Form::list ? Json::array() : Json::object();
  for (const auto& [key, part] : parts_)
    if (Json inner = part.to_json(); inner.type != Json::Type::null) kinds.add(key, std::move(inner));
  return kinds.items.empty() ? Json() : kinds;
}

Result<void> UsualKinds::read_with_hints(const Json& kinds) {
  ECSNAP_TRY(check_members(kinds, {"$text", "$list", "$alternative", "$kinds"}));
  if (const Json* encoding = member(kinds, "$text")) {
    text_key_.text = concat("$", encoding->text);
    if (text_unit(text_key_.text) == tag::null) return must_be(*encoding, "'utf8', 'utf16' or 'utf32'");
  }
  ECSNAP_TRY_VALUE(list, text_in(member(kinds, "$list")));
  ECSNAP_TRY_VALUE(alternative, text_in(member(kinds, "$alternative")));
  if (std::max(list.size(), alternative.size()) > longest_usual_hint)
    return refuse(kinds, "a hint of more than ", longest_usual_hint, " bytes must be given with each value");
  list_hint_.text = std::move(list);
  alternative_hint_.text = std::move(alternative);
  const Json* rest = member(kinds, "$kinds");
  return rest == nullptr ? Result<void>() : read(*rest);
}

Result<void> UsualKinds::read(const Json& kinds) {
  if (is_marked(kinds)) return read_with_hints(kinds);
  if (kinds.type == Json::Type::object || (kinds.type == Json::Type::array && kinds.items.size() == 1)) {
    form_ = kinds.type == Json::Type::object ? Form::object : Form::list;
    for (const Json& item : kinds.items) ECSNAP_TRY(parts_[item.key].read(item));
    return {};
  }
  const std::string_view name = kinds.text;
  form_ = name.ends_with("[]") ? Form::packed : Form::number;
  kind_ = kind_named(name.substr(0, name.size() - (form_ == Form::packed ? 2 : 0)));
  if (is_number(kind_)) return {};
  return must_be(kinds, "a kind of number, such as 'i32' or 'f32[]'");
}

}  // namespace ecsnap::detail
