#include <filesystem>

#include "commands.hpp"
#include "output.hpp"
#include "report.hpp"

namespace ecsnap::cli {
namespace {

// Only the last part of the path, since a page is passed around.
std::string title_of(const Input& file) {
  std::filesystem::path path = std::filesystem::path(file.name()).lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  std::string title = file.name() == "-" ? file.label() : path.filename().string();
  if (file.origin().info) return title;
  return detail::concat(title, " (", file.format_name(), "; sizes are those of its conversion to a snapshot)");
}

}  // namespace

Result<void> report(Input file, const std::string& out) {
  std::error_code absent;
  if (out != "-" && std::filesystem::equivalent(file.name() == "-" ? "/dev/stdin" : file.name(), out, absent))
    return detail::fail(ErrorCode::invalid_argument, "the page would replace the save ", detail::quote(out));
  ECSNAP_TRY_VALUE(document, file.document());
  ECSNAP_TRY_VALUE(info, file.info_of(document));
  return write_to(out, [&](ISnapshotBackend& page) { return write_report(document, info, title_of(file), page); });
}

}  // namespace ecsnap::cli
