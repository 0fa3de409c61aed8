// The calls of Snapshotter that load and unload plugins.
#include <algorithm>
#include <optional>

#include "ecsnap/backends/detail/file_backend.hpp"
#include "saves/state.hpp"
#include "worlds/load.hpp"

namespace ecsnap {
namespace detail {
namespace {

struct LoadedPlugin {
  PluginLibrary library;
  PluginBuild build;
};

/// A plugin that is outside the registries: initialised and not yet added, or taken out again.
struct Detached {
  explicit Detached(LoadedPlugin loaded) noexcept : plugin(std::move(loaded)) {}

  LoadedPlugin plugin;
  PluginHost registrations;
};

Result<void> check_whole(const std::filesystem::path& path) {
  ECSNAP_TRY_VALUE(opened, File::open(path));
  FileReader in(std::move(opened));
  LibraryHeader header{};
  in.read_bytes(header);
  if (!in.ok()) return {};
  return check_not_cut_off(header, in.length().value_or(UINT64_MAX));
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

std::ptrdiff_t place_of(const SnapshotterState& state, const std::string& id) noexcept {
  return state.registries.plugin(id) - state.registries.plugins.data();
}

// Moves all or nothing. It needs no memory if `to` is where the registrations came from.
void take_registrations(SnapshotterState& state, const std::string& id, PluginHost& to) {
  MigrationAccess::extract(state.registries.migrations, id, to.migrations());
  ScopeExit undo([&] { MigrationAccess::absorb(state.registries.migrations, to.migrations(), id); });
  table_of(state.registries.components).extract(id, table_of(to.components()));
  undo.dismiss();
}

LoadedPlugin take_plugin(SnapshotterState& state, std::ptrdiff_t place) noexcept {
  const auto library = state.libraries.begin() + place;
  const auto build = state.registries.plugins.begin() + place;
  LoadedPlugin taken{std::move(*library), std::move(*build)};
  state.libraries.erase(library);
  state.registries.plugins.erase(build);
  return taken;
}

/// Takes a plugin out, and puts it back at its end unless it is dismissed. That needs no memory, since the registries
/// still have their room.
class Removal {
 public:
  Removal(SnapshotterState& state, const std::string& id) : state_(state), place_(place_of(state, id)) {
    PluginBuild build = *state.registries.plugin(id);
    build.unloaded_at = closed_moment();
    build.migrations = state.registries.migrations.list();
    std::erase_if(build.migrations, [&](const MigrationInfo& one) { return one.owner != id; });
    state.registries.unloaded.push_back(std::move(build));
    ScopeExit undo([&] { state.registries.unloaded.pop_back(); });
    take_registrations(state, id, registrations_);
    undo.dismiss();
    plugin_.emplace(take_plugin(state, place_));
  }
  Removal(const Removal&) = delete;
  Removal& operator=(const Removal&) = delete;
  ~Removal() {
    if (dismissed_ || !plugin_) return;
    Registries& registries = state_.registries;
    const std::string& id = plugin_->build.info.id;
    (void)table_of(registries.components).absorb(table_of(registrations_.components()), id);
    MigrationAccess::absorb(registries.migrations, registrations_.migrations(), id);
    registries.unloaded.pop_back();
    registries.plugins.insert(registries.plugins.begin() + place_, std::move(plugin_->build));
    state_.libraries.insert(state_.libraries.begin() + place_, std::move(plugin_->library));
  }

  void dismiss() noexcept { dismissed_ = true; }
  [[nodiscard]] const ComponentRegistry& components() noexcept { return registrations_.components(); }

 private:
  SnapshotterState& state_;
  std::ptrdiff_t place_;
  std::optional<LoadedPlugin> plugin_;  // Before the registrations, whose code it holds.
  PluginHost registrations_;
  bool dismissed_ = false;
};

// Leaves `one` empty if it works, and the state as it was if it does not.
Result<void> attach(SnapshotterState& state, Detached& one) {
  const std::string id = one.plugin.build.info.id;
  if (state.registries.plugin(id) != nullptr) return fail(ErrorCode::conflict, owner_name(id), " is loaded already");
  const std::vector<Error> before = state.registries.components.validate();
  state.registries.plugins.reserve(state.registries.plugins.size() + 1);
  state.libraries.reserve(state.libraries.size() + 1);
  ECSNAP_TRY(table_of(state.registries.components).absorb(table_of(one.registrations.components()), id));
  ScopeExit undo([&] { take_registrations(state, id, one.registrations); });
  MigrationAccess::absorb(state.registries.migrations, one.registrations.migrations(), id);
  for (const Error& conflict : state.registries.components.validate()) {
    const auto same = [&](const Error& old) { return old.message() == conflict.message(); };
    if (std::ranges::none_of(before, same)) return failure(conflict.within(owner_name(id)));
  }
  undo.dismiss();
  one.plugin.build.loaded_at = closed_moment();
  state.registries.plugins.push_back(std::move(one.plugin.build));
  state.libraries.push_back(std::move(one.plugin.library));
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
  if (state.registries.plugin(id) != nullptr) return {};
  return fail(ErrorCode::not_found, owner_name(id), " is not loaded");
}

// Takes the world through a snapshot, from one plugin's types to those of `next`, or to kept data if that is null.
Result<LoadResult> exchange_plugin(const Snapshotter& snap, SnapshotterState& state, const std::string& id,
                                   Detached* next, const WorldRef& world, const LoadOptions& options) {
  ECSNAP_TRY(check_loaded(state, id));
  ECSNAP_TRY_VALUE(snapshot, snap.capture(world, {.context = options.context}));
  Removal old(state, id);
  if (next != nullptr) ECSNAP_TRY(attach(state, *next));
  ScopeExit undo([&] {
    if (next == nullptr) return;
    take_registrations(state, id, next->registrations);
    next->plugin = take_plugin(state, place_of(state, id));
  });
  Budget budget = state.registries.budget_for(options);
  SnapshotSource blocks(snapshot, &budget);
  auto restored = replace_world(state, world, blocks, options, budget, Operation::restore, &old.components());
  if (restored || restored.error().code == ErrorCode::changed) {
    undo.dismiss();
    old.dismiss();
  }
  return restored;
}

}  // namespace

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
    detail::Removal(*state_, std::string(id)).dismiss();
    state_->registries.unloaded.back().left_worlds = true;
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
  for (const detail::PluginBuild& plugin : state_->registries.plugins) all.push_back(plugin.info);
  return all;
}

}  // namespace ecsnap
