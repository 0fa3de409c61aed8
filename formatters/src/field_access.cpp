// Reading and setting a field by its path. A path is followed in memory as far as it can be; the rest, inside a set,
// a map, a keyed value or a stand-in, is changed in a `Value` that is then read back.
#include <algorithm>

#include "ecsnap/core/field_path.hpp"
#include "ecsnap/formatters/detail/shared.hpp"
#include "ecsnap/formatters/detail/values.hpp"
#include "keyed.hpp"
#include "scratch_writer.hpp"

namespace ecsnap::detail {
namespace {

using Steps = std::span<const FieldPath::Step>;

/// The type of a part, as `Value` shows the whole. The type is null where the description does not say.
struct Part {
  const TypeInfo* type = nullptr;
  bool read_only = false;
};

Part part_of(const TypeInfo* type, std::string_view step) {
  while (type != nullptr && type->kind() == Kind::optional && type->item()->kind() != Kind::optional)
    type = type->item();
  if (type == nullptr) return {};
  if (type->data().proxy.save != nullptr) return part_of(&type->data().item.get(), step);
  if (type->kind() == Kind::variant) {
    const auto names = type->alternative_names();
    const auto found = std::ranges::find(names, step);
    return found == names.end() ? Part{} : Part{&type->fields()[found - names.begin()].type()};
  }
  if (const Field* field = type->field(step)) return {&field->type(), field->read_only};
  return {type->kind() >= Kind::array && type->kind() <= Kind::optional ? type->item() : nullptr};
}

template <class Visit>
void each_part(const Value& value, Visit visit) {
  if (const Value::Object* members = value.object()) {
    for (const auto& [key, member] : *members) visit(key, member);
  } else if (const Value::List* items = value.list()) {
    for (std::size_t i = 0; i < items->size(); ++i) visit(concat(i), (*items)[i]);
  }
}

bool changes_read_only(const TypeInfo* type, const Value& before, const Value& after) {
  bool changes = false;
  each_part(after, [&](const std::string& step, const Value& next) {
    const Part part = part_of(type, step);
    const Value* old = before.find(step);
    if (old != nullptr && part.type != nullptr)
      changes |= part.read_only ? *old != next : changes_read_only(part.type, *old, next);
  });
  return changes;
}

class Access {
 public:
  Access(const ComponentTable& components, const Context& context)
      : around_{.budget = budget_,
                .components = &components,
                .context = context,
                .shared_out = &pointers_,
                .shared_in = &pointers_} {}

  struct Place {
    const TypeInfo* type;
    std::byte* value;
    Steps rest;
    bool read_only = false;
  };

  Place follow(const TypeInfo& type, const void* value, Steps steps) {
    Place place{&type, static_cast<std::byte*>(const_cast<void*>(value)), steps};
    while (!place.rest.empty() && place.type->data().proxy.save == nullptr && step_into(place)) {
    }
    return place;
  }

  Result<Value> get(const Place& place) {
    ValueWriter tokens(around_);
    tokens.scratch = true;
    if (!write_keyed(*place.type, place.value, tokens)) return failure(tokens.take_error());
    ValueReader in(around_);
    in.begin(tokens);
    Value value;
    if (!read_value(in, take_tag(in), value)) return failure(in.take_error());
    return value;
  }

  Result<void> put(const TypeInfo& type, void* target, const Value& value) {
    ValueWriter tokens(around_);
    if (!write_value(value, tokens)) return failure(tokens.take_error());
    ValueReader in(around_);
    in.begin(tokens);
    if (!read_keyed(type, target, take_tag(in), in)) return failure(in.take_error());
    if (!in.skipped.empty()) return fail(ErrorCode::invalid_argument, "there is no field ", quote(*in.skipped.begin()));
    return {};
  }

