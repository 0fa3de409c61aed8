// An editor is a view of the save as it was, and a map of the rows that have been replaced. A set makes the new row,
// checks it, and only then puts it in the map. Writing is the view's blocks through an `EditFilter`.
#include "ecsnap/snapshots/editor.hpp"

#include <algorithm>

#include "ecsnap/backends/detail/seen_save.hpp"
#include "ecsnap/core/suggestion.hpp"
#include "ecsnap/formatters/detail/value_encoder.hpp"
#include "ecsnap/snapshots/special_pools.hpp"
#include "edit_filter.hpp"
#include "row_edit.hpp"
#include "snapshots/checker.hpp"
#include "snapshots/format_filter.hpp"
#include "snapshots/shared_order.hpp"
#include "snapshots/snapshot_data.hpp"
#include "snapshots/view_source.hpp"
#include "snapshots/writing.hpp"
#include "value_meaning.hpp"
#include "view_state.hpp"

namespace ecsnap {
namespace detail {
namespace {

/// The live entity that a reference means.
Result<Entity> living_entity(const EntityTable& entities, Entity wanted) {
  if (const Entity found = entities.resolve(wanted)) return found;
  return failure(no_such_entity(wanted, entities.resolve({wanted.index, Entity::any_generation})));
}

/// The edited save, in its own format. It borrows the edits.
class EditedSource {
 public:
  EditedSource(const SnapshotView& view, const Edits& edits) : original_(view), edited_(original_, edits) {
    // The hash depends on how shared objects are numbered, and that follows from the pointers.
    if (!edits.repointed_worlds.empty()) ordered_.emplace(edited_, view.limits());
  }

  [[nodiscard]] IBlockSource& blocks() noexcept { return ordered_ ? static_cast<IBlockSource&>(*ordered_) : edited_; }

 private:
  ViewSource original_;
  EditFilter edited_;
  std::optional<SharedOrderFilter> ordered_;
};

}  // namespace
}  // namespace detail

using detail::concat;
using detail::fail;
using detail::quote;
using Place = detail::Edits::Place;

class SnapshotEditor::State {
 public:
  State(SnapshotView its_view, std::optional<detail::SeenSave> file)
      : view(std::move(its_view)), file_(std::move(file)) {}

  Result<Field> get(const Row& row, const FieldPath& path) {
    ECSNAP_TRY_VALUE(found, find(row));
    const auto edit = edits_.rows.find(found.place);
    Result<detail::Route> route = detail::follow_path(value_at(found.place), path);
    if (!route) return failure(route.error().within(name_of(row)));
    if (edit != edits_.rows.end()) return Field{route->end, route->path, std::make_shared<StoredValue>(edit->second)};
    return Field{route->end, route->path, std::make_shared<IndexedPool>(rows_at(found.place))};
  }

  /// `Given` is a `Value` or a `ValueView`.
  template <class Given>
  Result<void> set(const Row& row, const FieldPath& path, const Given& given) {
    ECSNAP_TRY_VALUE(found, find(row));
    const auto edit = [&]() -> Result<void> {
      ECSNAP_TRY_VALUE(before, detail::follow_path(value_at(found.place), path));
      if (before.locked) return failure(*before.locked);
      Result<StoredValue> edited = edited_row(value_at(found.place), before, given);
      if (!edited) return failure(detail::in_field(edited.error(), before.path));
      return accept(found, before, std::move(*edited), is_foreign(given, found.place.world));
    };
    return edit().map_error([&](const Error& error) { return error.within(name_of(row)); });
  }

  Result<Snapshot> snapshot() const {
    detail::EditedSource source(view, edits_);
    detail::FormatFilter formatted(source.blocks(), std::nullopt, view.limits());
    ECSNAP_TRY_VALUE(edited, detail::collect_snapshot(formatted));
    detail::Budget budget(view.limits());
    detail::SnapshotSource collected(edited, &budget);
    ECSNAP_TRY(detail::check_by_schema(collected, budget, nullptr, ParentCycles::allow));
    return std::move(edited);
  }

