#include "mirror_capture.hpp"

#include <algorithm>

#include "ecsnap/formatters/detail/scanner.hpp"

namespace ecsnap::detail {

Result<void> ViewCapture::capture(WorldSource& source, const ConstWorldRef& world, const SaveOptions& options,
                                  const ComponentRegistry& components) {
  ECSNAP_TRY(source.survey(world, options));
  SnapshotBuilder builder(data_);
  ECSNAP_TRY(source.send_as_encoded(builder));
  members = std::move(source.result.entities);
  captured.resize(std::max(captured.size(), members.size() + 1));
  for (Captured& one : std::span(captured).first(members.size() + 1)) {
    one.rows.clear();
    one.highest_pool = 0;
    one.objects.clear();
    one.own_numbers.clear();
  }

  const Catalog& catalog = data_.catalogs[0];
  objects_.clear();
  std::vector<Found> blocks;
  Cursor bytes(data_.lanes);
  Block block;
  for (const SnapshotData::Entry& entry : data_.blocks) {
    const PoolInfo* pool = catalog.pool(entry.place.section);
    if (const auto number = pool == nullptr ? std::nullopt : number_of(*pool, components)) {
      if (pool->references_unknown)
        return fail(ErrorCode::incompatible, name_of(*pool), " does not say where its references are");
      blocks.push_back({*number, &entry, bytes});
    }
    entry.lend_to(block, bytes);
    if (entry.place.section == section::shared) ECSNAP_TRY(read_objects(block));
  }
  std::ranges::stable_sort(blocks, {}, &Found::pool);
  for (Found& one : blocks) {
    one.entry->lend_to(block, one.bytes);
    ECSNAP_TRY(read_rows(block, schemas_[one.pool - 1], one.pool));
  }
  for (Captured& one : std::span(captured).first(members.size() + 1))
    if (!one.objects.empty()) add_objects(one);
  return {};
}

// Rows that the server only keeps, with no type for them, are not in play.
std::optional<std::uint32_t> ViewCapture::number_of(const PoolInfo& stored, const ComponentRegistry& components) {
  const std::optional<Aside> aside = read_aside(stored);
  const PoolKey key = aside ? PoolKey{aside->pool.id, aside->pool.instance, stored.resource} : stored.pool_key();
  const Component* component = table_of(components).find(key.id);
  if (component == nullptr || !component->formatter || component->schema != stored.schema) return std::nullopt;
  for (const PoolDeclaration& known : pools)
    if (known.key() == key && schemas_[known.number - 1] == stored.schema) return known.number;
  const auto number = static_cast<std::uint32_t>(pools.size() + 1);
  schemas_.resize(number - 1);
  forms.resize(number);
  schemas_.push_back(stored.schema);
  forms.emplace_back(stored.schema);
  pools.push_back({number, key.resource, std::string(key.id), std::string(key.instance),
                   fingerprint_of(stored.schema, stored.version)});
  return number;
}

Result<void> ViewCapture::read_objects(const Block& block) {
  const Schema schema = keyed_schema();
  if (!in_.begin(block, 0)) return failure(in_.take_error());
  Scanner scanner(schema, in_);
  for (std::uint32_t row = 0; row < block.place.rows; ++row) {
    out_.begin({});
    if (!scanner.copy_row(out_)) return failure(in_.take_error());
    row_.clear();
    close_row(out_, schema, row_);
    Object& object = objects_.emplace_back(Object{std::string(text_of(row_)), {}});
    for (const auto [kind, at] : scanner.references())
      if (kind == Kind::shared) object.pointers.push_back(row_.size() - static_cast<std::size_t>(out_.side.end() - at));
  }
  return {};
}

Result<void> ViewCapture::read_rows(const Block& block, const Schema& schema, std::uint32_t pool) {
  const auto& [owners, keys, shape, fixed, side] = block.lanes;
  const std::size_t size = schema.layout().fixed_size;
  const bool plain = !schema.layout().variable && !schema.contains(Kind::shared);
  if (!in_.begin(block, size)) return failure(in_.take_error());
  Scanner scanner(schema, in_);
  for (std::size_t row = 0; row < block.place.rows; ++row) {
    Captured& one = captured[owners.size() == 0 ? 0 : load<std::uint32_t>(&owners.view()[4 * row]) + 1];
    one.highest_pool = pool;
    if (plain) {
      append_row(one.rows, pool, fixed.view().subspan(row * size, size));
      continue;
    }
    out_.begin({});
    if (!scanner.copy_row(out_)) return failure(in_.take_error());
    for (const auto [kind, at] : scanner.references())
      if (kind == Kind::shared) renumber(at, one);
    row_.clear();
    close_row(out_, schema, row_);
    append_row(one.rows, pool, row_);
  }
  return {};
}

void ViewCapture::renumber(std::byte* pointer, Captured& one) {
  const auto number = load<std::uint32_t>(pointer);
  if (number == 0) return;
  const auto [known, added] = one.own_numbers.try_emplace(number, static_cast<std::uint32_t>(one.objects.size() + 1));
  if (added) one.objects.push_back(number);
  store(pointer, known->second);
}

void ViewCapture::add_objects(Captured& one) {
  row_.clear();
  for (std::size_t i = 0; i < one.objects.size(); ++i) {
    const Object& object = objects_[one.objects[i] - 1];
    put_text(row_, object.row);
    for (const std::size_t offset : object.pointers) renumber(row_.end() - object.row.size() + offset, one);
  }
  std::string first;
  append_row(first, objects_pool, row_);
  one.rows.insert(0, first);
}

}  // namespace ecsnap::detail
