// JSON lists a world entity by entity, and a save holds it pool by pool. So every pool is read first, and an index says
// which rows each entity has. The values are then printed from where they lie.
#include "world_printer.hpp"

#include <algorithm>
#include <numeric>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/past_pools.hpp"
#include "ecsnap/snapshots/detail/built_in_pools.hpp"
#include "json_ids.hpp"
#include "json_schema.hpp"
#include "value_printer.hpp"

namespace ecsnap::detail {
namespace {

class WorldPrinter {
 public:
  WorldPrinter(const WorldView& world, const EntityTable& entities, const interchange::Selection& selection,
               Format format, Budget& budget, JsonOutput& out)
      : world_(world),
        entities_(entities),
        selection_(selection),
        format_(format),
        budget_(budget),
        out_(out),
        alive_([&entities](Entity entity) { return entities.alive(entity); }),
        values_(out.text, budget, interchange::JsonStyle::exact, alive_) {}

  Result<void> print(const std::function<void()>& step) {
    ECSNAP_TRY(choose_pools());
    ECSNAP_TRY(print_schemas("schemas", false));
    ECSNAP_TRY(print_schemas("resourceSchemas", true));
    list_components();
    out_.open("entities", '[');
    for (const std::uint32_t id : entities_.live()) {
      step();
      if (selection_.entity ? id != *selection_.entity : selection_.component && !has_component(id)) continue;
      if (auto printed = print_entity(id); !printed) return failure(printed.error().within(concat("entity ", id)));
      if (out_.text.stopped()) return out_.text.status();
    }
    out_.close();
    ECSNAP_TRY(print_resources());
    if (selection_.entity || selection_.component) return {};
    ECSNAP_TRY(print_shared());
    print_orders();
    print_slots();
    return {};
  }

 private:
  /// A pool that is printed.
  struct Source {
    const PoolInfo* info;
    IndexedPool rows;
    std::string key;
    std::optional<BuiltIn> built_in = {};
    UsualKinds kinds = {};
  };
  struct Component {
    std::uint32_t source;
    std::uint32_t row;
  };

  [[nodiscard]] std::span<const Component> components_of(std::uint32_t id) const {
    return std::span(components_).first(starts_[id + 1]).subspan(starts_[id]);
  }

  [[nodiscard]] bool has_component(std::uint32_t id) const {
    return std::ranges::any_of(components_of(id), [&](const Component& one) {
      const PoolInfo& info = *sources_[one.source].info;
      return is_named(info) || !is_marks(info);
    });
  }

  [[nodiscard]] bool is_named(const PoolInfo& info) const {
    return selection_.component == info.id || selection_.component == info.key();
  }

  // Marks go with any component, since they say which migrations its values have had.
  [[nodiscard]] bool may_be_chosen(const PoolInfo& info) const {
    if (selection_.component && !is_named(info) && !is_marks(info)) {
      const auto aside = read_aside(info);
      if (!aside || !is_named(aside->pool)) return false;
    }
    return selection_.entity ? !info.resource : info.rows != 0 || !info.holes.empty();
  }

  Result<void> choose_pools() {
    for (std::size_t i = 0; i < world_.pools().size(); ++i) {
      const PoolInfo& info = world_.pools()[i];
      if (!may_be_chosen(info)) continue;
      ECSNAP_TRY_VALUE(rows, world_.pool(i).read_all());
      const std::size_t first = selection_.entity ? rows.row_of(*selection_.entity).value_or(rows.size()) : 0;
      const std::size_t end = selection_.entity ? first + 1 : rows.size();
      if (end > rows.size()) continue;
      Source& source = sources_.emplace_back(Source{&info, rows, escape_key(info.key())});
      for (const BuiltIn which : {BuiltIn::parent, BuiltIn::name, BuiltIn::tags, BuiltIn::inactive})
        if (is_built_in(info, which)) source.built_in = which;
      if (info.schema.contains(Kind::keyed))
        ECSNAP_TRY(in_pool(info, source.kinds.learn(rows, first, end, entities_, budget_)));
    }
    return {};
  }

  static Result<void> in_pool(const PoolInfo& info, Result<void> outcome) {
    if (!outcome) return failure(outcome.error().within(name_of(info)));
    return {};
  }

