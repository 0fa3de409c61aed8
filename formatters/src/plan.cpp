#include "plan.hpp"

#include <algorithm>
#include <map>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

// A real type needs one for each container in it. A crafted schema could pair each of its nodes with each type.
constexpr std::size_t most_plans = 16'384;
// Up to here each place has a plan of its own, so that a skipped field or a risk is listed under every path to it.
constexpr std::size_t most_unshared_plans = 256;

// Whether every value of one kind of number is a value of the other, or is rounded to one.
bool widens(Kind from, Kind to) {
  const auto is_signed = [](Kind kind) { return (static_cast<int>(kind) - static_cast<int>(Kind::i8)) % 2 == 0; };
  if (from == to) return true;
  if (!is_integer(from) && is_integer(to)) return false;
  return scalar_size(to) > scalar_size(from) && (!is_integer(to) || is_signed(to) || !is_signed(from));
}

void add_copy(std::vector<Copy>& copies, const Copy& next) {
  if (!copies.empty()) {
    Copy& last = copies.back();
    if (last.memory + last.size == next.memory && last.packed + last.size == next.packed &&
        (little_endian_host || last.width == next.width)) {
      last.size += next.size;
      return;
    }
  }
  copies.push_back(next);
}

// Two moves that overlap copy any size from `Size` to twice that.
template <std::size_t Size>
void copy_pairs(std::byte* to, std::size_t to_stride, const std::byte* from, std::size_t from_stride, std::size_t count,
                std::size_t size) noexcept {
  for (; count != 0; --count, to += to_stride, from += from_stride) {
    std::memcpy(to, from, Size);
    std::memcpy(to + size - Size, from + size - Size, Size);
  }
}

}  // namespace

class Binder {
 public:
  Binder(Binding& binding, Budget& budget, std::vector<std::string>* risks)
      : binding_(binding), schema_(binding.schema_), budget_(budget), risks_(risks) {}

  // Plans wait in a queue, since a stored schema may nest far deeper than the stack can.
  Result<void> bind(const TypeInfo& type) {
    plan_for(0, type, {});
    for (std::size_t i = 0; i < binding_.plans_.size(); ++i) {
      if (i == most_plans) return fail(ErrorCode::incompatible, "its schema is too large to match with today's type");
      Plan& plan = *binding_.plans_[i];
      outer_ = i;
      outer_path_ = origins_[i].path;
      ECSNAP_TRY(add(plan, *plan.type, {plan.node, 0, 0, {}}));
      plan.raw = little_endian_host && plan.type->data().trivial && plan.steps.empty() && plan.bools.empty() &&
                 plan.copies.size() == 1 && plan.copies[0].size == plan.size && plan.size == plan.layout->fixed_size;
    }
    return {};
  }

 private:
  struct Place {
    std::uint32_t node;
    std::size_t memory;
    std::size_t packed;
    std::string path;
  };

  /// Where a plan was first needed.
  struct Origin {
    std::string path;
    std::size_t outer;
  };

  const Plan* plan_for(std::uint32_t node, const TypeInfo& type, const std::string& path) {
    const Plan*& known = known_[{node, &type}];
    if (known != nullptr && binding_.plans_.size() >= most_unshared_plans) return known;
    for (std::size_t i = outer_; known != nullptr && i != SIZE_MAX; i = origins_[i].outer) {
      if (const Plan& outer = *binding_.plans_[i]; outer.node == node && outer.type == &type) return &outer;
    }
    binding_.plans_.push_back(
        std::make_unique<Plan>(Plan{&type, node, &schema_.layout(node), type.size(), cost_of(type)}));
    known = binding_.plans_.back().get();
    origins_.push_back({join_path(outer_path_, path), outer_});
    return known;
  }

  Step& add_step(Plan& plan, Step::Op op, const TypeInfo* type, const Place& place) const {
    return plan.steps.emplace_back(
        Step{op, type, place.node, place.memory, place.packed, place.path, full_path(place)});
  }

  std::string full_path(const Place& place) const { return join_path(outer_path_, place.path); }

  static void add_scalars(Plan& plan, Kind kind, std::size_t count, const Place& place) {
    const Copy copy{place.memory, place.packed, scalar_size(kind) * count,
                    static_cast<std::uint8_t>(number_width(kind))};
    add_copy(plan.copies, copy);
    if (kind == Kind::boolean) add_copy(plan.bools, copy);
  }

  // A node is stored once, and costs this for each place that it is used in.
  Result<void> charge(const Schema::Node& node, const Place& place) {
    const std::uint64_t each = 384 + outer_path_.size() + 2 * place.path.size();
    std::uint64_t cost = each;
    for (const Schema::Member& member : node.members) cost += each + 2 * member.name.size();
    for (const Schema::Enumerator& enumerator : node.enumerators) cost += 128 + 2 * enumerator.name.size();
    return budget_.charge(Cost::memory_bytes, cost);
  }

