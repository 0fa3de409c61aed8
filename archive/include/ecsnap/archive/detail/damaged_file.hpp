// What is left of a damaged file.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "ecsnap/core/detail/block.hpp"
#include "ecsnap/core/detail/budget.hpp"

namespace ecsnap::detail {

/// False for data that breaks a rule of the format. Any other error, such as a limit or a later format, stays one:
/// leaving that data out would lose what another call can read.
[[nodiscard]] Result<bool> usable(const Result<void>& outcome);

/// For a message: how many further snapshots a file holds, where, and how to get at them.
[[nodiscard]] std::string describe_snapshots_at(std::span<const std::uint64_t> offsets);

class LiveOrder;
class Unpacker;

/// The records of a file whose checksums are all right. Nothing says yet that they fit together.
class DamagedFile {
 public:
  struct Record {
    BlockPlace place;
    std::uint64_t offset = 0;
  };

  /// Borrows both.
  DamagedFile(ByteSpan file, Budget& budget);
  DamagedFile(const DamagedFile&) = delete;
  DamagedFile& operator=(const DamagedFile&) = delete;
  ~DamagedFile();

  /// Fills the members below. Fails if no chunk is whole, or if the file needs a newer reader.
  [[nodiscard]] Result<void> find();
  /// Those of one section by first row. Where several have the same, the one to trust most comes first.
  [[nodiscard]] std::span<const Record> blocks_of(std::uint32_t world, std::uint32_t section_number) const;
  [[nodiscard]] Result<void> read(const Record& record, Block& block);
  /// The error for a snapshot of which nothing can be recovered. It names any that follow.
  [[nodiscard]] tl::unexpected<Error> nothing_left(std::string_view reason) const;

  Format format = default_format;  ///< A guess, where both the file header and the footer are damaged.
  std::optional<Manifest> manifest;
  std::map<std::uint32_t, Catalog> catalogs;
  std::vector<Record> blocks;       ///< By world, section and first row.
  std::vector<Record> attachments;  ///< By section and first row.
  bool mixed = false;               ///< Whole chunks contradict each other, so they are not all of one save.
  /// As in `SalvageResult`.
  std::uint64_t trailing_bytes = 0;
  std::vector<std::uint64_t> trailing_snapshots;

 private:
  /// A table is the side lane.
  Result<void> join(std::uint64_t offset, Block& block);
  Result<void> read_table(std::uint64_t offset, bool is_manifest, std::uint32_t world);
  Result<void> read_live_order(std::uint32_t world);

  ByteSpan file_;
  Budget& budget_;
  std::unique_ptr<Unpacker> unpacker_;
  std::unique_ptr<LiveOrder> order_;
  std::optional<std::uint32_t> ordered_world_;
  Bytes body_;
};

}  // namespace ecsnap::detail
