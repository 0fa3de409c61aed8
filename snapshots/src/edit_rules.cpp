// What an edited row must keep beyond the layout of its schema. Only the new value and the containers around it are
// looked at.
#include <algorithm>
#include <cmath>
#include <set>

#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/hints.hpp"
#include "row_edit.hpp"
#include "value_meaning.hpp"

namespace ecsnap::detail {
namespace {

/// Spells a value out in bytes, so that two values are equal just when their spellings are. Hints are left out.
class Spelling {
 public:
  /// Whether the value is compared as the key of a map or a set is: -0.0 is then 0, but inside a struct, which may have
  /// an equality of its own.
  enum class Use : std::uint8_t { exact, key };

  Spelling(const ValueView& value, Use use) {
    const bool zero = use == Use::key && value.is_keyed() && !is_integer(value.kind()) && value.as<double>() == 0.0;
    // A keyed 0 and a keyed -0.0 are stored as different kinds.
    if (!zero) add(value, use);
  }

  Bytes bytes;
  bool has_nan = false;

 private:
  void add(const ValueView& value, Use use) {
    put(bytes, value.kind());
    if (has_no_bytes(value)) return;
    if (const auto decimal = value.decimal()) {
      put(bytes, decimal->digits);
      put(bytes, decimal->exponent);
    } else if (value.kind() == Kind::f32 || value.kind() == Kind::f64) {
      const double number = *value.as<double>();
      has_nan |= std::isnan(number);
      put_sized(bytes, use == Use::key && number == 0 ? ByteSpan() : value.bytes());
    } else if (value.scalar_kind() && value.scalar_kind() != Kind::f32 && value.scalar_kind() != Kind::f64) {
      put(bytes, *value.scalar_kind());
      put_sized(bytes, value.bytes());
    } else if (value.kind() == Kind::string) {
      put_sized(bytes, value.bytes());
    } else {
      add_parts(value, value.kind() == Kind::structure || value.kind() == Kind::duration ? Use::exact : use);
    }
  }

