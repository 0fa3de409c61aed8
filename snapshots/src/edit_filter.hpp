#pragma once

#include <map>
#include <tuple>

#include "ecsnap/core/detail/block_source.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"
#include "ecsnap/snapshots/stored_pool.hpp"

namespace ecsnap::detail {

/// The rows that an editor has replaced.
struct Edits {
  struct Place {
    std::uint32_t world;
    std::uint32_t section;
    std::uint32_t row;
    auto operator<=>(const Place&) const = default;
  };

  std::map<Place, StoredValue> rows;
  /// The shared objects of each world in which a pointer has changed.
  std::map<std::uint32_t, IndexedPool> repointed_worlds;
};

/// Gives a save with its edits. Only the blocks that hold an edited row are written anew. A changed pointer may lead to
/// an object that lies later in the file, so in its world all shared objects come before the pools.
class EditFilter final : public BlockFilter {
 public:
  /// Borrows the edits.
  EditFilter(IBlockSource& source, const Edits& edits) noexcept : BlockFilter(source), edits_(edits) {}

 private:
  Result<void> begin_world(const Catalog& catalog) override;
  Result<void> put(Block& block) override;
  Result<void> send_shared_objects(const IndexedPool& objects);
  Result<void> send_edited(Block& block);

  const Edits& edits_;
  const Catalog* catalog_ = nullptr;
  bool objects_sent_ = false;
};

}  // namespace ecsnap::detail
