#include "progress_filter.hpp"

#include <algorithm>

namespace ecsnap::detail {
namespace {

constexpr double bytes_per_entity = 40;
// The rest stands for the index, the sync and the rename.
constexpr double share_of_blocks = 0.99;

}  // namespace

Result<void> ProgressFilter::begin(const Manifest& manifest) {
  worlds_ = manifest.worlds.size();
  for (const WorldInfo& world : manifest.worlds) total_ += static_cast<double>(world.entities) + 1;
  for (const AttachmentInfo& one : manifest.attachments) total_ += static_cast<double>(one.size) / bytes_per_entity;
  return next().begin(manifest);
}

Result<void> ProgressFilter::begin_world(const Catalog& catalog) {
  double rows = 1.0 + catalog.slot_count + catalog.live + catalog.free;
  for (const PoolInfo& pool : catalog.pools) rows += pool.rows;
  per_row_ = (catalog.live + 1.0) / rows;
  return next().begin_world(catalog);
}

Result<void> ProgressFilter::put(Block& block) {
  if (task_ == nullptr) return next().put(block);
  ECSNAP_TRY(task_->check_not_cancelled());
  if (block.place.world == worlds_) {
    done_ += static_cast<double>(block.size()) / bytes_per_entity;
  } else if (block.place.section != section::shared) {
    done_ += per_row_ * block.place.rows;
  }
  ECSNAP_TRY(next().put(block));
  task_->progress = share_of_blocks * std::min(done_ / total_, 1.0);
  return {};
}

Result<void> ProgressFilter::finish() {
  if (task_ != nullptr) ECSNAP_TRY(task_->commit());
  return next().finish();
}

}  // namespace ecsnap::detail
