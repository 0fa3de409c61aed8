#include "report.hpp"

#include <algorithm>
#include <numeric>

#include "ecsnap/core/detail/failure.hpp"
#include "report_world.hpp"

namespace ecsnap::cli {
namespace {

using detail::concat;
using detail::Document;
using detail::Json;

void put(std::string_view text, ISnapshotBackend& out) { out.write_bytes(std::as_bytes(std::span(text))); }

/// Only a "<" can end a script element or a title, or change how one is parsed.
void put_escaped(std::string_view text, std::string_view less_than, ISnapshotBackend& out) {
  for (std::size_t at = text.find('<'); at != std::string_view::npos; at = text.find('<')) {
    put(text.substr(0, at), out);
    put(less_than, out);
    text.remove_prefix(at + 1);
  }
  put(text, out);
}

void put_title(std::string_view title, ISnapshotBackend& out) {
  std::string text;
  for (const char c : detail::printable(title)) text += c == '&' ? std::string("&amp;") : std::string(1, c);
  put_escaped(text, "&lt;", out);
}

/// In JSON a "<" is always inside a string, where it has an escape.
void put_data(std::string_view id, std::string_view json, ISnapshotBackend& out) {
  put(concat(R"(<script type="text/plain" id=")", id, "\">"), out);
  put_escaped(json, "\\u003c", out);
  put("</script>\n", out);
}

Json row(std::initializer_list<Json> cells) { return {Json::Type::array, {}, cells}; }

/// Where the bytes go. The page works out the rest of the file from their sum.
Json parts_of(const SnapshotInfo& info) {
  Json parts = Json::array();
  const auto add = [&](std::string_view kind, std::string_view name, Json world, Json rows, const StoredSize& size) {
    parts.add(row({Json::string(kind), report_text(name), std::move(world), std::move(rows),
                   Json::number(size.stored_bytes), Json::number(size.decoded_bytes)}));
  };
  for (std::size_t i = 0; i < info.worlds.size(); ++i) {
    const SnapshotInfo::WorldContents& world = info.worlds[i];
    add("table", "Entity table", Json::number(i), Json::number(world.slot_count), world.entities);
    if (world.shared_objects.blocks != 0) add("table", "Shared objects", Json::number(i), {}, world.shared_objects);
    for (const SnapshotInfo::Pool& pool : world.pools)
      add(pool.info.resource ? "resource" : "pool", pool.info.key(), Json::number(i), Json::number(pool.info.rows),
          pool.size);
  }
  for (std::size_t i = 0; i < info.attachments.size(); ++i)
    add("attachment", info.manifest.attachments[i].name, {}, {}, info.attachments[i]);
  return parts;
}

Json summary_of(const Document& document, const SnapshotInfo& info) {
  Json out = Json::object();
  out.add("format", Json::string(concat(info.format_major, ".", info.format_minor)));
  out.add("codec", Json::string(to_string(info.codec)));
  out.add("bytes", Json::number(info.bytes));
  out.add("contentId", Json::string(detail::to_hex(std::string(info.content_id.begin(), info.content_id.end()))));
  out.add("parts", parts_of(info));
  Json& metadata = out.add("metadata", Json::array());
  for (const auto& [key, value] : document.metadata) metadata.add(row({report_text(key), report_text(value, 4096)}));
  Json& plugins = out.add("plugins", Json::array());
  for (const PluginInfo& one : document.plugins) plugins.add(row({report_text(one.id), report_text(one.version)}));
  Json& attachments = out.add("attachments", Json::array());
  for (const auto& [name, bytes] : document.attachments)
    attachments.add(row({report_text(name), Json::number(bytes.size())}));
  Json& worlds = out.add("worlds", Json::array());
  for (const Document::Part& part : document.worlds) {
    Json& world = worlds.add(Json::object());
    world.add("name", report_text(part.name));
    world.add("free", Json::number(part.world.entities().free_slots().size()));
    Json& migrations = world.add("migrations", Json::array());
    for (const MigrationInfo& one : part.migrations)
      migrations.add(row({Json::number(one.order), report_text(one.id), report_text(one.owner)}));
  }
  return out;
}

// Smallest first, so that each world has an equal share of the page and passes on what it does not need.
void put_worlds(const Document& document, ISnapshotBackend& out) {
  std::vector<std::size_t> order(document.worlds.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return document.worlds[i].world.size(); });
  ReportRoom room;
  std::size_t waiting = order.size();
  for (const std::size_t i : order) {
    const ReportWorld world = report_world(document.worlds[i].world, {room.entities / waiting, room.bytes / waiting});
    put_data(concat("index-", i), world.index, out);
    put_data(concat("values-", i), world.values, out);
    room.entities -= world.entities;
    room.bytes -= std::min(room.bytes, world.index.size() + world.values.size());
    --waiting;
  }
}

}  // namespace

Result<void> write_report(const Document& document, const SnapshotInfo& info, std::string_view title,
                          ISnapshotBackend& out) {
  std::string_view page = report_page();
  const auto put_page_until = [&](std::string_view mark) {
    const std::size_t at = page.find(mark);
    put(page.substr(0, at), out);
    page.remove_prefix(at + mark.size());
  };
  put_page_until("<!--title-->");
  put_title(title, out);
  put_page_until("<!--data-->");
  put_data("summary", json_text(summary_of(document, info)), out);
  put_worlds(document, out);
  put(page, out);
  if (!out.ok()) return failure(*out.error());
  return {};
}

}  // namespace ecsnap::cli
