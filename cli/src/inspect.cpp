#include <iomanip>
#include <iostream>

#include "commands.hpp"
#include "ecsnap/interchange/detail/json.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {
namespace {

using detail::concat;
using detail::Json;
using detail::printable;

std::string content_id(const SnapshotInfo& info) {
  return detail::to_hex(detail::text_of(std::as_bytes(std::span(info.content_id))));
}

std::string_view kind_of(const PoolInfo& pool) {
  const Kind root = pool.schema.node().kind;
  return root == Kind::opaque ? "hand-written" : root == Kind::keyed ? "keyed" : "described";
}

Json object_of(std::initializer_list<std::pair<const char*, Json>> members) {
  Json object = Json::object();
  for (const auto& [key, value] : members) object.add(key, value);
  return object;
}

Json with_size(Json object, const StoredSize& size) {
  object.add("blocks", Json::number(size.blocks));
  object.add("storedBytes", Json::number(size.stored_bytes));
  object.add("decodedBytes", Json::number(size.decoded_bytes));
  return object;
}

Json world_json(const WorldInfo& world, const SnapshotInfo::WorldContents& contents) {
  Json out = object_of({{"name", Json::string(world.name)},
                        {"entities", Json::number(world.entities)},
                        {"slots", Json::number(contents.slot_count)},
                        {"free", Json::number(contents.free)},
                        {"entityTable", with_size(Json::object(), contents.entities)},
                        {"sharedObjects", with_size(Json::object(), contents.shared_objects)}});
  Json& migrations = out.add("migrations", Json::array());
  for (const MigrationInfo& one : world.migrations) {
    migrations.add(object_of(
        {{"id", Json::string(one.id)}, {"order", Json::number(one.order)}, {"owner", Json::string(one.owner)}}));
  }
  Json& pools = out.add("pools", Json::array());
  for (const auto& [pool, size] : contents.pools) {
    pools.add(with_size(object_of({{"id", Json::string(pool.id)},
                                   {"instance", Json::string(pool.instance)},
                                   {"resource", Json::boolean(pool.resource)},
                                   {"owner", Json::string(pool.owner)},
                                   {"kind", Json::string(kind_of(pool))},
                                   {"version", Json::number(pool.version)},
                                   {"schema", Json::string(pool.schema.text())},
                                   {"count", Json::number(pool.rows)},
                                   {"holes", Json::number(pool.holes.size())}}),
                        size));
  }
  return out;
}

Json file_json(const SnapshotInfo& info, const detail::Origin& origin) {
  constexpr std::array<std::string_view, 4> inputs = {"snapshot", "json", "folder", "zenecs"};
  const Manifest& manifest = info.manifest;
  Json out = object_of({{"format", Json::string(concat(info.format_major, ".", info.format_minor))},
                        {"codec", Json::string(to_string(info.codec))},
                        {"bytes", Json::number(info.bytes)},
                        {"contentId", Json::string(content_id(info))}});
  Json& metadata = out.add("metadata", Json::object());
  for (const auto& [key, value] : manifest.metadata) metadata.add(detail::escape_key(key), Json::string(value));
  Json& plugins = out.add("plugins", Json::array());
  for (const PluginInfo& one : manifest.plugins)
    plugins.add(object_of({{"id", Json::string(one.id)}, {"version", Json::string(one.version)}}));
  Json& worlds = out.add("worlds", Json::array());
  for (std::size_t i = 0; i < info.worlds.size(); ++i) worlds.add(world_json(manifest.worlds[i], info.worlds[i]));
  Json& attachments = out.add("attachments", Json::array());
  for (std::size_t i = 0; i < info.attachments.size(); ++i)
    attachments.add(with_size(object_of({{"name", Json::string(manifest.attachments[i].name)}}), info.attachments[i]));
  out.add("input", Json::string(inputs[static_cast<std::size_t>(origin.format)]));
  out.add("gzipped", Json::boolean(origin.gzipped));
  return out;
}

void print_indented(const Json& value, const std::string& margin) {
  if (value.items.empty()) return void(std::cout << json_text(value));
  const bool object = value.type == Json::Type::object;
  std::cout << (object ? '{' : '[');
  for (const Json& item : value.items) {
    std::cout << (&item == value.items.data() ? "\n" : ",\n") << margin << "  ";
    if (object) std::cout << json_text(Json::string(item.key)) << ": ";
    print_indented(item, margin + "  ");
  }
  std::cout << '\n' << margin << (object ? '}' : ']');
}

void print_row(std::string_view rows, std::string_view stored, std::string_view decoded, std::string_view what) {
  std::cout << std::setw(12) << rows << std::setw(13) << stored << std::setw(13) << decoded << "  " << what << '\n';
}

void print_row(std::string_view rows, const StoredSize& size, std::string_view what) {
  print_row(rows, concat(size.stored_bytes), concat(size.decoded_bytes), what);
}

void print_world(const WorldInfo& world, const SnapshotInfo::WorldContents& contents) {
  std::cout << "\nworld" << (world.name.empty() ? "" : " " + detail::quote(world.name)) << ": "
            << counted(world.entities, "entity", "entities") << ", "
            << counted(contents.free, "free slot", "free slots") << ", "
            << counted(contents.pools.size(), "pool", "pools") << '\n';
  for (const MigrationInfo& one : world.migrations) {
    std::cout << "  has had migration " << one.order << ' ' << printable(one.id)
              << (one.owner.empty() ? "" : " of " + printable(one.owner)) << '\n';
  }
  print_row("rows", "stored", "decoded", "pool");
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
  for (const auto& [key, value] : info.manifest.metadata) {
    std::cout << "metadata " << printable(key) << " = " << detail::quote(value) << '\n';
  }
  for (const PluginInfo& plugin : info.manifest.plugins) {
    std::cout << "plugin " << printable(plugin.id) << ' ' << printable(plugin.version) << '\n';
  }
  for (const AttachmentInfo& attachment : info.manifest.attachments) {
    std::cout << "attachment " << detail::quote(attachment.name) << ", " << counted(attachment.size, "byte", "bytes")
              << '\n';
  }
  for (std::size_t i = 0; i < info.worlds.size(); ++i) print_world(info.manifest.worlds[i], info.worlds[i]);
}

}  // namespace

Result<void> inspect(Input file, bool as_json) {
  ECSNAP_TRY_VALUE(info, file.info());
  if (as_json) {
    print_indented(file_json(info, file.origin()), "");
    std::cout << '\n';
  } else {
    print_text(info, file);
  }
  return {};
}

}  // namespace ecsnap::cli
