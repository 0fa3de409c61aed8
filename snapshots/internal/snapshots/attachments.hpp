// Attachments to blocks and back.
#pragma once

#include <map>

#include "ecsnap/archive/threads.hpp"
#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/snapshots/location.hpp"
#include "snapshots/snapshot_data.hpp"

namespace ecsnap::detail {

/// The attachments of one file, in the order of their names. It borrows them.
class Attachments {
 public:
  /// Takes a range whose items have a `name` and `bytes`. It fails if two of them have one name.
  template <class Range>
  [[nodiscard]] Result<void> assign(const Range& given) {
    all.clear();
    for (const auto& one : given)
      if (!all.emplace(one.name, one.bytes).second) return named_twice(one.name);
    return {};
  }
  [[nodiscard]] Result<void> list_in(Manifest& manifest, Budget& budget) const;
  /// Gives the sink their blocks, which come after those of this many worlds.
  [[nodiscard]] Result<void> send_blocks(IBlockSink& sink, std::size_t worlds) const;

  std::map<std::string_view, ByteSpan> all;

 private:
  [[nodiscard]] static Result<void> named_twice(std::string_view name);
};

/// A snapshot with more metadata and attachments, which replace its own of the same names. It borrows all three.
class AmendedSource final : public IBlockSource {
 public:
  /// Each `send` charges the budget for the attachments that are added.
  AmendedSource(const SnapshotData& data, const Metadata& metadata, const Attachments& added, Budget& budget) noexcept
      : data_(data), metadata_(metadata), added_(added), budget_(budget) {}

  Result<void> send(IBlockSink& sink) override;

 private:
  const SnapshotData& data_;
  const Metadata& metadata_;
  const Attachments& added_;
  Budget& budget_;
};

/// Gives the sink the blocks of one attachment, in a save of this many worlds.
[[nodiscard]] Result<void> send_attachment(ByteSpan bytes, std::size_t worlds, std::uint32_t number, IBlockSink& sink);

/// The bytes of one block of an attachment. It fails unless the block has just the bytes of its rows.
[[nodiscard]] Result<ByteSpan> attachment_part(const AttachmentInfo& info, Block& block);

/// Reads one attachment, and by the index no other block. It fails with `not_found` if there is no such attachment.
[[nodiscard]] Result<std::vector<std::byte>> read_source_attachment(const LoadSource& source, std::string_view name,
                                                                    Budget& budget, const Threads& threads);

}  // namespace ecsnap::detail
