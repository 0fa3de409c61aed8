#include "world_printer.hpp"

namespace ecsnap::detail {
namespace {

void print_metadata(const Document& document, JsonOutput& out) {
  Json metadata = Json::object();
  for (const auto& [key, value] : document.metadata) metadata.add(escape_key(key), Json::string(value));
  out.spread("metadata", metadata);
}

void print_plugins(const Document& document, JsonOutput& out) {
  Json plugins = Json::object();
  for (const PluginInfo& plugin : document.plugins) plugins.add(escape_key(plugin.id), Json::string(plugin.version));
  out.spread("plugins", plugins);
}

void print_attachments(const Document& document, JsonOutput& out) {
  constexpr std::size_t bytes_per_line = 1024;
  if (document.attachments.empty()) return;
  out.open("attachments", '{');
  for (const auto& [name, bytes] : document.attachments) {
    out.open(escape_key(name), '[');
    for (std::size_t done = 0; done < bytes.size(); done += bytes_per_line)
      out.put({}, Json::string(to_hex(text_of(bytes).substr(done, bytes_per_line))));
    out.close();
  }
  out.close();
}

}  // namespace

Result<void> write_json(const Document& document, ISnapshotBackend& out, const Progress& progress,
                        const JsonSelection& selection) {
  if (document.worlds.empty()) return fail(ErrorCode::invalid_argument, "it holds no world");
  const std::size_t first = selection.world.value_or(0);
  const std::size_t count = selection.world ? 1 : document.worlds.size();
  const bool whole = !selection.world && !selection.entity && !selection.component;
  std::uint64_t total = 0;
  std::uint64_t done = 0;
  for (std::size_t i = first; i < first + count; ++i) total += document.worlds[i].world.size();
  const auto step = [&] {
    if ((++done % 1024 == 0 || done == total) && progress) progress(done, total);
  };

  JsonOutput json(out);
  json.open('{');
  json.put("ecsnap", Json::number(json_version(document.format.value_or(default_format))));
  if (whole) print_metadata(document, json);
  if (selection.plugins) print_plugins(document, json);
  if (count > 1) json.open("worlds", '[');
  for (std::size_t i = first; i < first + count; ++i) {
    if (count > 1) json.open({}, '{');
    const Result<void> printed = print_world(document.worlds[i], selection, json, step);
    if (!printed)
      return count == 1 ? printed : failure(printed.error().within("world " + quote(document.worlds[i].name)));
    if (count > 1) json.close();
  }
  if (count > 1) json.close();
  if (whole) print_attachments(document, json);
  json.close() += '\n';
  json.flush();
  return json.status();
}

}  // namespace ecsnap::detail
