#include <algorithm>

#include "ecsnap/backends/detail/file_backend.hpp"
#include "ecsnap/backends/detail/portable_names.hpp"
#include "ecsnap/saves/detail/public_call.hpp"
#include "file_names.hpp"
#include "json_writer.hpp"
#include "model_folder.hpp"

namespace ecsnap::detail {
namespace {

ModelIndex index_of_save(const Manifest& manifest) {
  ModelIndex index{manifest.metadata, manifest.plugins, {}, {}};
  std::vector<std::string_view> names;
  for (const WorldInfo& world : manifest.worlds) names.emplace_back(world.name);
  for (std::string& file : file_names(names, "world", ".json"))
    index.worlds.push_back({model::worlds, std::move(file)});
  names.clear();
  for (const AttachmentInfo& one : manifest.attachments) names.emplace_back(one.name);
  std::ranges::sort(names);
  const std::vector<std::string> files = file_names(names, "attachment", "");
  for (std::size_t i = 0; i < files.size(); ++i)
    index.attachments.emplace(names[i], ModelFile{model::attachments, files[i]});
  return index;
}

class ModelWriter {
 public:
  ModelWriter(const Folder& root, const std::filesystem::path& path, const interchange::Options& options) noexcept
      : root_(root), path_(path), options_(options) {}

  Result<void> write(const ExportedSave& save) const {
    const Folder::Lock lock = root_.lock(true);
    ECSNAP_TRY(finish_pending());
    const ModelIndex index = index_of_save(save.view.manifest());
    ECSNAP_TRY_VALUE(old, old_index());
    for (const char* folder : {model::worlds, model::attachments}) ECSNAP_TRY(check_room(folder, old, index));

    const std::string unsettled = concat("it was replaced, but some of its files may still be in ", model::pending,
                                         " or may not survive a power cut");
    ECSNAP_TRY(discard(model::staging));
    ScopeExit undo([&] { (void)guarded([&] { return discard(model::staging); }); });
    ECSNAP_TRY(stage(save, index));
    ECSNAP_TRY(root_.move(model::staging, root_, model::pending));
    undo.dismiss();
    const Result<void> settled = guarded([&] { return settle(old, index); });
    if (settled) return {};
    return fail_late(ErrorCode::not_durable, unsettled, settled.error());
  }

 private:
  static Result<std::optional<ModelIndex>> index_in(const Folder& folder) {
    Budget budget(Limits{});  // The caller's are for the new model.
    Result<std::optional<ModelIndex>> index = read_model_index(folder, budget);
    if (index) return index;
    return failure(index.error().within("cannot tell which files are the model's"));
  }

  // That of an empty folder lists nothing.
  [[nodiscard]] Result<ModelIndex> old_index() const {
    ECSNAP_TRY_VALUE(index, index_in(root_));
    if (index) return std::move(*index);
    ECSNAP_TRY_VALUE(names, root_.names());
    std::erase(names, model::staging);
    if (names.empty()) return ModelIndex{};
    return fail(ErrorCode::invalid_argument, "it is not a model folder and is not empty: it holds ", quote(names[0]),
                " and no ", model::index);
  }

  // Whatever could stop a file from taking its place is found while the old model still stands.
  Result<void> check_room(const char* name, const ModelIndex& old, const ModelIndex& index) const {
    const std::set<std::string> owned = old.names_in(name);
    std::set<std::string> wanted;
    for (const std::string& file : index.names_in(name)) wanted.insert(lower_case(file));
    if (owned.empty() && wanted.empty()) return {};
    ECSNAP_TRY_VALUE(folder, root_.open_folder(name));
    if (!folder) return {};
    ECSNAP_TRY_VALUE(present, folder->names());
    for (const std::string& file : present) {
      if (owned.contains(file) ? folder->entry(file) == Folder::Entry::folder : wanted.contains(lower_case(file))) {
        return fail(ErrorCode::invalid_argument, quote(ModelFile{name, file}.path()),
                    " is in the way, and is not a file of the model; move it or remove it");
      }
    }
    return {};
  }

