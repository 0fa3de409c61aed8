#include "json_reader.hpp"

#include <algorithm>
#include <set>

#include "ecsnap/core/detail/past_pools.hpp"
#include "json_fields.hpp"
#include "json_parser.hpp"
#include "json_writer.hpp"
#include "world_builder.hpp"

namespace ecsnap::detail {
namespace {

#define ECSNAP_WORLD_MEMBERS                                                                                   \
  "entities", "name", "migrations", "schemas", "resourceSchemas", "resources", "sharedObjects", "sharedKinds", \
      "orders", "holes", "free", "neverUsed", "retired"
#define ECSNAP_FILE_MEMBERS "ecsnap", "metadata", "plugins", "attachments"

tl::unexpected<Error> no_world(std::string_view why) { return fail(ErrorCode::foreign, "the JSON is no world: ", why); }

// Gives none for JSON that does not say.
Result<std::optional<Format>> stated_format(const Json& root) {
  if (root.type != Json::Type::object)
    return no_world(concat("it is ", sketch(root), ", and not an object with 'entities'"));
  const Json* given = member(root, "ecsnap");
  if (given == nullptr) return std::nullopt;
  ECSNAP_TRY_VALUE(version, count_in(given, UINT32_MAX));
  for (const Format format : {Format::v1_0, Format::v1_1})
    if (version == json_version(format)) return format;
  if (version == 0) return must_be(*given, "1 for format 1.0, or 11 for format 1.1");
  return fail(ErrorCode::newer, "it needs a newer ecsnap: its JSON is of version ", version);
}

Result<void> check_has_entities(const Json& world) {
  const Json* entities = member(world, "entities");
  if (entities != nullptr && entities->type == Json::Type::array) return {};
  if (entities != nullptr) return no_world(must_be(*entities, "a list").value().message());
  constexpr std::string_view wanted[] = {"entities"};
  const auto near =
      std::ranges::find_if(world.items, [&](const Json& one) { return !suggestion(one.key, wanted).empty(); });
  return no_world(near == world.items.end() ? "it has no list of 'entities'"
                                            : concat("it has no list of 'entities'; ", line_of(*near), quote(near->key),
                                                     " is ", sketch(*near)));
}

// Other programs put a time stamp or a version beside the entities.
Result<void> take_metadata(Json& root, Metadata& metadata) {
  ECSNAP_TRY_VALUE(given, items_in(member(root, "metadata"), Json::Type::object));
  const auto add = [&](const Json& one) -> Result<void> {
    const auto text = one.type == Json::Type::number || one.type == Json::Type::boolean ? one.text : text_in(&one);
    if (!text) return failure(text.error());
    if (metadata.emplace(unescape_key(one.key), *text).second) return {};
    return refuse(one, "the metadata key ", quote(one.key), " is repeated");
  };
  for (const Json& one : given) ECSNAP_TRY(add(one));
  const auto stray = [](const Json& one) {
    constexpr std::string_view own[] = {ECSNAP_WORLD_MEMBERS, ECSNAP_FILE_MEMBERS, "worlds"};
    return one.type < Json::Type::array &&
           std::ranges::none_of(own, [&](auto name) { return same_letters(name, one.key); });
  };
  for (const Json& one : root.items)
    if (stray(one) && one.type != Json::Type::null) ECSNAP_TRY(add(one));
  std::erase_if(root.items, stray);
  return {};
}

Result<void> take_plugins(const Json& root, std::vector<PluginInfo>& plugins) {
  ECSNAP_TRY_VALUE(given, items_in(member(root, "plugins"), Json::Type::object));
  for (const Json& one : given) {
    ECSNAP_TRY_VALUE(version, text_in(&one));
    plugins.push_back({unescape_key(one.key), version});
  }
  return {};
}

Result<void> take_attachments(const Json& root, Draft& draft, Budget& budget) {
  ECSNAP_TRY_VALUE(given, items_in(member(root, "attachments"), Json::Type::object));
  for (const Json& one : given) {
    const auto [entry, added] = draft.attachments.try_emplace(unescape_key(one.key));
    if (!added) return refuse(one, "the attachment ", quote(one.key), " is repeated");
    ECSNAP_TRY(budget.charge(Cost::pools, 1));
    ECSNAP_TRY_VALUE(lines, items_in(&one, Json::Type::array));
    for (const Json& line : lines) {
      const auto bytes = line.type == Json::Type::string ? from_hex(line.text) : std::nullopt;
      if (!bytes) return refuse(line, "the attachment ", quote(one.key), " must be lines of hex digits, in pairs");
      ECSNAP_TRY(budget.charge(Cost::memory_bytes, bytes->size()));
      entry->second.insert(entry->second.end(), bytes_of(*bytes).begin(), bytes_of(*bytes).end());
    }
  }
  return {};
}

/// One pass over a file.
class JsonReader {
 public:
  /// `earlier` is the tree of an earlier pass, or null.
  JsonReader(Budget& budget, const Json* earlier) : budget_(budget), earlier_(earlier) {}

