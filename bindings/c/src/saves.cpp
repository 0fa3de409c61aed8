// Opening a save, and what concerns the whole of it.
#include "calls.hpp"
#include "ecsnap/core/messages.hpp"
#include "ecsnap/snapshots/journal_reader.hpp"

namespace ecsnap::c {
namespace {

Result<SnapshotView> view_of(const Result<Snapshot>& snapshot, const Limits& limits) {
  return snapshot.and_then([&](const Snapshot& whole) { return SnapshotView::open(whole, {.limits = limits}); });
}

Result<SnapshotView> open_tick(const std::filesystem::path& path, std::optional<Tick> tick, const Limits& limits) {
  ECSNAP_TRY_VALUE(journal, JournalReader::open(path, limits));
  if (journal.frames().empty()) return fail(ErrorCode::empty, "the journal has no tick");
  return view_of(journal.snapshot(tick.value_or(journal.frames().back().tick)), limits);
}

Result<SnapshotView> open_path(const std::filesystem::path& path, const Limits& limits) {
  // Only a regular file can be read again if it turns out to be of another format.
  if (kind_of_path(path) == PathKind::file) {
    if (is_journal(path)) return open_tick(path, std::nullopt, limits);
    Result<SnapshotView> binary = SnapshotView::open(path, {.limits = limits});
    if (binary || binary.error().code != ErrorCode::foreign) return binary;
  }
  return view_of(interchange::read(path, {.limits = limits}), limits);
}

// A later format may have more roles, which a reader ignores.
const char* role_name(SceneRole role) {
  if (role == SceneRole::parent) return "parent";
  if (role == SceneRole::name) return "name";
  return role == SceneRole::key ? "key" : "";
}

Value describe_pool(const StoredPool& pool) {
  const PoolInfo& info = pool.info();
  return Value::Object{{"key", info.key()},
                       {"id", info.id},
                       {"instance", info.instance},
                       {"resource", info.resource},
                       {"rows", info.rows},
                       {"owner", info.owner},
                       {"version", info.version},
                       {"role", role_name(info.role)},
                       {"kind", std::string(to_string(info.schema.node().kind))},
                       {"type", info.schema.text()}};
}

Value describe_world(const WorldView& world) {
  Value::List migrations;
  for (const MigrationInfo& one : world.info().migrations)
    migrations.emplace_back(Value::Object{{"id", one.id}, {"owner", one.owner}, {"order", one.order}});
  Value::List pools;
  for (std::size_t i = 0; i < world.pools().size(); ++i) pools.push_back(describe_pool(world.pool(i)));
  Value::Object all = {{"name", world.info().name}, {"entities", world.info().entities}};
  all.emplace_back("migrations", std::move(migrations));
  all.emplace_back("pools", std::move(pools));
  return all;
}

Value describe_save(const SnapshotView& save) {
  const Manifest& manifest = save.manifest();
  Value::Object plugins;
  for (const PluginInfo& plugin : manifest.plugins) plugins.emplace_back(plugin.id, plugin.version);
  Value::Object attachments;
  for (const AttachmentInfo& attachment : manifest.attachments)
    attachments.emplace_back(attachment.name, attachment.size);
  Value::List worlds;
  for (std::size_t i = 0; i < save.world_count(); ++i) worlds.push_back(describe_world(save.world(i)));
  Value::Object all = {{"format", manifest.format == Format::v1_0 ? "1.0" : "1.1"}};
  all.emplace_back("metadata", Value::Object(manifest.metadata.begin(), manifest.metadata.end()));
  all.emplace_back("plugins", std::move(plugins));
  all.emplace_back("attachments", std::move(attachments));
  all.emplace_back("worlds", std::move(worlds));
  return all;
}

Value describe_node(const Schema::Node& node) {
  Value::List members;
  for (const Schema::Member& member : node.members)
    members.emplace_back(Value::Object{{"name", member.name}, {"node", member.node}, {"read_only", member.read_only}});
  Value::Object enumerators;
  for (const Schema::Enumerator& one : node.enumerators) enumerators.emplace_back(one.name, one.value);
  return Value::Object{{"kind", std::string(to_string(node.kind))},
                       {"members", std::move(members)},
                       {"enumerators", std::move(enumerators)},
                       {"count", node.count},
                       {"hint", node.hint}};
}

Result<Value> describe_difference(const Difference& difference, ValueMaker& maker) {
  const auto text_or_null = [](const std::optional<std::string_view>& text) {
    return text ? Value(std::string(*text)) : Value();
  };
  const char* change = !difference.in_b() ? "removed" : difference.in_a() ? "changed" : "added";
  Value::Object all = {{"subject", std::string(to_string(difference.subject))},
                       {"change", change},
                       {"world", text_or_null(difference.world)},
                       {"entity", difference.entity ? Value(*difference.entity) : Value()},
                       {"pool", difference.pool != nullptr ? Value(difference.pool->key()) : Value()},
                       {"name", text_or_null(difference.name)},
                       {"field", difference.field.text()}};
  for (const auto& [name, side] : {std::pair{"a", &difference.a}, std::pair{"b", &difference.b}}) {
    Value& value = all.emplace_back(name, Value()).second;
    if (const auto* fact = std::get_if<Value>(side)) value = *fact;
    if (const auto* bytes = std::get_if<std::span<const std::byte>>(side))
      value = std::string(reinterpret_cast<const char*>(bytes->data()), bytes->size());
    if (const auto* stored = std::get_if<ValueView>(side)) {
      ECSNAP_TRY_VALUE(made, maker.make(*stored));
      value = std::move(made);
    }
  }
  Value whole = std::move(all);
  ECSNAP_TRY(maker.charge(whole));
  return whole;
}

}  // namespace

Result<void> give(Result<SnapshotView> view, ecsnap_save** out) {
  if (!view) return failure(std::move(view).error());
  *out = new ecsnap_save{std::move(*view)};
  return {};
}

}  // namespace ecsnap::c

