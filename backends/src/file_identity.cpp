#include <algorithm>
#include <chrono>
#include <system_error>

#include "any_length.hpp"
#include "ecsnap/backends/detail/file.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

namespace fs = std::filesystem;

fs::path absolute_path(const fs::path& path) {
  std::error_code error;
  const fs::path absolute = path.empty() || path.is_absolute() ? path : fs::absolute(path, error);
  return error ? path : absolute;
}

fs::path resolved_path(const fs::path& path) {
  std::error_code error;
  fs::path followed = absolute_path(path);
  for (int hops = 0; hops < 40 && fs::is_symlink(any_length::symlink_status(followed, error)); ++hops)
    followed = followed.parent_path() / any_length::read_symlink(followed, error);
  fs::path resolved = fs::weakly_canonical(followed, error);
  if (error) resolved = followed.lexically_normal();
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

bool same_name(const fs::path& a, const fs::path& b) noexcept {
  const auto lower = [](auto letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : int{letter}; };
  return std::ranges::equal(a.native(), b.native(), {}, lower, lower);
}

std::string lasting_name(const fs::path& path) {
  const std::u8string text = absolute_path(path).u8string();
  return {text.begin(), text.end()};
}

bool same_file(const fs::path& path, std::string_view lasting) {
  std::error_code error;
  // Windows does not find a folder by a name that ends with a separator.
  const auto bare = [](const fs::path& name) { return name.has_filename() ? name : name.parent_path(); };
  if (lasting.empty()) return false;
  const fs::path other = utf8_path(lasting);
  const bool same = any_length::equivalent(bare(path), bare(other), error);
  if (!error) return same;
  // Callers replace what is not the same, so where a look fails the names decide.
  return any_length::status(path, error).type() != fs::file_type::not_found &&
         resolved_path(path) == resolved_path(other);
}

Result<FileIdentity> identify_file(const fs::path& path) {
  ECSNAP_TRY_VALUE(file, File::open(path));
  std::error_code error;
  FileIdentity identity{fs::absolute(path, error), file.stamp()};
  if (error) return fail(ErrorCode::io, "cannot reach it: ", error.message());
  return identity;
}

Result<TemporaryCopy> TemporaryCopy::of(const fs::path& original) {
  std::error_code error;
  const std::string name = concat(".ecsnap-", std::chrono::steady_clock::now().time_since_epoch().count(), ".tmp");
  for (const fs::path& folder : {original.parent_path(), fs::temp_directory_path(error)}) {
    TemporaryCopy copy;
    fs::path path = folder / name;
    // It refuses a name that exists, so nobody else's file can be taken for the copy.
    const bool copied = any_length::copy_file(original, path, error);
    if (error != std::errc::file_exists) copy.path_ = std::move(path);
    if (copied) return copy;
  }
  return fail(ErrorCode::io, "cannot copy it: ", error.message());
}

TemporaryCopy::~TemporaryCopy() {
  if (!path_.empty()) remove_file(path_);
}

}  // namespace ecsnap::detail