  Result<void> parse(ISnapshotBackend& in, const Progress& progress) {
    // The root may have any number of members, so it is not searched for each entity or world.
    const Json* const known = earlier_ == nullptr ? nullptr : member(*earlier_, "worlds");
    const auto take = [&](const Json& so_far, const Json& holder, std::size_t world, Json& entity) -> Result<void> {
      if (world < builders_.size() && builders_[world]) return builders_[world]->add_entity(entity);
      if (builders_.empty()) ECSNAP_TRY(stated_format(so_far));
      const bool listed = known != nullptr && world < known->items.size();
      ECSNAP_TRY(start(world, listed ? known->items[world] : earlier_ != nullptr && world == 0 ? *earlier_ : holder));
      return builders_[world]->add_entity(entity);
    };
    ECSNAP_TRY_VALUE(parsed, parse_json(in, budget_, progress, take));
    root = std::move(parsed);
    ECSNAP_TRY(stated_format(root));
    const Json* worlds = member(root, "worlds");
    if (worlds == nullptr) return check_has_entities(root);
    if (worlds->type != Json::Type::array || worlds->items.empty()) return no_world("'worlds' is not a list of worlds");
    for (const Json& world : worlds->items) {
      ECSNAP_TRY(check_members(world, {ECSNAP_WORLD_MEMBERS}));
      ECSNAP_TRY(check_has_entities(world));
    }
    return {};
  }

  /// Whether some entities were read by their shape, and then schemas came for them.
  [[nodiscard]] bool schemas_came_late() {
    const std::span<Json> all = worlds();
    for (std::size_t i = 0; i < std::min(all.size(), builders_.size()); ++i)
      if (builders_[i] && !builders_[i]->has_schemas && member(all[i], "schemas") != nullptr) return true;
    return false;
  }

  Result<Draft> finish() {
    Draft draft;
    ECSNAP_TRY(take_metadata(root, draft.metadata));
    ECSNAP_TRY(member(root, "worlds") != nullptr
                   ? check_members(root, {ECSNAP_FILE_MEMBERS, "worlds"})
                   : check_members(root, {ECSNAP_FILE_MEMBERS, ECSNAP_WORLD_MEMBERS, "worlds"}));
    ECSNAP_TRY(take_plugins(root, draft.plugins));
    ECSNAP_TRY(take_attachments(root, draft, budget_));
    ECSNAP_TRY_VALUE(stated, stated_format(root));
    bool has_schemas = false;
    bool lacks_schemas = false;
    bool has_hints = false;
    bool has_past_pools = false;
    std::set<std::string> names;
    for (std::size_t i = 0; i < worlds().size(); ++i) {
      Json& world = worlds()[i];
      ECSNAP_TRY(start(i, world));
      WorldBuilder& builder = *builders_[i];
      ECSNAP_TRY_VALUE(part, builder.finish(world, foreign()));
      has_schemas |= builder.has_schemas || member(world, "resourceSchemas") != nullptr;
      lacks_schemas |= builder.lacks_schemas;
      has_hints |= builder.has_hints;
      for (const PoolDraft& pool : part->pools) has_past_pools |= is_past_pool(pool.info);
      std::ranges::move(builder.warnings, std::back_inserter(draft.warnings));
      builders_[i].reset();
      if (!names.insert(part->name).second) return refuse(world, "two worlds are named ", quote(part->name));
      draft.worlds.push_back(std::move(part));
    }
    if (has_schemas || !lacks_schemas) draft.format = stated;
    if (has_hints || has_past_pools) draft.format = Format::v1_1;
    return draft;
  }

  [[nodiscard]] bool foreign() const noexcept { return member(root, "ecsnap") == nullptr; }

  Json root;

 private:
  std::span<Json> worlds() {
    const Json* listed = member(root, "worlds");
    return listed == nullptr ? std::span(&root, 1)
                             : root.items[static_cast<std::size_t>(listed - root.items.data())].items;
  }

  Result<void> start(std::size_t world, const Json& holder) {
    if (world < builders_.size() && builders_[world]) return {};
    ECSNAP_TRY(budget_.charge(Cost::pools, 1));
    ECSNAP_TRY(budget_.charge(Cost::memory_bytes, 4096));
    builders_.resize(std::max(builders_.size(), world + 1));
    return (builders_[world] = std::make_unique<WorldBuilder>(budget_))->begin(holder);
  }

  Budget& budget_;
  const Json* earlier_;
  std::vector<std::unique_ptr<WorldBuilder>> builders_;
};

#undef ECSNAP_WORLD_MEMBERS
#undef ECSNAP_FILE_MEMBERS

}  // namespace

Result<Draft> read_json(ISnapshotBackend& in, Budget& budget, const Progress& progress, bool* foreign) {
  const std::uint64_t start = in.position();
  const Budget before = budget;
  std::optional<JsonReader> reader(std::in_place, budget, nullptr);
  ECSNAP_TRY(reader->parse(in, progress));
  if (reader->schemas_came_late()) {
    // As after a tool has sorted the keys.
    if (!in.seek(start))
      return fail(ErrorCode::corrupt, "'schemas' must come before 'entities' in JSON that can be read only once");
    const Json earlier = std::move(reader->root);
    const std::uint64_t work = before.left(Cost::work) - budget.left(Cost::work);
    budget = before;
    ECSNAP_TRY(budget.charge(Cost::work, work));  // Memory comes back, and time does not.
    ECSNAP_TRY(reader.emplace(budget, &earlier).parse(in, progress));
  }
  if (foreign != nullptr) *foreign = reader->foreign();
  return reader->finish();
}

}  // namespace ecsnap::detail
