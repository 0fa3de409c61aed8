// Matches a stored schema with today's type, by the table of conversions. The same walk makes the plans of a load and
// the guard's list of risks.
#include <algorithm>
#include <map>

#include "alternatives.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/hints.hpp"
#include "ecsnap/formatters/detail/guard_hints.hpp"
#include "plan.hpp"
#include "unnamed_values.hpp"

namespace ecsnap::detail {
namespace {

// A real type needs one for each container in it. A crafted schema could pair each of its nodes with each type.
constexpr std::size_t most_plans = 16'384;
// Up to here each place has a plan of its own, so that a skipped field or a risk is listed under every path to it.
constexpr std::size_t most_unshared_plans = 256;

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

// For each field of the type, the stored member that fills it: the one of its name, or else of a former name.
std::vector<const Schema::Member*> match_members(const Schema::Node& node, std::span<const Field> fields) {
  std::vector<const Schema::Member*> matches;
  for (const Field& field : fields) {
    auto found = node.kind == Kind::tuple ? node.members.begin() + std::ssize(matches)
                                          : std::ranges::find(node.members, field.name, &Schema::Member::name);
    for (const std::string& former : field.formerly) {
      const bool taken = std::ranges::find(fields, former, &Field::name) != fields.end();
      if (found == node.members.end() && !taken) found = std::ranges::find(node.members, former, &Schema::Member::name);
    }
    matches.push_back(found == node.members.end() ? nullptr : &*found);
  }
  return matches;
}

bool is_enumeration(const Field& field) { return field.type().kind() == Kind::enumeration; }

bool has_unique_keys(std::string_view hint) { return hint == hint::set || hint == hint::map || hint == hint::distinct; }

}  // namespace

class Binder {
 public:
  Binder(Binding& binding, Budget& budget, Risks* risks)
      : binding_(binding), schema_(binding.schema_), budget_(budget), risks_(risks) {}

