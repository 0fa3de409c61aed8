#include "edit_filter.hpp"

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"
#include "snapshots/view_source.hpp"

namespace ecsnap::detail {
namespace {

Result<void> append_row(const ValueView& row, ValueWriter& out) {
  const ValueBytes bytes = row.extent();
  ValueReader in(out.around());
  in.fixed = Cursor(bytes.fixed);
  in.shape = Cursor(bytes.shape);
  in.side = Cursor(bytes.side);
  in.keys = bytes.keys;
  if (Scanner(row.schema(), in).copy_row(out)) return {};
  return failure(in.take_error());
}

}  // namespace

Result<void> EditFilter::begin_world(const Catalog& catalog) {
  catalog_ = &catalog;
  objects_sent_ = false;
  return next().begin_world(catalog);
}

Result<void> EditFilter::put(Block& block) {
  const BlockPlace place = block.place;
  if (const auto world = edits_.repointed_worlds.find(place.world); world != edits_.repointed_worlds.end()) {
    if (place.section == section::shared) return {};
    if (place.section >= section::first_pool && !std::exchange(objects_sent_, true))
      ECSNAP_TRY(send_shared_objects(world->second));
  }
  const auto edit = edits_.rows.lower_bound({place.world, place.section, place.first_row});
  const Edits::Place last{place.world, place.section, place.first_row + place.rows - 1};
  return edit != edits_.rows.end() && edit->first <= last ? send_edited(block) : next().put(block);
}

Result<void> EditFilter::send_shared_objects(const IndexedPool& objects) {
  if (!next().wants(catalog_->world, section::shared)) return {};
  Block block;
  for (const BatchView& batch : objects.batches()) {
    const Block& stored = block_of(batch);
    block.reset(stored.place);
    block.hinted = stored.hinted;
    for (std::size_t i = 0; i < Block::lane_count; ++i) block.lanes[i].lend(stored.lanes[i].view());
    ECSNAP_TRY(next().put(block));
  }
  return {};
}

// Every row is copied by its schema, so that the keys come in the order of their first use, as in any save.
Result<void> EditFilter::send_edited(Block& block) {
  const BlockPlace place = block.place;
  const Schema& schema = catalog_->pool(place.section)->schema;
  // The editor has read this block within the limits, and has checked each new row.
  Budget unlimited(no_limits);
  ValueReader in({unlimited});
  ValueWriter out({unlimited});
  if (!in.begin(block, schema.layout().fixed_size)) return failure(in.take_error());
  out.begin(place);
  out.block.owners().own().append(block.owners().view());
  Scanner scanner(schema, in);
  for (std::uint32_t row = place.first_row; row != place.first_row + place.rows; ++row) {
    const auto edit = edits_.rows.find({place.world, place.section, row});
    if (edit == edits_.rows.end()) {
      if (!scanner.copy_row(out)) return failure(in.take_error());
      continue;
    }
    if (!scanner.skip(0, in.fixed.take(schema.layout().fixed_size).data())) return failure(in.take_error());
    ECSNAP_TRY(append_row(edit->second.view(), out));
  }
  return next().put(out.end());
}

}  // namespace ecsnap::detail
