#include "ecsnap/saves/slots.hpp"

#include <algorithm>

#include "ecsnap/backends/detail/folder.hpp"
#include "ecsnap/backends/detail/portable_names.hpp"
#include "ecsnap/backends/memory_backend.hpp"
#include "saves/snapshot_save.hpp"
#include "slot_history.hpp"
#include "snapshots/repairing.hpp"
#include "snapshots/slot_keys.hpp"
#include "snapshots/sources.hpp"
#include "worlds/load.hpp"

namespace ecsnap {
namespace detail {
namespace {

bool is_damage(ErrorCode code) noexcept {
  using enum ErrorCode;
  return code == corrupt || code == truncated || code == empty || code == foreign || code == io;
}

Result<std::vector<Slot>> read_histories(const std::filesystem::path& folder, const Limits& limits,
                                         std::size_t autosaves) {
  ECSNAP_TRY_VALUE(slots, public_call(folder, [&] { return read_slots(folder, limits); }));
  ECSNAP_TRY(infer_lineages(slots, autosaves));
  return std::move(slots);
}

// The record of the save that the first of the worlds which knows one was loaded from.
std::string origin_of(const Worlds& worlds) {
  std::vector<NamedWorld> all;
  list_worlds(worlds, all);
  for (const NamedWorld& one : all) {
    const std::string& record = state_of(adapter_of(one.world).annex()).provenance.slot_record;
    if (!record.empty()) return record;
  }
  return {};
}

/// One save to a folder. It holds no reference, so that it can go on in the background.
struct SlotWrite {
  Result<SaveResult> operator()(SnapshotSave& save, Task* task) const {
    ECSNAP_TRY_VALUE(opened, public_call(folder, [&] { return Folder::create(folder); }));
    const Folder::Lock lock = opened.lock(true);  // Against another process, which would choose the same number.
    remove_leftovers(folder);
    ECSNAP_TRY_VALUE(slots, read_histories(folder, limits, autosaves));
    const std::uint64_t number = next_number(slots);
    ECSNAP_TRY_VALUE(path, name ? named_path(slots, *name) : new_path(slots, number));
    save.metadata.insert_or_assign(std::string(slot_number_key), std::to_string(number));
    const Lineage lineage = next_lineage(slots, folder, number, origin, memory->get());
    std::string record = lineage.text();
    save.metadata.insert_or_assign(std::string(slot_history_key), record);
    Result<SaveResult> saved = public_call(path, [&] { return save.write(path, task); });
    if (!saved) return saved;
    memory->set({std::move(record), true});
    // Where it fails, it keeps too many.
    if (!name) (void)guarded([&] { return rotate(slots, lineage, save); });
    return saved;
  }

  Result<std::filesystem::path> named_path(const std::vector<Slot>& slots, const std::string& wanted) const {
    for (const Slot& slot : slots)
      if (slot.info.name == wanted) return slot.info.path;
    for (const Slot& slot : slots) {
      if (lower_case(slot.info.name) != lower_case(wanted)) continue;
      return fail(ErrorCode::conflict, "the slot name ", quote(wanted), " differs only in case from ",
                  quote(slot.info.name));
    }
    return folder / slot_file_name(wanted);
  }

  // A file that was renamed may have the name that the number gives.
  Result<std::filesystem::path> new_path(const std::vector<Slot>& slots, std::uint64_t number) const {
    const auto taken = [&](const Slot& slot) { return lower_case(slot.info.name) == autosave_name(number); };
    while (std::ranges::any_of(slots, taken)) ++number;
    return folder / slot_file_name(autosave_name(number));
  }

  // A file that cannot be read just now may hold a higher number than any other, and may be read again later.
  static std::uint64_t next_number(const std::vector<Slot>& slots) {
    constexpr std::uint64_t leap = 100'000;
    const bool hidden = std::ranges::any_of(slots, [](const Slot& one) {
      return !one.numbered && one.info.error && one.info.error->code == ErrorCode::io;
    });
    return (slots.empty() ? 0 : slots.front().number) + (hidden ? leap : 1);
  }

  // Keeps the newest autosaves of the new save's own history, and the newest save of each other one. Only a save whose
  // checksums are right counts as kept, so a damaged one never takes the place of a whole one.
  Result<void> rotate(const std::vector<Slot>& earlier, const Lineage& newest, const SnapshotSave& save) const {
    const auto count = std::ranges::count_if(earlier, [](const Slot& one) { return one.info.autosave; });
    if (static_cast<std::size_t>(count) < autosaves) return {};
    std::size_t kept = 1;
    Lineage kept_of_others;
    for (const Slot& slot : earlier) {
      if (cannot_be_judged(slot)) continue;
      // What a named save of release 1.0 follows is a guess, so it takes the place of no autosave.
      if (!slot.info.autosave && slot.lineage && slot.lineage->place == 0) continue;
      const bool own = !slot.lineage || newest.follows(*slot.lineage);
      if (!own && !kept_of_others.follows(*slot.lineage)) {
        if (is_whole(slot)) kept_of_others.follow(*slot.lineage);
        continue;
      }
      if (!slot.info.autosave) continue;
      if (own && kept < autosaves) {
        kept += is_whole(slot) ? 1 : 0;
      } else if (save.check_may_replace(slot.info.path)) {
        remove_file(slot.info.path);
      }
    }
    return {};
  }

