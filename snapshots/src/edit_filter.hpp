#pragma once

#include <deque>
#include <map>
#include <set>

#include "ecsnap/core/detail/block_source.hpp"
#include "ecsnap/core/entity_table.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"
#include "ecsnap/snapshots/stored_pool.hpp"

namespace ecsnap::detail {

/// One pool of an editor. A resource's row has the owner 0.
struct EditedPool {
  /// Gives an owner's value, with the edits.
  [[nodiscard]] std::optional<ValueView> find(std::uint32_t owner) const;
  /// Says whether an owner's stored row is still in its place.
  [[nodiscard]] bool keeps_row(std::uint32_t owner) const;
  /// Replaces a row, or adds it as the last.
  void put(std::uint32_t owner, StoredValue value);
  void remove(std::uint32_t owner);

  PoolInfo info;  ///< As it was stored.
  IndexedPool stored;
  std::map<std::uint32_t, StoredValue> values;  ///< Of the rows that were replaced or added.
  std::set<std::uint32_t> removed;              ///< Stored rows.
  std::vector<std::uint32_t> added;
};

struct EditedWorld {
  std::shared_ptr<const EntityTable> stored_entities;
  /// Those, or `changed_entities`.
  std::shared_ptr<const EntityTable> entities;
  std::shared_ptr<EntityTable> changed_entities;
  std::vector<std::uint32_t> created;
  /// Those that have been read. A key borrows from its pool.
  std::map<PoolKey, std::unique_ptr<EditedPool>> pools;
  /// The shared objects, once a pointer has changed.
  std::optional<IndexedPool> repointed;
};

/// By the number of the world.
using Edits = std::map<std::uint32_t, EditedWorld>;

/// Gives a save with its edits. Only the blocks that hold an edited row are written anew. A changed pointer may lead to
/// an object that lies later in the file, so in its world all shared objects come before the pools.
class EditFilter final : public BlockFilter {
 public:
  /// Borrows the edits.
  EditFilter(IBlockSource& source, const Edits& edits) noexcept : BlockFilter(source), edits_(edits) {}

 private:
  Result<void> begin(const Manifest& manifest) override;
  Result<void> begin_world(const Catalog& catalog) override;
  [[nodiscard]] bool wants(std::uint32_t /*world*/, std::uint32_t /*section*/) const override { return true; }
  Result<void> put(Block& block) override;
  Result<void> finish() override;

  void edit_catalog(Catalog& catalog) const;
  Result<void> send_entities(Catalog& catalog);
  Result<void> send_shared_objects(const IndexedPool& objects);
  Result<void> end_pools_before(std::size_t end);
  Result<void> send_edited(Block& block, const EditedPool& pool);
  Result<void> send_added(const EditedPool& pool);
  Result<void> send_rows(Block& block);

  const Edits& edits_;
  // The sink may borrow from these until it is finished.
  Manifest manifest_;
  std::deque<Catalog> catalogs_;
  std::deque<EntityTable> tables_;
  // Of the world whose blocks are coming, if it has edits.
  const EditedWorld* world_ = nullptr;
  const Catalog* stored_ = nullptr;
  std::size_t pool_ = 0;  // In the new catalog, the first that has not ended.
  std::uint32_t rows_sent_ = 0;
  bool objects_sent_ = false;
};

}  // namespace ecsnap::detail