  Result<void> save(const WriteOptions& options) {
    if (file_) return save_as(file_->path(), options);
    return fail(ErrorCode::invalid_argument, "the editor was not opened by a path, so only save_as can write it");
  }

  Result<void> save_as(const Location& target, const WriteOptions& options) {
    const bool own_file = file_ && target.backend() == nullptr && detail::resolved_path(target.path()) == file_->path();
    if (own_file) ECSNAP_TRY(file_->check_unchanged());
    Result<void> written = detail::public_call(target.path(), [&] { return write(target, options); });
    // Even a write that failed may have replaced the file, if only its last sync did.
    if (own_file && (written || written.error().code == ErrorCode::not_durable)) file_->see_again();
    return written;
  }

  const SnapshotView view;

 private:
  struct Found {
    Place place;
    Entity entity;
  };

  static std::string name_of(const Row& row) {
    return concat(row.entity ? concat("entity ", row.entity.index) : "resource", " ", detail::printable(row.pool));
  }

  Result<std::uint32_t> find_world(const std::optional<std::string>& name) const {
    const std::vector<WorldInfo>& worlds = view.manifest().worlds;
    if (!name && worlds.size() == 1) return 0;
    if (!name) return fail(ErrorCode::invalid_argument, "the save has ", worlds.size(), " worlds; name one");
    const auto found = std::ranges::find(worlds, *name, &WorldInfo::name);
    if (found == worlds.end()) return fail(ErrorCode::not_found, "there is no world ", quote(*name));
    return static_cast<std::uint32_t>(found - worlds.begin());
  }

  /// Reads the world's entities and the row's pool, unless they have been read.
  Result<Found> find(const Row& row) {
    ECSNAP_TRY_VALUE(number, find_world(row.world));
    const WorldView world = view.world(number);
    if (!entities_.contains(number)) {
      ECSNAP_TRY_VALUE(table, world.entities());
      entities_.emplace(number, std::move(table));
    }
    ECSNAP_TRY_VALUE(entity, row.entity ? detail::living_entity(*entities_.at(number), row.entity) : Entity{});
    const PoolKey key = PoolKey::parse(row.pool, !entity);
    std::vector<std::string_view> ids;
    for (std::uint32_t i = 0; i < world.pools().size(); ++i) {
      const PoolInfo& pool = world.pools()[i];
      if (pool.pool_key() != key && key_of_rows(pool) != key) {
        if (pool.resource == key.resource && pool.id != key.id) ids.emplace_back(pool.id);
        continue;
      }
      const std::uint32_t section = detail::section::first_pool + i;
      if (!pools_.contains({number, section})) {
        ECSNAP_TRY_VALUE(rows, world.pool(i).read_all());
        pools_.emplace(std::pair(number, section), std::move(rows));
      }
      const auto position = entity ? pools_.at({number, section}).row_of(entity.index) : std::size_t{0};
      if (position) return Found{{number, section, static_cast<std::uint32_t>(*position)}, entity};
    }
    if (!entity)
      return fail(ErrorCode::not_found, "there is no resource ", quote(row.pool), errors::suggestion(key.id, ids));
    const bool known = key.instance.empty() && world.find_pool(key.id);
    return fail(ErrorCode::not_found, "entity ", entity.index, " has no ", quote(row.pool),
                known ? "" : errors::suggestion(key.id, ids));
  }

  const IndexedPool& rows_at(const Place& place) const { return pools_.at({place.world, place.section}); }

  ValueView value_at(const Place& place) const {
    const auto edit = edits_.rows.find(place);
    return edit != edits_.rows.end() ? edit->second.view() : rows_at(place).value(place.row);
  }

  Result<StoredValue> edited_row(const ValueView& row, const detail::Route& route, const Value& given) const {
    ECSNAP_TRY_VALUE(stored, detail::encode_like(route.end, given, view.limits()));
    return detail::with_part_replaced(row, route.path, stored.view(), view.limits());
  }

