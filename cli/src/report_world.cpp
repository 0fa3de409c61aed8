#include "report_world.hpp"

#include <algorithm>

#include "ecsnap/snapshots/outline.hpp"
#include "json_parts.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {
namespace {

constexpr std::size_t largest_value = std::size_t{2} << 20;
constexpr std::size_t most_fields = 256;
constexpr std::size_t most_tags = 64;

/// As the plain style gives one: a live entity's id, text for a dead one, or null. The page may not have every entity,
/// so it cannot tell by itself which references are alive.
std::string reference_to(Entity entity, const EntityTable& entities) {
  if (!entity) return std::string(json_null);
  if (entities.resolve(entity)) return json_number(entity.index);
  return json_string(concat(entity.index, "v", entity.generation));
}

/// Adds the entities that a hand-written record holds to its JSON object.
void add_references(const ValueView& record, const EntityTable& entities, std::string& json) {
  JsonArray references;
  for (ValueCursor one = record.parts(); one.next();)
    references.add(concat("{\"$entity\": ", reference_to(*one.value().as<Entity>(), entities), "}"));
  json.insert(json.size() - 1, ", \"$references\": " + references.text());
}

std::string describe_field(const Schema& schema, const Schema::Member& member) {
  JsonObject field;
  field.add("name", report_text(member.name))
      .add("type", report_text(schema.text(member.node)))
      .add("readOnly", json_bool(member.read_only));
  std::string names;
  for (const Schema::Enumerator& one : schema.node(member.node).enumerators) {
    if (names.size() > 1024) break;
    names += concat(names.empty() ? "" : ", ", one.name);
  }
  if (!names.empty()) field.add("names", report_text(names + (names.size() > 1024 ? ", ..." : ""), 4096));
  return field.text();
}

std::string_view role_name(SceneRole role) {
  if (role == SceneRole::parent) return "parent";
  if (role == SceneRole::key) return "key";
  return role == SceneRole::name ? "name" : "";
}

std::string describe_pool(const PoolInfo& pool) {
  JsonObject out;
  out.add("key", report_text(pool.key()))
      .add("resource", json_bool(pool.resource))
      .add("rows", json_number(pool.rows))
      .add("holes", json_number(pool.holes.size()))
      .add("owner", report_text(pool.owner))
      .add("version", json_number(pool.version))
      .add("kind", json_string(kind_of(pool)))
      .add("role", json_string(role_name(pool.role)))
      .add("roleField", report_text(pool.role_field))
      .add("relation", report_text(relation_of(pool)))
      .add("referencesUnknown", json_bool(pool.references_unknown))
      .add("type", report_text(pool.schema.text(), 4096));
  const Schema::Node& root = pool.schema.node();
  if (root.kind == Kind::structure && root.members.size() <= most_fields) {
    out.add("fields", json_array(root.members,
                                 [&](const Schema::Member& member) { return describe_field(pool.schema, member); }));
  }
  return out.text();
}

/// What text adds to the page, which escapes each "<".
std::size_t size_on_page(std::string_view text) {
  return text.size() + 5 * static_cast<std::size_t>(std::ranges::count(text, '<'));
}

class WorldReporter {
 public:
  WorldReporter(const WorldView& world, const EntityTable& entities, const Outline& outline, const ReportRoom& room,
                interchange::JsonPrinter& printer)
      : world_(world), entities_(entities), outline_(outline), room_(room), printer_(printer) {}

  Result<ReportWorld> make() {
    for (std::size_t i = 0; i < world_.pools().size(); ++i) {
      ECSNAP_TRY_VALUE(rows, world_.pool(i).read_all());
      pools_.push_back({world_.pools()[i], std::move(rows)});
    }
    ECSNAP_TRY_VALUE(objects, world_.shared_objects());
    // These come first, so that a crowd of entities cannot push them out.
    const std::string resources = resource_line();
    const std::string shared = shared_line(objects);
    const std::string outsiders = outsiders_object();

    ReportWorld out{"{\"entities\": [", {}};
    const auto live = entities_.live();
    const auto wanted = live.first(std::min(live.size(), room_.entities));
    const auto components = components_of(wanted);
    for (; out.entities < wanted.size() && used_ < room_.bytes; ++out.entities) {
      if (out.entities != 0) out.index += ',';
      add_entity(wanted[out.entities], components[out.entities], out);
    }
    out.wants_more = out.entities < live.size() || used_ >= room_.bytes || shared_shown_ < objects.size();
    out.values += concat(resources, "\n", shared);
    out.index +=
        concat("], \"total\": ", live.size(), ", \"sharedTotal\": ", objects.size(), ", \"omittedValues\": ", omitted_,
               ", \"outsiders\": ", outsiders, ", \"pools\": ", json_array(world_.pools(), describe_pool), "}");
    return out;
  }

 private:
  struct Pool {
    const PoolInfo& info;
    IndexedPool rows;
  };

  // Asking every pool about every entity would take their product.
  [[nodiscard]] std::vector<std::vector<std::uint32_t>> components_of(std::span<const std::uint32_t> ids) const {
    constexpr std::uint32_t not_shown = UINT32_MAX;
    std::vector<std::uint32_t> places(entities_.slot_count(), not_shown);
    for (std::uint32_t i = 0; i < ids.size(); ++i) places[ids[i]] = i;
    std::vector<std::vector<std::uint32_t>> components(ids.size());
    for (std::uint32_t i = 0; i < pools_.size(); ++i)
      for (const std::uint32_t owner : pools_[i].rows.owners())
        if (places[owner] != not_shown) components[places[owner]].push_back(i);
    return components;
  }