  void add_parts(const ValueView& value, Use use) {
    put_varint(bytes, value.size());
    for (ValueCursor part = value.parts(); part.next();) {
      if (has_one_item_type(value) && has_no_bytes(part.value())) return;
      // The schema gives the names of described fields.
      if (value.is_keyed() || value.kind() == Kind::variant) put_text(bytes, part.name());
      add(part.value(), use);
    }
  }
};

bool has_unique_keys(const ValueView& list) noexcept {
  const bool is_list = list.kind() == Kind::list || (list.is_keyed() && list.kind() == Kind::array);
  return is_list && (list.hint() == hint::set || list.hint() == hint::map);
}

/// The key in an item of a map or a set. An item of a map that is no pair has none.
std::optional<ValueView> key_in(const ValueView& list, const ValueView& item) {
  if (list.hint() == hint::set) return item;
  if (item.kind() != (item.is_keyed() ? Kind::list : Kind::tuple) || item.size() != 2) return std::nullopt;
  return item.part(std::size_t{0});
}

/// Empty for a key that holds a NaN: that equals nothing, so a hashed container can hold any number of them.
std::optional<std::string> spelled_key(const std::optional<ValueView>& key) {
  if (!key) return std::nullopt;
  const Spelling spelling(*key, Spelling::Use::key);
  return spelling.has_nan ? std::nullopt : std::optional<std::string>(text_of(spelling.bytes));
}

/// For people, and short.
std::string sketch(const ValueView& value) {
  constexpr std::size_t longest = 200;
  const Result<Value> tree = value.to_value({.memory_bytes = 1 << 20});
  const std::string text = tree ? tree->text() : "...";
  return text.size() > longest ? printable(text.substr(0, longest)) + "..." : text;
}

tl::unexpected<Error> refuse_in(const FieldPath& path, std::string why) {
  return failure(in_field({ErrorCode::invalid_argument, std::move(why)}, path));
}

tl::unexpected<Error> repeated_key(FieldPath list, std::size_t position, const ValueView& key) {
  list.push_item(position);
  return refuse_in(list, concat("the key ", sketch(key), " is repeated; a map or a set holds each key once"));
}

Result<void> check_all_keys(const ValueView& list, const FieldPath& path) {
  std::set<std::string> seen;
  for (ValueCursor item = list.parts(); item.next();) {
    const std::optional<ValueView> key = key_in(list, item.value());
    std::optional<std::string> spelled = spelled_key(key);
    if (spelled && !seen.insert(std::move(*spelled)).second) return repeated_key(path, item.index(), *key);
    if (!spelled && has_no_bytes(item.value())) break;
  }
  return {};
}

Result<void> check_one_key(const ValueView& list, std::size_t position, const FieldPath& path) {
  const std::optional<ValueView> key = key_in(list, *list.part(position));
  const std::optional<std::string> spelled = spelled_key(key);
  for (ValueCursor item = list.parts(); spelled && item.next();) {
    if (item.index() != position && spelled_key(key_in(list, item.value())) == spelled)
      return repeated_key(path, std::max(position, item.index()), *key);
  }
  return {};
}

// The words of a bitset are stored with the lowest bit first.
Result<void> check_bits(const ValueView& value, const FieldPath& path) {
  const bool words = !value.is_keyed() && (value.kind() == Kind::array || is_integer(value.kind()));
  const std::optional<std::size_t> bits = words ? hint::bits_of(value.hint()) : std::nullopt;
  if (!bits) return {};
  const ByteSpan stored = ValueAccess::extent(value).fixed;
  for (std::size_t i = *bits / 8; i < stored.size(); ++i) {
    if ((stored[i] >> (i == *bits / 8 ? *bits % 8 : 0)) != std::byte{0})
      return refuse_in(path, concat(sketch(value), " does not fit a bitset of ", *bits, " bits"));
  }
  return {};
}

void push_step(FieldPath& path, const ValueView& whole, const ValueCursor& part) {
  if (has_items(whole)) {
    path.push_item(part.index());
  } else if (whole.kind() != Kind::optional) {
    path.push_name(part.name());
  }
}

void pop_step(FieldPath& path, const ValueView& whole) noexcept {
  if (whole.kind() != Kind::optional) path.pop();
}

/// Shows `visit` a value and then its parts, with their paths. It leaves out the numbers of a list, and all that has no
/// bytes.
template <class Visit>
Result<void> visit_parts(ValueCursor& at, FieldPath& path, std::uint64_t levels, const Limits& limits, Visit& visit) {
  const ValueView& value = at.value();
  if (is_too_deep(levels, limits)) return failure(Budget(limits).depth_refusal());
  ECSNAP_TRY(visit(value));
  if (has_no_bytes(value) || (value.scalar_kind() && value.scalar_kind() != Kind::shared)) return {};
  for (ValueCursor part = at.parts(); part.next();) {
    if (has_one_item_type(value) && has_no_bytes(part.value())) break;
    push_step(path, value, part);
    ECSNAP_TRY(visit_parts(part, path, levels + 1, limits, visit));
    pop_step(path, value);
  }
  return {};
}

/// The numbers of the shared objects that a value points to, in order. It also bounds the depth for the other walks.
Result<std::vector<std::uint32_t>> pointers_in(const ValueView& value, const Limits& limits) {
  std::vector<std::uint32_t> numbers;
  const auto note = [&](const ValueView& part) {
    if (const auto pointer = part.as<Value::Shared>(); pointer && pointer->number != 0)
      numbers.push_back(pointer->number);
    return Result<void>();
  };
  ValueCursor whole(value);
  FieldPath path;
  ECSNAP_TRY(visit_parts(whole, path, 0, limits, note));
  return numbers;
}

/// Fails if a read-only field that both values of one node have is not the same in both.
Result<void> check_read_only(const ValueView& before, const ValueView& after, FieldPath& path) {
  if (before.is_keyed() || has_no_bytes(before) || before.alternative() != after.alternative()) return {};
  for (ValueCursor old = before.parts(), now = after.parts(); old.next() && now.next() && old.member() != nullptr;) {
    if (has_one_item_type(before) && !old.member()->read_only && (before.scalar_kind() || has_no_bytes(old.value())))
      break;
    push_step(path, before, old);
    if (!old.member()->read_only) {
      ECSNAP_TRY(check_read_only(old.value(), now.value(), path));
    } else if (text_of(Spelling(old.value(), Spelling::Use::exact).bytes) !=
               text_of(Spelling(now.value(), Spelling::Use::exact).bytes)) {
      return failure(read_only_refusal(path));
    }
    pop_step(path, before);
  }
  return {};
}

Result<void> check_containers(const Route& route, const Limits& limits) {
  FieldPath path;
  for (const auto& [container, position] : route.containers) {
    ECSNAP_TRY(check_bits(container, path));
    if (has_unique_keys(container)) {
      ECSNAP_TRY(pointers_in(container, limits));
      ECSNAP_TRY(check_one_key(container, position, path));
    }
    const FieldPath::Step& step = route.path.steps()[path.steps().size()];
    if (step.is_item) {
      path.push_item(position);
    } else {
      path.push_name(step.name);
    }
  }
  return {};
}

}  // namespace

Result<void> check_edit(const Route& before, const Route& after, EditFacts& facts) {
  ECSNAP_TRY_VALUE(old_pointers, pointers_in(before.end, facts.limits));
  ECSNAP_TRY_VALUE(new_pointers, pointers_in(after.end, facts.limits));
  facts.pointers_changed = old_pointers != new_pointers;
  for (const std::uint32_t number : new_pointers) facts.highest_object = std::max(facts.highest_object, number);

  FieldPath path = after.path;
  const auto check_part = [&](const ValueView& part) -> Result<void> {
    ECSNAP_TRY(check_bits(part, path));
    return has_unique_keys(part) ? check_all_keys(part, path) : Result<void>();
  };
  ValueCursor whole(after.end);
  ECSNAP_TRY(visit_parts(whole, path, 0, facts.limits, check_part));
  ECSNAP_TRY(check_containers(after, facts.limits));
  return check_read_only(before.end, after.end, path);
}

}  // namespace ecsnap::detail
