#pragma once

#include "ecsnap/formatters/detail/value_io.hpp"
#include "state.hpp"

namespace ecsnap::detail {

/// Turns one world into blocks. The world must not change from `survey` until the sink is finished.
class WorldEncoder {
 public:
  WorldEncoder(const SnapshotterState& state, const SaveOptions& options, IWorldAdapter& world) noexcept
      : state_(state), options_(options), world_(world) {}

  /// Finds what there is to write, and adds the world to `manifest`. All that can fail without looking at a value
  /// fails here, before anything is written.
  [[nodiscard]] Result<void> survey(Manifest& manifest, std::vector<std::string>& dropped, Budget& budget);
  [[nodiscard]] Result<void> encode(IBlockSink& sink, Budget& budget);

 private:
  struct Source {
    PoolInfo info;
    PoolView view;
    std::shared_ptr<const IRowCodec> codec;
  };

  Result<void> add_pool(PoolView view, std::vector<std::string>& dropped);
  void describe_history(WorldInfo& info) const;
  Result<void> encode_entities(IBlockSink& sink, ValueWriter& out) const;
  Result<void> encode_pool(std::uint32_t section_number, IBlockSink& sink, ValueWriter& out) const;

  const SnapshotterState& state_;
  const SaveOptions& options_;
  IWorldAdapter& world_;
  const EntityTable* entities_ = nullptr;
  std::vector<Source> sources_;
  Catalog catalog_;
};

}  // namespace ecsnap::detail
