#include <chrono>
#include <system_error>

#include "any_length.hpp"
#include "ecsnap/backends/detail/file.hpp"
#include "ecsnap/backends/detail/folder.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view temporary_prefix = ".ecsnap-";
constexpr std::string_view temporary_suffix = ".tmp";

// Follows links even to a file that does not exist yet.
Result<fs::path> final_target(const fs::path& given) {
  ECSNAP_TRY(check_path(given));
  if (const fs::path name = given.filename(); name.empty() || name == "." || name == "..") {
    return fail(ErrorCode::invalid_argument, "the path names no file");
  }
  std::error_code error;
  fs::path path = given.is_absolute() ? given : fs::current_path(error) / given;
  for (int hops = 0; hops < 40 && !error; ++hops) {
    const fs::file_status status = any_length::symlink_status(path, error);
    if (status.type() == fs::file_type::not_found || fs::is_regular_file(status)) return path;
    if (error) break;
    // Renaming over a device or a pipe would destroy it.
    if (!fs::is_symlink(status)) {
      return fail(ErrorCode::io, fs::is_directory(status) ? "it is a folder, not a file" : "it is not a regular file");
    }
    path = path.parent_path() / any_length::read_symlink(path, error);
  }
  return fail(ErrorCode::io, "cannot reach it: ", error ? error.message() : "too many symbolic links");
}

bool has_gone(const fs::path& path) {
  std::error_code error;
  return any_length::status(path, error).type() == fs::file_type::not_found;
}

}  // namespace

// A new folder is durable only once its own parent is synced. Failing that it goes, or the next save would trust it.
Result<void> make_folders(const fs::path& folder) {
  std::error_code error;
  if (fs::is_directory(any_length::status(folder, error)) || !folder.has_relative_path()) return {};
  // Once the folder was made, the path would name a file that no earlier check of it could see.
  if (folder.filename() == "..")
    return fail(ErrorCode::io, "the path goes up from ", display(folder.parent_path()), ", which is no folder");
  ECSNAP_TRY(make_folders(folder.parent_path()));
  const bool made = any_length::create_directory(folder, error);
  if (error) return fail(ErrorCode::io, "cannot make the folder ", display(folder), ": ", error.message());
  Result<void> synced = guarded([&] { return sync_folder(folder.parent_path()); });
  if (!synced && made) Folder::remove_if_empty(folder);
  return synced;
}

void remove_leftovers(const fs::path& folder) noexcept {
  (void)guarded([&]() -> Result<void> {
    ECSNAP_TRY_VALUE(files, list_files(folder));
    for (const FileEntry& entry : files) {
      if (!entry.name.starts_with(temporary_prefix) || !entry.name.ends_with(temporary_suffix)) continue;
      const Result<File> file = File::open(entry.path);
      if (File holder; file && file->claim(holder) == File::Claim::made) remove_file(entry.path);
    }
    return {};
  });
}

std::string display(const fs::path& path) {
  const std::u8string text = path.u8string();
  return printable({reinterpret_cast<const char*>(text.data()), text.size()});
}

void name_file(Error& error, const fs::path& path) noexcept {
  if (path.empty()) return;
  if (const auto name = guarded([&]() -> Result<std::string> { return display(path); })) error = error.within(*name);
}

Result<void> check_path(const fs::path& path) {
  if (path.native().find(fs::path::value_type{}) == fs::path::string_type::npos) return {};
  return fail(ErrorCode::invalid_argument, "the path holds a zero byte");
}

Result<AtomicFile> AtomicFile::create(const fs::path& path) {
  AtomicFile made;
  ECSNAP_TRY_VALUE(target, final_target(path));
  made.folder_ = target.parent_path();
  made.target_ = std::move(target);
  ECSNAP_TRY(make_folders(made.folder_));
  constexpr int most_attempts = 100;
  const auto first_number = std::chrono::steady_clock::now().time_since_epoch().count();
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    // The name does not contain the target's, which may already be as long as a name can be.
    fs::path temporary = made.folder_ / concat(temporary_prefix, first_number + attempt, temporary_suffix);
    ECSNAP_TRY_VALUE(file, File::create_new(temporary, made.target_));
    if (!file) continue;
    made.file_ = std::move(*file);
    made.temporary_ = std::move(temporary);
    // Until it is claimed it looks like a leftover, so another process may be removing it.
    if (made.file_.claim(made.claim_) != File::Claim::refused && !has_gone(made.temporary_)) {
      ECSNAP_TRY(made.file_.copy_permissions(made.target_));
      return made;
    }
    made.discard();
  }
  return fail(ErrorCode::io, "cannot create a file beside it: ", most_attempts,
              " names in a row were taken, or their files vanished at once");
}

AtomicFile& AtomicFile::operator=(AtomicFile&& other) noexcept {
  std::swap(file_, other.file_);
  std::swap(claim_, other.claim_);
  target_.swap(other.target_);
  folder_.swap(other.folder_);
  temporary_.swap(other.temporary_);
  return *this;
}

AtomicFile::~AtomicFile() { discard(); }

void AtomicFile::discard() noexcept {
  file_ = File();
  if (!temporary_.empty()) remove_file(temporary_);
  temporary_.clear();
  claim_ = File();
}

Result<void> AtomicFile::commit(File* claim, IfInUse if_in_use) {
  ECSNAP_TRY(file_.sync());
  ECSNAP_TRY(file_.close());
  ECSNAP_TRY(replace_file(temporary_, target_, if_in_use));
  temporary_.clear();
  if (claim != nullptr) std::swap(*claim, claim_);
  claim_ = File();
  const auto synced = guarded([&] { return sync_folder(folder_); });
  if (synced) return {};
  return fail_late(ErrorCode::not_durable, "it was replaced, but may not survive a power cut", synced.error());
}

}  // namespace ecsnap::detail
