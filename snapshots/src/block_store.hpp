// The blocks of one save, to be read in any order and from any thread. They are checked as far as the file's frame
// goes.
#pragma once

#include <memory>
#include <optional>

#include "ecsnap/archive/detail/directory.hpp"
#include "ecsnap/core/detail/block_source.hpp"
#include "ecsnap/snapshots/location.hpp"

namespace ecsnap::detail {

class IBlockStore {
 public:
  virtual ~IBlockStore() = default;

  [[nodiscard]] virtual const Manifest& manifest() const noexcept = 0;
  [[nodiscard]] virtual std::span<const Catalog> catalogs() const noexcept = 0;
  /// In the order of the file.
  [[nodiscard]] virtual std::span<const BlockPlace> places() const noexcept = 0;
  /// Reads the block at a position of `places()`. What its lanes borrow lasts as long as the store.
  [[nodiscard]] virtual Result<void> read(std::size_t position, Lanes lanes, Block& block) const = 0;

  /// Null for a `Snapshot`, which is no file.
  [[nodiscard]] virtual const SnapshotInfo* info() const noexcept { return nullptr; }
  /// As those of `IBlockSource`.
  [[nodiscard]] virtual std::string file() const = 0;
  [[nodiscard]] virtual CaptureNotes notes() const noexcept { return {}; }
};

/// What the caller will do with a file. One to `replace` is copied and closed, where an open file would be in the way.
enum class FileUse : std::uint8_t { read, map, replace };

/// Opens what `SnapshotView::open` takes, and charges the budget for the whole save.
[[nodiscard]] Result<std::unique_ptr<IBlockStore>> open_store(const LoadSource& source, FileUse use, Budget& budget);
[[nodiscard]] Result<std::unique_ptr<IBlockStore>> open_store(std::shared_ptr<ISnapshotBackend> backend,
                                                              Budget& budget);

}  // namespace ecsnap::detail