  // Plans wait in a queue, since a stored schema may nest far deeper than the stack can.
  Result<void> bind(const TypeInfo& type) {
    keyed_ = risks_ != nullptr && risks_->keyed;
    plan_for(0, type, {});
    for (std::size_t i = 0; i < binding_.plans_.size(); ++i) {
      if (i == most_plans) return fail(ErrorCode::incompatible, "its schema is too large to match with today's type");
      Plan& plan = *binding_.plans_[i];
      outer_ = i;
      outer_path_ = origins_[i].path;
      keyed_ = origins_[i].keyed;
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
    bool keyed;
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
    origins_.push_back({join_path(outer_path_, path), outer_, keyed_});
    return known;
  }

  Result<void> add_step(Plan& plan, Step::Op op, const TypeInfo* type, const Place& place,
                        std::vector<const Plan*> plans = {}, std::vector<std::size_t> choices = {}) const {
    plan.steps.push_back({op, type, place.node, place.memory, place.packed, place.path, full_path(place),
                          std::move(plans), std::move(choices)});
    return {};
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
    const std::uint64_t each = memory_cost::bound_node + outer_path_.size() + 2 * place.path.size();
    std::uint64_t cost = each;
    for (const Schema::Member& member : node.members) cost += each + 2 * member.name.size();
    for (const Schema::Enumerator& enumerator : node.enumerators)
      cost += memory_cost::bound_enumerator + 2 * enumerator.name.size();
    return budget_.charge(Cost::memory_bytes, cost);
  }

  Result<void> add(Plan& plan, const TypeInfo& type, const Place& place) {
    const TypeData& data = type.data();
    const Schema::Node& node = schema_.node(place.node);
    ECSNAP_TRY(charge(node, place));
    const auto step = [&](Step::Op op, std::vector<const Plan*> plans = {}, std::vector<std::size_t> choices = {}) {
      return add_step(plan, op, &type, place, std::move(plans), std::move(choices));
    };
    const auto same_value_as = [&](const TypeInfo& part) { return plan_for(place.node, part, place.path); };
    if (data.proxy.save != nullptr) return step(Step::Op::proxy, {same_value_as(data.item.get())});
    if (risks_ != nullptr && node.hint == guard_hint::pointee) return guard_pointee(type, place);
    if (node.kind == Kind::keyed) {
      if (route_of(Form::object, type) == Route::none && data.kind != Kind::duration)
        risk(place, concat("is stored as a keyed value, which cannot become ", type.name()));
      return step(Step::Op::keyed);
    }
    const Route route = route_of(form_of(schema_, place.node), type);
    if (keyed_ && node.kind == Kind::enumeration && route != Route::enumerator && route != Route::wrap &&
        route != Route::own)
      return guard_name(type, place);
    switch (route) {
      case Route::scalar:
      case Route::first_item: return add_number(plan, type, place);
      case Route::enumerator: return add_enumeration(plan, type, place);
      case Route::text: return add_text(plan, type, place);
      case Route::items: return add_items(plan, type, place);
      case Route::fields: return add_members(plan, type, place);
      case Route::members: return step(Step::Op::convert);
      case Route::entries:
        risk(place, "is stored as a struct, and not every one fits a map");
        return step(Step::Op::convert);
      case Route::duration: return add_duration(plan, type, place);
      case Route::pointer:
        if (data.kind != Kind::shared) risk(place, shared_risk(type));
        return step(Step::Op::shared);
      case Route::own:
        if (!data.item) break;
        return step(Step::Op::own, {same_value_as(data.item.get())});
      case Route::present:
        return step(Step::Op::choice, {nullptr, plan_for(node.members[0].node, data.item.get(), place.path)}, {0, 1});
      case Route::wrap: return step(Step::Op::wrap, {same_value_as(data.item.get())}, {1});
      case Route::pick:
        if (keyed_ && node.kind == Kind::string && std::ranges::any_of(data.fields, is_enumeration))
          risk(place, "is stored as a string, which may be an enumerator's name in " + type.name());
        if (const auto index = pick_alternative(type, Outline::of_node(schema_, place.node)))
          return step(Step::Op::wrap, {same_value_as(data.fields[*index].type())}, {*index});
        return mismatch(type, place, "just one alternative of ");
      case Route::choose: return add_variant(plan, type, place);
      case Route::unwrap: return add_unwrapping(plan, type, place);
      case Route::derived:
      case Route::null:
      case Route::none: break;
    }
    return mismatch(type, place);
  }

  static std::string shared_risk(const TypeInfo& type) {
    return concat("is stored as a shared pointer, and only one that shares nothing fits ", type.name());
  }

  // The guard's text has the type of a shared object, where a file has not.
  Result<void> guard_pointee(const TypeInfo& type, const Place& place) {
    const TypeData& data = type.data();
    const std::uint32_t pointee = schema_.node(place.node).members[0].node;
    const bool outer = std::exchange(keyed_, true);
    const ScopeExit leave([&] { keyed_ = outer; });
    const Route route = route_of(Form::shared, type);
    if (route == Route::wrap) {
      plan_for(place.node, data.item.get(), place.path);
    } else if (route == Route::pick) {
      const auto index = pick_alternative(type, {.form = Form::shared, .bare = true});
      if (!index) return mismatch(type, place, "just one alternative of ");
      plan_for(place.node, data.fields[*index].type(), place.path);
    } else if (data.kind != Kind::shared) {
      risk(place, shared_risk(type));
    } else if (data.item) {
      plan_for(pointee, data.item.get(), place.path);
    } else {
      risk(place, concat("is stored with no class, which ", type.name(), " needs"));
    }
    return {};
  }

  // In the keyed form an enumerator is its name.
  Result<void> guard_name(const TypeInfo& type, const Place& place) {
    const Route route = route_of(Form::string, type);
    Outline name = Outline::of_node(schema_, place.node);
    name.form = Form::string;
    if (const auto index = route == Route::pick ? pick_alternative(type, name) : std::nullopt) {
      plan_for(place.node, type.fields()[*index].type(), place.path);
    } else if (route != Route::text && !(route == Route::items && type.kind() == Kind::list)) {
      risk(place, "is stored by its enumerator's name, which cannot become " + type.name());
    }
    return {};
  }

  Result<void> add_number(Plan& plan, const TypeInfo& type, const Place& place) {
    const TypeData& data = type.data();
    const Schema::Node& node = schema_.node(place.node);
    if (node.kind == Kind::enumeration)
      return add(plan, type, {node.members[0].node, place.memory, place.packed, place.path});
    const Kind own = data.kind == Kind::array ? Kind::u64 : data.kind;
    // Format 1.0 has no hint to tell a bitset from a u64, so that is taken for an unchanged one.
    const std::size_t width = node.kind == Kind::boolean ? 1 : 8 * scalar_size(node.kind);
    const bool known = node.kind != Kind::u64 || node.hint == guard_hint::number;
    const std::size_t bits = hint::bits_of(node.hint).value_or(known ? width : 0);
    if (const auto own_bits = hint::bits_of(data.hint); own_bits && bits > *own_bits) {
      risk(place, concat("is stored with ", bits, " bits, and not every value fits ", *own_bits));
    } else if (!widens(node.kind, own) && (own_bits || !holds_bits(hint::bits_of(node.hint), own))) {
      risk(place, concat("is stored as ", to_string(node.kind), ", and not every value fits ", to_string(own)));
    }
    if (node.kind != data.kind) return add_step(plan, Step::Op::convert, &type, place);
    add_scalars(plan, node.kind, 1, place);
    return {};
  }

  static bool holds_bits(std::optional<std::size_t> bits, Kind kind) {
    if (!bits || !is_number(kind)) return false;
    if (!is_integer(kind)) return *bits <= (kind == Kind::f32 ? 24 : 53);
    return *bits + (widens(kind, Kind::u64) ? 0 : 1) <= 8 * scalar_size(kind);
  }

  Result<void> add_enumeration(Plan& plan, const TypeInfo& type, const Place& place) {
    const TypeInfo& integer = type.data().item.get();
    const Schema::Node& node = schema_.node(place.node);
    if (node.kind == Kind::string) {
      risk(place, "is stored as a string, and not every one is an enumerator of " + type.name());
      return add_step(plan, Step::Op::convert, &type, place);
    }
    if (node.kind != Kind::enumeration) return add(plan, integer, place);
    bool same_numbers = true;
    for (const Schema::Enumerator& stored : node.enumerators) {
      const Schema::Enumerator* own = find_enumerator(type.data(), stored.name);
      if (own == nullptr) risk(place, concat("has lost the enumerator ", quote(stored.name)));
      same_numbers &= own != nullptr && own->value == stored.value;
    }
    if (keyed_ && moved_flags(node, type) != 0)
      risk(place, "has flags that have moved, and a keyed value stores a combination of them as its number");
    const Place number{node.members[0].node, place.memory, place.packed, place.path};
    if (same_numbers && schema_.node(number.node).kind == integer.kind()) return add(plan, integer, number);
    return add_step(plan, Step::Op::convert, &type, place);
  }

  Result<void> add_duration(Plan& plan, const TypeInfo& type, const Place& place) {
    const Schema::Member& stored = schema_.node(place.node).members[0];
    const Field& own = type.data().fields[0];
    if (stored.name == own.name) return add_members(plan, type, place);
    if (!duration_widens(schema_.node(stored.node).kind, stored.name, own.type().kind(), own.name))
      risk(place, concat("is stored in ", stored.name, ", and not every value fits ", own.name));
    return add_step(plan, Step::Op::convert, &type, place);
  }

  Result<void> add_text(Plan& plan, const TypeInfo& type, const Place& place) {
    const TypeData& data = type.data();
    const Schema::Node& node = schema_.node(place.node);
    if (node.kind == Kind::enumeration) return add_step(plan, Step::Op::convert, &type, place);
    if (node.kind == Kind::string && data.kind == Kind::string) return add_step(plan, Step::Op::string, &type, place);
    const Kind unit = node.kind == Kind::string ? Kind::u8 : schema_.node(node.members[0].node).kind;
    const Kind own = data.kind == Kind::string ? Kind::u8 : data.item.get().kind();
    if (node.kind == data.kind && unit == own) return add_items(plan, type, place);
    const bool numbers = node.kind == Kind::array || (!node.hint.empty() && node.hint != hint::text);
    if (numbers && !widens(unit, own)) risk(place, "is stored as numbers, and not all of those are text");
    return add_step(plan, Step::Op::text, &type, place);
  }

  Result<void> add_items(Plan& plan, const TypeInfo& type, const Place& place) {
    const TypeData& data = type.data();
    const Schema::Node& node = schema_.node(place.node);
    guard_items(type, place);
    if (node.kind == Kind::string) return add_step(plan, Step::Op::convert, &type, place);
    const bool tuple = node.kind == Kind::tuple;
    const auto item_plan = [&](std::size_t index, const TypeInfo& item) {
      const std::string name = tuple ? node.members[index].name : "[]";
      return plan_for(node.members[tuple ? index : 0].node, item, join_path(place.path, name));
    };
    if (node.kind == data.kind && node.kind == Kind::list)
      return add_step(plan, Step::Op::list, &type, place, {item_plan(0, data.item.get())});
    if (node.kind == data.kind && tuple && node.members.size() == data.fields.size())
      return add_members(plan, type, place);
    if (node.kind == data.kind && !tuple && node.count == data.count) return add_array(plan, type, place);

    std::size_t positions = tuple ? node.members.size() : data.kind == Kind::tuple ? data.fields.size() : 1;
    if (node.kind == Kind::array) positions = std::min<std::size_t>(positions, node.count);
    if (data.kind != Kind::list) positions = std::min(positions, Places(type).count());
    std::vector<const Plan*> plans;
    for (std::size_t i = 0; i < positions; ++i)
      plans.push_back(item_plan(i, data.kind == Kind::list ? data.item.get() : Places(type).type(i)));
    return add_step(plan, Step::Op::items, &type, place, std::move(plans));
  }

  void guard_items(const TypeInfo& type, const Place& place) const {
    if (risks_ == nullptr) return;
    const TypeData& data = type.data();
    const Schema::Node& node = schema_.node(place.node);
    const bool any_count = node.kind == Kind::list || node.kind == Kind::string;
    const std::size_t count = node.kind == Kind::tuple ? node.members.size() : node.count;
    const auto own_bits = hint::bits_of(data.hint);
    const bool too_many_bits = own_bits && hint::bits_of(node.hint).value_or(0) > *own_bits;
    const bool too_long = data.kind != Kind::list && (any_count || count > Places(type).count());
    const bool too_wide = node.kind == Kind::string && data.item.get().kind() == Kind::i8;
    if (too_many_bits || too_long || too_wide)
      risk(place, concat("is stored as ", schema_.text(place.node), ", and not every value fits ", type.name()));
    // A list with no hint is of format 1.0, and is taken for an unchanged one.
    const bool unique = (node.kind == Kind::list && node.hint.empty()) || (!any_count && count < 2) ||
                        (has_unique_keys(node.hint) && (node.hint != hint::set || data.hint != hint::map));
    if (has_unique_keys(data.hint) && !unique) risk(place, "may hold a key twice, which a set or a map cannot");
  }

  Result<void> add_array(Plan& plan, const TypeInfo& type, const Place& place) {
    const Schema::Node& node = schema_.node(place.node);
    if (node.count == 0) return {};
    const TypeInfo& item = type.data().item.get();
    const Kind kind = schema_.node(node.members[0].node).kind;
    if (kind <= Kind::entity && item.data().proxy.save == nullptr && item.data().kind == kind) {
      add_scalars(plan, kind, node.count, place);
      return {};
    }
    return add_step(plan, Step::Op::array, &type, place,
                    {plan_for(node.members[0].node, item, join_path(place.path, "[]"))});
  }

  Result<void> add_variant(Plan& plan, const TypeInfo& type, const Place& place) {
    const Schema::Node& node = schema_.node(place.node);
    ECSNAP_TRY(charge_search(node, type));
    std::vector<const Plan*> plans;
    std::vector<std::size_t> choices;
    for (std::size_t i = 0; i < node.members.size(); ++i) {
      const Schema::Member& stored = node.members[i];
      const auto index = find_alternative(type, alternative_of(schema_, node, i));
      if (!index) risk(place, lost(stored));
      choices.push_back(index.value_or(SIZE_MAX));
      plans.push_back(index ? plan_for(stored.node, type.fields()[*index].type(), join_path(place.path, stored.name))
                            : nullptr);
    }
    return add_step(plan, Step::Op::choice, &type, place, std::move(plans), std::move(choices));
  }

  Result<void> add_unwrapping(Plan& plan, const TypeInfo& type, const Place& place) {
    const Schema::Node& node = schema_.node(place.node);
    if (node.kind == Kind::optional) {
      if (!takes_null(type)) risk(place, "may be empty, which " + type.name() + " cannot");
      const Plan* held = plan_for(node.members[0].node, type, place.path);
      return add_step(plan, Step::Op::unwrap, &type, place, {nullptr, held}, {0, 0});
    }
    ECSNAP_TRY(charge_search(node, type));
    std::vector<const Plan*> plans;
    std::vector<std::size_t> choices;
    for (std::size_t i = 0; i < node.members.size(); ++i) {
      const Schema::Member& stored = node.members[i];
      const Layout& layout = schema_.layout(stored.node);
      const bool null = stored.name == "monostate" && layout.fixed_size == 0 && !layout.variable && takes_null(type);
      const bool held = !null && is_alternative_of(type, alternative_of(schema_, node, i));
      if (!null && !held) risk(place, lost(stored));
      choices.push_back(null || held ? 0 : SIZE_MAX);
      plans.push_back(held ? plan_for(stored.node, type, place.path) : nullptr);
    }
    if (risks_ == nullptr && std::ranges::count(choices, 0U) == 0) return mismatch(type, place);
    return add_step(plan, Step::Op::unwrap, &type, place, std::move(plans), std::move(choices));
  }

  // Each stored alternative is compared with the others, and with today's.
  Result<void> charge_search(const Schema::Node& node, const TypeInfo& type) {
    const std::uint64_t others = std::min<std::uint64_t>(node.members.size(), 4096) / 8 + type.fields().size();
    return budget_.charge(Cost::work, node.members.size() * others);
  }

  static std::string lost(const Schema::Member& alternative) {
    return concat("has lost the alternative ", quote(telling_name(alternative.name, alternative.hint)));
  }

  Result<void> add_members(Plan& plan, const TypeInfo& type, const Place& place) {
    const Schema::Node& node = schema_.node(place.node);
    const std::span<const Field> fields = type.fields();
    const std::vector<const Schema::Member*> matches = match_members(node, fields);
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
      if (schema_.layout(member.node).variable) ECSNAP_TRY(add_step(plan, Step::Op::skip, nullptr, inner));
    }
    return {};
  }