 private:
  bool step_into(Place& place) {
    const TypeData& data = place.type->data();
    const std::string_view step = place.rest.front().name;
    const auto move_to = [&](const TypeInfo& type, void* value, std::size_t steps_taken) {
      place = {&type, static_cast<std::byte*>(value), place.rest.subspan(steps_taken), place.read_only};
      return true;
    };
    const std::size_t index = place.rest.front().index().value_or(SIZE_MAX);
    if (data.kind == Kind::array && index < data.count) {
      return move_to(data.item.get(), place.value + index * data.item.get().size(), 1);
    }
    // A heap is read back whole, so that it is put in order again.
    if (data.kind == Kind::list && data.list.data != nullptr && data.list.finish == nullptr &&
        index < data.list.size(place.value)) {
      return move_to(data.item.get(),
                     static_cast<std::byte*>(data.list.data(place.value)) + index * data.item.get().size(), 1);
    }
    if (data.kind == Kind::optional && data.choice.index(place.value) == 1 &&
        data.item.get().kind() != Kind::optional) {
      return move_to(data.item.get(), data.choice.get(place.value), 0);
    }
    if (void* pointee = data.pointer.get == nullptr ? nullptr : data.pointer.get(place.value)) {
      ValueStream errors(around_);
      Pointee found;
      if (!find_pointee(data, pointee, errors, found) || (!found.id.empty() && found.id != step)) return false;
      return move_to(*found.type, found.object, found.id.empty() ? 0 : 1);
    }
    const Field* field = data.kind == Kind::variant ? nullptr : place.type->field(step);
    if (field == nullptr) return false;
    place.read_only |= field->read_only;
    return move_to(field->type(), place.value + field->offset, 1);
  }

  Budget budget_{Limits{}};
  LocalPointers pointers_;
  CodecContext around_;
};

Result<Value> value_at(const Value& whole, Steps steps) {
  const Value* value = &whole;
  for (const FieldPath::Step& step : steps) {
    value = value->find(step.name);
    if (value == nullptr) return fail(ErrorCode::invalid_argument, "there is no field or item ", quote(step.name));
  }
  return *value;
}

void visit_leaves(const Part& whole, const Value& value, FieldPath& path, const LeafVisitor& visit) {
  std::size_t parts = 0;
  each_part(value, [&](const std::string& step, const Value& next) {
    const Part part = part_of(whole.type, step);
    if (value.list() != nullptr) {
      path.push_item(parts);
    } else {
      path.push_name(step);
    }
    ++parts;
    visit_leaves({part.type, whole.read_only || part.read_only}, next, path, visit);
    path.pop();
  });
  if (parts == 0) visit(detail::barely_quoted(path), whole.type, whole.read_only, value);
}

}  // namespace

Result<Value> get_field(const TypeInfo& type, const void* value, std::string_view path,
                        const ComponentTable& components, const Context& context) {
  ECSNAP_TRY_VALUE(parsed, FieldPath::parse(path));
  Access access(components, context);
  const Access::Place place = access.follow(type, value, parsed.steps());
  ECSNAP_TRY_VALUE(whole, access.get(place));
  return value_at(whole, place.rest);
}

Result<void> set_field(const TypeInfo& type, void* value, std::string_view path, const Value& new_value,
                       const ComponentTable& components, const Context& context) {
  ECSNAP_TRY_VALUE(parsed, FieldPath::parse(path));
  Access access(components, context);
  const Access::Place place = access.follow(type, value, parsed.steps());
  ECSNAP_TRY_VALUE(before, access.get(place));
  ECSNAP_TRY(value_at(before, place.rest));
  Value after = before;
  const Value* target = &after;
  Part part{place.type, place.read_only};
  for (const FieldPath::Step& step : place.rest) {
    target = target->find(step.name);
    if (!part.read_only) part = part_of(part.type, step.name);
  }
  *const_cast<Value*>(target) = new_value;
  if (part.read_only || changes_read_only(place.type, before, after))
    return fail(ErrorCode::invalid_argument, "it is read-only");

  if (Box trial = place.type->make()) ECSNAP_TRY(access.put(*place.type, trial.data(), after));
  auto done = access.put(*place.type, place.value, after);
  if (!done) (void)access.put(*place.type, place.value, before);
  return done;
}

void each_leaf(const TypeInfo& type, const Value& value, const LeafVisitor& visit) {
  FieldPath path;
  visit_leaves({&type}, value, path, visit);
}

}  // namespace ecsnap::detail
