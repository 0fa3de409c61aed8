#include "ecsnap/backends/detail/seen_save.hpp"

#include "ecsnap/backends/detail/folder.hpp"
#include "ecsnap/backends/files.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

std::uint64_t stamp_of(const std::filesystem::path& file) {
  const Result<FileIdentity> identity = identify_file(file);
  return identity ? identity->stamp : 0;
}

// Every write of a model folder replaces its index, which is one of the files at its top.
std::vector<std::uint64_t> stamps_of(const std::filesystem::path& save) {
  if (kind_of_path(save) == PathKind::file) return {stamp_of(save)};
  std::vector<std::uint64_t> all;
  if (const auto files = list_files(save))
    for (const FileEntry& file : *files) all.push_back(stamp_of(file.path));
  return all;
}

}  // namespace

SeenSave::SeenSave(const std::filesystem::path& save) : path_(resolved_path(save)), stamps_(stamps_of(path_)) {}

void SeenSave::see_again() noexcept {
  if (auto stamps = guarded([&]() -> Result<std::vector<std::uint64_t>> { return stamps_of(path_); }))
    stamps_ = std::move(*stamps);
}

Result<void> SeenSave::check_unchanged() const {
  if (stamps_of(path_) == stamps_) return {};
  return fail(ErrorCode::io, display(path_), ": another program wrote it meanwhile, so it is left as it is");
}

}  // namespace ecsnap::detail
