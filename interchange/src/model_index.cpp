#include <algorithm>

#include "ecsnap/backends/detail/file_backend.hpp"
#include "json_fields.hpp"
#include "json_output.hpp"
#include "json_parser.hpp"
#include "model_folder.hpp"

namespace ecsnap::detail {
namespace {

Result<ModelFile> model_file_in(const Json& entry, const std::string& folder) {
  // What is a separator or a drive on any system is refused on all.
  constexpr std::string_view separators("/\\:\0", 4);
  if (entry.type == Json::Type::string && entry.text.starts_with(folder + '/')) {
    std::string name = entry.text.substr(folder.size() + 1);
    if (!name.empty() && name[0] != '.' && name.find_first_of(separators) == std::string::npos)
      return ModelFile{folder, std::move(name)};
  }
  return must_be(entry, concat("the path of a file that is directly inside '", folder, "/' and is not hidden"));
}

Result<ModelIndex> parse_model_index(ISnapshotBackend& in, Budget& budget) {
  ECSNAP_TRY_VALUE(root, parse_json(in, budget, {}, {}));
  ECSNAP_TRY_VALUE(version, count_in(member(root, "ecsnapModel"), UINT32_MAX));
  if (version == 0) return fail(ErrorCode::corrupt, "it does not say \"ecsnapModel\": 1");
  if (version > 1) return fail(ErrorCode::newer, "it needs a newer ecsnap: the model is of version ", version);
  ECSNAP_TRY(check_members(root, {"ecsnapModel", "metadata", "plugins", "worlds", "attachments"}));

  ModelIndex index;
  ECSNAP_TRY_VALUE(metadata, items_in(member(root, "metadata"), Json::Type::object));
  for (const Json& one : metadata) {
    ECSNAP_TRY_VALUE(text,
                     one.type == Json::Type::number || one.type == Json::Type::boolean ? one.text : text_in(&one));
    if (!index.metadata.emplace(unescape_key(one.key), text).second)
      return refuse(one, "the metadata key ", quote(one.key), " is repeated");
  }
  ECSNAP_TRY_VALUE(plugins, items_in(member(root, "plugins"), Json::Type::object));
  for (const Json& one : plugins) {
    ECSNAP_TRY_VALUE(text, text_in(&one));
    index.plugins.push_back({unescape_key(one.key), text});
  }
  ECSNAP_TRY_VALUE(worlds, items_in(member(root, "worlds"), Json::Type::array));
  if (worlds.empty()) return fail(ErrorCode::corrupt, "it lists no 'worlds'");
  for (const Json& one : worlds) {
    ECSNAP_TRY_VALUE(file, model_file_in(one, model::worlds));
    index.worlds.push_back(std::move(file));
  }
  ECSNAP_TRY_VALUE(attachments, items_in(member(root, "attachments"), Json::Type::object));
  for (const Json& one : attachments) {
    ECSNAP_TRY_VALUE(file, model_file_in(one, model::attachments));
    if (!index.attachments.emplace(unescape_key(one.key), std::move(file)).second)
      return refuse(one, "the attachment ", quote(one.key), " is repeated");
  }
  return index;
}

}  // namespace

std::vector<ModelFile> ModelIndex::files() const {
  std::vector<ModelFile> all = worlds;
  for (const auto& entry : attachments) all.push_back(entry.second);
  return all;
}

std::set<std::string> ModelIndex::names_in(std::string_view folder) const {
  std::set<std::string> names;
  for (ModelFile& file : files())
    if (file.folder == folder) names.insert(std::move(file.name));
  return names;
}

Result<std::optional<ModelIndex>> read_model_index(const Folder& folder, Budget& budget) {
  ECSNAP_TRY_VALUE(file, folder.open_file(model::index));
  if (!file) return std::nullopt;
  FileReader in(std::move(*file));
  Result<ModelIndex> index = parse_model_index(in, budget);
  if (!index) return failure(index.error().within(model::index));
  return std::optional(std::move(*index));
}

Result<void> write_model_index(const ModelIndex& index, ISnapshotBackend& out) {
  Json metadata = Json::object();
  for (const auto& [key, value] : index.metadata) metadata.add(escape_key(key), Json::string(value));
  Json plugins = Json::object();
  for (const PluginInfo& plugin : index.plugins) plugins.add(escape_key(plugin.id), Json::string(plugin.version));
  Json worlds = Json::array();
  for (const ModelFile& file : index.worlds) worlds.add(Json::string(file.path()));
  Json attachments = Json::object();
  for (const auto& [name, file] : index.attachments) attachments.add(escape_key(name), Json::string(file.path()));

  JsonOutput text(out);
  text.open('{');
  text.put("ecsnapModel", Json::number(1));
  text.spread("metadata", metadata);
  text.spread("plugins", plugins);
  text.spread("worlds", worlds);
  text.spread("attachments", attachments);
  return text.finish();
}

}  // namespace ecsnap::detail
