#pragma once

#include "ecsnap/formatters/detail/shared.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"
#include "state.hpp"

namespace ecsnap::detail {

/// Turns one world into blocks. The world must not change from `survey` until the sink is finished, and this must not
/// move in that time.
class WorldEncoder {
 public:
  WorldEncoder(const SnapshotterState& state, const SaveOptions& options, IWorldAdapter& world) noexcept
      : state_(state), options_(options), world_(world) {}

  /// Finds what there is to write, and adds the world to `manifest`. All that can fail without looking at a value
  /// fails here, before anything is written.
  [[nodiscard]] Result<void> survey(std::string_view name, Manifest& manifest, SaveResult& result, Budget& budget);
  [[nodiscard]] Result<void> encode(IBlockSink& sink, Budget& budget);

 private:
  struct Source {
    PoolInfo info;
    PoolView view;
    std::shared_ptr<const IRowCodec> codec;
    const Component::StandIn* stand_in = nullptr;
    /// Set where only some rows are written: those whose owners are alive here as well as in the saved table.
    const EntityTable* owners = nullptr;
  };

  Result<void> add_pools(const EntityTable& own_table, std::vector<std::string>& dropped);
  Result<void> add_pool(PoolView view, const EntityTable* owners, std::vector<std::string>& dropped);
  [[nodiscard]] bool takes(const Source& source, std::uint32_t owner) const noexcept;
  Result<void> encode_entities(IBlockSink& sink, ValueWriter& out) const;
  Result<void> encode_pool(std::uint32_t section_number, IBlockSink& sink, ValueWriter& out, SharedWriter& shared);
  Result<std::size_t> write_run(const Source& source, const RowSpan& run, ValueWriter& out);
  Result<void> check_owners(std::span<const std::uint32_t> owners);

  const SnapshotterState& state_;
  const SaveOptions& options_;
  IWorldAdapter& world_;
  const EntityTable* entities_ = nullptr;
  EntityTable chosen_;
  std::vector<Source> sources_;
  Catalog catalog_;
  // For owners that are not vouched for: the mark of the last pool that had a row for each slot, or 0.
  Buffer<std::uint8_t> marks_;
  std::uint8_t mark_ = 0;
};

/// Fails, and names them, if types were dropped and the options do not allow it.
[[nodiscard]] Result<void> check_dropped(std::vector<std::string>& dropped, const SaveOptions& options);

}  // namespace ecsnap::detail
