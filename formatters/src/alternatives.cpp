#include "alternatives.hpp"

#include <algorithm>

#include "ecsnap/core/detail/hints.hpp"
#include "keyed.hpp"

namespace ecsnap::detail {
namespace {

// How well a stored type suits one of today's: 0 for not at all.
constexpr int same = 20;
constexpr int akin = 16;
constexpr int loose = 4;
constexpr std::size_t most_parts = 64;

std::string_view full_name_in(std::string_view hint) noexcept {
  for (const std::string_view mark : {hint::type, hint::exactly})
    if (hint.starts_with(mark)) return hint.substr(mark.size());
  return {};
}

std::string_view without_number(std::string_view name) noexcept { return name.substr(0, name.find('#')); }

/// The inverse of `TypeInfo::name`.
Outline outline_of_name(std::string_view name, int levels = 6) {
  const std::size_t open = std::min(name.find('<'), name.size());
  Outline outline{.form = Form::object, .name = name};
  auto kind = Kind::boolean;
  while (kind <= Kind::variant && to_string(kind) != name.substr(0, open))
    kind = static_cast<Kind>(static_cast<int>(kind) + 1);
  if (kind > Kind::variant || levels == 0) return outline;
  if (kind <= Kind::f64) return {Form::number, kind};
  if (kind == Kind::entity || kind == Kind::string) return {kind == Kind::entity ? Form::entity : Form::string, kind};
  if (kind == Kind::duration) return {Form::duration, kind};
  outline = {kind == Kind::optional || kind == Kind::shared ? Form::optional
             : kind == Kind::variant                        ? Form::alternative
                                                            : Form::items,
             kind};
  int depth = 0;
  for (std::size_t start = open + 1, i = start; i < name.size() && outline.parts.size() < most_parts; ++i) {
    depth += static_cast<int>(name[i] == '<') - static_cast<int>(name[i] == '>');
    if (depth > 0 || (depth == 0 && name[i] != ',')) continue;
    outline.parts.push_back(outline_of_name(name.substr(start, i - start), levels - 1));
    if (kind == Kind::array) break;
    start = std::min(i + 2, name.size());
  }
  if (outline.form == Form::items && kind != Kind::tuple && !outline.parts.empty() && is_unit(outline.parts[0].kind))
    outline.form = Form::units;
  return outline;
}

bool has_name(const TypeInfo& type, std::string_view name) {
  return type.name() == name || std::ranges::count(type.data().formerly, name) != 0;
}

int number_likeness(Kind from, Kind to, bool across_sorts) {
  const auto sort = [](Kind kind) { return kind == Kind::boolean ? 0 : is_integer(kind) ? 1 : 2; };
  const auto sign = [](Kind kind) { return static_cast<int>(kind) % 2; };
  if (from == tag::decimal) return akin - 2 * sort(to) - (to == Kind::boolean ? akin : 0);
  if (from == to) return same;
  if (sort(from) == sort(to)) return !widens(from, to) ? akin - 4 : sign(from) == sign(to) ? akin : akin - 2;
  if (!across_sorts) return 0;
  return widens(from, to) ? loose + 6 - 2 * sort(to) : 2;
}

int object_likeness(const Outline& stored, const TypeData& data) {
  if (data.kind == Kind::duration) return stored.keys.size() == 1 && is_unit_of_time(stored.keys[0]) ? akin : 0;
  // An object of one member, with no hint, may be an alternative that is gone.
  if (data.kind == Kind::keyed) return stored.keys.size() != 1 || stored.kind == Kind::tuple ? loose : 0;
  if (data.kind != Kind::structure) return 0;
  const auto known = static_cast<std::size_t>(std::ranges::count_if(
      stored.keys, [&](std::string_view key) { return find_field(data.fields, key) != nullptr; }));
  if (known == stored.keys.size()) return known == data.fields.size() ? same : akin;
  return known != 0 ? loose + 2 : 0;
}

int likeness(const Outline& stored, const TypeInfo& original, bool across_sorts, int levels = 8);

int items_likeness(const Outline& stored, const TypeInfo& type, int levels) {
  const TypeData& data = type.data();
  int least = stored.kind == data.kind ? same : same - 2;
  for (std::size_t i = 0; i < stored.parts.size(); ++i) {
    if (data.kind == Kind::tuple && i >= data.fields.size()) return std::min(least, loose);
    const TypeInfo& item = data.kind == Kind::tuple ? data.fields[i].type() : data.item ? data.item.get() : type;
    least = std::min(least, likeness(stored.parts[i], item, stored.bare, levels - 1));
  }
  return least;
}

int likeness(const Outline& stored, const TypeInfo& original, bool across_sorts, int levels) {
  if (levels == 0) return 0;
  if (!stored.name.empty() && has_name(original, stored.name)) return same;
  const TypeInfo& type = stored_type(original);
  const TypeData& data = type.data();
  const bool wraps = data.kind == Kind::optional || (data.kind == Kind::shared && !data.pointer.weak);
  if (stored.form == Form::shared) return data.kind == Kind::shared ? same : 0;
  if (stored.form == Form::optional) {
    if (stored.parts.empty()) return 0;
    if (data.kind == Kind::shared && data.name == concat("shared<", stored.parts[0].name, ">")) return same;
    if (wraps && data.item) return likeness(stored.parts[0], data.item.get(), across_sorts, levels - 1);
    return std::max(likeness(stored.parts[0], original, across_sorts, levels - 1) - 1, 0);
  }
  if (wraps && data.item) return std::max(likeness(stored, data.item.get(), across_sorts, levels - 1) - 1, 0);
  if (wraps) return data.name == concat("shared<", stored.name, ">") ? same - 1 : 0;
  // A class or an enumeration is known by its name, wherever that was stored.
  const bool named = !original.data().name.empty() || !data.name.empty();
  if (!stored.name.empty() || (named && !stored.bare)) return 0;

  switch (route_of(stored.form, type)) {
    case Route::scalar:
      if (stored.form == Form::entity) return same;
      return std::max(number_likeness(stored.kind, data.kind, across_sorts) - (named ? 3 : 0), 0);
    case Route::enumerator: {
      const auto known = [&](std::string_view name) { return find_enumerator(data, name) != nullptr; };
      if (std::ranges::any_of(stored.keys, known)) return stored.form == Form::string ? same : same + 1;
      return stored.form == Form::number ? 1 : 0;
    }
    case Route::text:
      if (stored.form == Form::enumerator) return 1;
      if (stored.form == Form::string) return data.kind == Kind::string ? same : akin;
      return data.kind == Kind::string ? akin - 2 : std::max(items_likeness(stored, type, levels) - 1, akin - 3);
    case Route::items: return stored.form == Form::string ? 1 : items_likeness(stored, type, levels);
    case Route::first_item: return 1;
    case Route::duration: return !stored.keys.empty() && stored.keys[0] == data.fields[0].name ? same : akin;
    case Route::choose: return akin;
    default: return stored.form == Form::object ? object_likeness(stored, data) : 0;
  }
}

/// The index with the highest score, unless that is 0 or another has it too.
template <class Score>
std::optional<std::size_t> only_best(std::size_t count, Score score) {
  std::optional<std::size_t> best;
  int highest = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const int own = score(i);
    if (own == highest) best.reset();
    if (own > highest) best = i;
    highest = std::max(highest, own);
  }
  return best;
}

// How many of their innermost namespaces two full names share.
int common_scopes(std::string_view a, std::string_view b) {
  int scopes = 0;
  for (;; ++scopes) {
    const std::size_t in_a = a.rfind("::");
    const std::size_t in_b = b.rfind("::");
    if (a.substr(in_a == a.npos ? 0 : in_a + 2) != b.substr(in_b == b.npos ? 0 : in_b + 2)) return scopes;
    if (in_a == a.npos || in_b == b.npos) return scopes + 1;
    a = a.substr(0, in_a);
    b = b.substr(0, in_b);
  }
}

bool mentions_class(const Outline& outline) {
  return !outline.name.empty() || std::ranges::any_of(outline.parts, mentions_class);
}

class AlternativeFinder {
 public:
  AlternativeFinder(const TypeInfo& variant, const StoredAlternative& stored)
      : variant_(variant), stored_(stored), names_(variant.alternative_names()), full_(full_name_in(stored.hint)) {}

