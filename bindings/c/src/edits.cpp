#include "respelling.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): C names it
struct ecsnap_editor {
  ecsnap::SnapshotEditor editor;
  bool is_binary_file;
};

namespace ecsnap::c {
namespace {

Result<SnapshotEditor::Row> row_of(const ecsnap_editor* editor, std::size_t world, ecsnap_entity entity,
                                   const char* pool) {
  return world_at(editor->editor.original(), world).map([&](const WorldView& own) {
    return SnapshotEditor::Row{entity_of(entity), pool, own.info().name};
  });
}

/// Gives the value as it is, for a pool whose schema only the editor knows.
Result<Value> respell_row(SnapshotEditor& editor, std::size_t world, const SnapshotEditor::Row& row,
                          const Value& given) {
  Respelling respelling(editor, row.world);
  const WorldView own = editor.original().world(world);
  const PoolKey key = PoolKey::parse(row.pool, !row.entity);
  const std::optional<StoredPool> pool =
      key.resource ? own.find_resource(key.id, key.instance) : own.find_pool(key.id, key.instance);
  if (!pool || pool->batch_count() == 0) {
    const Snapshotter built_ins;
    const IBoxedFormatter* formatter = built_ins.components().formatter(key.id);
    if (formatter == nullptr) return given;
    return formatter->type_info()->schema().and_then(
        [&](const Schema& schema) { return respelling.described(schema, 0, given, {}); });
  }
  ECSNAP_TRY_VALUE(first, pool->batch(0));
  return respelling.described(pool->info().schema, 0, given, first.value(0));
}

}  // namespace
}  // namespace ecsnap::c

using namespace ecsnap;
using namespace ecsnap::c;

ecsnap_code ecsnap_edit(const char* path, const ecsnap_limits* limits, ecsnap_editor** editor) {
  return call({path, editor}, [&]() -> Result<void> {
    const std::filesystem::path file = path_of(path);
    if (kind_of_path(file) == PathKind::file) {
      Result<SnapshotEditor> binary = SnapshotEditor::open(file, limits_of(limits));
      if (binary || binary.error().code != ErrorCode::foreign)
        return std::move(binary).map([&](SnapshotEditor opened) {
          *editor = new ecsnap_editor{std::move(opened), true};
        });
    }
    ECSNAP_TRY_VALUE(snapshot, interchange::read(file, {.limits = limits_of(limits)}));
    ECSNAP_TRY_VALUE(opened, SnapshotEditor::open(snapshot, limits_of(limits)));
    *editor = new ecsnap_editor{std::move(opened), false};
    return {};
  });
}

void ecsnap_editor_free(ecsnap_editor* editor) { delete editor; }

ecsnap_code ecsnap_editor_view(ecsnap_editor* editor, int edited, ecsnap_save** save) {
  return call({editor, save}, [&]() -> Result<void> {
    const SnapshotView& original = editor->editor.original();
    if (edited == 0) return give(Result<SnapshotView>(original), save);
    ECSNAP_TRY_VALUE(snapshot, editor->editor.snapshot());
    return give(SnapshotView::open(snapshot, {.limits = original.limits()}), save);
  });
}

ecsnap_code ecsnap_editor_get(ecsnap_editor* editor, size_t world, ecsnap_entity entity, const char* pool,
                              const char* field, ecsnap_value** value) {
  return call({editor, pool, field, value}, [&]() -> Result<void> {
    ECSNAP_TRY_VALUE(row, row_of(editor, world, entity, pool));
    ECSNAP_TRY_VALUE(found, editor->editor.get(row, field));
    return give(found.value.to_value(editor->editor.original().limits()), value);
  });
}

ecsnap_code ecsnap_editor_set(ecsnap_editor* editor, size_t world, ecsnap_entity entity, const char* pool,
                              const char* field, const ecsnap_value* value) {
  return call({editor, pool, field, value}, [&]() -> Result<void> {
    ECSNAP_TRY_VALUE(row, row_of(editor, world, entity, pool));
    ECSNAP_TRY_VALUE(found, editor->editor.get(row, field));
    const ValueView& old = found.value;
    Respelling respelling(editor->editor, row.world);
    ECSNAP_TRY_VALUE(given, old.is_keyed()
                                ? respelling.keyed(value_of(value), old)
                                : respelling.described(old.schema(), old.node_index(), value_of(value), old));
    return editor->editor.set(row, found.path, given);
  });
}

ecsnap_code ecsnap_editor_add(ecsnap_editor* editor, size_t world, ecsnap_entity entity, const char* pool,
                              const ecsnap_value* value) {
  return call({editor, pool, value}, [&]() -> Result<void> {
    ECSNAP_TRY_VALUE(row, row_of(editor, world, entity, pool));
    ECSNAP_TRY_VALUE(given, respell_row(editor->editor, world, row, value_of(value)));
    return editor->editor.add(row, given);
  });
}

ecsnap_code ecsnap_editor_remove(ecsnap_editor* editor, size_t world, ecsnap_entity entity, const char* pool) {
  return call({editor, pool}, [&] {
    return row_of(editor, world, entity, pool).and_then([&](const SnapshotEditor::Row& row) {
      return editor->editor.remove(row);
    });
  });
}

ecsnap_code ecsnap_editor_create(ecsnap_editor* editor, size_t world, ecsnap_entity* entity) {
  return call({editor, entity}, [&]() -> Result<void> {
    ECSNAP_TRY_VALUE(own, world_at(editor->editor.original(), world));
    return editor->editor.create(own.info().name).map([&](Entity made) { *entity = {made.index, made.generation}; });
  });
}

ecsnap_code ecsnap_editor_resolve(ecsnap_editor* editor, size_t world, ecsnap_entity reference, ecsnap_entity* entity) {
  return call({editor, entity}, [&]() -> Result<void> {
    ECSNAP_TRY_VALUE(own, world_at(editor->editor.original(), world));
    return editor->editor.resolve(entity_of(reference), own.info().name).map([&](Entity found) {
      *entity = {found.index, found.generation};
    });
  });
}

ecsnap_code ecsnap_editor_destroy(ecsnap_editor* editor, size_t world, ecsnap_entity entity) {
  return call({editor}, [&]() -> Result<void> {
    ECSNAP_TRY_VALUE(own, world_at(editor->editor.original(), world));
    return editor->editor.destroy(entity_of(entity), own.info().name);
  });
}

ecsnap_code ecsnap_editor_write(ecsnap_editor* editor, const char* path) {
  return call({editor}, [&]() -> Result<void> {
    if (path != nullptr) return editor->editor.write_to(path_of(path));
    if (editor->is_binary_file) return editor->editor.write();
    return fail(ErrorCode::invalid_argument,
                "only a binary save is replaced in place; give a path to write to, which in Python is to=");
  });
}
