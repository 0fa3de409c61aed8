#include "world_printer.hpp"

#include <algorithm>
#include <numeric>

#include "ecsnap/core/detail/block.hpp"
#include "ecsnap/formatters/detail/shared_store.hpp"
#include "json_ids.hpp"
#include "json_kinds.hpp"
#include "json_schema.hpp"
#include "row_printer.hpp"

namespace ecsnap::detail {
namespace {

class WorldPrinter {
 public:
  WorldPrinter(const World& world, const JsonSelection& selection, JsonOutput& out)
      : world_(world), entities_(world.entities()), selection_(selection), out_(out), budget_(selection.limits) {}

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
      ECSNAP_TRY(out_.status());
    }
    out_.close();
    ECSNAP_TRY(print_resources());
    ECSNAP_TRY(print_shared());
    if (selection_.entity || selection_.component) return {};
    print_orders();
    print_slots();
    return {};
  }

 private:
  struct Source {
    const Pool* pool;
    std::string key;
    std::optional<BuiltIn> built_in = {};
    UsualKinds kinds = {};
  };

  [[nodiscard]] bool has_component(std::uint32_t id) const {
    const auto own = std::span(components_).first(starts_[id + 1]).subspan(starts_[id]);
    return std::ranges::any_of(own, [&](std::uint32_t source) {
      const PoolInfo& info = sources_[source].pool->kept->info;
      return is_named(info) || !is_marks(info);
    });
  }

  [[nodiscard]] bool is_named(const PoolInfo& info) const {
    return selection_.component == info.id || selection_.component == info.key();
  }

  // Marks go with any component, since they say which migrations its values have had.
  [[nodiscard]] bool chosen(const Pool& pool) const {
    const PoolInfo& info = pool.kept->info;
    if (selection_.component && !is_named(info) && !is_marks(info)) {
      const auto aside = read_aside(info);
      if (!aside || !is_named(aside->pool)) return false;
    }
    if (selection_.entity) return !pool.resource() && pool.find(*selection_.entity) != nullptr;
    return pool.size() != 0 || !pool.holes.empty();
  }

  Result<void> choose_pools() {
    for (const Pool* pool : kept_pools(world_)) {
      if (!chosen(*pool)) continue;
      Source& source = sources_.emplace_back(Source{pool, escape_key(pool->kept->info.key())});
      for (const BuiltIn which : {BuiltIn::parent, BuiltIn::name, BuiltIn::tags, BuiltIn::inactive})
        if (find_built_in(world_, which) == pool) source.built_in = which;
      for (std::size_t row = 0; pool->kept->info.schema.contains(Kind::keyed) && row < pool->size(); ++row) {
        if (pool->owners()[row] != selection_.entity.value_or(pool->owners()[row])) continue;
        ECSNAP_TRY_VALUE(value, exact(*pool->kept, record_at(*pool, row)));
        source.kinds.learn(value);
      }
    }
    return {};
  }

  Result<Json> exact(const KeptData& kept, const Record& record) {
    return print_row(kept, record, JsonStyle::exact, &entities_, budget_);
  }

  Result<Json> value_of(const Source& source, std::uint32_t owner) {
    ECSNAP_TRY_VALUE(value, exact(*source.pool->kept, record_at(*source.pool, source.pool->row_of(owner))));
    source.kinds.unwrap(value);
    return std::move(value);
  }

  Result<void> print_schemas(std::string_view name, bool resources) {
    Json all = Json::object();
    for (const Source& source : sources_) {
      if (source.pool->resource() != resources || source.built_in) continue;
      auto entry = pool_to_json(source.pool->kept->info, budget_.limits());
      if (!entry) return failure(entry.error().within(name_of(source.pool->kept->info)));
      if (Json kinds = source.kinds.to_json(); kinds.type != Json::Type::null) entry->add("kinds", std::move(kinds));
      all.add(source.key, std::move(*entry));
    }
    out_.spread(name, all);
    return {};
  }

