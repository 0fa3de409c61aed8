#include <iostream>

#include "commands.hpp"
#include "output.hpp"
#include "rewrite.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {
namespace {

Result<LoadResult> load_model(const Snapshotter& snap, const Input& file, const Snapshot& snapshot, Model& model) {
  ProgressBar bar("migrating");
  // The game's pools are unknown here, so they and its migrations pass through as they are.
  return file.named(
      snap.load(model, snapshot, {.allow_newer_migrations = true, .unknown_classes = UnknownPools::keep}));
}

void summarise(const LoadResult& loaded, const Output& output) {
  for (const FieldName& field : loaded.skipped_fields)
    print_note(concat("dropped field ", printable(field.path), " of ", printable(field.component)));
  for (const FieldName& field : loaded.rounded_fields)
    print_note(concat("rounded field ", printable(field.path), " of ", printable(field.component)));
  for (const std::string& warning : loaded.warnings) print_note(warning);
  if (output.standard()) return;
  for (const MigrationInfo& one : loaded.migrations)
    std::cout << "ran " << printable(one.id) << " of " << printable(one.owner) << '\n';
  std::cout << printable(output.name()) << ": written after "
            << counted(loaded.migrations.size(), "migration", "migrations") << '\n';
}

}  // namespace

Result<void> migrate(Input file, const std::string& out, const std::vector<std::string>& plugins) {
  // Where OUT is forgotten, the last word after --plugin is taken for it.
  if (out.ends_with(".so") || out.find(".so.") != std::string::npos || out.ends_with(".dylib") || out.ends_with(".dll"))
    return fail(ErrorCode::invalid_argument, "OUT would be the library ", quote(out), "; name a save to write");
  ECSNAP_TRY_VALUE(output, Output::by_name(out, file.limits()));
  Snapshotter snap = snapshotter_with(file.limits());
  // Whatever is wrong with a library, it is not a bad save.
  for (const std::string& library : plugins)
    if (const auto plugin = snap.load_plugin(path_from(library)); !plugin)
      return failure(ErrorCode::plugin, plugin.error().message());

  const Rewrite rewrite(file.name(), out);
  Model model;
  ECSNAP_TRY_VALUE(original, file.snapshot());
  const Format format = file.output_format().value_or(original.manifest().format);
  ECSNAP_TRY_VALUE(loaded, load_model(snap, file, std::exchange(original, {}), model));
  const SaveOptions options{.metadata = loaded.metadata,
                            .attachments = {loaded.attachments.begin(), loaded.attachments.end()}};
  ECSNAP_TRY_VALUE(migrated, while_showing("encoding", [&] { return snap.capture(model, options); }));
  ECSNAP_TRY(rewrite.check_unchanged());
  ECSNAP_TRY(output.write(migrated, {.codec = file.codec(), .format = format}));
  summarise(loaded, output);
  return {};
}

}  // namespace ecsnap::cli
