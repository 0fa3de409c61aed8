#pragma once

#include "ecsnap/core/detail/block_source.hpp"
#include "ecsnap/snapshots/snapshot_view.hpp"

namespace ecsnap::detail {

/// The blocks of a view as they are stored, with their checksums checked. It can be sent any number of times.
class ViewSource final : public IBlockSource {
 public:
  explicit ViewSource(SnapshotView view) noexcept : view_(std::move(view)) {}

  Result<void> send(IBlockSink& sink) override;
  [[nodiscard]] std::string file() const override;
  [[nodiscard]] CaptureNotes notes() const noexcept override;

 private:
  SnapshotView view_;
};

/// The block of a batch of shared objects or of a resource, which has no owners.
[[nodiscard]] const Block& block_of(const BatchView& batch) noexcept;

}  // namespace ecsnap::detail
