#include <algorithm>
#include <iostream>

#include "commands.hpp"
#include "ecsnap/interchange/json_value.hpp"
#include "json_parts.hpp"
#include "lookup.hpp"
#include "output.hpp"
#include "rewrite.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {
namespace {

constexpr std::string_view resource_word = "resource";
/// The one field of a hand-written record.
constexpr std::string_view bytes_field = "$hex";

// Brine2D's serializer stamps each file with these, which are imported as metadata.
bool written_by_brine2d(const Input& file, const Metadata& metadata) {
  return file.origin().foreign_json && metadata.contains("timestamp") && metadata.contains("version");
}

Result<Output> in_place(const Input& file, const Metadata& metadata) {
  const interchange::Origin& origin = file.origin();
  const bool brine2d = written_by_brine2d(file, metadata);
  if (brine2d || origin.gzipped || origin.kind == interchange::FileKind::zenecs) {
    return fail(ErrorCode::invalid_argument, file.label(), ": it is ", brine2d ? "Brine2D's JSON" : file.format_name(),
                ", which ecsnap reads but does not write; give -o OUT");
  }
  return Output::of_kind(file.name(), origin.kind, file.limits());
}

/// Says what was probably meant, if no pool of this sort has the key.
Result<void> check_pool_exists(const WorldView& world, std::string_view key, bool resource) {
  ECSNAP_TRY_VALUE(pools, find_pools({&world, 1}, key));
  std::erase_if(pools, [&](const StoredPool& pool) { return pool.info().resource != resource; });
  if (pools.empty()) {
    return fail(
        ErrorCode::not_found, quote(key),
        resource ? " is a component; give the id of an entity" : " is a resource; give 'resource' as the entity");
  }
  for (const StoredPool& pool : pools)
    if (pool.info().key() == key || key_of_rows(pool.info()).text() == key) return {};
  return fail(ErrorCode::not_found, quote(key), " has only named pools; did you mean ", quote(pools[0].info().key()),
              "?");
}

/// A field before and after.
struct Change {
  std::string place;
  std::shared_ptr<const EntityTable> entities;
  SnapshotEditor::Field before;
  SnapshotEditor::Field after;
  bool only_bytes;  ///< The user named the bytes of a hand-written record.
};

Result<Change> edit(SnapshotEditor& editor, const SetRequest& request, FieldPath path) {
  const SnapshotView& save = editor.original();
  ECSNAP_TRY_VALUE(number, find_world(save.manifest(), request.world));
  const WorldView world = save.world(number);
  ECSNAP_TRY_VALUE(entities, world.entities());
  const bool resource = request.entity == resource_word;
  ECSNAP_TRY_VALUE(entity, resource ? Entity{} : find_entity(*entities, request.entity));
  ECSNAP_TRY(check_pool_exists(world, request.component, resource));
  const SnapshotEditor::Row row{entity, request.component, world.info().name};
  const std::string place = concat(resource ? "resource" : concat("entity ", entity.index), " ", printable(row.pool));

  ECSNAP_TRY_VALUE(whole, editor.get(row, FieldPath()));
  const bool only_bytes = whole.value.kind() == Kind::opaque && !path.empty();
  if (only_bytes && path.text() != bytes_field) {
    return fail(ErrorCode::invalid_argument, place,
                ": a hand-written record has no fields that the file knows of; set '$hex' to all of its bytes");
  }
  if (only_bytes) path = {};
  ECSNAP_TRY_VALUE(before, editor.get(row, path));
  const auto entity_with_id = [&table = *entities](std::uint32_t id) {
    return table.occupied(id) ? std::optional(table.at(id)) : std::nullopt;
  };
  const auto given = interchange::parse_value(before.value, request.value, {save.limits(), entity_with_id});
  if (!given) {
    const Error& cause = given.error();
    return failure((path.empty() ? cause : cause.within("field '" + before.path.text() + "'")).within(place));
  }
  ECSNAP_TRY(editor.set(row, path, given->view()));
  ECSNAP_TRY_VALUE(after, editor.get(row, path));
  return Change{place, entities, before, after, only_bytes};
}

/// It is streamed, since a value may be far longer as text than it is in the save.
Result<void> print_change(const Change& change, const Limits& limits, ISnapshotBackend& out) {
  interchange::JsonPrinter printer(limits);
  const auto print = [&](const ValueView& value) -> Result<void> {
    if (change.only_bytes) {
      put_text(json_string(hex_of(value.bytes())), out);
    } else {
      ECSNAP_TRY(printer.write(value, out, {.alive = [&](Entity entity) { return change.entities->alive(entity); }}));
    }
    return {};
  };
  const std::string field = change.only_bytes ? std::string(bytes_field) : change.before.path.text();
  put_text(concat(change.place, field.empty() ? "" : " ", field, ": "), out);
  ECSNAP_TRY(print(change.before.value));
  put_text(" -> ", out);
  ECSNAP_TRY(print(change.after.value));
  put_text("\n", out);
  return {};
}

class DiscardingBackend final : public ISnapshotBackend {
  Result<std::size_t> write_some(std::span<const std::byte> bytes) override { return bytes.size(); }
};

}  // namespace

Result<void> set(Input file, const SetRequest& request) {
  if (request.entity != resource_word) ECSNAP_TRY(parse_entity_id(request.entity));
  ECSNAP_TRY_VALUE(path, FieldPath::parse(request.field));
  const Rewrite rewrite(file.name(), request.out.value_or(file.name()));
  ECSNAP_TRY_VALUE(original, file.checked_snapshot());
  const Limits& limits = file.limits();
  ECSNAP_TRY_VALUE(output,
                   request.out ? Output::by_name(*request.out, limits) : in_place(file, original.manifest().metadata));
  ECSNAP_TRY_VALUE(editor, file.named(SnapshotEditor::open(original, limits)));
  ECSNAP_TRY_VALUE(change, file.named(edit(editor, request, path)));
  // A trial, so that no limit can fail the command once the save has been replaced.
  DiscardingBackend nowhere;
  ECSNAP_TRY(file.named(print_change(change, limits, nowhere)));
  ECSNAP_TRY_VALUE(edited, file.named(while_showing("encoding", [&] { return editor.snapshot(); })));
  ECSNAP_TRY(rewrite.check_unchanged());
  ECSNAP_TRY(output.write(edited, {.codec = file.codec(), .format = file.output_format()}));
  StreamBackend told(output.standard() ? std::cerr : std::cout);
  return print_change(change, limits, told);
}

}  // namespace ecsnap::cli
