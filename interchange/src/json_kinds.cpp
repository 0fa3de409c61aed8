#include "json_kinds.hpp"

#include "ecsnap/core/detail/tags.hpp"
#include "json_fields.hpp"
#include "json_numbers.hpp"

namespace ecsnap::detail {
namespace {

// A scalar's wrapper holds the scalar, and that of a packed list holds the list.
Kind wrapper_kind(const Json& value) {
  return value.type == Json::Type::object && value.items.size() == 1 ? wrapped_kind(value.items[0].key) : tag::null;
}

bool is_marked(const Json& value) {
  return !value.items.empty() && value.items[0].key.starts_with('$') && !value.items[0].key.starts_with("$$") &&
         !value.items[0].key.starts_with("$hex:");
}

void take_out_of_wrapper(Json& value) {
  Json inner = std::move(value.items[0]);
  inner.key = std::move(value.key);
  value = std::move(inner);
}

}  // namespace

void UsualKinds::learn(const Json& value) {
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
}

void UsualKinds::unwrap(Json& value) const {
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

void UsualKinds::wrap(Json& value) const {
  const bool list = value.type == Json::Type::array;
  if (list ? form_ == Form::packed : form_ == Form::number && value.type == Json::Type::number) {
    Json wrapper{Json::Type::object, {}, {}, std::move(value.key), value.line};
    wrapper.add(concat("$", name_in_json(kind_)), std::move(value));
    value = std::move(wrapper);
  } else if (form_ == (list ? Form::list : Form::object) && !is_marked(value)) {
    for (Json& item : value.items)
      if (const auto part = parts_.find(item.key); part != parts_.end()) part->second.wrap(item);
  }
}

Json UsualKinds::to_json() const {
  if (form_ == Form::number || form_ == Form::packed)
    return Json::string(concat(name_in_json(kind_), form_ == Form::packed ? "[]" : ""));
  Json kinds = form_ == Form::list ? Json::array() : Json::object();
  for (const auto& [key, part] : parts_)
    if (Json inner = part.to_json(); inner.type != Json::Type::null) kinds.add(key, std::move(inner));
  return kinds.items.empty() ? Json() : kinds;
}

Result<void> UsualKinds::read(const Json& kinds) {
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