  Result<StoredValue> edited_row(const ValueView& row, const detail::Route& route, const ValueView& given) const {
    if (detail::fits_as_stored(route.end, given))
      return detail::with_part_replaced(row, route.path, given, view.limits());
    ECSNAP_TRY_VALUE(tree, given.to_value(view.limits()));
    return edited_row(row, route, tree);
  }

  static bool is_foreign(const Value& /*given*/, std::uint32_t /*world*/) noexcept { return false; }
  /// Whether its pointers number the shared objects of another world.
  bool is_foreign(const ValueView& given, std::uint32_t world) const noexcept {
    const detail::Catalog* own = detail::ValueOpener::lanes_of(given).world;
    return own != nullptr && own != &detail::ViewAccess::state(view).catalog(world);
  }

  Result<void> accept(const Found& found, const detail::Route& before, StoredValue edited, bool foreign) {
    const Place& place = found.place;
    const WorldView world = view.world(place.world);
    ECSNAP_TRY_VALUE(after, detail::follow_path(edited.view(), before.path));
    detail::EditFacts facts{view.limits()};
    ECSNAP_TRY(detail::check_edit(before, after, facts));
    if (foreign && facts.highest_object != 0) {
      return fail(ErrorCode::invalid_argument,
                  "the value points to a shared object of another save or world, and only ",
                  "the pointer would be copied");
    }
    // A reference deeper in the value may be dead, as those of any save may.
    if (const auto target = detail::without_optionals(after.end).as<Entity>(); target && *target != Entity{})
      ECSNAP_TRY(detail::living_entity(*entities_.at(place.world), *target));
    const PoolInfo& pool = world.pools()[place.section - detail::section::first_pool];
    if (is_built_in(pool, BuiltIn::parent)) ECSNAP_TRY(check_ancestors(found, edited.view()));
    if (pool.role == SceneRole::key && pool.instance.empty())
      ECSNAP_TRY(check_key(place, edited.view(), pool.role_field));
    if (facts.pointers_changed) {
      const auto known = edits_.repointed_worlds.find(place.world);
      ECSNAP_TRY_VALUE(objects, known != edits_.repointed_worlds.end() ? known->second : world.shared_objects());
      if (facts.highest_object > objects.size())
        return fail(ErrorCode::invalid_argument, "there is no shared object ", facts.highest_object);
      edits_.repointed_worlds.emplace(place.world, std::move(objects));
    }
    edits_.rows.insert_or_assign(place, std::move(edited));
    return {};
  }

  /// Fails if the row gets a key that another entity has.
  Result<void> check_key(const Place& place, const ValueView& edited, std::string_view field) const {
    const auto key_in = [&](const ValueView& row) {
      const std::optional<ValueView> key = row.part(field);
      return key ? detail::text_of(key->bytes()) : std::string_view();
    };
    const std::string_view key = key_in(edited);
    if (key == key_in(value_at(place))) return {};
    for (std::uint32_t row = 0; row < rows_at(place).size(); ++row) {
      if (key_in(value_at({place.world, place.section, row})) == key)
        return fail(ErrorCode::conflict, "entity ", rows_at(place).owners()[row], " has that key already");
    }
    return {};
  }

  /// Fails if the way up from the new parent leads back to the child. A longer way than the pool has rows has run into
  /// a cycle that the save already had.
  Result<void> check_ancestors(const Found& child, const ValueView& link) const {
    const EntityTable& entities = *entities_.at(child.place.world);
    const IndexedPool& links = rows_at(child.place);
    const auto parent_in = [&](const ValueView& one) {
      return entities.resolve(*one.part(std::size_t{0})->as<Entity>());
    };
    Entity lowest = child.entity;
    Entity above = parent_in(link);
    for (std::size_t left = links.size(); above && left != 0; --left) {
      if (above == child.entity)
        return fail(ErrorCode::invalid_argument, "entity ", to_string(lowest), " is its own ancestor");
      lowest = std::min(lowest, above);
      const std::optional<std::size_t> row = links.row_of(above.index);
      if (!row) break;
      above = parent_in(value_at({child.place.world, child.place.section, static_cast<std::uint32_t>(*row)}));
    }
    return {};
  }

