#include "snapshots/format_filter.hpp"

#include <algorithm>

#include "ecsnap/core/detail/component.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/past_pools.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"

namespace ecsnap::detail {
namespace {

bool has_hints(const Catalog& catalog) {
  return std::ranges::any_of(catalog.pools,
                             [](const PoolInfo& pool) { return pool.schema != pool.schema.without_hints(); });
}

}  // namespace

bool uses_format_1_1(const Catalog& catalog) {
  return has_hints(catalog) || std::ranges::any_of(catalog.pools, is_past_pool);
}

Result<void> check_fits_format_1_0(const Catalog& catalog) {
  const auto refuse = [](const auto&... what) {
    return fail(ErrorCode::incompatible, "format 1.0 cannot record that ", what...,
                "; use format 1.1, or first load the world where the game has all of its plugins");
  };
  for (const PoolInfo& pool : catalog.pools) {
    if (const auto marked = marked_migration(pool)) {
      const auto rows = marked_rows(pool);
      return refuse(rows ? "some rows of " + name_of(*rows) + " lack" : "only some entities have had", " migration ",
                    quote(marked->id), " of ", owner_name(marked->owner));
    }
    if (const auto aside = read_aside(pool))
      return refuse("some rows of ", name_of(aside->pool), " have another layout or have had other migrations");
  }
  return {};
}

Result<void> FormatFilter::begin(const Manifest& manifest) {
  format_ = format_.value_or(manifest.format);
  if (format_ > default_format) return fail(ErrorCode::invalid_argument, "there is no such format");
  if (format_ == manifest.format) return next().begin(manifest);
  manifest_ = manifest;
  manifest_.format = *format_;
  return next().begin(manifest_);
}

Result<void> FormatFilter::begin_world(const Catalog& catalog) {
  catalog_ = &catalog;
  if (format_ != Format::v1_0) return next().begin_world(catalog);
  ECSNAP_TRY(check_fits_format_1_0(catalog));
  if (!has_hints(catalog)) return next().begin_world(catalog);
  Catalog& copy = plain_catalogs_.emplace_back(catalog);
  for (PoolInfo& pool : copy.pools) pool.schema = pool.schema.without_hints();
  return next().begin_world(copy);
}

Result<void> FormatFilter::put(Block& block) {
  if (format_ == Format::v1_0 && block.hinted) ECSNAP_TRY(drop_hints(block));
  return next().put(block);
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
