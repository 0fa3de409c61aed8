#include "report.hpp"

#include <algorithm>
#include <numeric>

#include "json_parts.hpp"
#include "output.hpp"
#include "report_world.hpp"
#include "words.hpp"

namespace ecsnap::cli {
namespace {

/// Only a "<" can end a script element or a title, or change how one is parsed.
void put_escaped(std::string_view text, std::string_view less_than, ISnapshotBackend& out) {
  for (std::size_t at = text.find('<'); at != std::string_view::npos; at = text.find('<')) {
    put_text(text.substr(0, at), out);
    put_text(less_than, out);
    text.remove_prefix(at + 1);
  }
  put_text(text, out);
}

void put_title(std::string_view title, ISnapshotBackend& out) {
  std::string text;
  for (const char c : printable(title)) text += c == '&' ? std::string("&amp;") : std::string(1, c);
  put_escaped(text, "&lt;", out);
}

/// In JSON a "<" is always inside a string, where it has an escape.
void put_data(std::string_view id, std::string_view json, ISnapshotBackend& out) {
  put_text(concat(R"(<script type="text/plain" id=")", id, "\">"), out);
  put_escaped(json, "\\u003c", out);
  put_text("</script>\n", out);
}

std::string row(std::initializer_list<std::string_view> cells) { return JsonArray(cells).text(); }

/// Where the bytes go. The page works out the rest of the file from their sum.
std::string parts_of(const SnapshotInfo& info) {
  JsonArray parts;
  const auto add = [&](std::string_view kind, std::string_view name, std::string_view world, std::string_view rows,
                       const StoredSize& size) {
    parts.add(row({json_string(kind), report_text(name), world, rows, json_number(size.stored_bytes),
                   json_number(size.decoded_bytes)}));
  };
  for (std::size_t i = 0; i < info.worlds.size(); ++i) {
    const SnapshotInfo::WorldContents& world = info.worlds[i];
    const std::string number = json_number(i);
    add("table", "Entity table", number, json_number(world.slot_count), world.entities);
    if (world.shared_objects.blocks != 0) add("table", "Shared objects", number, json_null, world.shared_objects);
    for (const auto& [pool, size] : world.pools)
      add(pool.resource ? "resource" : "pool", pool.key(), number, json_number(pool.rows), size);
  }
  for (std::size_t i = 0; i < info.attachments.size(); ++i)
    add("attachment", info.manifest.attachments[i].name, json_null, json_null, info.attachments[i]);
  return parts.text();
}

std::string worlds_of(const SnapshotInfo& info) {
  const auto migration_row = [](const MigrationInfo& one) {
    return row({json_number(one.order), report_text(one.id), report_text(one.owner)});
  };
  JsonArray worlds;
  for (std::size_t i = 0; i < info.worlds.size(); ++i) {
    const WorldInfo& world = info.manifest.worlds[i];
    worlds.add(JsonObject()
                   .add("name", report_text(world.name))
                   .add("free", json_number(info.worlds[i].free))
                   .add("migrations", json_array(world.migrations, migration_row))
                   .text());
  }
  return worlds.text();
}

std::string summary_of(const Manifest& manifest, const SnapshotInfo& info) {
  const auto metadata_row = [](const auto& one) {
    return row({report_text(one.first), report_text(one.second, 4096)});
  };
  const auto plugin_row = [](const PluginInfo& one) { return row({report_text(one.id), report_text(one.version)}); };
  const auto attachment_row = [](const AttachmentInfo& one) {
    return row({report_text(one.name), json_number(one.size)});
  };
  return JsonObject()
      .add("format", json_string(concat(info.format_major, ".", info.format_minor)))
      .add("codec", json_string(to_string(info.codec)))
      .add("bytes", json_number(info.bytes))
      .add("contentId", json_string(hex_of(std::as_bytes(std::span(info.content_id)))))
      .add("parts", parts_of(info))
      .add("metadata", json_array(manifest.metadata, metadata_row))
      .add("plugins", json_array(manifest.plugins, plugin_row))
      .add("attachments", json_array(manifest.attachments, attachment_row))
      .add("worlds", worlds_of(info))
      .text();
}

/// Reports the worlds that want more, each with what it has and an equal share of what is left. A world passes on what
/// it does not need.
Result<void> share_room(const SnapshotView& save, std::span<const std::size_t> order, ReportRoom& left,
                        std::vector<ReportWorld>& worlds) {
  interchange::JsonPrinter printer(save.limits());
  const auto bytes_of = [](const ReportWorld& world) { return world.index.size() + world.values.size(); };
  std::size_t waiting = order.size();
  for (const std::size_t i : order) {
    const ReportRoom room{worlds[i].entities + left.entities / waiting, bytes_of(worlds[i]) + left.bytes / waiting};
    ECSNAP_TRY_VALUE(world, report_world(save.world(i), room, printer));
    left.entities = left.entities + worlds[i].entities - world.entities;
    left.bytes += bytes_of(worlds[i]);
    left.bytes -= std::min(left.bytes, bytes_of(world));
    worlds[i] = std::move(world);
    --waiting;
  }
  return {};
}

// The size of a world's text is not known until it is printed. So a second round gives out what the first has left.
Result<void> put_worlds(const SnapshotView& save, ISnapshotBackend& out) {
  std::vector<std::size_t> order(save.world_count());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return save.manifest().worlds[i].entities; });
  std::vector<ReportWorld> worlds(order.size());
  ReportRoom left;
  ECSNAP_TRY(share_room(save, order, left, worlds));
  // The last has had all that was left.
  if (!order.empty()) order.pop_back();
  std::erase_if(order, [&](std::size_t i) { return !worlds[i].wants_more; });
  if (left.bytes != 0) ECSNAP_TRY(share_room(save, order, left, worlds));
  for (std::size_t i = 0; i < worlds.size(); ++i) {
    put_data(concat("index-", i), worlds[i].index, out);
    put_data(concat("values-", i), worlds[i].values, out);
  }
  return {};
}

}  // namespace

Result<void> write_report(const SnapshotView& save, const SnapshotInfo& info, std::string_view title,
                          ISnapshotBackend& out) {
  std::string_view page = report_page();
  const auto put_page_until = [&](std::string_view mark) {
    const std::size_t at = page.find(mark);
    put_text(page.substr(0, at), out);
    page.remove_prefix(at + mark.size());
  };
  put_page_until("<!--title-->");
  put_title(title, out);
  put_page_until("<!--data-->");
  put_data("summary", summary_of(save.manifest(), info), out);
  ECSNAP_TRY(put_worlds(save, out));
  put_text(page, out);
  if (!out.ok()) return failure(*out.error());
  return {};
}

}  // namespace ecsnap::cli
