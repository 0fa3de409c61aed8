#include "json_writer.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/snapshots/special_pools.hpp"
#include "ecsnap/snapshots/verify.hpp"
#include "snapshots/format_filter.hpp"
#include "snapshots/snapshot_data.hpp"
#include "world_printer.hpp"

namespace ecsnap::detail {
namespace {

void print_metadata(const Manifest& manifest, JsonOutput& out) {
  Json metadata = Json::object();
  for (const auto& [key, value] : manifest.metadata) metadata.add(escape_key(key), Json::string(value));
  out.spread("metadata", metadata);
}

void print_plugins(const Manifest& manifest, JsonOutput& out) {
  Json plugins = Json::object();
  for (const PluginInfo& plugin : manifest.plugins) plugins.add(escape_key(plugin.id), Json::string(plugin.version));
  out.spread("plugins", plugins);
}

Result<void> print_attachments(const SnapshotView& save, JsonOutput& out) {
  constexpr std::size_t bytes_per_line = 1024;
  std::vector<AttachmentInfo> all = save.manifest().attachments;
  if (all.empty()) return {};
  std::ranges::sort(all, {}, &AttachmentInfo::name);
  out.open("attachments", '{');
  for (const AttachmentInfo& one : all) {
    ECSNAP_TRY_VALUE(bytes, save.attachment(one.name));
    out.open(escape_key(one.name), '[');
    for (std::size_t done = 0; done < bytes.size(); done += bytes_per_line)
      out.line().put_hex(text_of(bytes).substr(done, bytes_per_line));
    out.close();
  }
  out.close();
  return {};
}

Result<Snapshot> in_format_1_0(const Snapshot& snapshot, const Limits& limits) {
  SnapshotSource blocks(snapshot);
  FormatFilter plain(blocks, Format::v1_0, limits);
  return collect_snapshot(plain);
}

}  // namespace

Result<ExportedSave> ExportedSave::of(const Snapshot& snapshot, const interchange::Options& options) {
  if (snapshot.manifest().worlds.empty()) return fail(ErrorCode::invalid_argument, "it holds no world");
  ECSNAP_TRY(verify(snapshot, options.limits, ParentCycles::allow));
  const Format format = options.format.value_or(snapshot.manifest().format);
  ECSNAP_TRY_VALUE(formatted, format == Format::v1_0 ? in_format_1_0(snapshot, options.limits) : snapshot);
  // Each pool is read once, and is held by its printer.
  ECSNAP_TRY_VALUE(view, SnapshotView::open(formatted, {.limits = options.limits, .cache_bytes = 0}));
  return ExportedSave{std::move(view), format};
}

Result<JsonSelection> JsonSelection::of(const SnapshotView& save, const interchange::Selection& part) {
  JsonSelection selection{part};
  bool has_entity = !part.entity;
  bool has_component = !part.component;
  for (std::size_t i = 0; i < save.world_count(); ++i) {
    const WorldView world = save.world(i);
    if (part.world && world.info().name != *part.world) continue;
    if (part.world) selection.world = i;
    if (!has_entity) {
      ECSNAP_TRY_VALUE(entity, world.entity_at(*part.entity));
      has_entity = static_cast<bool>(entity);
    }
    const auto is_named = [&](const PoolKey& key) {
      return key.id == *part.component || key.text() == *part.component;
    };
    has_component = has_component || std::ranges::any_of(world.pools(), [&](const PoolInfo& pool) {
                      return is_named(pool.pool_key()) || is_named(key_of_rows(pool));
                    });
  }
  if (part.world && !selection.world) return fail(ErrorCode::not_found, "there is no world ", quote(*part.world));
  if (!has_entity) return fail(ErrorCode::not_found, "there is no entity ", *part.entity);
  if (!has_component) return fail(ErrorCode::not_found, "there is no component ", quote(*part.component));
  return selection;
}

Result<void> write_json(const ExportedSave& save, ISnapshotBackend& out, const Progress& progress,
                        const JsonSelection& selection) {
  const Manifest& manifest = save.view.manifest();
  const std::size_t first = selection.world.value_or(0);
  const std::size_t count = selection.world ? 1 : manifest.worlds.size();
  const bool whole = !selection.world && !selection.part.entity && !selection.part.component;
  std::uint64_t total = 0;
  std::uint64_t done = 0;
  for (std::size_t i = first; i < first + count; ++i) total += manifest.worlds[i].entities;
  const auto step = [&] {
    if ((++done % 1024 == 0 || done == total) && progress) progress(done, total);
  };

  Budget budget(save.view.limits());
  JsonOutput json(out);
  json.open('{');
  json.put("ecsnap", Json::number(json_version(save.format)));
  if (whole) print_metadata(manifest, json);
  if (selection.plugins) print_plugins(manifest, json);
  if (count > 1) json.open("worlds", '[');
  for (std::size_t i = first; i < first + count; ++i) {
    if (count > 1) json.open({}, '{');
    ECSNAP_TRY(in_world(print_world(save.view.world(i), selection.part, save.format, budget, json, step),
                        manifest.worlds[i].name, count));
    if (count > 1) json.close();
  }
  if (count > 1) json.close();
  if (whole) ECSNAP_TRY(print_attachments(save.view, json));
  return json.finish();
}

}  // namespace ecsnap::detail