  std::optional<std::size_t> find() {
    for (std::size_t i = 0; i < names_.size() && !full_.empty(); ++i)
      if (full_of(i) == full_) return i;
    const auto by_name = static_cast<std::size_t>(std::ranges::find(names_, stored_.name) - names_.begin());
    std::size_t namesakes = 0;
    for (std::size_t i = 0; i < names_.size(); ++i) namesakes += is_namesake(i) ? 1U : 0U;
    const bool had_rival = stored_.hint.starts_with(hint::exactly);
    if (const auto former = by_former_name(full_)) return former;
    if (by_name < names_.size() && namesakes == 1 && !had_rival) return by_name;
    if (const auto former = by_former_name(stored_.name)) return former;

    const Outline outline = outline_of_name(without_number(stored_.name));
    if (namesakes != 0 && !full_.empty() && mentions_class(outline)) return by_namespace();
    if (by_name < names_.size() && full_.empty() && mentions_class(outline)) return by_position(by_name, namesakes);
    if (by_name < names_.size()) return by_name;
    if (namesakes != 0 && mentions_class(outline)) return std::nullopt;
    return by_parts(outline);
  }

 private:
  [[nodiscard]] const TypeInfo& type(std::size_t index) const { return variant_.fields()[index].type(); }
  [[nodiscard]] std::string_view full_of(std::size_t index) const {
    return full_name_in(TypeInfoAccess::alternative_hints(variant_)[index]);
  }
  [[nodiscard]] bool is_namesake(std::size_t index) const {
    return without_number(names_[index]) == without_number(stored_.name);
  }

