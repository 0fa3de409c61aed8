// The half of UsualKinds that goes through stored rows. It sorts each value by the JSON that the exact style prints for
// it, since that JSON is all that a reader will have to go by.
#include "json_kinds.hpp"
#include "json_numbers.hpp"
#include "json_walk.hpp"

namespace ecsnap::detail {

class UsualKinds::Learner {
 public:
  Learner(const EntityTable& entities, Budget& budget) noexcept : walk(budget), entities_(entities) {}

  bool learn(ValueCursor& at, UsualKinds& kinds) {
    const ValueView& value = at.value();
    const std::string_view hint = has_hint_wrapper(value) ? value.hint() : std::string_view();
    if (is_text(value)) {
      shape_told_all = false;
      const bool is_string = string_of_text(value, walk.limits()).has_value();
      if (is_string) kinds.text_key_.learn(value.is_keyed() ? text_key(value.scalar_kind().value_or(Kind::u8)) : "");
      if (is_string || value.is_keyed()) return true;
    }
    switch (value.kind()) {
      case Kind::optional: return learn_optional(at, kinds);
      case Kind::structure:
      case Kind::duration:
      case Kind::variant: return !take_form(kinds, Form::object) || learn_members(at, hint, kinds);
      case Kind::tuple:
      case Kind::array:
      case Kind::list: return learn_list(at, hint, kinds);
      default: return learn_single(value, kinds);
    }
  }

  JsonWalk walk;
  /// Cleared if another row of the last one's shape could teach more, by the values that it has.
  bool shape_told_all = false;

 private:
  /// Gives whether the place has this form. What has no wrapper must never be given one.
  static bool take_form(UsualKinds& kinds, Form form, Kind kind = {}) {
    const Form known = kinds.form_;
    if (known == Form::unseen || (known == Form::number && form == Form::bare) ||
        (known == Form::packed && form == Form::list)) {
      kinds.form_ = form;
      kinds.kind_ = kind;
    }
    return kinds.form_ == form;
  }

  static bool may_print_as_string(Kind kind) noexcept {
    return kind == Kind::f32 || kind == Kind::f64 || kind == Kind::entity || kind == Kind::enumeration;
  }
  static bool is_number_like(Kind kind) noexcept {
    return kind != Kind::boolean && kind != Kind::string && kind != Kind::opaque;
  }

  /// Null if there is no memory for it.
  UsualKinds* place_of(UsualKinds& kinds, std::string_view key) {
    if (const auto known = kinds.parts_.find(key); known != kinds.parts_.end()) return &known->second;
    if (!walk.charge(Cost::memory_bytes, memory_cost::key + sizeof(UsualKinds) + key.size())) return nullptr;
    return &kinds.parts_[std::string(key)];
  }

  bool learn_single(const ValueView& value, UsualKinds& kinds) {
    const Kind kind = value.kind();
    bool is_string = false;
    bool is_bare = false;
    if (kind == Kind::string) {
      is_string = is_utf8(text_of(value.bytes()));
    } else if (const std::optional<ValueView::Decimal> decimal = value.decimal()) {
      is_bare = kinds.form_ != Form::bare && decimal_text({decimal->digits, decimal->exponent}).has_value();
    } else if (value.is_keyed()) {
      if (is_number(kind)) take_form(kinds, Form::number, kind);
    } else if (kind == Kind::enumeration) {
      const Schema::Enumerator* named = value.enumerator();
      if (!walk.charge(Cost::elements, value.node().enumerators.size() / 64)) return false;
      is_bare = named == nullptr;
      is_string = named != nullptr && is_utf8(named->name);
    } else if (const std::optional<Entity> entity = value.as<Entity>()) {
      is_bare = entities_.alive(*entity);
      is_string = !is_bare && *entity != Entity{};
    } else if (is_number(kind) || kind == Kind::shared) {
      is_bare = is_finite(kind, value.bytes().data());
      is_string = !is_bare;
    }
    if (is_string) kinds.text_key_.learn({});
    if (is_bare) take_form(kinds, Form::bare);
    const bool may_be_string = kind == Kind::string || (!value.is_keyed() && may_print_as_string(kind));
    const bool may_be_bare = value.is_keyed() ? kind == Kind::keyed && !value.is_null() : is_number_like(kind);
    if (may_be_string && !(kinds.text_key_.seen && kinds.text_key_.text.empty())) shape_told_all = false;
    if (may_be_bare && (kinds.form_ == Form::unseen || kinds.form_ == Form::number)) shape_told_all = false;
    return true;
  }

  bool learn_optional(ValueCursor& at, UsualKinds& kinds) {
    if (at.value().is_null()) return true;
    shape_told_all = false;
    if (walk.is_listed(at.value())) return learn_list(at, {}, kinds);
    return walk.each_part(at, [&](ValueCursor& held) { return learn(held, kinds); });
  }

  bool learn_list(ValueCursor& at, std::string_view hint, UsualKinds& kinds) {
    const ValueView& value = at.value();
    kinds.list_hint_.learn(hint);
    if (value.is_keyed() && value.kind() == Kind::array) {
      const Kind item = value.scalar_kind().value_or(Kind::u8);
      if (is_number(item)) take_form(kinds, Form::packed, item);
      return true;
    }
    if (!take_form(kinds, Form::list) || value.size() == 0) return true;
    UsualKinds* items = place_of(kinds, {});
    return items != nullptr && walk.each_part(at, [&](ValueCursor& item) { return learn(item, *items); });
  }

  bool learn_members(ValueCursor& at, std::string_view hint, UsualKinds& kinds) {
    UsualKinds* only = nullptr;
    const bool whole = walk.each_part(at, [&](ValueCursor& member) {
      UsualKinds* place = place_of(kinds, EscapedKey(member.name()));
      only = member.index() == 0 ? place : nullptr;
      return place != nullptr && learn(member, *place);
    });
    if (whole && only != nullptr) only->alternative_hint_.learn(hint);
    return whole;
  }

  const EntityTable& entities_;
};

Result<void> UsualKinds::learn(const IndexedPool& rows, std::size_t first, std::size_t end, const EntityTable& entities,
                               Budget& budget) {
  Learner learner(entities, budget);
  ValueBytes last;
  for (std::size_t row = first; row < end; ++row) {
    const ValueBytes stored = rows.bytes(row);
    const bool same_shape = stored.keys.data() == last.keys.data() && text_of(stored.shape) == text_of(last.shape);
    if (same_shape && learner.shape_told_all) continue;
    last = stored;
    learner.shape_told_all = true;
    if (ValueCursor at(rows.value(row)); !learner.learn(at, *this)) return failure(learner.walk.take_error());
  }
  return {};
}

}  // namespace ecsnap::detail
