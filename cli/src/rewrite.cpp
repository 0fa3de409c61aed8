#include "rewrite.hpp"

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::cli {
namespace {

std::filesystem::path rewritten(const std::string& in, const std::string& out) {
  const bool same = in != "-" && out != "-" && detail::same_file(detail::utf8_path(in), out);
  return same ? detail::resolved_path(detail::utf8_path(in)) : std::filesystem::path();
}

// Every write of a model folder replaces its index, which is one of the files at its top.
std::string stamps_of(const std::filesystem::path& save) {
  if (save.empty()) return {};
  const auto stamp = [](const std::filesystem::path& file) {
    const Result<detail::FileIdentity> identity = detail::identify_file(file);
    return detail::concat(identity ? identity->stamp : 0, " ");
  };
  if (std::error_code unknown; std::filesystem::is_regular_file(save, unknown)) return stamp(save);
  std::string all;
  if (const auto files = detail::list_files(save))
    for (const detail::FileEntry& file : *files) all += stamp(file.path);
  return all;
}

}  // namespace

Rewrite::Rewrite(const std::string& in, const std::string& out)
    : save_(rewritten(in, out)),
      folder_(save_.empty() ? std::nullopt : detail::Folder::open(save_.parent_path()).value_or(std::nullopt)),
      lock_(folder_ ? folder_->lock(true) : detail::Folder::Lock(-1)),
      stamps_(stamps_of(save_)) {}

Result<void> Rewrite::check_unchanged() const {
  if (stamps_of(save_) == stamps_) return {};
  return detail::fail(ErrorCode::io, detail::display(save_),
                      ": another program wrote it meanwhile, so it is left as it is");
}

}  // namespace ecsnap::cli
