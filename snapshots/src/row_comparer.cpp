// Two rows are walked side by side where they lie, and no tree is built.
//
// Where both sides have one type and agree on their keys, equal bytes settle a row or any container in it. Lists of
// scalars of one kind are searched as bytes. Otherwise values are compared by their meaning, fields by name and items
// by position. Every step is paid for from one budget, since a schema can give a row of no bytes any number of parts.
#include "row_comparer.hpp"

#include <algorithm>

#include "ecsnap/core/detail/block.hpp"
#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

/// Goes through the parts of two values in step, and passes over those whose bytes show that they are equal.
class ItemPairs {
 public:
  /// `count` pairs, from these positions.
  ItemPairs(const ValueView& list_a, std::size_t first_a, const ValueView& list_b, std::size_t first_b,
            std::size_t count) noexcept
      : a(list_a.parts()), b(list_b.parts()), count_(count) {
    if (count == 0 || !a.advance(first_a) || !b.advance(first_b)) count_ = 0;
    repeats_ = has_one_item_type(list_a) && has_one_item_type(list_b);
    const std::optional<Kind> kind = list_a.scalar_kind();
    if (!repeats_ || !kind || kind != list_b.scalar_kind()) return;
    width_ = scalar_size(*kind);
    bytes_a_ = list_a.bytes().subspan(first_a * width_, count * width_);
    bytes_b_ = list_b.bytes().subspan(first_b * width_, count * width_);
  }

  [[nodiscard]] bool next() noexcept {
    const std::size_t passed = width_ == 0 ? 0 : equal_bytes_from(taken_ * width_) / width_;
    if (passed >= count_ - taken_) return false;
    taken_ += passed + 1;
    return a.advance(passed + 1) && b.advance(passed + 1);
  }
  /// The position of the pair among the `count`.
  [[nodiscard]] std::size_t index() const noexcept { return taken_ - 1; }
  /// Whether every other pair is the same as this pair, because the items have no bytes.
  [[nodiscard]] bool stands_for_all() const noexcept {
    return repeats_ && has_no_bytes(a.value()) && has_no_bytes(b.value());
  }

  ValueCursor a;
  ValueCursor b;

 private:
  [[nodiscard]] std::size_t equal_bytes_from(std::size_t start) const noexcept {
    constexpr std::size_t stretch = 256;
    std::size_t at = start;
    while (bytes_a_.size() - at >= stretch && std::memcmp(&bytes_a_[at], &bytes_b_[at], stretch) == 0) at += stretch;
    while (at < bytes_a_.size() && bytes_a_[at] == bytes_b_[at]) ++at;
    return at - start;
  }

  std::size_t count_;
  std::size_t taken_ = 0;
  std::size_t width_ = 0;  // Of a scalar, if both lists hold the same kind.
  ByteSpan bytes_a_;
  ByteSpan bytes_b_;
  bool repeats_ = false;
};

bool has_keyed_hint(const ValueView& value) noexcept { return value.is_keyed() && ValueAccess::has_hint(value); }

/// All of how they are stored, but for their parts.
bool same_head(const ValueView& a, const ValueView& b) {
  return a.kind() == b.kind() && hints_agree(a.hint(), b.hint()) && a.scalar_kind() == b.scalar_kind() &&
         a.decimal() == b.decimal() && text_of(a.bytes()) == text_of(b.bytes());
}

bool same_part_names(const ValueView& a, const ValueView& b) {
  if (a.size() != b.size()) return false;
  if (has_one_item_type(a)) return true;
  for (ValueCursor first = a.parts(), second = b.parts(); first.next() && second.next();)
    if (first.name() != second.name()) return false;
  return true;
}

bool same_entity_offsets(const ValueView& a, const ValueView& b) {
  for (ValueCursor first = a.parts(), second = b.parts(); first.next() && second.next();)
    if (first.offset() != second.offset()) return false;
  return a.size() == b.size();
}

Difference::Side entity_offsets(const ValueView& record) {
  Value::List offsets;
  for (ValueCursor entity = record.parts(); entity.next();) offsets.emplace_back(entity.offset());
  if (offsets.empty()) return {};
  return Value(std::move(offsets));
}

}  // namespace

