#include "ecsnap/backends/detail/file_backend.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "json_reader.hpp"
#include "model_folder.hpp"

namespace ecsnap::detail {
namespace {

class ModelReader {
 public:
  ModelReader(const Folder& root, Budget& budget, const Progress& progress)
      : root_(root), budget_(budget), progress_(progress) {}

  Result<Draft> read() {
    const Folder::Lock lock = root_.lock(false);
    ECSNAP_TRY_VALUE(index, find_index());
    ECSNAP_TRY(budget_.charge(Cost::pools, index.attachments.size()));
    const auto add_to_total = [&](ISnapshotBackend&, std::uint64_t size) {
      total_ += size;
      return Result<void>();
    };
    for (const ModelFile& file : index.files()) ECSNAP_TRY(with_file(file, add_to_total));
    draft_.metadata = std::move(index.metadata);
    draft_.plugins = std::move(index.plugins);
    for (const ModelFile& file : index.worlds)
      ECSNAP_TRY(with_file(file, [&](ISnapshotBackend& in, std::uint64_t size) { return add_world(file, in, size); }));
    for (const auto& entry : index.attachments) {
      ECSNAP_TRY(with_file(entry.second, [&](ISnapshotBackend& in, std::uint64_t size) {
        return add_attachment(entry.first, in, size);
      }));
    }
    return std::move(draft_);
  }

 private:
  Result<ModelIndex> find_index() {
    ECSNAP_TRY_VALUE(pending, root_.open_folder(model::pending));
    if (pending && pending->entry(model::index) != Folder::Entry::none) pending_ = std::move(pending);
    ECSNAP_TRY_VALUE(index, read_model_index(pending_ ? *pending_ : root_, budget_));
    if (!index) return fail(ErrorCode::foreign, "it is a folder, but not a model folder: it has no ", model::index);
    return std::move(*index);
  }

  [[nodiscard]] Result<std::optional<File>> open(const ModelFile& file) const {
    if (pending_ && pending_->entry(file.staged()) != Folder::Entry::none) return pending_->open_file(file.staged());
    ECSNAP_TRY_VALUE(folder, root_.open_folder(file.folder));
    if (!folder) return std::nullopt;
    return folder->open_file(file.name);
  }

  template <class Use>
  Result<void> with_file(const ModelFile& file, Use use) {
    const Result<void> used = [&]() -> Result<void> {
      ECSNAP_TRY_VALUE(opened, open(file));
      if (!opened) return fail(ErrorCode::corrupt, model::index, " lists it, and it is missing");
      FileReader in(std::move(*opened));
      return use(in, in.length().value_or(0));
    }();
    return used ? used : failure(used.error().within(quote(file.path())));
  }

  void report(std::uint64_t more) const {
    if (progress_) progress_(std::min(done_ + more, total_), total_);
  }

  Result<void> add_world(const ModelFile& file, ISnapshotBackend& in, std::uint64_t size) {
    ECSNAP_TRY_VALUE(one, read_json(in, budget_, [this](std::uint64_t done, std::uint64_t) { report(done); }));
    done_ += size;
    if (one.worlds.size() != 1 || !one.attachments.empty() || !one.plugins.empty())
      return fail(ErrorCode::corrupt,
                  "it must hold one world; further worlds, plugins and attachments go in the index");
    if (!names_.insert(one.worlds[0]->name).second)
      return fail(ErrorCode::corrupt, "two worlds are named ", quote(one.worlds[0]->name));
    draft_.metadata.merge(one.metadata);
    draft_.format = std::max(draft_.format, one.format);
    for (const IdWarning& warning : one.warnings)
      draft_.warnings.push_back({warning.id, concat(quote(file.path()), ": ", warning.text)});
    draft_.worlds.push_back(std::move(one.worlds[0]));
    return {};
  }

  Result<void> add_attachment(const std::string& name, ISnapshotBackend& in, std::uint64_t size) {
    ECSNAP_TRY(budget_.charge(Cost::decoded_bytes, size));
    ECSNAP_TRY(budget_.charge(Cost::memory_bytes, size));
    std::vector<std::byte>& bytes = draft_.attachments[name];
    bytes.resize(static_cast<std::size_t>(size));
    in.read_bytes(bytes);
    if (const auto& error = in.error()) return failure(*error);
    done_ += size;
    report(0);
    return {};
  }

  const Folder& root_;
  Budget& budget_;
  const Progress& progress_;
  std::optional<Folder> pending_;
  Draft draft_;
  std::set<std::string> names_;
  std::uint64_t done_ = 0;
  std::uint64_t total_ = 0;
};

}  // namespace

Result<Draft> read_folder(const Folder& folder, Budget& budget, const Progress& progress) {
  return ModelReader(folder, budget, progress).read();
}

}  // namespace ecsnap::detail