  Result<void> add(Plan& plan, const TypeInfo& type, const Place& place) {
    const TypeData& data = type.data();
    const Schema::Node& node = schema_.node(place.node);
    ECSNAP_TRY(charge(node, place));
    const auto step = [&](Step::Op op, std::vector<const Plan*> plans = {}) -> Result<void> {
      add_step(plan, op, &type, place).plans = std::move(plans);
      return {};
    };
    if (data.proxy.save != nullptr) return step(Step::Op::proxy, {plan_for(place.node, data.item.get(), place.path)});
    if (node.kind == Kind::keyed) return step(Step::Op::keyed);
    if (node.kind == Kind::structure && data.serialize != nullptr) return step(Step::Op::convert);
    if (node.kind == Kind::enumeration || data.kind == Kind::enumeration) return add_enumeration(plan, type, place);
    if (node.kind != data.kind && is_number(node.kind) && is_number(data.kind)) {
      if (!widens(node.kind, data.kind))
        risk(place, concat("is stored as ", to_string(node.kind), ", and not every value fits ", to_string(data.kind)));
      return step(Step::Op::convert);
    }
    if (node.kind != data.kind || node.count != data.count) return mismatch(type, place);
    const auto item_plan = [&](std::string_view name) {
      return plan_for(node.members[0].node, data.item.get(), join_path(place.path, name));
    };
    switch (node.kind) {
      case Kind::string: return step(Step::Op::string);
      case Kind::shared: return step(Step::Op::shared);
      case Kind::list: return step(Step::Op::list, {item_plan("[]")});
      case Kind::optional:
        add_step(plan, Step::Op::choice, &type, place).plans = {nullptr, item_plan("")};
        plan.steps.back().choices = {0, 1};
        return {};
      case Kind::variant: add_variant(add_step(plan, Step::Op::choice, &type, place), place); return {};
      case Kind::array: return add_array(plan, type, place);
      case Kind::duration:
        if (node.members[0].name == data.fields[0].name) return add_members(plan, type, place);
        risk(place, concat("is stored in ", node.members[0].name, ", and not every value fits ", data.fields[0].name));
        return step(Step::Op::convert);
      case Kind::structure:
      case Kind::tuple: return add_members(plan, type, place);
      default: add_scalars(plan, node.kind, 1, place); return {};
    }
  }

  Result<void> add_enumeration(Plan& plan, const TypeInfo& type, const Place& place) {
    const TypeData& data = type.data();
    const Schema::Node& node = schema_.node(place.node);
    const bool stored_named = node.kind == Kind::enumeration;
    const bool named = data.kind == Kind::enumeration;
    if ((!stored_named && !is_integer(node.kind)) || (!named && !is_integer(data.kind))) return mismatch(type, place);
    bool same_numbers = true;
    for (const Schema::Enumerator& stored : node.enumerators) {
      const auto own = std::ranges::find(data.enumerators, stored.name, &Schema::Enumerator::name);
      if (named && own == data.enumerators.end()) risk(place, concat("has lost the enumerator ", quote(stored.name)));
      same_numbers &= !named || (own != data.enumerators.end() && own->value == stored.value);
    }
    const Place number{stored_named ? node.members[0].node : place.node, place.memory, place.packed, place.path};
    const TypeInfo& integer = named ? data.item.get() : type;
    if (!stored_named || !named || (same_numbers && schema_.node(number.node).kind == integer.kind())) {
      return add(plan, integer, number);
    }
    add_step(plan, Step::Op::convert, &type, place);
    return {};
  }

  void add_variant(Step& step, const Place& place) {
    const std::span<const std::string> names = step.type->alternative_names();
    for (const Schema::Member& stored : schema_.node(place.node).members) {
      const auto index = static_cast<std::size_t>(std::ranges::find(names, stored.name) - names.begin());
      const bool gone = index == names.size();
      if (gone) risk(place, concat("has lost the alternative ", quote(stored.name)));
      step.choices.push_back(gone ? SIZE_MAX : index);
      step.plans.push_back(
          gone ? nullptr
               : plan_for(stored.node, step.type->fields()[index].type(), join_path(place.path, stored.name)));
    }
  }

  // For each field of the type, the stored member that fills it: the one of its name, or else of a former name.
  static std::vector<const Schema::Member*> match(const Schema::Node& node, std::span<const Field> fields) {
    std::vector<const Schema::Member*> matches;
    for (const Field& field : fields) {
      auto found = node.kind == Kind::tuple ? node.members.begin() + std::ssize(matches)
                                            : std::ranges::find(node.members, field.name, &Schema::Member::name);
      for (const std::string& former : field.formerly) {
        const bool taken = std::ranges::find(fields, former, &Field::name) != fields.end();
        if (found == node.members.end() && !taken)
          found = std::ranges::find(node.members, former, &Schema::Member::name);
      }
      matches.push_back(found == node.members.end() ? nullptr : &*found);
    }
    return matches;
  }