  // Asking every pool about every entity would take their product.
  void list_components() {
    starts_.assign(std::size_t{entities_.slot_count()} + 2, 0);
    const auto each_row = [&](auto visit) {
      for (std::uint32_t i = 0; i < sources_.size() && !sources_[i].pool->resource(); ++i)
        for (const std::uint32_t owner : sources_[i].pool->owners()) visit(std::size_t{owner}, i);
    };
    each_row([&](std::size_t owner, std::uint32_t) { ++starts_[owner + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    components_.resize(starts_.back());
    each_row([&](std::size_t owner, std::uint32_t source) { components_[starts_[owner + 1]++] = source; });
  }

  // A value that the entity's own member would read as its default stays among the components.
  static bool put_as_member(BuiltIn which, Json& value, std::array<Json, 5>& members) {
    const auto keep = [&](std::size_t place, const char* key, Json kept) {
      (members[place] = std::move(kept)).key = key;
    };
    switch (which) {
      case BuiltIn::parent:
        if (value.items[0].type != Json::Type::number) return false;
        keep(0, "parentId", value.items[0]);
        if (value.items[1].text != "0") keep(1, "siblingOrder", value.items[1]);
        return true;
      case BuiltIn::inactive: keep(3, "isActive", Json::boolean(false)); return true;
      default:
        if (value.items[0].text.empty() && value.items[0].items.empty()) return false;
        keep(which == BuiltIn::name ? 2 : 4, which == BuiltIn::name ? "name" : "tags", std::move(value.items[0]));
        return true;
    }
  }

  Result<void> print_entity(std::uint32_t id) {
    std::array<Json, 5> members;
    Json components = Json::object();
    for (std::size_t i = starts_[id]; i < starts_[id + 1]; ++i) {
      const Source& source = sources_[components_[i]];
      ECSNAP_TRY_VALUE(value, value_of(source, id));
      if (!source.built_in || !put_as_member(*source.built_in, value, members))
        components.add(source.key, std::move(value));
    }
    std::string& text = out_.line() += concat("{\"id\": ", id);
    if (const std::uint32_t generation = entities_.at(id).generation; generation != 0)
      text += concat(", \"generation\": ", generation);
    for (const Json& one : members) {
      if (one.key.empty()) continue;
      print_key(one.key, text += ", ");
      print_json(one, text);
    }
    text += ", \"components\": ";
    out_.open('{');
    for (const Json& one : components.items) out_.put(one.key, one);
    out_.close() += '}';
    return {};
  }

  Result<void> print_resources() {
    if (sources_.empty() || !sources_.back().pool->resource()) return {};
    out_.open("resources", '{');
    for (const Source& source : sources_) {
      if (!source.pool->resource()) continue;
      ECSNAP_TRY_VALUE(value, value_of(source, 0));
      out_.put(source.key, value);
    }
    out_.close();
    return {};
  }

  Result<void> print_shared() {
    const SharedStore* store = state_of(world_).shared.get();
    if (store == nullptr || selection_.entity || selection_.component) return {};
    UsualKinds kinds;
    for (const SharedStore::Object& object : store->objects) {
      ECSNAP_TRY_VALUE(value, exact(store->rows, object.record));
      kinds.learn(value);
    }
    if (const Json usual = kinds.to_json(); usual.type != Json::Type::null) out_.put("sharedKinds", usual);
    out_.open("sharedObjects", '[');
    for (const SharedStore::Object& object : store->objects) {
      ECSNAP_TRY_VALUE(value, exact(store->rows, object.record));
      kinds.unwrap(value);
      out_.put({}, value);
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
        const std::span<const std::uint32_t> ids = ids_of(*source.pool);
        if (ids.empty()) continue;
        if (!std::exchange(opened, true)) out_.open(name, '{');
        out_.spread(source.key, ids_to_json(ids));
      }
      if (opened) out_.close();
    };
    print_lists("orders", [&](const Pool& pool) {
      const bool as_listed =
          pool.resource() || std::ranges::is_sorted(pool.owners(), {}, [&](std::uint32_t id) { return places[id]; });
      return pool.owners().first(as_listed ? 0 : pool.size());
    });
    print_lists("holes", [](const Pool& pool) { return std::span(pool.holes); });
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

  const World& world_;
  const EntityTable& entities_;
  const JsonSelection& selection_;
  JsonOutput& out_;
  Budget budget_;
  std::vector<Source> sources_;            // Components, and then resources.
  std::vector<std::size_t> starts_;        // For each slot, where its part of `components_` starts.
  std::vector<std::uint32_t> components_;  // Numbers of sources.
};

}  // namespace

Result<void> print_world(const Document::Part& part, const JsonSelection& selection, JsonOutput& out,
                         const std::function<void()>& step) {
  if (!part.name.empty()) out.put("name", Json::string(part.name));
  Json migrations = Json::array();
  for (const MigrationInfo& one : part.migrations) {
    Json& entry = migrations.add(Json::object());
    entry.add("id", Json::string(one.id));
    entry.add("order", Json::number(one.order));
    if (!one.owner.empty()) entry.add("owner", Json::string(one.owner));
  }
  out.spread("migrations", migrations);
  return WorldPrinter(part.world, selection, out).print(step);
}

}  // namespace ecsnap::detail
