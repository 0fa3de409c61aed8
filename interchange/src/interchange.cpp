#include "ecsnap/interchange.hpp"

#include <algorithm>

#include "ecsnap/saves/detail/public_call.hpp"
#include "import.hpp"
#include "json_writer.hpp"
#include "model_folder.hpp"
#include "near_misses.hpp"
#include "text_output.hpp"

namespace ecsnap::interchange {
namespace {

Options options_of(const Snapshotter& snap, const LoadOptions& options) {
  return {options.limits.value_or(snap.limits())};
}

Result<detail::ExportedSave> export_for(const Location& target, const Snapshot& snapshot, const Options& options) {
  if (!options.overwrite_partial_source) ECSNAP_TRY(detail::check_keeps_source(target, snapshot));
  return detail::ExportedSave::of(snapshot, options);
}

struct Suspect {
  std::string_view id;
  std::string warning;
  std::string question = {};  ///< Which registered id may have been meant, for the end of an error.
};

// A registered id is the better guess, so it takes the place of one that the file suggests.
std::vector<Suspect> suspects_in(const detail::Import& imported, const ComponentRegistry& components) {
  std::vector<std::string_view> registered;
  for (const auto& component : detail::table_of(components).all())
    if (component->id) registered.emplace_back(*component->id);
  std::vector<Suspect> suspects;
  for (const std::string& id : imported.ids) {
    const std::string_view meant = detail::nearly_known(id, registered);
    if (meant.empty()) continue;
    const std::string question = detail::concat("; did you mean ", detail::quote(meant), "?");
    suspects.push_back({id, detail::concat(detail::quote(id), " is not registered", question), question});
  }
  for (const detail::IdWarning& warning : imported.warnings)
    if (detail::nearly_known(warning.id, registered).empty()) suspects.push_back({warning.id, warning.text});
  return suspects;
}

Result<LoadResult> load_import(const Snapshotter& snap, const WorldRef& world, const detail::Import& imported,
                               const LoadOptions& options) {
  // Made first, since nothing may fail once the world is loaded.
  std::vector<Suspect> suspects = suspects_in(imported, snap.components());
  std::vector<std::string> warnings;
  warnings.reserve(suspects.size());

  Result<LoadResult> loaded = snap.load(world, imported.snapshot, options);
  if (!loaded && loaded.error().code == ErrorCode::unknown_component) {
    for (const Suspect& suspect : suspects) {
      const std::string& message = loaded.error().message();
      if (message.find(detail::quote(suspect.id) + " is not registered") != std::string::npos)
        return failure(ErrorCode::unknown_component, message + suspect.question);
    }
  }
  if (!loaded) return loaded;
  // A registered id, a former one, or one that a migration used up, was no mistake.
  for (Suspect& suspect : suspects) {
    const auto is_its_pool = [&](std::string_view key) { return key.substr(0, key.find('#')) == suspect.id; };
    if (std::ranges::any_of(loaded->unknown_pools, is_its_pool)) warnings.push_back(std::move(suspect.warning));
  }
  if (loaded->warnings.empty()) {
    loaded->warnings = std::move(warnings);
  } else {
    // Without the memory for both lists, those of the migrations stay.
    (void)detail::guarded([&]() -> Result<void> {
      std::ranges::move(warnings, std::back_inserter(loaded->warnings));
      return {};
    });
  }
  return loaded;
}

}  // namespace

Result<Snapshot> read(const Location& source, const Options& options) noexcept {
  Origin origin;
  return read(source, options, origin);
}

Result<Snapshot> read(const Location& source, const Options& options, Origin& origin) noexcept {
  origin = {};
  return detail::public_call(source.path(), [&]() -> Result<Snapshot> {
    ECSNAP_TRY_VALUE(imported, detail::import_source(source, options, origin));
    return std::move(imported.snapshot);
  });
}

Result<SalvageResult> salvage(const Location& damaged, MemoryBackend& out, const Options& options) noexcept {
  return detail::public_call(damaged.path(), [&] { return detail::salvage_snapshot(damaged, out, options); });
}

Result<Snapshot> from_json(std::string_view text, const Options& options) noexcept {
  return detail::guarded([&]() -> Result<Snapshot> {
    ECSNAP_TRY_VALUE(imported, detail::import_json(text, options));
    return std::move(imported.snapshot);
  });
}

Result<void> write_json(const Snapshot& snapshot, const Location& target, const Options& options) noexcept {
  return detail::public_call(target.path(), [&]() -> Result<void> {
    ECSNAP_TRY_VALUE(save, export_for(target, snapshot, options));
    ECSNAP_TRY_VALUE(selection, detail::JsonSelection::of(save.view, options.selection));
    return detail::write_whole(
        target, [&](ISnapshotBackend& out) { return detail::write_json(save, out, options.progress, selection); });
  });
}

Result<void> write_folder(const Snapshot& snapshot, const std::filesystem::path& folder,
                          const Options& options) noexcept {
  return detail::public_call(folder, [&]() -> Result<void> {
    if (const Selection& part = options.selection; part.world || part.entity || part.component)
      return detail::fail(ErrorCode::invalid_argument, "a model folder holds a whole save, so it takes no selection");
    ECSNAP_TRY_VALUE(save, export_for(folder, snapshot, options));
    return detail::write_folder(save, folder, options);
  });
}

Result<std::string> to_json(const Snapshot& snapshot, const Options& options) noexcept {
  return detail::guarded([&]() -> Result<std::string> {
    std::string text;
    ECSNAP_TRY(write_json(snapshot, detail::StringBackend(text), options));
    return text;
  });
}

Result<LoadResult> load(const Snapshotter& snap, const WorldRef& world, const Location& source,
                        const LoadOptions& options) noexcept {
  return detail::public_call(source.path(), [&]() -> Result<LoadResult> {
    Origin origin;
    ECSNAP_TRY_VALUE(imported, detail::import_source(source, options_of(snap, options), origin));
    return load_import(snap, world, imported, options);
  });
}

Result<LoadResult> from_json(const Snapshotter& snap, const WorldRef& world, std::string_view text,
                             const LoadOptions& options) noexcept {
  return detail::guarded([&]() -> Result<LoadResult> {
    ECSNAP_TRY_VALUE(imported, detail::import_json(text, options_of(snap, options)));
    return load_import(snap, world, imported, options);
  });
}

Result<std::string> to_json(const Snapshotter& snap, const Worlds& worlds, const SaveOptions& options) noexcept {
  ECSNAP_TRY_VALUE(snapshot, snap.capture(worlds, options));
  return to_json(snapshot, {snap.limits()});
}

Result<void> write_json(const Snapshotter& snap, const Worlds& worlds, const Location& target,
                        const SaveOptions& options) noexcept {
  ECSNAP_TRY_VALUE(snapshot, snap.capture(worlds, options));
  return write_json(snapshot, target,
                    {.limits = snap.limits(), .overwrite_partial_source = options.overwrite_partial_source});
}

}  // namespace ecsnap::interchange
