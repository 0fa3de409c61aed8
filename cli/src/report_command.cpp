#include <filesystem>

#include "commands.hpp"
#include "ecsnap/backends/files.hpp"
#include "output.hpp"
#include "report.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {
namespace {

// Only the last part of the path, since a page is passed around.
std::string title_of(const Input& file) {
  std::filesystem::path path = file.path().lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  std::string title = file.name() == "-" ? file.label() : path_text(path.filename());
  if (file.origin().info) return title;
  return concat(title, " (", file.format_name(), "; sizes are those of its conversion to a snapshot)");
}

// A page may lie beside a model's index, but not among its files.
bool would_replace(const Input& file, const std::filesystem::path& page) {
  const std::filesystem::path save = file.path();
  if (kind_of_path(save) != PathKind::folder) return is_same_file(save, page);
  const std::filesystem::path place = target_of_path(page);
  if (is_same_file(save, place.parent_path())) return place.extension() == ".json";
  return is_same_file(save, place.parent_path().parent_path()) && kind_of_path(place) != PathKind::none;
}

}  // namespace

Result<void> report(Input file, const std::string& out) {
  if (out != "-") ECSNAP_TRY(file.check_can_tell_from(path_from(out)));
  if (out != "-" && would_replace(file, path_from(out)))
    return fail(ErrorCode::invalid_argument, "the page would replace the save ", quote(out));
  ECSNAP_TRY(check_not_save(out, "page"));
  ECSNAP_TRY_VALUE(snapshot, file.checked_snapshot());
  ECSNAP_TRY_VALUE(info, file.info_of(snapshot));
  ECSNAP_TRY_VALUE(save, file.view_of(snapshot));
  ProgressBar bar("writing");
  if (out == "-" && is_terminal(Stream::out)) bar.end();
  return write_to(out, [&](ISnapshotBackend& page) { return write_report(save, info, title_of(file), page); });
}

}  // namespace ecsnap::cli
