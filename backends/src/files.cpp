#include "ecsnap/backends/files.hpp"

#include "any_length.hpp"
#include "ecsnap/backends/detail/folder.hpp"
#include "ecsnap/backends/detail/seen_save.hpp"

namespace ecsnap {

using detail::Folder;

struct RewriteGuard::State {
  explicit State(const std::filesystem::path& path)
      : folder(Folder::open(detail::resolved_path(path).parent_path()).value_or(std::nullopt)),
        lock(folder ? folder->lock(true) : Folder::Lock(-1)),
        seen(path) {}

  std::optional<Folder> folder;
  Folder::Lock lock;
  detail::SeenSave seen;  // Last, so that it is seen under the lock.
};

RewriteGuard::RewriteGuard(const std::filesystem::path& save) : state_(std::make_unique<State>(save)) {}

RewriteGuard::~RewriteGuard() = default;

Result<void> RewriteGuard::check_unchanged() const { return state_->seen.check_unchanged(); }

PathKind kind_of_path(const std::filesystem::path& path) {
  std::error_code unknown;
  const std::filesystem::file_status status = detail::any_length::status(path, unknown);
  if (std::filesystem::is_regular_file(status)) return PathKind::file;
  if (std::filesystem::is_directory(status)) return PathKind::folder;
  return std::filesystem::exists(status) ? PathKind::other : PathKind::none;
}

bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  return detail::same_file(a, detail::lasting_name(b));
}

std::filesystem::path target_of_path(const std::filesystem::path& path) { return detail::resolved_path(path); }

}  // namespace ecsnap