  // One that cannot be read just now, or by this build, may be of any history.
  static bool cannot_be_judged(const Slot& slot) noexcept {
    return slot.info.error && (slot.info.error->code == ErrorCode::io || !is_damage(slot.info.error->code));
  }

  bool is_whole(const Slot& slot) const noexcept {
    const auto check = [&] {
      Budget budget(limits);
      IgnoringSink sink;
      const Location file(slot.info.path);
      return ArchiveSource(file, budget, 1).send(sink);
    };
    return guarded(check).has_value();
  }

  std::filesystem::path folder;
  std::optional<std::string> name;  ///< Empty for an autosave.
  std::size_t autosaves;
  Limits limits;
  std::shared_ptr<SlotMemory> memory;
  std::string origin = {};
};

Result<void> check_not_moved_from(const std::shared_ptr<SlotMemory>& memory) {
  if (memory) return {};
  return fail(ErrorCode::invalid_argument, "the SaveSlots has been moved from");
}

Result<SlotWrite> slot_write(const SnapshotterState& snap, const std::filesystem::path& folder,
                             const SlotOptions& options, const std::shared_ptr<SlotMemory>& memory,
                             std::optional<std::string_view> name) {
  ECSNAP_TRY(check_not_moved_from(memory));
  if (name) ECSNAP_TRY(check_slot_name(*name));
  if (!name && options.autosaves == 0) return fail(ErrorCode::invalid_argument, "SlotOptions::autosaves is 0");
  return SlotWrite{folder, std::optional<std::string>(name), options.autosaves, snap.registries.limits, memory};
}

Result<SaveResult> save_slot(const SnapshotterState& snap, Result<SlotWrite> write, const Worlds& worlds,
                             const SaveOptions& options) {
  if (!write) return failure(write.error());
  snap.tasks.wait_for(TaskPlace::of_folder(write->folder));
  ECSNAP_TRY_VALUE(save, SnapshotSave::of(snap, worlds, options));
  write->origin = origin_of(worlds);
  return (*write)(save, nullptr);
}

Result<Background<SaveResult>> start_slot(const SnapshotterState& snap, Result<SlotWrite> write, const Worlds& worlds,
                                          const SaveOptions& options) {
  if (!write) return failure(write.error());
  ECSNAP_TRY_VALUE(save, SnapshotSave::of(snap, worlds, options));
  write->origin = origin_of(worlds);
  return std::move(save).start(snap, TaskPlace::of_folder(write->folder), *write);
}

/// One try at loading a slot.
struct SlotLoad {
  SlotLoad(const SnapshotterState& snap, const LoadOptions& options, Load::Purpose purpose)
      : budget(snap.registries.budget_for(options)),
        threads(snap.threads_for(options.threads)),
        load(snap.registries, options, budget, purpose) {}

  /// `from` is the file at `path`, or its repaired bytes.
  Result<void> stage(const Location& from, const std::filesystem::path& path, Context world) {
    ArchiveSource source(from, budget, threads);
    source.stand_for(path);
    return public_call(path, [&] { return load.stage(source, world); });
  }