  Result<void> add_members(Plan& plan, const TypeInfo& type, const Place& place) {
    const Schema::Node& node = schema_.node(place.node);
    const std::span<const Field> fields = type.fields();
    if (node.kind == Kind::tuple && node.members.size() != fields.size()) return mismatch(type, place);
    const std::vector<const Schema::Member*> matches = match(node, fields);
    std::size_t packed = place.packed;
    for (const Schema::Member& member : node.members) {
      const auto index = static_cast<std::size_t>(std::ranges::find(matches, &member) - matches.begin());
      Place inner{member.node, place.memory, packed, join_path(place.path, member.name)};
      packed += schema_.layout(member.node).fixed_size;
      if (index < fields.size()) {
        inner.memory += fields[index].offset;
        ECSNAP_TRY(add(plan, fields[index].type(), inner));
        continue;
      }
      if (binding_.skipped.size() < 1000) binding_.skipped.push_back(full_path(inner));
      if (schema_.layout(member.node).variable) add_step(plan, Step::Op::skip, nullptr, inner);
    }
    return {};
  }

  Result<void> add_array(Plan& plan, const TypeInfo& type, const Place& place) {
    const Schema::Node& node = schema_.node(place.node);
    if (node.count == 0) return {};
    const TypeInfo& item = type.data().item.get();
    const Kind kind = schema_.node(node.members[0].node).kind;
    if (kind <= Kind::entity && item.data().proxy.save == nullptr && item.data().kind == kind) {
      add_scalars(plan, kind, node.count, place);
    } else {
      add_step(plan, Step::Op::array, &type, place).plans = {
          plan_for(node.members[0].node, item, join_path(place.path, "[]"))};
    }
    return {};
  }

  std::string sentence(const Place& place, std::string_view what) const {
    const std::string path = full_path(place);
    return concat(path.empty() ? "it" : "field " + quote(path), " ", what);
  }

  void risk(const Place& place, std::string_view what) const {
    if (risks_ != nullptr) risks_->push_back(sentence(place, what));
  }

  Result<void> mismatch(const TypeInfo& type, const Place& place) const {
    const auto own = type.schema();
    const std::string what =
        concat("is stored as ", schema_.text(place.node), ", which cannot become ", own ? own->text() : type.name());
    risk(place, what);
    if (risks_ != nullptr) return {};
    return failure(ErrorCode::incompatible, sentence(place, what));
  }

  Binding& binding_;
  const Schema& schema_;
  Budget& budget_;
  std::vector<std::string>* risks_;
  std::map<std::pair<std::uint32_t, const TypeInfo*>, const Plan*> known_;
  std::vector<Origin> origins_;
  std::size_t outer_ = SIZE_MAX;  // The plan that is being filled.
  std::string outer_path_;
};

static_assert(std::is_nothrow_move_constructible_v<Binding>, "a Result ends the program if a move throws");

Result<Binding> Binding::make(const Schema& stored, const TypeInfo& type, Budget& budget,
                              std::vector<std::string>* risks) {
  Binding binding;
  binding.schema_ = stored;
  ECSNAP_TRY(Binder(binding, budget, risks).bind(type));
  return binding;
}

Error missing_alternative(std::string_view name, const TypeInfo& variant) {
  return {ErrorCode::incompatible,
          concat("it is stored as ", quote(name), ", which is no alternative of ", variant.name())};
}

std::uint64_t cost_of(const TypeInfo& type) {
  const TypeData& data = type.data();
  const auto beyond_size = [](const TypeInfo& part) { return cost_of(part) - part.size(); };
  std::uint64_t cost = type.size() + data.heap_size;
  if (data.trivial) return cost;
  if (data.proxy.save != nullptr) return cost + beyond_size(data.item.get());
  if (data.kind == Kind::array) cost += data.count * beyond_size(data.item.get());
  for (const Field& field : data.fields) cost += beyond_size(field.type());
  return cost;
}

void copy_strided(std::byte* to, std::size_t to_stride, const std::byte* from, std::size_t from_stride,
                  std::size_t count, const Copy& copy) noexcept {
  const std::size_t size = copy.size;
  if (!little_endian_host || size > 32) {
    for (; count != 0; --count, to += to_stride, from += from_stride) copy_numbers(to, from, size, copy.width);
    return;
  }
  const auto pairs = size >= 16  ? copy_pairs<16>
                     : size >= 8 ? copy_pairs<8>
                     : size >= 4 ? copy_pairs<4>
                     : size >= 2 ? copy_pairs<2>
                                 : copy_pairs<1>;
  pairs(to, to_stride, from, from_stride, count, size);
}

}  // namespace ecsnap::detail
