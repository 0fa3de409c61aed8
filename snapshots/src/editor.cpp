// An editor is a view of the save as it was, and a record of what has changed. A set makes the new row, checks it, and
// only then records it. Writing is the view's blocks through an `EditFilter`.
#include "ecsnap/snapshots/editor.hpp"

#include <algorithm>

#include "ecsnap/backends/detail/seen_save.hpp"
#include "ecsnap/core/messages.hpp"
#include "ecsnap/formatters/detail/value_encoder.hpp"
#include "ecsnap/snapshots/detail/built_in_pools.hpp"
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
    if (std::ranges::any_of(edits, [](const auto& world) { return world.second.repointed.has_value(); }))
      ordered_.emplace(edited_, view.limits());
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
using detail::EditedPool;
using detail::EditedWorld;
using detail::fail;
using detail::quote;

class SnapshotEditor::State {
 public:
  State(SnapshotView its_view, std::optional<detail::SeenSave> file)
      : view(std::move(its_view)), file_(std::move(file)) {}

  Result<Field> get(const Row& row, const FieldPath& path) {
    ECSNAP_TRY_VALUE(found, find(row));
    Result<detail::Route> route = detail::follow_path(*found.value, path);
    if (!route) return failure(route.error().within(name_of(row)));
    const auto edit = found.pool->values.find(found.owner());
    if (edit != found.pool->values.end())
      return Field{route->end, route->path, std::make_shared<StoredValue>(edit->second)};
    return Field{route->end, route->path, std::make_shared<IndexedPool>(found.pool->stored)};
  }

  /// `Given` is a `Value` or a `ValueView`.
  template <class Given>
  Result<void> set(const Row& row, const FieldPath& path, const Given& given) {
    ECSNAP_TRY_VALUE(found, find(row));
    const auto edit = [&]() -> Result<void> {
      ECSNAP_TRY_VALUE(before, detail::follow_path(*found.value, path));
      if (before.locked) return failure(*before.locked);
      Result<StoredValue> edited = edited_row(*found.value, before, given);
      if (!edited) return failure(detail::in_field(edited.error(), before.path));
      return accept(found, before, *edited, is_foreign(given, found.world));
    };
    return edit().map_error([&](const Error& error) { return error.within(name_of(row)); });
  }

  Result<void> add(const Row& row, const Value& given) {
    ECSNAP_TRY_VALUE(found, find(row, true));
    if (found.value) return set(row, {}, given);
    const auto edit = [&]() -> Result<void> {
      const EditedPool& pool = *found.pool;
      ECSNAP_TRY_VALUE(value, pool.stored.size() == 0
                                  ? detail::encode_row(pool.info.schema, given, view.limits())
                                  : detail::encode_like(pool.stored.value(0), given, view.limits()));
      ECSNAP_TRY_VALUE(whole, detail::follow_path(value.view(), {}));
      return accept(found, whole, value, false);
    };
    return edit().map_error([&](const Error& error) { return error.within(name_of(row)); });
  }

  Result<void> remove(const Row& row) {
    ECSNAP_TRY_VALUE(found, find(row));
    ECSNAP_TRY(note_lost_pointers(found.world, *found.pool));
    found.pool->remove(found.owner());
    return {};
  }

  Result<Entity> create(const std::optional<std::string>& name) {
    ECSNAP_TRY_VALUE(number, open_world(name));
    EditedWorld& world = edits_.at(number);
    EntityTable& entities = own_entities(world);
    entities.reserve(1);
    world.created.push_back(entities.upcoming(0).index);
    return entities.create();
  }

  Result<void> destroy(Entity wanted, const std::optional<std::string>& name) {
    ECSNAP_TRY_VALUE(number, open_world(name));
    EditedWorld& world = edits_.at(number);
    ECSNAP_TRY_VALUE(entity, detail::living_entity(*world.entities, wanted));
    // All that can fail comes first.
    const std::span<const PoolInfo> stored = view.world(number).pools();
    for (std::size_t i = 0; i < stored.size() && !stored[i].resource; ++i) ECSNAP_TRY(open_pool(number, i));
    EntityTable& entities = own_entities(world);
    std::vector<std::pair<EditedPool*, std::set<std::uint32_t>>> holders;
    for (const auto& [key, pool] : world.pools) {
      if (key.resource || !pool->find(entity.index)) continue;
      ECSNAP_TRY(note_lost_pointers(number, *pool));
      holders.push_back({pool.get(), {entity.index}});
    }
    for (auto& [pool, ready] : holders) {
      if (pool->keeps_row(entity.index)) pool->removed.merge(ready);
      pool->remove(entity.index);
    }
    entities.retire(entity);
    return {};
  }