  [[nodiscard]] std::optional<std::size_t> by_former_name(std::string_view name) const {
    return only_best(names_.size(),
                     [&](std::size_t i) { return std::ranges::count(type(i).data().formerly, name) != 0; });
  }

  // For `game::walk::State` that has become `app::walk::State`, beside another `State`.
  [[nodiscard]] std::optional<std::size_t> by_namespace() const {
    return only_best(names_.size(), [&](std::size_t i) {
      return is_namesake(i) ? std::max(common_scopes(full_of(i), full_) - 1, 0) : 0;
    });
  }

  // Format 1.0 numbers namesakes by position. That stands unless the fields show a change, or a new namesake may have
  // taken the place.
  [[nodiscard]] std::optional<std::size_t> by_position(std::size_t index, std::size_t namesakes) const {
    const bool displaced = stored_.namesakes != 0 && stored_.namesakes != namesakes && stored_.position != index;
    const std::optional<std::size_t> otherwise = displaced ? std::nullopt : std::optional(index);
    if (type(index).kind() != Kind::structure) return otherwise;
    const Outline stored = stored_.outline();
    const auto likeness_of = [&](std::size_t i) { return object_likeness(stored, stored_type(type(i)).data()); };
    if (stored.form != Form::object || (!displaced && likeness_of(index) != 0)) return otherwise;
    const auto by_fields =
        only_best(names_.size(), [&](std::size_t i) { return is_namesake(i) && likeness_of(i) == same; });
    return by_fields ? by_fields : otherwise;
  }

  // Of repeats of one type, as in `variant<long, long>`, the stored one keeps its number.
  [[nodiscard]] std::optional<std::size_t> by_parts(const Outline& outline) const {
    const std::string_view number = stored_.name.substr(without_number(stored_.name).size());
    return only_best(names_.size(), [&](std::size_t i) {
      const int score = 2 * likeness(outline, type(i), stored_.only_number);
      return score != 0 && names_[i].substr(without_number(names_[i]).size()) == number ? score + 1 : score;
    });
  }

  const TypeInfo& variant_;
  const StoredAlternative& stored_;
  std::span<const std::string> names_;
  std::string_view full_;
};

}  // namespace

Outline Outline::of_node(const Schema& schema, std::uint32_t index, int levels) {
  const Schema::Node& node = schema.node(index);
  Outline outline{.form = form_of(schema, index), .kind = node.kind, .bare = true};
  for (const Schema::Enumerator& one : std::span(node.enumerators).first(std::min(node.enumerators.size(), most_parts)))
    outline.keys.push_back(one.name);
  if (node.kind == Kind::enumeration) outline.kind = schema.node(node.members[0].node).kind;
  if (node.kind == Kind::structure) outline.kind = Kind::tuple;  // Surely no alternative: see `object_likeness`.
  for (const Schema::Member& member : std::span(node.members).first(std::min(node.members.size(), most_parts))) {
    if (outline.form == Form::object || outline.form == Form::duration) {
      outline.keys.push_back(member.name);
    } else if (levels > 1 && outline.form != Form::alternative && outline.parts.size() < 8) {
      outline.parts.push_back(of_node(schema, member.node, levels - 1));
    }
  }
  return outline;
}

