#include "snapshots/shared_order.hpp"

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"

namespace ecsnap::detail {

SharedOrderFilter::Objects::Objects(const Catalog& its_catalog, Budget& reading, Budget& writing, IBlockSink& sink)
    : catalog(its_catalog),
      store(std::make_shared<SharedStore>(reading.limits())),
      reader(store, graph),
      writer({writing}, store.get(), catalog.world, sink),
      in({.budget = reading, .shared_in = &reader}),
      out({.budget = writing, .shared_out = &writer}) {}

Result<void> SharedOrderFilter::begin_world(const Catalog& catalog) {
  ECSNAP_TRY(end_world());
  objects_.emplace(catalog, reading_, writing_, next());
  return next().begin_world(catalog);
}

Result<void> SharedOrderFilter::put(Block& block) {
  const BlockPlace& place = block.place;
  if (!objects_ || place.world != objects_->catalog.world || place.section < section::shared) return next().put(block);
  if (place.section == section::shared) {
    if (!objects_->reader.add_block(block, objects_->in)) return failure(objects_->in.take_error());
    return {};
  }
  const Schema& schema = objects_->catalog.pool(place.section)->schema;
  if (!schema.contains(Kind::shared) && !schema.contains(Kind::keyed)) return next().put(block);
  return renumber(block, schema);
}

Result<void> SharedOrderFilter::renumber(Block& block, const Schema& schema) {
  ValueReader& in = objects_->in;
  ValueWriter& out = objects_->out;
  if (!in.begin(block, schema.layout().fixed_size)) return failure(in.take_error());
  out.begin(block.place);
  out.block.owners().own().append(block.owners().view());
  Scanner scanner(schema, in);
  for (std::uint32_t row = 0; row < block.place.rows; ++row) {
    if (!scanner.copy_row(out)) return failure(in.take_error());
    for (const auto [kind, at] : scanner.references()) {
      auto number = load<std::uint32_t>(at);
      if (kind != Kind::shared || number == 0) continue;
      if (!objects_->reader.check(number, in)) return failure(in.take_error());
      if (!objects_->writer.renumber(number, out)) return failure(out.take_error());
      store(at, number);
    }
  }
  if (!in.end()) return failure(in.take_error());
  ECSNAP_TRY(objects_->writer.flush());
  return next().put(out.end());
}

Result<void> SharedOrderFilter::end_world() {
  if (objects_ && !objects_->reader.finish(objects_->in)) return failure(objects_->in.take_error());
  objects_.reset();
  return {};
}

Result<void> SharedOrderFilter::finish() {
  ECSNAP_TRY(end_world());
  return next().finish();
}

}  // namespace ecsnap::detail
