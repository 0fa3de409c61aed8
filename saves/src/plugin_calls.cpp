// The calls of Snapshotter that load and unload plugins.
#include <algorithm>
#include <array>

#include "ecsnap/backends/detail/file_backend.hpp"
#include "load.hpp"
#include "source.hpp"

namespace ecsnap {
namespace detail {
namespace {

/// A plugin that is outside the registries: initialised and not yet added, or taken out and not yet dropped.
struct Detached {
  explicit Detached(LoadedPlugin loaded) noexcept : plugin(std::move(loaded)) {}

  LoadedPlugin plugin;
  PluginHost registrations;
};

// The loader crashes on an ELF file that is cut off, as one is while it is being copied. The section table is last.
Result<void> check_whole(const std::filesystem::path& path) {
  ECSNAP_TRY_VALUE(opened, File::open(path));
  FileReader in(std::move(opened));
  std::array<std::byte, 64> header{};
  in.read_bytes(header);
  if (!in.ok() || !text_of(header).starts_with("\177ELF")) return {};
  const bool wide = header[4] == std::byte{2};
  const bool big_endian = header[5] == std::byte{2};
  const auto number = [&](std::size_t offset, std::size_t width) {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < width; ++i)
      value = value << 8 | std::to_integer<std::uint64_t>(header[offset + (big_endian ? i : width - 1 - i)]);
    return value;
  };
  const std::uint64_t table = wide ? number(40, 8) : number(32, 4);
  const std::uint64_t table_size = number(wide ? 58 : 46, 2) * number(wide ? 60 : 48, 2);
  const std::uint64_t size = in.length().value_or(UINT64_MAX);
  if (table <= size && table_size <= size - table) return {};
  return fail(ErrorCode::plugin, "it cannot be loaded as a library: it is cut off at offset ", size);
}

Result<LoadedPlugin> open_plugin(const std::filesystem::path& given) {
  ECSNAP_TRY_VALUE(file, identify_file(given));
  ECSNAP_TRY(check_whole(file.absolute));
  ECSNAP_TRY_VALUE(library, PluginLibrary::open(file.absolute));
  if (!library.claim(file.stamp)) {
    // The loader still has an earlier file of this name, so only another name gets the new one.
#ifdef _WIN32
    remove_leftovers(file.absolute.parent_path());  // A copy cannot be removed until it has been unloaded.
#endif
    ECSNAP_TRY_VALUE(copy, TemporaryCopy::of(file.absolute));
    ECSNAP_TRY_VALUE(fresh, PluginLibrary::open(copy.path()));
    (void)fresh.claim(file.stamp);
    library = std::move(fresh);
  }
  PluginBuild build{library.info(), file.stamp};
  return LoadedPlugin{std::move(library), std::move(build)};
}

Result<void> initialise(Detached& one) {
  ECSNAP_TRY(one.plugin.library.initialise(one.registrations));
  if (const Module* module = module_of(one.registrations)) one.plugin.build.module_serial = module->serial;
  const std::vector<Error> own = one.registrations.components().validate();
  if (own.empty()) return {};
  return fail(ErrorCode::plugin, owner_name(one.plugin.build.info.id), ": ", own.front().message());
}

// Waits for the clock's next tick, so that whatever follows has a later moment, however coarse the clock is.
std::int64_t closed_moment() noexcept {
  constexpr int most_tries = 1'000'000;
  const std::int64_t now = moment();
  int tries = 0;
  while (moment() == now && tries < most_tries) ++tries;
  return now;
}

std::unique_ptr<Detached> detach(SnapshotterState& state, const std::string& id) {
  const auto found = std::ranges::find(state.plugins, id, [](const LoadedPlugin& one) { return one.build.info.id; });
  PluginBuild build = found->build;
  build.unloaded_at = closed_moment();
  build.migrations = state.migrations.list();
  std::erase_if(build.migrations, [&](const MigrationInfo& one) { return one.owner != id; });
  state.unloaded.push_back(std::move(build));
  auto taken = std::make_unique<Detached>(std::move(*found));
  state.plugins.erase(found);
  MigrationAccess::extract(state.migrations, id, taken->registrations.migrations());
  table_of(state.components).extract(id, table_of(taken->registrations.components()));
  return taken;
}

// Leaves `one` empty if it works, and the state as it was if it does not.
Result<void> attach(SnapshotterState& state, Detached& one) {
  const std::string id = one.plugin.build.info.id;
  if (state.plugin(id) != nullptr) return fail(ErrorCode::conflict, owner_name(id), " is loaded already");
  const std::vector<Error> before = state.components.validate();
  state.plugins.reserve(state.plugins.size() + 1);
  ECSNAP_TRY(table_of(state.components).absorb(table_of(one.registrations.components()), id));
  Rollback undo([&] {
    MigrationAccess::extract(state.migrations, id, one.registrations.migrations());
    table_of(state.components).extract(id, table_of(one.registrations.components()));
  });
  MigrationAccess::absorb(state.migrations, one.registrations.migrations(), id);
  for (const Error& conflict : state.components.validate()) {
    const auto same = [&](const Error& old) { return old.message() == conflict.message(); };
    if (std::ranges::none_of(before, same)) return failure(conflict.within(owner_name(id)));
  }
  undo.dismiss();
  one.plugin.build.loaded_at = closed_moment();
  state.plugins.push_back(std::move(one.plugin));
  return {};
}

Result<PluginInfo> add_plugin(SnapshotterState& state, LoadedPlugin plugin) {
  PluginInfo info = plugin.build.info;
  Detached one(std::move(plugin));
  ECSNAP_TRY(initialise(one));
  ECSNAP_TRY(attach(state, one));
  return info;
}

Result<void> check_loaded(const SnapshotterState& state, std::string_view id) {
  if (state.plugin(id) != nullptr) return {};
  return fail(ErrorCode::not_found, owner_name(id), " is not loaded");
}

// Takes the world through a snapshot, from one plugin's types to those of `next`, or to kept data if that is null.
Result<LoadResult> exchange_plugin(const Snapshotter& snap, SnapshotterState& state, const std::string& id,
                                   Detached* next, const WorldRef& world, const LoadOptions& options) {
  ECSNAP_TRY(check_loaded(state, id));
  ECSNAP_TRY_VALUE(snapshot, snap.capture(world, {.context = options.context}));
  const std::unique_ptr<Detached> old = detach(state, id);
  Rollback undo([&] {
    (void)guarded([&] {
      if (state.plugin(id) != nullptr) detach(state, id);
      return attach(state, *old);
    });
  });
  if (next != nullptr) ECSNAP_TRY(attach(state, *next));
  auto restored = replace_world(state, detail::adapter_of(world), snapshot, options, Operation::restore,
                                &old->registrations.components());
  if (restored || restored.error().code == ErrorCode::changed) undo.dismiss();
  return restored;
}

}  // namespace

const LoadedPlugin* SnapshotterState::plugin(std::string_view id) const noexcept {
  const auto found = std::ranges::find_if(plugins, [&](const LoadedPlugin& one) { return one.build.info.id == id; });
  return found == plugins.end() ? nullptr : &*found;
}

bool SnapshotterState::is_stale(TypeId type, const Component& component) const noexcept {
  const Module* module = key_of(type).module;
  const LoadedPlugin* now = component.owner.empty() ? nullptr : plugin(component.owner);
  return module != nullptr && module->library != nullptr && now != nullptr &&
         std::ranges::any_of(unloaded, [&](const PluginBuild& old) {
           return old.module_serial == module->serial && old.info.id == component.owner &&
                  old.file_stamp != now->build.file_stamp;
         });
}

}  // namespace detail