/// One more level of a walk, for as long as it lasts. The run ends if the walk is too deep for the stack.
class RowComparer::Level {
 public:
  explicit Level(RowComparer& comparer) : depth_(++comparer.depth_) {
    const Limits& limits = comparer.run_.limits();
    if (is_too_deep(depth_, limits)) comparer.run_.end_with(Budget(limits).depth_refusal());
  }
  Level(const Level&) = delete;
  Level& operator=(const Level&) = delete;
  ~Level() { --depth_; }

 private:
  std::uint64_t& depth_;
};

RowComparer::RowComparer(Side a, Side b, Comparison& run)
    : a_(std::move(a)),
      b_(std::move(b)),
      run_(run),
      same_type_(a_.schema != nullptr && b_.schema != nullptr && same_type(*a_.schema, *b_.schema)) {}

bool RowComparer::same_bytes(Row a, Row b) {
  return same_type_ && a && b && same_bytes(a_.rows.bytes(*a), b_.rows.bytes(*b));
}

bool RowComparer::same_bytes(const ValueBytes& a, const ValueBytes& b) {
  return text_of(a.fixed) == text_of(b.fixed) && text_of(a.shape) == text_of(b.shape) &&
         text_of(a.side) == text_of(b.side) && keys_agree(a, b);
}

// A value holds the numbers of its keys, so equal bytes use only the numbers that both blocks have.
bool RowComparer::keys_agree(const ValueBytes& a, const ValueBytes& b) {
  const std::size_t count = std::min(a.keys.size(), b.keys.size());
  if (count == 0) return true;
  const auto [known, added] = agreements_.try_emplace({a.keys.data(), b.keys.data()}, false);
  if (added) {
    std::size_t same = 0;
    while (same < count && run_.spend(1 + a.keys[same].size() / 32) && a.keys[same] == b.keys[same]) ++same;
    known->second = same == count;
  }
  return known->second;
}

bool RowComparer::pay_for(const ValueView& a, const ValueView& b) {
  const auto steps = [](const ValueView& value) {
    return work_cost::compared_value + (value.is_keyed() ? 0 : value.node().enumerators.size() / 4);
  };
  return run_.spend(steps(a) + steps(b));
}

// It also pays for passing over them, which each container around them does again.
bool RowComparer::settled_by_bytes(const ValueView& a, const ValueView& b) {
  const ValueBytes first = ValueAccess::extent(a);
  const ValueBytes second = ValueAccess::extent(b);
  if (same_type_ && same_bytes(first, second)) return true;
  const auto steps = [](const ValueView& value, const ValueBytes& bytes) -> std::uint64_t {
    if (has_no_bytes(value) && value.size() != 0) return work_cost::empty_container;
    return bytes.shape.size() / 16 + (bytes.fixed.size() + bytes.side.size()) / 64;
  };
  return !run_.spend(steps(a, first) + steps(b, second));
}

bool RowComparer::alike(const ValueView& a, const ValueView& b, Likeness likeness) {
  if (!pay_for(a, b)) return true;
  if (likeness == Likeness::meaning) {
    const Meant first(a);
    const Meant second(b);
    if (first.meaning != second.meaning || !first.has_parts()) return same_single(first, second);
    return parts_alike(first.value, second.value, likeness);
  }
  if (!same_head(a, b)) return false;
  if (a.kind() == Kind::opaque) return same_entity_offsets(a, b);
  return a.scalar_kind() || a.kind() == Kind::string || parts_alike(a, b, likeness);
}

bool RowComparer::parts_alike(const ValueView& a, const ValueView& b, Likeness likeness) {
  const Level level(*this);
  if (settled_by_bytes(a, b)) return true;
  const std::size_t size = a.size();
  if (size != b.size()) return false;
  for (ItemPairs pairs(a, 0, b, 0, size); run_.running() && pairs.next();) {
    if (!run_.spend(pairs.a.name().size() / 32) || pairs.a.name() != pairs.b.name()) return false;
    if (!alike(pairs.a.value(), pairs.b.value(), likeness)) return false;
    if (pairs.stands_for_all()) break;
  }
  return true;
}

