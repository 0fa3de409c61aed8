#pragma once

#include <list>

#include "ecsnap/formatters/detail/shared_writer.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"
#include "snapshots/part_source.hpp"
#include "worlds/entity_finder.hpp"
#include "worlds/provenance.hpp"

namespace ecsnap::detail {

/// The name of each pool that nothing can save, and the call that would mend that.
using Dropped = std::map<std::string, std::string>;

/// Turns one world into blocks. The world must not change from `survey` until the sink is finished, and this must not
/// move in that time. It may be used again, and then allocates only for what has grown.
class WorldEncoder {
 public:
  explicit WorldEncoder(const Registries& registries) noexcept : registries_(&registries) {}

  /// Finds what there is to write, and fills in world `number` of `manifest`. All that can fail without looking at a
  /// value fails here, before anything is written. It borrows the world and the options until `release`.
  [[nodiscard]] Result<void> survey(IWorldAdapter& world, const SaveOptions& options, std::uint32_t number,
                                    Manifest& manifest, SaveResult& result, Dropped& dropped, Budget& budget);
  [[nodiscard]] Result<void> encode(IBlockSink& sink, Budget& budget);
  /// Gives what completes the blocks of a subset. Those of a compact one have their new owners and their old
  /// references.
  [[nodiscard]] PartOrigin origin() const;
  /// Lets go of all that the world, its adapter or a plugin made.
  void release() noexcept;
  /// Frees the memory that a very large record left behind.
  void trim() noexcept;

 private:
  struct Source {
    PoolView view;
    std::shared_ptr<const IRowCodec> codec;
    const Component* live = nullptr;  ///< Null for kept rows.
    std::size_t rows = 0;
    /// Set where only some rows are written: those whose owners are alive here as well as in the saved table.
    const EntityTable* owners = nullptr;
    std::vector<std::uint32_t> replaced;  ///< Sorted: the slots whose rows another source of its key replaces.
    std::string aside;                    ///< Its instance name, if the file sets it aside.
    bool follows = false;                 ///< Its rows are in the pool of the source before.
    std::size_t next = 0;                 ///< The row of the view to write next.

    [[nodiscard]] PoolKey key() const noexcept;
    void describe(PoolInfo& info) const;
  };
  /// Rows of one source that come together in the file.
  struct Stretch {
    std::size_t source;
    std::size_t rows;
  };

  struct MemberRow {
    FoundRow row;
    std::uint32_t member;
  };

  Result<void> choose_entities(SaveResult& result, Dropped& dropped);
  [[nodiscard]] bool is_chosen(const PoolView& view) const;
  Result<void> check_roles(const Source& source);
  Result<void> add_pools(const EntityTable& own_table, Dropped& dropped);
  Result<void> add_pool(PoolView& view, const EntityTable* owners, Dropped& dropped);
  Result<void> fill_catalog(Budget& budget);
  // In world_parts.cpp.
  Result<void> choose_members();
  Result<void> add_pools_of_members(Dropped& dropped);
  void narrow_to_members(PoolView& view);
  /// The handle in the live world, or null for a slot that there is not.
  [[nodiscard]] Entity entity_at(std::uint32_t slot) const noexcept;
  // In world_joins.cpp.
  Result<void> join_sources();
  void find_replaced(std::span<Source> group, std::vector<std::uint32_t>& marks, std::uint32_t mark) const;
  void add_stretches(std::size_t first, std::size_t end);

  [[nodiscard]] bool takes(const Source& source, std::uint32_t owner) const noexcept;
  Result<void> encode_pool(std::uint32_t section_number, std::span<const Stretch>& stretches, IBlockSink& sink,
                           ValueWriter& out, SharedWriter& shared);
  Result<std::size_t> write_run(const Source& source, const RowSpan& run, ValueWriter& out);
  Result<void> check_owners(std::span<const std::uint32_t> owners);

  const Registries* registries_;
  const SaveOptions* options_ = nullptr;
  IWorldAdapter* world_ = nullptr;
  const EntityTable* entities_ = nullptr;
  EntityTable table_room_;
  EntityTable chosen_;
  std::optional<EntityFinder> finder_;
  std::vector<Entity> members_;  // Of a compact subset, in order.
  std::list<std::vector<MemberRow>> member_rows_;
  Buffer<std::uint32_t> run_owners_;
  std::vector<PoolView> views_;
  std::vector<Source> sources_;
  std::vector<Stretch> stretches_;
  Catalog catalog_;
  std::vector<PoolInfo> unused_pools_;
  SavedProvenance past_;
  ValueWriter::Memory memory_;
  Buffer<std::uint32_t> hierarchy_room_;
  Buffer<std::uint64_t> key_room_;
  // For owners that are not vouched for: the mark of the last pool that had a row for each slot, or 0.
  Buffer<std::uint8_t> marks_;
  std::uint8_t mark_ = 0;
};

/// Lists them in the result. Fails, and names them, if the options do not allow that.
[[nodiscard]] Result<void> check_dropped(const Dropped& dropped, const SaveOptions& options, SaveResult& result);

}  // namespace ecsnap::detail