Result<PluginInfo> Snapshotter::load_plugin(const std::filesystem::path& library) noexcept {
  return detail::public_call(library, [&]() -> Result<PluginInfo> {
    ECSNAP_TRY_VALUE(plugin, detail::open_plugin(library));
    return detail::add_plugin(*state_, std::move(plugin));
  });
}

Result<PluginInfo> Snapshotter::load_plugin(const EcsnapPlugin& linked) noexcept {
  return detail::guarded([&]() -> Result<PluginInfo> {
    ECSNAP_TRY_VALUE(library, detail::PluginLibrary::linked(linked));
    detail::PluginBuild build{library.info()};
    return detail::add_plugin(*state_, {std::move(library), std::move(build)});
  });
}

Result<void> Snapshotter::unload_plugin(std::string_view id) noexcept {
  return detail::guarded([&]() -> Result<void> {
    ECSNAP_TRY(detail::check_loaded(*state_, id));
    detail::detach(*state_, std::string(id));
    state_->unloaded.back().left_worlds = true;
    return {};
  });
}

Result<LoadResult> Snapshotter::unload_plugin(std::string_view id, const WorldRef& world,
                                              const LoadOptions& options) noexcept {
  return detail::guarded(
      [&] { return detail::exchange_plugin(*this, *state_, std::string(id), nullptr, world, options); });
}

Result<LoadResult> Snapshotter::reload_plugin(const std::filesystem::path& library, const WorldRef& world,
                                              const LoadOptions& options) noexcept {
  return detail::public_call(library, [&]() -> Result<LoadResult> {
    ECSNAP_TRY_VALUE(plugin, detail::open_plugin(library));
    const std::string id = plugin.build.info.id;
    detail::Detached next(std::move(plugin));
    ECSNAP_TRY(detail::initialise(next));
    return detail::exchange_plugin(*this, *state_, id, &next, world, options);
  });
}

std::vector<PluginInfo> Snapshotter::plugins() const {
  std::vector<PluginInfo> all;
  for (const detail::LoadedPlugin& plugin : state_->plugins) all.push_back(plugin.build.info);
  return all;
}

}  // namespace ecsnap