  std::string sentence(const Place& place, std::string_view what) const {
    const std::string path = full_path(place);
    return concat(path.empty() ? "it" : "field " + quote(path), " ", what);
  }

  void risk(const Place& place, std::string_view what) const {
    if (risks_ != nullptr) risks_->all.push_back(sentence(place, what));
  }

  Result<void> mismatch(const TypeInfo& type, const Place& place, std::string_view part_of = {}) const {
    const auto own = type.schema();
    const std::string what = concat("is stored as ", schema_.text(place.node), ", which cannot become ", part_of,
                                    own ? own->text() : type.name());
    risk(place, what);
    if (risks_ != nullptr) return {};
    return failure(ErrorCode::incompatible, sentence(place, what));
  }

  Binding& binding_;
  const Schema& schema_;
  Budget& budget_;
  Risks* risks_;
  std::map<std::pair<std::uint32_t, const TypeInfo*>, const Plan*> known_;
  std::vector<Origin> origins_;
  std::size_t outer_ = SIZE_MAX;  // The plan that is being filled.
  std::string outer_path_;
  bool keyed_ = false;  // For the guard: the values here were stored in the keyed form.
};

static_assert(std::is_nothrow_move_constructible_v<Binding>, "a Result ends the program if a move throws");

Result<Binding> Binding::make(const Schema& stored, const TypeInfo& type, Budget& budget, Risks* risks) {
  Binding binding;
  binding.schema_ = stored;
  ECSNAP_TRY(Binder(binding, budget, risks).bind(type));
  return binding;
}

}  // namespace ecsnap::detail