std::size_t RowComparer::common_start(const ValueView& a, const ValueView& b) {
  const std::size_t most = std::min(a.size(), b.size());
  for (ItemPairs pairs(a, 0, b, 0, most); run_.running() && pairs.next();) {
    if (!alike(pairs.a.value(), pairs.b.value(), Likeness::meaning)) return pairs.index();
    if (pairs.stands_for_all()) break;
  }
  return most;
}

// Items can only be read forwards, so it looks for the last pair that differs.
std::size_t RowComparer::common_end(const ValueView& a, const ValueView& b, std::size_t most) {
  std::size_t common = most;
  for (ItemPairs pairs(a, a.size() - most, b, b.size() - most, most); run_.running() && pairs.next();) {
    const bool same = alike(pairs.a.value(), pairs.b.value(), Likeness::meaning);
    if (pairs.stands_for_all()) return same ? most : 0;
    if (!same) common = most - pairs.index() - 1;
  }
  return common;
}

void RowComparer::compare(Difference place, Row a, Row b) {
  if (!run_.running()) return;
  place_ = std::move(place);
  if (a && b) {
    const ValueView first = a_.rows.value(*a);
    const ValueView second = b_.rows.value(*b);
    const std::uint64_t before = run_.count();
    compare_values(first, second);
    // Where the types differ, that has been said.
    if (same_type_ && run_.count() == before && !alike(first, second, Likeness::storage)) note_storage(first, second);
  } else if (a) {
    report(a_.rows.value(*a), {});
  } else if (b) {
    report({}, b_.rows.value(*b));
  }
  if (!run_.error) return;
  run_.error = run_.error->within(place_.pool != nullptr ? name_of(*place_.pool) : "shared objects");
  if (place_.entity) run_.error = run_.error->within(concat("entity ", *place_.entity));
}

void RowComparer::compare_values(const ValueView& a, const ValueView& b) {
  if (!pay_for(a, b)) return;
  const Meant first(a);
  const Meant second(b);
  if (first.meaning != second.meaning || !first.has_parts()) {
    const bool same = same_single(first, second) || spells_reference(first, second, b_.entities) ||
                      spells_reference(second, first, a_.entities);
    if (!same) report(first.value, second.value);
    return;
  }
  const Level level(*this);
  if (settled_by_bytes(first.value, second.value)) return;
  if (first.meaning == Meaning::list) {
    compare_items(first.value, second.value);
  } else if (first.meaning == Meaning::object) {
    compare_members(first.value, second.value);
  } else {
    compare_records(first.value, second.value);
  }
}

void RowComparer::compare_records(const ValueView& a, const ValueView& b) {
  run_.report_bytes(
      {.subject = place_.subject, .entity = place_.entity, .pool = place_.pool, .field = property_path("$hex")},
      a.bytes(), b.bytes());
  if (same_entity_offsets(a, b)) return;
  place_.field.push_name("$entities");
  report(entity_offsets(a), entity_offsets(b));
  place_.field.pop();
}

void RowComparer::compare_members(const ValueView& a, const ValueView& b) {
  ValueCursor first = a.parts();
  ValueCursor second = b.parts();
  for (std::size_t taken = 0; run_.running(); ++taken) {
    const bool in_a = first.next();
    const bool in_b = second.next();
    if (!in_a && !in_b) return;
    if (!in_a || !in_b || first.name() != second.name()) return compare_members_by_name(a, b, taken);
    if (!run_.spend(first.name().size() / 32)) return;
    place_.field.push_name(first.name());
    compare_values(first.value(), second.value());
    place_.field.pop();
  }
}