using namespace ecsnap;
using namespace ecsnap::c;

ecsnap_code ecsnap_open(const char* path, const ecsnap_limits* limits, ecsnap_save** save) {
  return call({path, save}, [&] { return give(open_path(path_of(path), limits_of(limits)), save); });
}

ecsnap_code ecsnap_open_bytes(const void* data, size_t size, const ecsnap_limits* limits, ecsnap_save** save) {
  return call({size == 0 ? "" : data, save}, [&] {
    const std::span bytes(static_cast<const std::byte*>(data), size);
    return give(view_of(interchange::read(MemoryBackend(bytes), {.limits = limits_of(limits)}), limits_of(limits)),
                save);
  });
}

ecsnap_code ecsnap_open_tick(const char* journal, int64_t tick, const ecsnap_limits* limits, ecsnap_save** save) {
  return call({journal, save}, [&] { return give(open_tick(path_of(journal), tick, limits_of(limits)), save); });
}

ecsnap_code ecsnap_ticks(const char* journal, const ecsnap_limits* limits, ecsnap_value** ticks) {
  return call({journal, ticks}, [&]() -> Result<void> {
    ECSNAP_TRY_VALUE(reader, JournalReader::open(path_of(journal), limits_of(limits)));
    Value::List all;
    for (const JournalFrame& frame : reader.frames()) all.emplace_back(frame.tick);
    return give(Value(std::move(all)), ticks);
  });
}

void ecsnap_close(ecsnap_save* save) { delete save; }

ecsnap_code ecsnap_describe(const ecsnap_save* save, ecsnap_value** description) {
  return call({save, description}, [&] { return give(describe_save(save->view), description); });
}

ecsnap_code ecsnap_find_pool(const ecsnap_save* save, size_t world, const char* key, int resource, size_t* pool) {
  return call({save, key, pool}, [&]() -> Result<void> {
    ECSNAP_TRY_VALUE(own, world_at(save->view, world));
    const PoolKey wanted = PoolKey::parse(key, resource != 0);
    std::vector<std::string_view> ids;
    for (const PoolInfo& one : own.pools()) {
      if (one.pool_key() == wanted) {
        *pool = static_cast<std::size_t>(&one - own.pools().data());
        return {};
      }
      if (one.resource == wanted.resource && one.id != wanted.id) ids.emplace_back(one.id);
    }
    const bool is_other = wanted.resource ? own.find_pool(wanted.id, wanted.instance).has_value()
                                          : own.find_resource(wanted.id, wanted.instance).has_value();
    const std::string_view other = wanted.resource ? "; it is a pool of components" : "; it is a resource";
    return fail(ErrorCode::not_found, "there is no ", wanted.resource ? "resource " : "pool ", quote(key),
                is_other ? std::string(other) : errors::suggestion(wanted.id, ids));
  });
}

ecsnap_code ecsnap_schema(const ecsnap_save* save, size_t world, size_t pool, ecsnap_value** nodes) {
  return call({save, nodes}, [&]() -> Result<void> {
    ECSNAP_TRY_VALUE(own, pool_at(save->view, world, pool));
    Value::List all;
    std::ranges::transform(own.info().schema.nodes(), std::back_inserter(all), describe_node);
    return give(Value(std::move(all)), nodes);
  });
}

ecsnap_code ecsnap_attachment(const ecsnap_save* save, size_t position, ecsnap_value** bytes) {
  return call({save, bytes}, [&]() -> Result<void> {
    const std::vector<AttachmentInfo>& all = save->view.manifest().attachments;
    if (position >= all.size()) return fail(ErrorCode::not_found, "there is no attachment ", position);
    ECSNAP_TRY_VALUE(read, save->view.attachment(all[position].name));
    return give(Value(std::string(reinterpret_cast<const char*>(read.data()), read.size())), bytes);
  });
}

ecsnap_code ecsnap_verify(const ecsnap_save* save) {
  return call({save}, [&] { return save->view.verify(); });
}

ecsnap_code ecsnap_hash(const ecsnap_save* save, size_t world, uint64_t* hash) {
  return call({save, hash}, [&]() -> Result<void> {
    if (world != ECSNAP_ALL_WORLDS) ECSNAP_TRY(world_at(save->view, world));
    const auto name = world == ECSNAP_ALL_WORLDS ? std::nullopt : std::optional(save->view.world(world).info().name);
    return save->view.hash(name).map([&](std::uint64_t value) { *hash = value; });
  });
}

ecsnap_code ecsnap_diff(const ecsnap_save* a, const ecsnap_save* b, int ignore_metadata, size_t most,
                        ecsnap_value** differences) {
  return call({a, b, differences}, [&]() -> Result<void> {
    ValueMaker maker(a->view.limits());
    Value::List all;
    Result<void> outcome;
    const auto take = [&](const Difference& difference) {
      if (all.size() < most)
        outcome = describe_difference(difference, maker).map([&](Value one) { all.push_back(std::move(one)); });
      return outcome && all.size() < most;
    };
    ECSNAP_TRY(diff_saves(a->view, b->view, take, {.ignore_metadata = ignore_metadata != 0}));
    ECSNAP_TRY(Result<void>(outcome));
    return give(Value(std::move(all)), differences);
  });
}
