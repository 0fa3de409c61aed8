#include "format_filter.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"

namespace ecsnap::detail {

bool has_hints(const Catalog& catalog) {
  return std::ranges::any_of(catalog.pools,
                             [](const PoolInfo& pool) { return pool.schema != pool.schema.without_hints(); });
}

Result<void> FormatFilter::begin(const Manifest& manifest) {
  format_ = format_.value_or(manifest.format);
  if (format_ > default_format) return fail(ErrorCode::invalid_argument, "there is no such format");
  if (format_ == manifest.format) return next_.begin(manifest);
  manifest_ = manifest;
  manifest_.format = *format_;
  return next_.begin(manifest_);
}

Result<void> FormatFilter::begin_world(const Catalog& catalog) {
  catalog_ = &catalog;
  if (format_ != Format::v1_0 || !has_hints(catalog)) return next_.begin_world(catalog);
  Catalog& copy = plain_catalogs_.emplace_back(catalog);
  for (PoolInfo& pool : copy.pools) pool.schema = pool.schema.without_hints();
  return next_.begin_world(copy);
}

Result<void> FormatFilter::put(Block& block) {
  if (format_ == Format::v1_0 && block.hinted) ECSNAP_TRY(drop_hints(block));
  return next_.put(block);
}

// A hint is a key and two numbers of the shape lane, so the other lanes stay as they are.
Result<void> FormatFilter::drop_hints(Block& block) {
  block.hinted = false;
  if (block.keys().size() == 0) return {};
  const PoolInfo* pool = catalog_->pool(block.place.section);
  const Schema schema = pool != nullptr ? pool->schema : keyed_schema();
  block.fixed().join();
  plain_.begin(block.place);
  ValueReader in({budget_});
  Scanner scanner(schema, in);
  bool whole = in.begin(block, schema.layout().fixed_size);
  for (std::uint32_t row = 0; whole && row < block.place.rows; ++row) whole = scanner.copy_row(plain_);
  if (!whole || !in.end()) return failure(in.take_error());
  std::swap(block.keys(), plain_.end().keys());
  std::swap(block.shape(), plain_.block.shape());
  return {};
}

}  // namespace ecsnap::detail