  Result<void> print_row(const Source& source, std::size_t row) {
    out_.line(source.key);
    return in_pool(*source.info, values_.print(source.rows.value(row), &source.kinds));
  }

  Result<void> print_schemas(std::string_view name, bool resources) {
    bool opened = false;
    for (const Source& source : sources_) {
      if (source.info->resource != resources || source.built_in) continue;
      auto entry = pool_to_json(*source.info, format_, budget_.limits());
      if (!entry) return failure(entry.error().within(name_of(*source.info)));
      if (Json kinds = source.kinds.to_json(); kinds.type != Json::Type::null) entry->add("kinds", std::move(kinds));
      if (!std::exchange(opened, true)) out_.open(name, '{');
      out_.put(source.key, *entry);
    }
    if (opened) out_.close();
    return {};
  }

  // Asking every pool about every entity would take their product.
  void list_components() {
    starts_.assign(std::size_t{entities_.slot_count()} + 2, 0);
    for (const Source& source : sources_)
      for (const std::uint32_t owner : source.rows.owners()) ++starts_[std::size_t{owner} + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    components_.resize(starts_.back());
    for (std::uint32_t source = 0; source < sources_.size(); ++source) {
      for (std::uint32_t row = 0; const std::uint32_t owner : sources_[source].rows.owners())
        components_[starts_[std::size_t{owner} + 1]++] = {source, row++};
    }
  }

  // A value that the entity's own member would read as its default stays among the components.
  [[nodiscard]] bool is_member(const Component& one) const {
    const Source& source = sources_[one.source];
    if (!source.built_in) return false;
    if (source.built_in == BuiltIn::inactive) return true;
    const ValueView first = field(source.rows.value(one.row), 0);
    if (source.built_in == BuiltIn::parent) return entities_.alive(first.as<Entity>().value_or(Entity{}));
    return !first.bytes().empty() || first.size() != 0;
  }

  static ValueView field(const ValueView& value, std::size_t position) {
    return value.part(position).value_or(ValueView());
  }

  Result<void> print_member(std::string_view key, const ValueView& value) {
    out_.text.put(", ");
    out_.text.put_key(key);
    return values_.print(value);
  }

  Result<void> print_members(std::span<const Component> components) {
    std::array<std::optional<ValueView>, 4> values;
    const auto value_of = [&](BuiltIn which) -> auto& { return values[static_cast<std::size_t>(which)]; };
    for (const Component& one : components) {
      const Source& source = sources_[one.source];
      if (source.built_in && is_member(one)) value_of(*source.built_in) = source.rows.value(one.row);
    }
    if (const auto& link = value_of(BuiltIn::parent)) {
      ECSNAP_TRY(print_member("parentId", field(*link, 0)));
      if (field(*link, 1).as<std::uint64_t>() != 0U) ECSNAP_TRY(print_member("siblingOrder", field(*link, 1)));
    }
    if (const auto& name = value_of(BuiltIn::name)) ECSNAP_TRY(print_member("name", field(*name, 0)));
    if (value_of(BuiltIn::inactive)) out_.text.put(", \"isActive\": false");
    if (const auto& tags = value_of(BuiltIn::tags)) ECSNAP_TRY(print_member("tags", field(*tags, 0)));
    return {};
  }

  Result<void> print_entity(std::uint32_t id) {
    TextOutput& text = out_.line();
    text.put("{\"id\": ");
    text.put_number(id);
    if (const std::uint32_t generation = entities_.at(id).generation; generation != 0) {
      text.put(", \"generation\": ");
      text.put_number(generation);
    }
    const auto is_built_in_one = [&](const Component& one) { return sources_[one.source].built_in.has_value(); };
    if (std::ranges::any_of(components_of(id), is_built_in_one)) ECSNAP_TRY(print_members(components_of(id)));
    text.put(", \"components\": ");
    out_.open('{');
    for (const Component& one : components_of(id))
      if (!is_member(one)) ECSNAP_TRY(print_row(sources_[one.source], one.row));
    out_.close();
    text.put('}');
    return {};
  }

  Result<void> print_resources() {
    if (sources_.empty() || !sources_.back().info->resource) return {};
    out_.open("resources", '{');
    for (const Source& source : sources_)
      if (source.info->resource) ECSNAP_TRY(print_row(source, 0));
    out_.close();
    return {};
  }

  Result<void> print_shared() {
    if (!values_.met_pointer()) return {};
    ECSNAP_TRY_VALUE(objects, world_.shared_objects());
    const auto named = [](const Error& error) { return error.within("the shared objects"); };
    UsualKinds kinds;
    ECSNAP_TRY(kinds.learn(objects, 0, objects.size(), entities_, budget_).map_error(named));
    if (const Json usual = kinds.to_json(); usual.type != Json::Type::null) out_.put("sharedKinds", usual);
    out_.open("sharedObjects", '[');
    for (std::size_t row = 0; row < objects.size(); ++row) {
      out_.line();
      ECSNAP_TRY(values_.print(objects.value(row), &kinds).map_error(named));
    }
    out_.close();
    return {};
  }

  void print_orders() {
    std::vector<std::uint32_t> places(entities_.slot_count());
    for (std::uint32_t i = 0; i < entities_.live().size(); ++i) places[entities_.live()[i]] = i;
    const auto print_lists = [&](std::string_view name, auto ids_of) {
      bool opened = false;
      for (const Source& source : sources_) {
        const std::span<const std::uint32_t> ids = ids_of(source);
        if (ids.empty()) continue;
        if (!std::exchange(opened, true)) out_.open(name, '{');
        out_.spread(source.key, ids_to_json(ids));
      }
      if (opened) out_.close();
    };
    print_lists("orders", [&](const Source& source) {
      const std::span<const std::uint32_t> owners = source.rows.owners();
      const bool as_listed = std::ranges::is_sorted(owners, {}, [&](std::uint32_t id) { return places[id]; });
      return owners.first(as_listed ? 0 : owners.size());
    });
    print_lists("holes", [](const Source& source) { return std::span(source.info->holes); });
  }

  void print_slots() {
    const std::vector<std::uint32_t> free(entities_.free_slots().rbegin(), entities_.free_slots().rend());
    std::vector<bool> is_free(entities_.slot_count());
    for (const std::uint32_t id : free) is_free[id] = true;
    // Any other id is taken to be retired, so only a generation or the end of the slots has to be said.
    std::vector<std::uint32_t> retired;
    for (std::uint32_t id = 0; id < entities_.slot_count(); ++id) {
      const bool telling = entities_.at(id).generation != 0 || id + 1 == entities_.slot_count();
      if (telling && !is_free[id] && !entities_.occupied(id)) retired.push_back(id);
    }
    out_.spread("free", ids_to_json(free, entities_.generations()));
    if (entities_.unused() != 0) out_.put("neverUsed", Json::number(entities_.unused()));
    out_.spread("retired", ids_to_json(retired, entities_.generations()));
  }

  const WorldView& world_;
  const EntityTable& entities_;
  const interchange::Selection& selection_;
  Format format_;
  Budget& budget_;
  JsonOutput& out_;
  std::function<bool(Entity)> alive_;
  ValuePrinter values_;
  std::vector<Source> sources_;      // Components, and then resources.
  std::vector<std::size_t> starts_;  // For each slot, where its part of `components_` starts.
  std::vector<Component> components_;
};

}  // namespace

Result<void> print_world(const WorldView& world, const interchange::Selection& selection, Format format, Budget& budget,
                         JsonOutput& out, const std::function<void()>& step) {
  const WorldInfo& info = world.info();
  if (!info.name.empty()) out.put("name", Json::string(info.name));
  Json migrations = Json::array();
  for (const MigrationInfo& one : info.migrations) {
    Json& entry = migrations.add(Json::object());
    entry.add("id", Json::string(one.id));
    entry.add("order", Json::number(one.order));
    if (!one.owner.empty()) entry.add("owner", Json::string(one.owner));
  }
  out.spread("migrations", migrations);
  ECSNAP_TRY_VALUE(entities, world.entities());
  return WorldPrinter(world, *entities, selection, format, budget, out).print(step);
}

}  // namespace ecsnap::detail