  /// The JSON of a row. The error is the reason why the page leaves it out.
  Result<std::string> json_of(const IndexedPool& rows, std::size_t row) {
    if (used_ >= room_.bytes + std::min(room_.bytes, largest_value)) return fail(ErrorCode::limit, "the page is full");
    const ValueBytes bytes = rows.bytes(row);
    const std::size_t size = bytes.fixed.size() + bytes.shape.size() + bytes.side.size();
    const auto too_large = [size] { return fail(ErrorCode::limit, "it is too large for the page (", size, " bytes)"); };
    if (size > largest_value) return too_large();

    // A schema can give a row of no bytes any amount of text. Once a page of such text has been printed in vain, a row
    // gets only as much as its bytes account for.
    const std::size_t longest = wasted_ < room_.bytes ? largest_value : std::min(largest_value, 1024 + 64 * size);
    const auto alive = [this](Entity entity) { return static_cast<bool>(entities_.resolve(entity)); };
    const ValueView value = rows.value(row);
    std::string json;
    ECSNAP_TRY_VALUE(whole, printer_.append(value, json, {interchange::JsonStyle::plain, longest, alive}));
    if (whole && value.kind() == Kind::opaque && value.size() != 0) add_references(value, entities_, json);
    if (whole && json.size() <= largest_value) return json;
    wasted_ += json.size();
    return too_large();
  }

  /// Appends a row, or the reason why it is left out. Gives whether it is shown.
  bool add_value(const IndexedPool& rows, std::size_t row, std::string& line) {
    const Result<std::string> json = json_of(rows, row);
    const std::size_t start = line.size();
    if (json) {
      line += *json;
    } else {
      line += concat("{\"$omitted\": ", report_text(json.error().message()), "}");
      ++omitted_;
    }
    used_ += size_on_page(std::string_view(line).substr(start));
    return json.has_value();
  }

  void add_entity(std::uint32_t id, std::span<const std::uint32_t> components, ReportWorld& out) {
    const Outline::Node& place = outline_.node(id);
    JsonArray tags;
    for (std::size_t i = 0; i < std::min(place.tags.size(), most_tags); ++i) tags.add(report_text(place.tags[i], 256));
    std::string numbers;
    for (const std::uint32_t number : components) {
      const Pool& pool = pools_[number];
      if (!numbers.empty()) {
        numbers += ',';
        out.values += '\t';
      }
      numbers += std::to_string(number);
      add_value(pool.rows, *pool.rows.row_of(id), out.values);
    }
    out.values += '\n';
    const std::string row =
        concat("[", id, ",", entities_.at(id).generation, ",", reference_to(place.parent, entities_), ",", place.order,
               ",", place.name ? report_text(*place.name, 256) : std::string(json_null), ",", tags.text(),
               place.inactive ? ",1,[" : ",0,[", numbers, "]]");
    out.index += row;
    used_ += size_on_page(row);
  }

  std::string outsiders_object() {
    JsonObject all;
    for (const auto& [reference, one] : outline_.outsiders()) {
      if (used_ >= room_.bytes / 2) break;
      const std::string texts = concat("[", report_text(one.name, 256), ",", report_text(one.key, 256), "]");
      all.add(concat(reference.index, "v", reference.generation), texts);
      used_ += size_on_page(texts) + 24;
    }
    return all.text();
  }

  std::string resource_line() {
    std::string line;
    for (const Pool& pool : pools_) {
      if (!pool.info.resource) continue;
      if (!line.empty()) line += '\t';
      add_value(pool.rows, 0, line);
    }
    return line;
  }

  std::string shared_line(const IndexedPool& objects) {
    std::string line;
    for (std::size_t i = 0; i < std::min(objects.size(), room_.entities) && used_ < room_.bytes / 2; ++i) {
      if (i != 0) line += '\t';
      add_value(objects, i, line);
      ++shared_shown_;
    }
    return line;
  }

  const WorldView& world_;
  const EntityTable& entities_;
  const Outline& outline_;
  ReportRoom room_;
  interchange::JsonPrinter& printer_;
  std::vector<Pool> pools_;
  std::size_t used_ = 0;
  std::size_t wasted_ = 0;  // The text of values that turned out to be too large.
  std::size_t omitted_ = 0;
  std::size_t shared_shown_ = 0;
};

}  // namespace

Result<ReportWorld> report_world(const WorldView& world, const ReportRoom& room, interchange::JsonPrinter& printer) {
  ECSNAP_TRY_VALUE(entities, world.entities());
  ECSNAP_TRY_VALUE(outline, Outline::of(world));
  return WorldReporter(world, *entities, outline, room, printer).make();
}

std::string report_text(std::string_view bytes, std::size_t longest) {
  std::size_t kept = std::min(bytes.size(), longest);
  // Not in the middle of a character.
  for (int i = 0; i < 3 && kept < bytes.size() && (bytes[kept] & 0xC0) == 0x80; ++i) --kept;
  const std::string_view start = bytes.substr(0, kept);
  const std::string rest = kept < bytes.size() ? concat("... (", bytes.size() - kept, " more bytes)") : "";
  const std::string json = json_string(concat(start, rest));
  // Bytes that are not UTF-8 give an object, and the page needs a string.
  return json.starts_with('"') ? json : json_string(printable(start) + rest);
}

}  // namespace ecsnap::cli