  Result<void> stage(const ExportedSave& save, const ModelIndex& index) const {
    ECSNAP_TRY_VALUE(staging, root_.assure_folder(model::staging));
    const auto put = [&](const std::string& name, const std::string& path, const auto& fill) {
      const Result<void> written = [&]() -> Result<void> {
        const std::filesystem::path replaced = is_file(path) ? path_ / utf8_path(path) : std::filesystem::path();
        ECSNAP_TRY_VALUE(file, staging.create_file(name, replaced));
        if (!replaced.empty()) ECSNAP_TRY(file.copy_permissions(replaced));
        NewFileWriter out(std::move(file));
        ECSNAP_TRY(fill(out));
        return out.flush();
      }();
      return written ? written : failure(written.error().within(quote(path)));
    };

    std::uint64_t total = 0;
    std::uint64_t before = 0;
    for (const WorldInfo& world : save.view.manifest().worlds) total += world.entities;
    const Progress progress = [&](std::uint64_t done, std::uint64_t) {
      if (options_.progress) options_.progress(before + done, total);
    };
    for (std::size_t i = 0; i < index.worlds.size(); ++i) {
      ECSNAP_TRY(put(index.worlds[i].staged(), index.worlds[i].path(), [&](ISnapshotBackend& out) {
        return write_json(save, out, progress, {.world = i, .plugins = false});
      }));
      before += save.view.world(i).info().entities;
    }
    for (const auto& [name, file] : index.attachments) {
      ECSNAP_TRY_VALUE(bytes, save.view.attachment(name));
      ECSNAP_TRY(put(file.staged(), file.path(), [&](ISnapshotBackend& out) {
        out.write_bytes(bytes);
        return Result<void>();
      }));
    }
    ECSNAP_TRY(put(model::index, model::index, [&](ISnapshotBackend& out) { return write_model_index(index, out); }));
    return staging.sync();
  }

  // A link's target gives no permissions to the file that replaces the link.
  [[nodiscard]] bool is_file(const std::string& path) const {
    const std::size_t slash = path.find('/');
    if (slash == std::string::npos) return root_.entry(path) == Folder::Entry::file;
    const std::optional<Folder> folder = root_.open_folder(path.substr(0, slash)).value_or(std::nullopt);
    return folder && folder->entry(path.substr(slash + 1)) == Folder::Entry::file;
  }

  Result<void> finish_pending() const {
    ECSNAP_TRY_VALUE(pending, root_.open_folder(model::pending));
    if (!pending) return {};
    ECSNAP_TRY_VALUE(index, index_in(*pending));
    if (!index) return root_.remove(model::pending);
    ECSNAP_TRY_VALUE(old, index_in(root_));
    return settle(old.value_or(ModelIndex{}), *index);
  }

  // It can be cut short anywhere and run again. The old index stays until the files that only it lists are gone.
  Result<void> settle(const ModelIndex& old, const ModelIndex& index) const {
    ECSNAP_TRY(root_.sync());
    ECSNAP_TRY_VALUE(pending, root_.assure_folder(model::pending));
    for (const char* name : {model::worlds, model::attachments}) {
      const std::set<std::string> owned = old.names_in(name);
      const std::set<std::string> wanted = index.names_in(name);
      if (owned.empty() && wanted.empty()) continue;
      ECSNAP_TRY_VALUE(folder, root_.assure_folder(name));
      ECSNAP_TRY(root_.sync());
      // By the listing, since a system that ignores case would take a new file for an old one.
      ECSNAP_TRY_VALUE(present, folder.names());
      for (const std::string& file : present)
        if (owned.contains(file) && !wanted.contains(file)) ECSNAP_TRY(folder.remove(file));
      for (const std::string& file : wanted) {
        const std::string staged = ModelFile{name, file}.staged();
        if (pending.entry(staged) != Folder::Entry::none) ECSNAP_TRY(pending.move(staged, folder, file));
      }
      ECSNAP_TRY(folder.sync());
      if (wanted.empty()) (void)root_.remove(name);  // It stays if other files are in it.
    }
    ECSNAP_TRY(pending.move(model::index, root_, model::index));
    ECSNAP_TRY(root_.sync());
    return discard(model::pending);
  }

  Result<void> discard(const char* name) const {
    ECSNAP_TRY_VALUE(folder, root_.open_folder(name));
    if (!folder) return {};
    ECSNAP_TRY_VALUE(files, folder->names());
    for (const std::string& file : files) ECSNAP_TRY(folder->remove(file));
    return root_.remove(name);
  }

  const Folder& root_;
  const std::filesystem::path& path_;
  const interchange::Options& options_;
};

}  // namespace

Result<void> write_folder(const ExportedSave& save, const std::filesystem::path& folder,
                          const interchange::Options& options) {
  ECSNAP_TRY_VALUE(existing, Folder::open(folder));
  if (existing) return ModelWriter(*existing, folder, options).write(save);
  ECSNAP_TRY_VALUE(made, Folder::create(folder));
  const ScopeExit undo([&] { Folder::remove_if_empty(folder); });
  return ModelWriter(made, folder, options).write(save);
}

}  // namespace ecsnap::detail