  Result<Entity> resolve(Entity reference, const std::optional<std::string>& name) {
    ECSNAP_TRY_VALUE(number, open_world(name));
    return detail::living_entity(*edits_.at(number).entities, reference);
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

  Result<void> write(const WriteOptions& options) {
    if (file_) return write_to(file_->path(), options);
    return fail(ErrorCode::invalid_argument, "the editor was not opened by a path, so only write_to can write it");
  }

  Result<void> write_to(const Location& target, const WriteOptions& options) {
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
    [[nodiscard]] std::uint32_t owner() const noexcept { return entity ? entity.index : 0; }

    std::uint32_t world;
    EditedPool* pool;
    Entity entity;
    std::optional<ValueView> value;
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

  /// Reads the world's entities, unless they have been read.
  Result<std::uint32_t> open_world(const std::optional<std::string>& name) {
    ECSNAP_TRY_VALUE(number, find_world(name));
    if (edits_.contains(number)) return number;
    ECSNAP_TRY_VALUE(table, view.world(number).entities());
    EditedWorld& world = edits_[number];
    world.stored_entities = world.entities = table;
    return number;
  }

  static EntityTable& own_entities(EditedWorld& world) {
    if (!world.changed_entities)
      world.entities = world.changed_entities = std::make_shared<EntityTable>(*world.entities);
    return *world.changed_entities;
  }

  EditedPool* keep_pool(std::uint32_t world, const PoolInfo& info, IndexedPool rows) {
    auto pool = std::make_unique<EditedPool>(EditedPool{info, std::move(rows), {}, {}, {}});
    const PoolKey key = pool->info.pool_key();
    return edits_.at(world).pools.try_emplace(key, std::move(pool)).first->second.get();
  }

  Result<EditedPool*> open_pool(std::uint32_t world, std::size_t position) {
    const StoredPool pool = view.world(world).pool(position);
    const auto& known = edits_.at(world).pools;
    if (const auto found = known.find(pool.info().pool_key()); found != known.end()) return found->second.get();
    ECSNAP_TRY_VALUE(rows, pool.read_all());
    return keep_pool(world, pool.info(), std::move(rows));
  }

  /// With `adding`, it gives the pool for a row that is not there.
  Result<Found> find(const Row& row, bool adding = false) {
    ECSNAP_TRY_VALUE(number, open_world(row.world));
    const std::span<const PoolInfo> stored = view.world(number).pools();
    ECSNAP_TRY_VALUE(entity, row.entity ? detail::living_entity(*edits_.at(number).entities, row.entity) : Entity{});
    const PoolKey key = PoolKey::parse(row.pool, !entity);
    Found found{number, nullptr, entity, {}};
    for (std::size_t i = 0; i < stored.size(); ++i) {
      if (stored[i].pool_key() != key && key_of_rows(stored[i]) != key) continue;
      ECSNAP_TRY_VALUE(pool, open_pool(number, i));
      if (const std::optional<ValueView> value = pool->find(found.owner())) return Found{number, pool, entity, value};
      if (stored[i].pool_key() == key) found.pool = pool;
    }
    if (const std::optional<PoolInfo> built_in = found.pool == nullptr ? detail::built_in_pool(key) : std::nullopt) {
      found.pool = keep_pool(number, *built_in, {});
      found.value = found.pool->find(found.owner());
    }
    if (found.value || (adding && found.pool != nullptr)) return found;

    std::vector<std::string_view> ids;
    for (const PoolInfo& pool : stored)
      if (pool.resource == key.resource && pool.id != key.id) ids.emplace_back(pool.id);
    const std::string suggestion = found.pool != nullptr ? "" : errors::suggestion(key.id, ids);
    if (adding)
      return fail(ErrorCode::not_found, "the save has no ", quote(row.pool), ", so its type is not known", suggestion);
    if (!entity) return fail(ErrorCode::not_found, "there is no resource ", quote(row.pool), suggestion);
    return fail(ErrorCode::not_found, "entity ", entity.index, " has no ", quote(row.pool), suggestion);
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

  /// For a new row, `before` is the row itself.
  Result<void> accept(const Found& found, const detail::Route& before, const StoredValue& edited, bool foreign) {
    EditedWorld& world = edits_.at(found.world);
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
      ECSNAP_TRY(detail::living_entity(*world.entities, *target));
    const PoolInfo& pool = found.pool->info;
    if (is_built_in(pool, detail::BuiltIn::parent)) ECSNAP_TRY(check_ancestors(found, edited.view()));
    if (pool.role == SceneRole::key && pool.instance.empty()) ECSNAP_TRY(check_key(found, edited.view()));
    if (facts.pointers_changed || (!found.value && facts.highest_object != 0)) {
      ECSNAP_TRY_VALUE(objects, world.repointed ? *world.repointed : view.world(found.world).shared_objects());
      if (facts.highest_object > objects.size())
        return fail(ErrorCode::invalid_argument, "there is no shared object ", facts.highest_object);
      world.repointed = std::move(objects);
    }
    found.pool->put(found.owner(), edited);
    return {};
  }

  /// A row that goes may have been the last to point to a shared object.
  Result<void> note_lost_pointers(std::uint32_t number, const EditedPool& pool) {
    EditedWorld& world = edits_.at(number);
    const Schema& schema = pool.info.schema;
    if (world.repointed || (!schema.contains(Kind::shared) && !schema.contains(Kind::keyed))) return {};
    ECSNAP_TRY_VALUE(objects, view.world(number).shared_objects());
    if (objects.size() != 0) world.repointed = std::move(objects);
    return {};
  }

  /// Fails if the row gets a key that another entity has.
  static Result<void> check_key(const Found& found, const ValueView& edited) {
    const auto key_in = [&](const std::optional<ValueView>& row) {
      const std::optional<ValueView> key = row ? row->part(found.pool->info.role_field) : std::nullopt;
      return key ? std::optional(detail::text_of(key->bytes())) : std::nullopt;
    };
    const std::optional<std::string_view> key = key_in(edited);
    if (key == key_in(found.value)) return {};
    for (const auto owners : {found.pool->stored.owners(), std::span<const std::uint32_t>(found.pool->added)})
      for (const std::uint32_t owner : owners)
        if (key_in(found.pool->find(owner)) == key)
          return fail(ErrorCode::conflict, "entity ", owner, " has that key already");
    return {};
  }

  /// Fails if the way up from the new parent leads back to the child. A longer way than the pool has rows has run into
  /// a cycle that the save already had.
  Result<void> check_ancestors(const Found& child, const ValueView& link) const {
    const EntityTable& entities = *edits_.at(child.world).entities;
    const auto parent_in = [&](const std::optional<ValueView>& one) {
      return one ? entities.resolve(*one->part(std::size_t{0})->as<Entity>()) : Entity();
    };
    Entity lowest = child.entity;
    Entity above = parent_in(link);
    for (std::size_t left = child.pool->stored.size() + child.pool->added.size() + 1; above && left != 0; --left) {
      if (above == child.entity)
        return fail(ErrorCode::invalid_argument, "entity ", to_string(lowest), " is its own ancestor");
      lowest = std::min(lowest, above);
      above = parent_in(child.pool->find(above.index));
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
    ECSNAP_TRY_VALUE(view, detail::ViewAccess::open(source, {.limits = limits}, detail::FileUse::replace));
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

Result<void> SnapshotEditor::add(const Row& row, const Value& value) noexcept {
  return detail::guarded([&] { return state_->add(row, value); });
}

Result<void> SnapshotEditor::remove(const Row& row) noexcept {
  return detail::guarded([&] { return state_->remove(row); });
}

Result<Entity> SnapshotEditor::create(const std::optional<std::string>& world) noexcept {
  return detail::guarded([&] { return state_->create(world); });
}

Result<void> SnapshotEditor::destroy(Entity entity, const std::optional<std::string>& world) noexcept {
  return detail::guarded([&] { return state_->destroy(entity, world); });
}

Result<Entity> SnapshotEditor::resolve(Entity reference, const std::optional<std::string>& world) noexcept {
  return detail::guarded([&] { return state_->resolve(reference, world); });
}

Result<Snapshot> SnapshotEditor::snapshot() const noexcept {
  return detail::guarded([&] { return state_->snapshot(); });
}

Result<void> SnapshotEditor::write() noexcept { return write({}); }

Result<void> SnapshotEditor::write(const WriteOptions& options) noexcept {
  return detail::guarded([&] { return state_->write(options); });
}

Result<void> SnapshotEditor::write_to(const Location& target) noexcept { return write_to(target, {}); }

Result<void> SnapshotEditor::write_to(const Location& target, const WriteOptions& options) noexcept {
  return detail::guarded([&] { return state_->write_to(target, options); });
}

}  // namespace ecsnap
