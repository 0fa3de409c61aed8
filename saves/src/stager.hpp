#pragma once

#include "ecsnap/formatters/detail/value_io.hpp"
#include "state.hpp"

namespace ecsnap::detail {

/// Builds new worlds from blocks, and checks all that the archive does not. It touches no live world.
class Stager final : public IBlockSink {
 public:
  /// With an empty registry, every pool is checked and kept by its schema.
  Stager(const ComponentRegistry& components, const LoadOptions& options, Budget& budget) noexcept;

  Result<void> begin(const Manifest& manifest) override;
  Result<void> begin_world(const Catalog& catalog) override;
  Result<void> put(Block& block) override;
  Result<void> finish() override { return settle_entities(); }

  std::vector<World> worlds;
  LoadResult result;

 private:
  struct Destination {
    Pool* pool = nullptr;
    std::shared_ptr<const IRowDecoder> decoder;
  };

  Result<Destination> prepare(const PoolInfo& info);
  Result<void> put_entities(Block& block);
  Result<void> settle_entities();
  Result<void> put_rows(Block& block);

  const ComponentTable& components_;
  Budget& budget_;
  ValueReader in_;
  const Manifest* manifest_ = nullptr;
  const Catalog* catalog_ = nullptr;
  std::vector<Destination> destinations_;
  std::optional<EntityTable::Parts> parts_;  // Until the entity sections end.
  Bytes alive_bits_;
};

}  // namespace ecsnap::detail