  Budget budget;
  Threads threads;
  Load load;
};

template <class Target>
Result<LatestResult> load_newest(const SnapshotterState& snap, const std::filesystem::path& folder,
                                 std::size_t autosaves, const std::shared_ptr<SlotMemory>& memory,
                                 const LoadOptions& options, Target& target) {
  ECSNAP_TRY(check_not_moved_from(memory));
  snap.tasks.wait_for(TaskPlace::of_folder(folder));
  remove_leftovers(folder);
  const Limits limits = options.limits.value_or(snap.registries.limits);
  const auto purpose = std::is_same_v<Target, Model> ? Load::Purpose::every_world : Load::Purpose::one_world;
  ECSNAP_TRY_VALUE(slots, read_histories(folder, limits, autosaves));
  if (slots.empty()) return fail(ErrorCode::not_found, display(folder), ": it holds no save");
  LatestResult result;
  for (Slot& slot : slots) {
    result.name = slot.info.name;
    Context world;
    if constexpr (!std::is_same_v<Target, Model>) world = target.native();
    std::optional<SlotLoad> attempt(std::in_place, snap, options, purpose);
    Result<void> staged = attempt->stage(slot.info.path, slot.info.path, world);
    const std::optional<Bytes> whole = staged ? std::nullopt : repaired_file(slot.info.path, staged.error(), limits);
    if (whole)
      staged = attempt.emplace(snap, options, purpose).stage(MemoryBackend(ByteSpan(*whole)), slot.info.path, world);
    Load& load = attempt->load;
    if (staged) {
      slot.info.error.reset();
      result.repaired = whole.has_value();
      // The first is the history of the save that is loaded.
      const std::vector<const Slot*> newest = newest_of_histories(slots);
      for (std::size_t i = 1; i < newest.size(); ++i) result.other_histories.push_back(newest[i]->info);
      std::string record(slot_record_in(load.staging().manifest.metadata));
      // What fails from here on, such as a hook, is no fault of the file's.
      ECSNAP_TRY(public_call(slot.info.path, [&] { return load.commit(target); }));
      memory->set({std::move(record), false, !result.other_histories.empty()});
      static_cast<LoadResult&>(result) = std::move(load.staging().result);
      return result;
    }
    const Error& error = staged.error();
    if (error.code == ErrorCode::not_found) return failure(ErrorCode::incompatible, error.message());
    if (!is_damage(error.code)) return failure(error);
    slot.info.error = error;
    result.skipped.push_back(slot.info);
  }
  const Error newest = slots.front().info.error.value_or(Error(ErrorCode::corrupt, ""));
  return failure(newest.within(concat("every save is damaged, ", slots.size(), " in all; the newest")));
}

}  // namespace
}  // namespace detail

SaveSlots::SaveSlots(const Snapshotter& snap, const std::filesystem::path& folder, SlotOptions options)
    : snap_(&detail::state_of(snap)),
      folder_(detail::absolute_path(folder)),
      options_(std::move(options)),
      memory_(std::make_shared<detail::SlotMemory>()) {}

Result<SaveResult> SaveSlots::save(const Worlds& worlds, std::string_view name,
                                   const SaveOptions& options) const noexcept {
  return detail::guarded(
      [&] { return save_slot(*snap_, detail::slot_write(*snap_, folder_, options_, memory_, name), worlds, options); });
}

Result<Background<SaveResult>> SaveSlots::save_in_background(const Worlds& worlds, std::string_view name,
                                                             const SaveOptions& options) const noexcept {
  return detail::guarded([&] {
    return start_slot(*snap_, detail::slot_write(*snap_, folder_, options_, memory_, name), worlds, options);
  });
}

Result<SaveResult> SaveSlots::autosave(const Worlds& worlds, const SaveOptions& options) const noexcept {
  return detail::guarded(
      [&] { return save_slot(*snap_, detail::slot_write(*snap_, folder_, options_, memory_, {}), worlds, options); });
}

Result<Background<SaveResult>> SaveSlots::autosave_in_background(const Worlds& worlds,
                                                                 const SaveOptions& options) const noexcept {
  return detail::guarded(
      [&] { return start_slot(*snap_, detail::slot_write(*snap_, folder_, options_, memory_, {}), worlds, options); });
}

Result<std::vector<SlotInfo>> SaveSlots::list(const LoadOptions& options) const noexcept {
  return detail::public_call(folder_, [&]() -> Result<std::vector<SlotInfo>> {
    ECSNAP_TRY_VALUE(
        slots, detail::read_slots(folder_, options.limits.value_or(snap_->registries.limits), options_.thumbnail));
    std::vector<SlotInfo> all;
    for (detail::Slot& slot : slots) {
      SlotInfo& info = all.emplace_back(std::move(slot.info));
      if (!slot.has_thumbnail || options_.thumbnail.empty()) continue;
      detail::Budget budget = snap_->registries.budget_for(options);
      auto bytes = detail::public_call(
          info.path, [&] { return detail::read_source_attachment(info.path, options_.thumbnail, budget, 1); });
      if (bytes) {
        info.thumbnail = std::move(*bytes);
      } else if (bytes.error().code == ErrorCode::out_of_memory) {
        return failure(bytes.error());
      } else {
        info.error = bytes.error();
      }
    }
    return all;
  });
}

Result<std::filesystem::path> SaveSlots::find(std::string_view name) const noexcept {
  return detail::public_call(folder_, [&]() -> Result<std::filesystem::path> {
    snap_->tasks.wait_for(detail::TaskPlace::of_folder(folder_));
    ECSNAP_TRY_VALUE(slots, detail::find_slots(folder_));
    for (detail::Slot& slot : slots)
      if (slot.info.name == name) return std::move(slot.info.path);
    return detail::fail(ErrorCode::not_found, "it has no slot ", detail::quote(name));
  });
}

Result<LatestResult> SaveSlots::load_latest(const WorldRef& world, const LoadOptions& options) const noexcept {
  return detail::guarded([&] {
    return detail::load_newest(*snap_, folder_, options_.autosaves, memory_, options, detail::adapter_of(world));
  });
}

Result<LatestResult> SaveSlots::load_latest(Model& model, const LoadOptions& options) const noexcept {
  return detail::guarded(
      [&] { return detail::load_newest(*snap_, folder_, options_.autosaves, memory_, options, model); });
}

Result<void> SaveSlots::remove(std::string_view name) const noexcept {
  ECSNAP_TRY_VALUE(path, find(name));
  return detail::public_call(path, [&] { return detail::delete_file(path); });
}

}  // namespace ecsnap