  Result<void> write(const Location& target, const WriteOptions& options) const {
    const Codec own_codec = view.file_info() != nullptr ? view.file_info()->codec : Codec::zstd;
    const detail::WriterSettings settings{options.codec.value_or(own_codec), options.level, options.threads};
    ECSNAP_TRY(detail::check_settings(settings));
    detail::Budget budget(view.limits());
    ECSNAP_TRY(
        detail::check_by_schema(detail::EditedSource(view, edits_).blocks(), budget, nullptr, ParentCycles::allow));
    detail::EditedSource source(view, edits_);
    for (const std::string& part_of : source.blocks().notes().partial_sources)
      ECSNAP_TRY(detail::check_not_source(target, false, part_of));
    ECSNAP_TRY(detail::write_file(target, settings, options.format, budget, source.blocks()));
    return {};
  }

  std::optional<detail::SeenSave> file_;
  std::map<std::uint32_t, std::shared_ptr<const EntityTable>> entities_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, IndexedPool> pools_;  // By world and section.
  detail::Edits edits_;
};

SnapshotEditor::SnapshotEditor(std::unique_ptr<State> state) noexcept : state_(std::move(state)) {}
SnapshotEditor::SnapshotEditor(SnapshotEditor&& other) noexcept = default;
SnapshotEditor& SnapshotEditor::operator=(SnapshotEditor&& other) noexcept = default;
SnapshotEditor::~SnapshotEditor() = default;

Result<SnapshotEditor> SnapshotEditor::open(const LoadSource& source, const Limits& limits) noexcept {
  return detail::guarded([&]() -> Result<SnapshotEditor> {
    // Before the file is read, so that no write can fall between the two.
    std::optional<detail::SeenSave> file;
    if (!source.path().empty()) file.emplace(source.path());
    ECSNAP_TRY_VALUE(view, SnapshotView::open(source, {.limits = limits}));
    return SnapshotEditor(std::make_unique<State>(std::move(view), std::move(file)));
  });
}

const SnapshotView& SnapshotEditor::original() const noexcept { return state_->view; }

Result<SnapshotEditor::Field> SnapshotEditor::get(const Row& row, const FieldPath& path) noexcept {
  return detail::guarded([&] { return state_->get(row, path); });
}

Result<SnapshotEditor::Field> SnapshotEditor::get(const Row& row, std::string_view path) noexcept {
  ECSNAP_TRY_VALUE(parsed, FieldPath::parse(path));
  return get(row, parsed);
}

Result<void> SnapshotEditor::set(const Row& row, const FieldPath& path, const Value& value) noexcept {
  return detail::guarded([&] { return state_->set(row, path, value); });
}

Result<void> SnapshotEditor::set(const Row& row, std::string_view path, const Value& value) noexcept {
  ECSNAP_TRY_VALUE(parsed, FieldPath::parse(path));
  return set(row, parsed, value);
}

Result<void> SnapshotEditor::set(const Row& row, const FieldPath& path, const ValueView& value) noexcept {
  return detail::guarded([&] { return state_->set(row, path, value); });
}

Result<void> SnapshotEditor::set(const Row& row, std::string_view path, const ValueView& value) noexcept {
  ECSNAP_TRY_VALUE(parsed, FieldPath::parse(path));
  return set(row, parsed, value);
}

Result<Snapshot> SnapshotEditor::snapshot() const noexcept {
  return detail::guarded([&] { return state_->snapshot(); });
}

Result<void> SnapshotEditor::save() noexcept { return save({}); }

Result<void> SnapshotEditor::save(const WriteOptions& options) noexcept {
  return detail::guarded([&] { return state_->save(options); });
}

Result<void> SnapshotEditor::save_as(const Location& target) noexcept { return save_as(target, {}); }

Result<void> SnapshotEditor::save_as(const Location& target, const WriteOptions& options) noexcept {
  return detail::guarded([&] { return state_->save_as(target, options); });
}

}  // namespace ecsnap
