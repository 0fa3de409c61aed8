// Model folders: an index, and the files that it lists in "worlds" and "attachments".
//
// A new model is written into the staging folder, and renaming that to the pending folder is what replaces the old
// one. Its files are then moved into place, the index last. Until then a reader takes each file from the pending
// folder if it is still there, and the next writer finishes what an interrupted one left.
#pragma once

#include <set>

#include "draft.hpp"
#include "ecsnap/backends/detail/folder.hpp"
#include "progress.hpp"

namespace ecsnap::detail {

struct ExportedSave;

namespace model {
inline constexpr const char* index = "ecsnap-model.json";
inline constexpr const char* worlds = "worlds";
inline constexpr const char* attachments = "attachments";
inline constexpr const char* staging = ".ecsnap-staging";
inline constexpr const char* pending = ".ecsnap-pending";
}  // namespace model

/// A file of a world or an attachment.
struct ModelFile {
  std::string folder;
  std::string name;

  [[nodiscard]] std::string path() const { return folder + '/' + name; }
  /// Its name in the staging or pending folder, which have no folders inside.
  [[nodiscard]] std::string staged() const { return folder + '-' + name; }
};

struct ModelIndex {
  Metadata metadata;
  std::vector<PluginInfo> plugins;
  std::vector<ModelFile> worlds;
  std::map<std::string, ModelFile> attachments;

  /// Those of the worlds, and then those of the attachments.
  [[nodiscard]] std::vector<ModelFile> files() const;
  /// The names of its files in one folder.
  [[nodiscard]] std::set<std::string> names_in(std::string_view folder) const;
};

/// Empty if the folder has none.
[[nodiscard]] Result<std::optional<ModelIndex>> read_model_index(const Folder& folder, Budget& budget);
[[nodiscard]] Result<void> write_model_index(const ModelIndex& index, ISnapshotBackend& out);

[[nodiscard]] Result<Draft> read_folder(const Folder& folder, Budget& budget, const Progress& progress);
/// Replaces the model in a folder, whole or not at all.
[[nodiscard]] Result<void> write_folder(const ExportedSave& save, const std::filesystem::path& folder,
                                        const interchange::Options& options);

}  // namespace ecsnap::detail
