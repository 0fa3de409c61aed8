#include <iomanip>
#include <iostream>

#include "commands.hpp"
#include "journals.hpp"
#include "json_parts.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {
namespace {

std::string content_id(const SnapshotInfo& info) { return hex_of(std::as_bytes(std::span(info.content_id))); }

std::string with_size(JsonObject object, const StoredSize& size) {
  return object.add("blocks", json_number(size.blocks))
      .add("storedBytes", json_number(size.stored_bytes))
      .add("decodedBytes", json_number(size.decoded_bytes))
      .add("ownerBytes", json_number(size.owner_bytes))
      .text();
}

std::string migration_json(const MigrationInfo& migration) {
  return JsonObject()
      .add("id", json_string(migration.id))
      .add("order", json_number(migration.order))
      .add("owner", json_string(migration.owner))
      .text();
}

std::string pool_json(const SnapshotInfo::Pool& stored) {
  const PoolInfo& pool = stored.info;
  return with_size(JsonObject()
                       .add("id", json_string(pool.id))
                       .add("instance", json_string(pool.instance))
                       .add("resource", json_bool(pool.resource))
                       .add("owner", json_string(pool.owner))
                       .add("kind", json_string(kind_of(pool)))
                       .add("version", json_number(pool.version))
                       .add("schema", json_string(pool.schema.text()))
                       .add("count", json_number(pool.rows))
                       .add("holes", json_number(pool.holes.size())),
                   stored.size);
}

std::string world_json(const WorldInfo& world, const SnapshotInfo::WorldContents& contents) {
  return JsonObject()
      .add("name", json_string(world.name))
      .add("entities", json_number(world.entities))
      .add("slots", json_number(contents.slot_count))
      .add("free", json_number(contents.free))
      .add("entityTable", with_size({}, contents.entities))
      .add("sharedObjects", with_size({}, contents.shared_objects))
      .add("migrations", json_array(world.migrations, migration_json))
      .add("pools", json_array(contents.pools, pool_json))
      .text();
}

std::string plugin_json(const PluginInfo& plugin) {
  return JsonObject().add("id", json_string(plugin.id)).add("version", json_string(plugin.version)).text();
}

std::string file_json(const SnapshotInfo& info, const interchange::Origin& origin) {
  constexpr std::array<std::string_view, 4> inputs = {"snapshot", "json", "folder", "zenecs"};
  const Manifest& manifest = info.manifest;
  JsonObject metadata;
  for (const auto& [key, value] : manifest.metadata) metadata.add(key, json_string(value));
  JsonArray worlds;
  for (std::size_t i = 0; i < info.worlds.size(); ++i) worlds.add(world_json(manifest.worlds[i], info.worlds[i]));
  JsonArray attachments;
  for (std::size_t i = 0; i < info.attachments.size(); ++i)
    attachments.add(
        with_size(JsonObject().add("name", json_string(manifest.attachments[i].name)), info.attachments[i]));
  return JsonObject()
      .add("format", json_string(concat(info.format_major, ".", info.format_minor)))
      .add("codec", json_string(to_string(info.codec)))
      .add("bytes", json_number(info.bytes))
      .add("contentId", json_string(content_id(info)))
      .add("metadata", metadata.text())
      .add("plugins", json_array(manifest.plugins, plugin_json))
      .add("worlds", worlds.text())
      .add("attachments", attachments.text())
      .add("input", json_string(inputs[static_cast<std::size_t>(origin.kind)]))
      .add("gzipped", json_bool(origin.gzipped))
      .add("parityBytes", json_number(info.parity_bytes))
      .text();
}

void print_row(std::string_view rows, std::string_view stored, std::string_view owners, std::string_view decoded,
               std::string_view what) {
  std::cout << std::setw(12) << rows << std::setw(13) << stored << std::setw(11) << owners << std::setw(13) << decoded
            << "  " << what << '\n';
}

void print_row(std::string_view rows, const StoredSize& size, std::string_view what) {
  print_row(rows, concat(size.stored_bytes), concat(size.owner_bytes), concat(size.decoded_bytes), what);
}

void print_world(const WorldInfo& world, const SnapshotInfo::WorldContents& contents) {
  std::cout << "\nworld" << (world.name.empty() ? "" : " " + quote(world.name)) << ": "
            << counted(world.entities, "entity", "entities") << ", "
            << counted(contents.free, "free slot", "free slots") << ", "
            << counted(contents.pools.size(), "pool", "pools") << '\n';
  for (const MigrationInfo& one : world.migrations) {
    std::cout << "  has had migration " << one.order << ' ' << printable(one.id)
              << (one.owner.empty() ? "" : " of " + printable(one.owner)) << '\n';
  }
  print_row("rows", "stored", "owners", "decoded", "pool");
  print_row(concat(contents.slot_count), contents.entities, "(entity table)");
  if (contents.shared_objects.blocks != 0) print_row("", contents.shared_objects, "(shared objects)");
  for (const auto& [pool, size] : contents.pools) {
    const bool described = kind_of(pool) == "described";
    print_row(pool.resource ? "resource" : concat(pool.rows), size,
              concat(printable(pool.key()), "  ", described ? pool.schema.text() : std::string(kind_of(pool)),
                     pool.version == 0 ? "" : concat(", version ", pool.version),
                     pool.owner.empty() ? "" : ", from " + printable(pool.owner)));
  }
}

void print_text(const SnapshotInfo& info, const Input& file) {
  std::cout << file.label() << ": ";
  if (!file.origin().info) std::cout << file.format_name() << ", which converts to ";
  if (file.origin().info && file.origin().gzipped) std::cout << "gzip of ";
  std::cout << "ecsnap format " << info.format_major << '.' << info.format_minor << ", codec " << to_string(info.codec)
            << ", " << counted(info.bytes, "byte", "bytes") << "\ncontent id " << content_id(info) << '\n';
  if (info.parity_bytes != 0) std::cout << "parity " << info.parity_bytes << " bytes\n";
  for (const auto& [key, value] : info.manifest.metadata) {
    std::cout << "metadata " << printable(key) << " = " << quote(value) << '\n';
  }
  for (const PluginInfo& plugin : info.manifest.plugins) {
    std::cout << "plugin " << printable(plugin.id) << ' ' << printable(plugin.version) << '\n';
  }
  for (const AttachmentInfo& attachment : info.manifest.attachments) {
    std::cout << "attachment " << quote(attachment.name) << ", " << counted(attachment.size, "byte", "bytes") << '\n';
  }
  for (std::size_t i = 0; i < info.worlds.size(); ++i) print_world(info.manifest.worlds[i], info.worlds[i]);
}

}  // namespace

Result<void> inspect(Input file, bool as_json) {
  if (file.is_whole_journal()) return inspect_journal(file, as_json);
  ECSNAP_TRY_VALUE(info, file.info());
  if (as_json) {
    std::cout << indented(file_json(info, file.origin())) << '\n';
  } else {
    print_text(info, file);
  }
  return {};
}

}  // namespace ecsnap::cli
