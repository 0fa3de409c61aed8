#include "json_kinds.hpp"

#include "ecsnap/core/detail/tags.hpp"
#include "folded_list.hpp"
#include "json_fields.hpp"
#include "json_hints.hpp"
#include "json_numbers.hpp"

namespace ecsnap::detail {
namespace {

// A usual hint is copied to every value that has none, which for a long one would take far more memory than the text.
constexpr std::size_t longest_usual_hint = 128;

// A scalar's wrapper holds the scalar, and that of a packed list holds the list.
Kind wrapper_kind(const Json& value) {
  return value.type == Json::Type::object && value.items.size() == 1 ? wrapped_kind(value.items[0].key) : tag::null;
}

bool is_list(const Json& value) {
  return (wrapper_kind(value) != tag::null ? value.items[0] : value).type == Json::Type::array;
}

bool has_one_member(const Json& value) {
  return value.type == Json::Type::object && value.items.size() == 1 && !is_marked(value);
}

}  // namespace

void UsualKinds::Agreed::learn(std::string_view one) {
  if (!std::exchange(seen, true)) text = one;
  if (text != one || one.size() > longest_usual_hint) text.clear();
}

const UsualKinds& UsualKinds::part(Form whole, std::string_view key) const noexcept {
  static const UsualKinds none;
  const auto found = form_ == whole ? parts_.find(key) : parts_.end();
  return found == parts_.end() ? none : found->second;
}

bool UsualKinds::implies(Kind kind, std::string_view number) const {
  if (number.starts_with('"')) return false;
  Decimal unused;
  return kind == (form_ == Form::number ? kind_ : natural_kind(number, unused));
}

std::string_view UsualKinds::usual_hint(const Json& value) const {
  if (is_list(value)) return list_hint_.text;
  return has_one_member(value) ? member(value.items[0].key).alternative_hint() : std::string_view();
}

void UsualKinds::wrap(Json& value) const {
  if (form_ == Form::unseen && text_key_.text.empty() && list_hint_.text.empty()) return;
  if (is_hinted(value)) return wrap_kinds(value.items[0]);
  const std::string_view usual = usual_hint(value);
  wrap_kinds(value);
  if (!usual.empty()) put_in_wrapper(value, hint_key(usual));
}

void UsualKinds::wrap_kinds(Json& value) const {
  const bool list = value.type == Json::Type::array;
  if (value.type == Json::Type::string && !text_key_.text.empty()) {
    put_in_wrapper(value, text_key_.text);
  } else if (list ? form_ == Form::packed : form_ == Form::number && value.type == Json::Type::number) {
    put_in_wrapper(value, concat("$", name_in_json(kind_)));
  } else if (form_ == (list ? Form::list : Form::object) && !is_marked(value)) {
    if (value.folded) value.folded->prepare = [&inner = items()](Json& item) { inner.wrap(item); };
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
  if (const Json* encoding = detail::member(kinds, "$text")) {
    text_key_.text = concat("$", encoding->text);
    if (text_unit(text_key_.text) == tag::null) return must_be(*encoding, "'utf8', 'utf16' or 'utf32'");
  }
  ECSNAP_TRY_VALUE(list, text_in(detail::member(kinds, "$list")));
  ECSNAP_TRY_VALUE(alternative, text_in(detail::member(kinds, "$alternative")));
  if (std::max(list.size(), alternative.size()) > longest_usual_hint)
    return refuse(kinds, "a hint of more than ", longest_usual_hint, " bytes must be given with each value");
  list_hint_.text = std::move(list);
  alternative_hint_.text = std::move(alternative);
  const Json* rest = detail::member(kinds, "$kinds");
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