/// For the members from position `first` on, which are in another order or are not the same ones.
void RowComparer::compare_members_by_name(const ValueView& a, const ValueView& b, std::size_t first) {
  const std::uint64_t count = b.size() - first;
  held_members_ += count;
  const ScopeExit release([&] { held_members_ -= count; });
  const auto fits = Budget(run_.limits()).charge(Cost::memory_bytes, held_members_ * memory_cost::compared_member);
  if (!fits) return run_.end_with(fits.error());

  std::multimap<std::string_view, ValueView> unmatched;
  ValueCursor other = b.parts();
  for (bool more = other.advance(first + 1); more && run_.spend(work_cost::compared_member); more = other.next())
    unmatched.emplace(other.name(), other.value());
  ValueCursor own = a.parts();
  for (bool more = own.advance(first + 1); more && run_.spend(work_cost::compared_member); more = own.next()) {
    place_.field.push_name(own.name());
    if (const auto found = unmatched.lower_bound(own.name()); found != unmatched.end() && found->first == own.name()) {
      compare_values(own.value(), found->second);
      unmatched.erase(found);
    } else {
      report(own.value(), {});
    }
    place_.field.pop();
  }
  for (const auto& [name, value] : unmatched) {
    place_.field.push_name(name);
    report({}, value);
    place_.field.pop();
  }
}

void RowComparer::compare_items(const ValueView& a, const ValueView& b) {
  // Without the common start and end, one item more is one difference, and does not shift all that follow it.
  const std::size_t shorter = std::min(a.size(), b.size());
  const std::size_t start = a.size() == b.size() ? 0 : common_start(a, b);
  const std::size_t tail = a.size() == b.size() ? 0 : common_end(a, b, shorter - start);
  for (ItemPairs pairs(a, start, b, start, shorter - tail - start); run_.running() && pairs.next();) {
    const std::uint64_t before = run_.count();
    place_.field.push_item(start + pairs.index());
    compare_values(pairs.a.value(), pairs.b.value());
    place_.field.pop();
    if (run_.count() == before && pairs.stands_for_all()) break;
  }
  report_items(a, shorter - tail, a.size() - tail, place_.a);
  report_items(b, shorter - tail, b.size() - tail, place_.b);
}

/// Reports the items from `first` to `end` as being on this side only.
void RowComparer::report_items(const ValueView& list, std::size_t first, std::size_t end, Difference::Side& side) {
  ValueCursor item = list.parts();
  if (first == end || !item.advance(first)) return;
  place_.a = {};
  place_.b = {};
  for (std::size_t position = first; position < end && item.next(); ++position) {
    if (!run_.spend(has_no_bytes(item.value()) ? work_cost::empty_container : work_cost::compared_value)) return;
    side = item.value();
    place_.field.push_item(position);
    run_.report(place_);
    place_.field.pop();
  }
}

void RowComparer::report(Difference::Side a, Difference::Side b) {
  place_.a = std::move(a);
  place_.b = std::move(b);
  run_.report(place_);
}

void RowComparer::note_storage(ValueView a, ValueView b) {
  if (storage_) {
    ++*storage_->count;
    return;
  }
  Difference& first = storage_.emplace(
      Difference{.subject = Difference::Subject::storage, .entity = place_.entity, .pool = place_.pool});
  if (place_.name) first.name = storage_name_.assign(*place_.name);
  first.count = 1;
  while (step_to_unlike_part(a, b, first.field)) continue;
  first.a = a;
  first.b = b;
}

/// Moves to the first parts that are stored differently, unless the difference lies in these values themselves.
bool RowComparer::step_to_unlike_part(ValueView& a, ValueView& b, FieldPath& path) {
  if (!same_head(a, b) || has_keyed_hint(a) || has_keyed_hint(b) || !same_part_names(a, b)) return false;
  for (ValueCursor first = a.parts(), second = b.parts(); run_.running() && first.next() && second.next();) {
    if (alike(first.value(), second.value(), Likeness::storage)) continue;
    if (has_items(a)) {
      path.push_item(first.index());
    } else if (a.kind() != Kind::optional) {
      path.push_name(first.name());
    }
    a = first.value();
    b = second.value();
    return true;
  }
  return false;
}

void RowComparer::finish() {
  if (storage_) run_.report(*storage_);
}

}  // namespace ecsnap::detail
