#include "report_world.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/shared_store.hpp"
#include "ecsnap/interchange/detail/json_rows.hpp"

namespace ecsnap::cli {
namespace {

using detail::BuiltIn;
using detail::concat;
using detail::Json;
using detail::Pool;

constexpr std::size_t largest_value = std::size_t{2} << 20;
constexpr std::size_t most_fields = 256;
constexpr std::size_t most_tags = 64;

/// As the plain style gives one: a live entity's id, text for a dead one, or null.
Json reference_to(Entity entity, const EntityTable& entities) {
  if (entity.index == Entity::null_index) return {};
  if (entities.resolve(entity).index == entity.index) return Json::number(entity.index);
  return Json::string(concat(entity.index, "v", entity.generation));
}

// The page may not have every entity, so it cannot tell by itself which references are alive.
void resolve_references(Json& value, const EntityTable& entities) {
  if (value.key == "$entity" && value.text.ends_with(concat("v", Entity::any_generation))) {
    const auto index = static_cast<std::uint32_t>(std::stoul(value.text));
    if (entities.occupied(index)) value = {Json::Type::number, std::to_string(index), {}, value.key};
  }
  for (Json& item : value.items) resolve_references(item, entities);
  if (value.items.size() != 2 || value.items[1].key != "$entities") return;
  Json references = Json::array();
  for (const Json& offset : value.items[1].items) {
    const std::string_view digits = std::string_view(value.items[0].text).substr(2 * std::stoul(offset.text), 16);
    const std::string stored = detail::from_hex(digits).value_or("");
    std::uint64_t bits = 0;
    for (auto byte = stored.rbegin(); byte != stored.rend(); ++byte)
      bits = bits << 8 | static_cast<std::uint8_t>(*byte);
    const Entity entity{static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32)};
    references.add(Json::object()).add("$entity", reference_to(entity, entities));
  }
  value.add("$references", std::move(references));
}

Json describe(const Pool& pool) {
  const PoolInfo& info = pool.kept->info;
  const Schema::Node& root = info.schema.node();
  Json out = Json::object();
  out.add("key", report_text(info.key()));
  out.add("resource", Json::boolean(info.resource));
  out.add("rows", Json::number(pool.size()));
  out.add("holes", Json::number(pool.holes.size()));
  out.add("owner", report_text(info.owner));
  out.add("version", Json::number(info.version));
  out.add("kind", Json::string(root.kind == Kind::opaque  ? "hand-written"
                               : root.kind == Kind::keyed ? "keyed"
                                                          : "described"));
  out.add("role", Json::string(info.role == SceneRole::parent ? "parent" : info.role == SceneRole::name ? "name" : ""));
  out.add("referencesUnknown", Json::boolean(info.references_unknown));
  out.add("type", report_text(info.schema.text(), 4096));
  if (root.kind != Kind::structure || root.members.size() > most_fields) return out;
  Json& fields = out.add("fields", Json::array());
  for (const Schema::Member& member : root.members) {
    Json& field = fields.add(Json::object());
    field.add("name", report_text(member.name));
    field.add("type", report_text(info.schema.text(member.node)));
    field.add("readOnly", Json::boolean(member.read_only));
    std::string names;
    for (const Schema::Enumerator& one : info.schema.node(member.node).enumerators) {
      if (names.size() > 1024) break;
      names += concat(names.empty() ? "" : ", ", one.name);
    }
    if (!names.empty()) field.add("names", report_text(names + (names.size() > 1024 ? ", ..." : ""), 4096));
  }
  return out;
}

/// The text of a JSON string, or of its {"$hex": ...}.
Json text_from(const Json& value) {
  const Json* hex = value.find("$hex");
  return report_text(hex != nullptr ? detail::from_hex(hex->text).value_or("") : value.text, 256);
}

class WorldReporter {
 public:
  WorldReporter(const World& world, const ReportRoom& room)
      : world_(world),
        room_(room),
        pools_(detail::kept_pools(world)),
        parents_(find_built_in(world, BuiltIn::parent)),
        names_(find_built_in(world, BuiltIn::name)),
        tags_(find_built_in(world, BuiltIn::tags)),
        inactive_(find_built_in(world, BuiltIn::inactive)) {}

  ReportWorld make() {
    // These come first, so that a crowd of entities cannot push them out.
    const std::string resources = resource_line();
    const std::string shared = shared_line();

    ReportWorld out{"{\"entities\": [", {}};
    const auto live = world_.entities().live();
    const auto wanted = live.first(std::min(live.size(), room_.entities));
    const auto components = components_of(wanted);
    for (; out.entities < wanted.size() && used_ < room_.bytes; ++out.entities) {
      if (out.entities != 0) out.index += ',';
      add_entity(wanted[out.entities], components[out.entities], out);
    }
    out.values += concat(resources, "\n", shared);

    Json pools = Json::array();
    for (const Pool* pool : pools_) pools.add(describe(*pool));
    out.index += concat("], \"total\": ", live.size(), ", \"sharedTotal\": ", shared_total_,
                        ", \"omittedValues\": ", omitted_, ", \"pools\": ", json_text(pools), "}");
    return out;
  }

 private:
  /// What the tree shows of an entity.
  struct Place {
    Json parent, name;
    std::string order = "0";
    Json tags = Json::array();
    bool inactive = false;
  };

