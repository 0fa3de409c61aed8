#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "commands.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::cli {
namespace {

using detail::concat;
using detail::printable;
using Json = nlohmann::ordered_json;

std::string content_id(const SnapshotInfo& info) {
  std::ostringstream text;
  for (const std::uint8_t byte : info.content_id) text << std::hex << std::setw(2) << std::setfill('0') << int{byte};
  return text.str();
}

std::string_view kind_of(const PoolInfo& pool) {
  const Kind root = pool.schema.node().kind;
  return root == Kind::opaque ? "hand-written" : root == Kind::keyed ? "keyed" : "described";
}

Json with_size(Json object, const StoredSize& size) {
  object["blocks"] = size.blocks;
  object["storedBytes"] = size.stored_bytes;
  object["decodedBytes"] = size.decoded_bytes;
  return object;
}

Json world_json(const WorldInfo& world, const SnapshotInfo::WorldContents& contents) {
  Json out = {{"name", world.name},
              {"entities", world.entities},
              {"slots", contents.slots},
              {"free", contents.free},
              {"entityTable", with_size({}, contents.entities)},
              {"sharedObjects", with_size({}, contents.shared_objects)},
              {"migrations", Json::array()},
              {"pools", Json::array()}};
  for (const MigrationInfo& one : world.migrations) {
    out["migrations"].push_back({{"id", one.id}, {"order", one.order}, {"owner", one.owner}});
  }
  for (const auto& [pool, size] : contents.pools) {
    out["pools"].push_back(with_size({{"id", pool.id},
                                      {"instance", pool.instance},
                                      {"resource", pool.resource},
                                      {"owner", pool.owner},
                                      {"kind", kind_of(pool)},
                                      {"version", pool.version},
                                      {"schema", pool.schema.text()},
                                      {"count", pool.rows},
                                      {"holes", pool.holes.size()}},
                                     size));
  }
  return out;
}

void print_json(const SnapshotInfo& info) {
  const Manifest& manifest = info.manifest;
  Json out = {{"format", concat(info.format_major, ".", info.format_minor)},
              {"codec", to_string(info.codec)},
              {"bytes", info.bytes},
              {"contentId", content_id(info)},
              {"metadata", Json::object_t(manifest.metadata.begin(), manifest.metadata.end())},
              {"plugins", Json::array()},
              {"worlds", Json::array()},
              {"attachments", Json::array()}};
  for (const PluginInfo& one : manifest.plugins) out["plugins"].push_back({{"id", one.id}, {"version", one.version}});
  for (std::size_t i = 0; i < info.worlds.size(); ++i) {
    out["worlds"].push_back(world_json(manifest.worlds[i], info.worlds[i]));
  }
  for (std::size_t i = 0; i < info.attachments.size(); ++i) {
    out["attachments"].push_back(with_size({{"name", manifest.attachments[i].name}}, info.attachments[i]));
  }
  std::cout << out.dump(2, ' ', true, Json::error_handler_t::replace) << '\n';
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
  print_row(concat(contents.slots), contents.entities, "(entity table)");
  if (contents.shared_objects.blocks != 0) print_row("", contents.shared_objects, "(shared objects)");
  for (const auto& [pool, size] : contents.pools) {
    const bool described = kind_of(pool) == "described";
    print_row(pool.resource ? "resource" : concat(pool.rows), size,
              concat(printable(pool.key()), "  ", described ? pool.schema.text() : std::string(kind_of(pool)),
                     pool.version == 0 ? "" : concat(", version ", pool.version),
                     pool.owner.empty() ? "" : ", from " + printable(pool.owner)));
  }
}

void print_text(const SnapshotInfo& info, std::string_view label) {
  std::cout << label << ": ecsnap format " << info.format_major << '.' << info.format_minor << ", codec "
            << to_string(info.codec) << ", " << counted(info.bytes, "byte", "bytes") << "\ncontent id "
            << content_id(info) << '\n';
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

ExitCode inspect(Input file, bool as_json) {
  const auto info = Snapshotter().inspect(file.source());
  if (!info) return file.report(info.error());
  if (const auto end = file.check_end(); !end) return file.report(end.error());
  as_json ? print_json(*info) : print_text(*info, file.label());
  return success;
}

}  // namespace ecsnap::cli
