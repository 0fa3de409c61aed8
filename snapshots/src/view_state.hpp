#pragma once

#include <list>
#include <mutex>

#include "checked_block.hpp"
#include "ecsnap/saves/detail/public_call.hpp"
#include "ecsnap/snapshots/snapshot_view.hpp"

namespace ecsnap::detail {

/// What the copies of one `SnapshotView` share: the store, and the blocks that were read last. Any thread may call it.
/// Blocks are read outside the lock, so two threads may read the same block at once; each then has its own.
class ViewState {
 public:
  using Held = std::shared_ptr<const CheckedBlock>;

  ViewState(std::shared_ptr<const IBlockStore> store, std::filesystem::path path, const ViewOptions& options);

  [[nodiscard]] const IBlockStore& store() const noexcept { return *store_; }
  [[nodiscard]] const Limits& limits() const noexcept { return options_.limits; }
  [[nodiscard]] const Catalog& catalog(std::uint32_t world) const noexcept { return store_->catalogs()[world]; }

  /// The positions in the store of a section's blocks, in the order of their rows.
  [[nodiscard]] std::span<const std::size_t> blocks_of(std::uint32_t world, std::uint32_t section) const noexcept {
    return sections_[world][section];
  }
  /// The position in the store of the block that holds a row, if the section has that row.
  [[nodiscard]] std::optional<std::size_t> block_with_row(std::uint32_t world, std::uint32_t section,
                                                          std::uint32_t row) const noexcept;

  /// Reads a block, unless the cache has it.
  [[nodiscard]] Result<Held> block(std::size_t position, Lanes lanes) const;
  /// False if the block has been read, and its owners all lay to one side of this one.
  [[nodiscard]] bool may_have_owner(std::size_t position, std::uint32_t owner) const;
  [[nodiscard]] Result<std::shared_ptr<const EntityTable>> entities(std::uint32_t world) const;

  /// Puts the names of the world and the section before an error.
  [[nodiscard]] tl::unexpected<Error> failure_in(std::uint32_t world, std::uint32_t section, const Error& error) const;
  /// Runs the body of a public call.
  template <class Body>
  [[nodiscard]] auto call(Body body) const noexcept {
    return public_call(path_, body);
  }

 private:
  struct Entry {
    Held held;
    std::list<std::size_t>::iterator use;  // Only while it is held.
    std::optional<OwnerRange> range;       // Once it has been read.
  };

  void keep(std::size_t position, const Held& held) const;
  void drop(std::size_t position) const noexcept;
  Result<std::shared_ptr<const EntityTable>> read_entities(std::uint32_t world) const;

  std::shared_ptr<const IBlockStore> store_;
  std::filesystem::path path_;
  ViewOptions options_;
  std::vector<std::vector<std::vector<std::size_t>>> sections_;  // The attachments count as one more world.

  mutable std::mutex cache_mutex_;
  mutable std::vector<Entry> entries_;
  mutable std::list<std::size_t> uses_;  // The most recent is first.
  mutable std::size_t cached_bytes_ = 0;

  mutable std::mutex tables_mutex_;
  mutable std::vector<std::weak_ptr<const EntityTable>> tables_;
  mutable std::shared_ptr<const EntityTable> last_table_;  // So that reading pool after pool builds it once.
};

/// All the rows of a section.
struct PoolIndex {
  std::vector<BatchView> batches;
  std::vector<std::size_t> first_rows;  ///< Of each batch.
  std::size_t rows = 0;
  Buffer<std::uint32_t> owners;
  /// Each owner's row, or `no_row`. Where the owners are too few for that, `sorted_rows` has the rows by their owners.
  std::vector<std::uint32_t> row_by_owner;
  std::vector<std::uint32_t> sorted_rows;

  static constexpr std::uint32_t no_row = UINT32_MAX;
};

/// Reads a pool or the shared objects, within the limits of one call.
[[nodiscard]] Result<IndexedPool> read_section(const ViewState& state, std::uint32_t world, std::uint32_t section);

/// The error for a reference to an entity that is not alive. `living` is the entity in its slot, or null.
[[nodiscard]] Error no_such_entity(Entity wanted, Entity living);

struct ViewAccess {
  static Result<SnapshotView> open(const LoadSource& source, const ViewOptions& options, FileUse use) noexcept;
  using State = std::shared_ptr<const ViewState>;

  static SnapshotView view(State state) noexcept { return SnapshotView(std::move(state)); }
  static WorldView world(State state, std::uint32_t world) noexcept { return {std::move(state), world}; }
  static StoredPool pool(State state, std::uint32_t world, std::uint32_t section) noexcept {
    return {std::move(state), world, section};
  }
  static BatchView batch(ViewState::Held block) noexcept { return BatchView(std::move(block)); }
  static IndexedPool indexed(std::shared_ptr<const PoolIndex> index) noexcept { return IndexedPool(std::move(index)); }

  static const ViewState& state(const SnapshotView& view) noexcept { return *view.state_; }
  static const CheckedBlock& block(const BatchView& batch) noexcept { return *batch.block_; }
};

}  // namespace ecsnap::detail
