#include <iostream>

#include "commands.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::cli {
namespace {

using detail::printable;

ExitCode report_trouble(const Error& error) {
  std::cerr << "ecsnap: " << error.message() << '\n';
  return trouble;
}

// Through memory for standard output, so that a failure writes nothing.
Result<void> write_model(const Snapshotter& snap, const Model& model, const std::string& out,
                         const SaveOptions& options) {
  MemoryBackend memory;
  ECSNAP_TRY(snap.save(model, out == "-" ? SaveTarget(memory) : SaveTarget(out), options));
  std::cout << detail::text_of(memory.bytes());
  return {};
}

void summarise(const LoadResult& loaded, const std::string& out) {
  for (const FieldName& field : loaded.skipped_fields)
    std::cerr << "ecsnap: dropped field " << printable(field.path) << " of " << printable(field.component) << '\n';
  for (const FieldName& field : loaded.rounded_fields)
    std::cerr << "ecsnap: rounded field " << printable(field.path) << " of " << printable(field.component) << '\n';
  if (out == "-") return;
  for (const MigrationInfo& one : loaded.migrations)
    std::cout << "ran " << printable(one.id) << " of " << printable(one.owner) << '\n';
  std::cout << printable(out) << ": written after " << counted(loaded.migrations.size(), "migration", "migrations")
            << '\n';
}

}  // namespace

ExitCode migrate(Input file, const std::string& out, const std::vector<std::string>& plugins) {
  Snapshotter snap;
  for (const std::string& library : plugins)
    if (const auto plugin = snap.load_plugin(library); !plugin) return report_trouble(plugin.error());

  if (const auto kept = file.keep(); !kept) return file.report(kept.error());
  const auto info = snap.inspect(file.source());
  if (!info) return file.report(info.error());
  if (const auto end = file.check_end(); !end) return file.report(end.error());

  // The game's pools are unknown here, so they and its migrations pass through as they are.
  Model model;
  const auto loaded = snap.load(model, file.source(), {.allow_newer_migrations = true});
  if (!loaded) return file.report(loaded.error());

  SaveOptions options{.codec = info->codec, .metadata = loaded->metadata};
  for (const auto& [name, bytes] : loaded->attachments) options.attachments.push_back({name, bytes});
  if (const auto written = write_model(snap, model, out, options); !written) return report_trouble(written.error());
  summarise(*loaded, out);
  return success;
}

}  // namespace ecsnap::cli