Outline Outline::of_value(const ValueReader& in, Kind stored, int levels) {
  const auto ahead = std::make_unique<ValueReader>(in.around());
  ahead->look_ahead_of(in);
  Outline outline{.form = form_of(*ahead, stored), .kind = stored, .bare = true};
  if (std::string_view text; stored == Kind::string && ahead->take_string(text)) outline.keys.push_back(text);
  if (outline.form == Form::object) {
    while (const auto key = outline.keys.size() < most_parts ? take_key(*ahead) : std::nullopt) {
      outline.keys.push_back(*key);
      if (!skip_keyed(*ahead, take_tag(*ahead))) break;
    }
  } else if (ListHead head; (stored == tag::list || stored == tag::packed) && head.take(*ahead, stored)) {
    outline.kind = Kind::list;
    if (head.packed != tag::null) {
      outline.parts.push_back({.form = form_of(*ahead, head.packed), .kind = head.packed, .bare = true});
    } else if (head.count != 0 && levels > 1) {
      outline.parts.push_back(of_value(*ahead, take_tag(*ahead), levels - 1));
    }
  }
  return outline;
}

StoredAlternative alternative_of(const Schema& schema, const Schema::Node& variant, std::size_t index) {
  const Schema::Member& member = variant.members[index];
  const auto is_numeric = [&](const Schema::Member& one) { return schema.node(one.node).kind <= Kind::f64; };
  // Past a few, only a crafted schema would be slow.
  const bool only_number = variant.members.size() <= 4096 && std::ranges::count_if(variant.members, is_numeric) == 1;
  const auto is_namesake = [&](const Schema::Member& one) {
    return without_number(one.name) == without_number(member.name);
  };
  const auto namesakes = variant.members.size() <= 4096 ? std::ranges::count_if(variant.members, is_namesake) : 0;
  return {member.name, member.hint,
          only_number, [&] { return Outline::of_node(schema, member.node); },
          index,       static_cast<std::size_t>(namesakes)};
}

bool is_alternative_hint(std::string_view hint) noexcept { return !hint.empty() && !full_name_in(hint).empty(); }

std::optional<std::size_t> find_alternative(const TypeInfo& variant, const StoredAlternative& stored) {
  return AlternativeFinder(variant, stored).find();
}

bool is_alternative_of(const TypeInfo& type, const StoredAlternative& stored) {
  const Outline outline = outline_of_name(without_number(stored.name));
  if (stored.hint.starts_with(hint::exactly) && !outline.name.empty()) {
    const TypeInfo* held = &type;
    if (held->item() != nullptr && (held->kind() == Kind::optional || held->kind() == Kind::shared))
      held = held->item();
    const std::string_view full = full_name_in(stored.hint);
    const std::string own = full_name(*held);
    return own == without_number(full) || common_scopes(own, full) > 1 ||
           std::ranges::count(held->data().formerly, full) != 0;
  }
  return likeness(outline, type, true) != 0;
}

std::optional<std::size_t> pick_alternative(const TypeInfo& variant, const Outline& stored) {
  const std::span<const Field> all = variant.fields();
  return only_best(all.size(), [&](std::size_t i) { return likeness(stored, all[i].type(), true); });
}

std::string_view telling_name(std::string_view name, std::string_view hint) noexcept {
  return hint.starts_with(hint::exactly) ? full_name_in(hint) : name;
}

Error missing_alternative(std::string_view name, std::string_view hint, const TypeInfo& type) {
  const std::string told = quote(telling_name(name, hint));
  const bool is_class = !outline_of_name(without_number(name)).name.empty();
  return {ErrorCode::incompatible,
          concat("it is stored as ", told,
                 type.kind() == Kind::variant ? ", which is no alternative of " : ", which cannot become ", type.name(),
                 is_class ? "; if the type was renamed or moved, declare that name with ECSNAP_FORMERLY" : "")};
}

}  // namespace ecsnap::detail
