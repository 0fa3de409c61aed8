#include "ecsnap/saves/audit.hpp"

#include <algorithm>
#include <set>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/type_info.hpp"

namespace ecsnap {
namespace detail {
namespace {

// Such a pointer can be saved only while it is null.
void find_bases_without_classes(const ComponentTable& table, const Component& component, std::vector<Error>& gaps) {
  const TypeInfo* const root = component.formatter->type_info();
  if (root == nullptr) return;
  std::set<const TypeInfo*> seen{root};
  for (std::vector<const TypeInfo*> open{root}; !open.empty();) {
    const TypeData& data = open.back()->data();
    open.pop_back();
    const auto add = [&](const TypeInfo& part) {
      if (seen.insert(&part).second) open.push_back(&part);
    };
    if (data.item) add(data.item.get());
    for (const Field& field : data.fields) add(field.type());
    if (data.pointer.pointee == nullptr || data.item) continue;
    const TypeId base = data.pointer.pointee();
    bool has_class = false;
    for (const auto& derived : table.derived()) {
      if (derived->base != base) continue;
      has_class = true;
      add(*derived->type);
    }
    if (has_class) continue;
    gaps.emplace_back(ErrorCode::no_formatter,
                      concat(component.type->id.name(), " points to ", base.name(),
                             ", of which no class is registered: call add_derived<Class, ", base.name(), ">(id)"));
  }
}

void find_unsaveable_types(const ComponentTable& table, std::vector<Error>& gaps) {
  for (const auto& component : table.all()) {
    if (component->formatter) {
      find_bases_without_classes(table, *component, gaps);
    } else if (component->id) {
      gaps.emplace_back(ErrorCode::no_formatter, advice_for_undescribed(*component));
    }
  }
}

// A save stops at the first value that it refuses, so after that each type is tried alone.
void find_refused_values(const Snapshotter& snap, const ConstWorldRef& world, const Context& context,
                         std::vector<Error>& gaps) {
  const auto try_save = [&](const Subset& subset) {
    const auto hashed = snap.hash(world, {.subset = subset, .allow_dropped = true, .context = context});
    const auto is_known = [&](const Error& gap) { return gap.message() == hashed.error().message(); };
    if (!hashed && std::ranges::none_of(gaps, is_known)) gaps.push_back(hashed.error());
    return hashed.has_value();
  };
  if (try_save({})) return;
  for (const ComponentInfo& component : snap.components().list())
    if (!component.id.empty()) try_save(Subset{}.only(component.id));
}

}  // namespace
}  // namespace detail

std::vector<Error> audit(const Snapshotter& snap, const ConstWorldRef& world, const Context& context) {
  std::vector<Error> gaps = snap.components().validate();
  const bool can_save = gaps.empty();
  detail::find_unsaveable_types(detail::table_of(snap.components()), gaps);
  const Result<void> listed =
      detail::guarded([&] { return detail::adapter_of(world).find_gaps(snap.components(), gaps); });
  if (!listed) gaps.push_back(listed.error());
  if (can_save) detail::find_refused_values(snap, world, context, gaps);
  return gaps;
}

}  // namespace ecsnap