  // Asking every pool about every entity would take their product.
  [[nodiscard]] std::vector<std::vector<std::uint32_t>> components_of(std::span<const std::uint32_t> ids) const {
    std::vector<std::uint32_t> places(world_.entities().slot_count(), Pool::absent);
    for (std::uint32_t i = 0; i < ids.size(); ++i) places[ids[i]] = i;
    std::vector<std::vector<std::uint32_t>> components(ids.size());
    for (std::uint32_t i = 0; i < pools_.size() && !pools_[i]->resource(); ++i)
      for (const std::uint32_t owner : pools_[i]->owners())
        if (places[owner] != Pool::absent) components[places[owner]].push_back(i);
    return components;
  }

  /// Appends a value, or the reason why it is left out, and gives it.
  Json add_value(const detail::KeptData& kept, const detail::Record& record, std::string& line) {
    const auto omit = [&](std::string_view reason) {
      ++omitted_;
      const std::string note = concat("{\"$omitted\": ", json_text(report_text(reason)), "}");
      line += note;
      used_ += note.size();
      return Json();
    };
    const auto omit_large = [&] {
      return omit(concat("it is too large for the page (", record.bytes.size(), " bytes)"));
    };
    if (used_ >= room_.bytes + std::min(room_.bytes, largest_value)) return omit("the page is full");
    if (record.bytes.size() > largest_value) return omit_large();
    auto value = row_to_json(world_, kept, record, detail::JsonStyle::plain);
    if (!value) return omit(value.error().message());
    resolve_references(*value, world_.entities());
    const std::string text = json_text(*value);
    if (text.size() > largest_value) return omit_large();
    line += text;
    used_ += text.size() + 5 * static_cast<std::size_t>(std::ranges::count(text, '<'));  // The page escapes each.
    return std::move(*value);
  }

  // The game's own parent or name counts before the built-in one.
  void note_place(const Pool* pool, const Json& value, Place& place) const {
    const PoolInfo& info = pool->kept->info;
    if (pool == inactive_) place.inactive = true;
    if (pool == tags_ && !value.items.empty())
      for (const Json& tag : value.items[0].items)
        if (place.tags.items.size() < most_tags) place.tags.add(text_from(tag));
    if (info.role == SceneRole::none || !info.instance.empty()) return;
    const Json* field = value.find(detail::escape_key(info.role_field));
    if (field == nullptr) return;
    if (info.role == SceneRole::name) {
      if (pool != names_ || place.name.text.empty()) place.name = text_from(*field);
    } else if (const Json* parent = field->find("$entity")) {
      if (pool != parents_ || place.parent.type == Json::Type::null) place.parent = *parent;
      if (pool == parents_) place.order = value.items[1].text;
    }
  }

  void add_entity(std::uint32_t id, std::span<const std::uint32_t> components, ReportWorld& out) {
    Place place;
    std::string numbers;
    for (const std::uint32_t number : components) {
      const Pool* pool = pools_[number];
      if (!numbers.empty()) {
        numbers += ',';
        out.values += '\t';
      }
      numbers += std::to_string(number);
      note_place(pool, add_value(*pool->kept, record_at(*pool, pool->row_of(id)), out.values), place);
    }
    out.values += '\n';
    const std::string row =
        concat("[", id, ",", world_.entities().at(id).generation, ",", json_text(place.parent), ",", place.order, ",",
               json_text(place.name), ",", json_text(place.tags), place.inactive ? ",1,[" : ",0,[", numbers, "]]");
    out.index += row;
    used_ += row.size() + 5 * static_cast<std::size_t>(std::ranges::count(row, '<'));
  }

  std::string resource_line() {
    std::string line;
    for (const Pool* pool : pools_) {
      if (!pool->resource() || pool->size() == 0) continue;
      if (!line.empty()) line += '\t';
      add_value(*pool->kept, record_at(*pool, 0), line);
    }
    return line;
  }

  std::string shared_line() {
    std::string line;
    const detail::SharedStore* store = detail::state_of(world_).shared.get();
    shared_total_ = store == nullptr ? 0 : store->objects.size();
    for (std::size_t i = 0; i < std::min(shared_total_, room_.entities) && used_ < room_.bytes / 2; ++i) {
      if (i != 0) line += '\t';
      add_value(store->rows, store->objects[i].record, line);
    }
    return line;
  }

  const World& world_;
  ReportRoom room_;
  std::vector<Pool*> pools_;
  const Pool* parents_;
  const Pool* names_;
  const Pool* tags_;
  const Pool* inactive_;
  std::size_t used_ = 0;
  std::size_t omitted_ = 0;
  std::size_t shared_total_ = 0;
};

}  // namespace

ReportWorld report_world(const World& world, const ReportRoom& room) { return WorldReporter(world, room).make(); }

Json report_text(std::string_view bytes, std::size_t longest) {
  std::size_t kept = std::min(bytes.size(), longest);
  // Not in the middle of a character.
  for (int i = 0; i < 3 && kept < bytes.size() && (bytes[kept] & 0xC0) == 0x80; ++i) --kept;
  Json text = Json::string(bytes.substr(0, kept));
  if (text.type != Json::Type::string) text = {Json::Type::string, detail::printable(bytes.substr(0, kept))};
  if (kept < bytes.size()) text.text += concat("... (", bytes.size() - kept, " more bytes)");
  return text;
}

}  // namespace ecsnap::cli
