// The seam between values and files. docs/format.md says what each lane holds.
#pragma once

#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

#include "ecsnap/core/detail/buffer.hpp"
#include "ecsnap/core/manifest.hpp"

namespace ecsnap::detail {

/// Bytes that are owned, or borrowed from something that outlives the save or the load.
class Lane {
 public:
  /// Only for a lane that is in one piece.
  [[nodiscard]] ByteSpan view() const noexcept { return borrowed_.empty() ? ByteSpan(owned_) : borrowed_; }
  [[nodiscard]] std::size_t size() const noexcept { return borrowed_.size() + more_size_ + owned_.size(); }
  template <class Visit>
  void each_piece(Visit visit) const {
    visit(view());
    for (const ByteSpan piece : more_) visit(piece);
  }

  /// The bytes, to change. Borrowed ones are copied first.
  Bytes& own() {
    if (!borrowed_.empty()) copy_in();
    return owned_;
  }
  /// Like `lend`, but may leave the lane in several pieces, such as the pages of a pool.
  void lend_piece(ByteSpan bytes);
  /// Makes it one piece again.
  void join() {
    if (!more_.empty()) copy_in();
  }
  /// Appends without a copy where the lane is empty, or has borrowed just the bytes before these.
  void lend(ByteSpan bytes) {
    const bool follows = more_.empty() && !borrowed_.empty() && borrowed_.data() + borrowed_.size() == bytes.data();
    if (size() != 0 && !follows) return own().append(bytes);
    borrowed_ = {follows ? borrowed_.data() : bytes.data(), borrowed_.size() + bytes.size()};
  }
  /// Like `lend`, for 32-bit numbers in the host's byte order.
  void lend_numbers(std::span<const std::uint32_t> numbers);
  void clear() noexcept {
    borrowed_ = {};
    more_.clear();
    more_size_ = 0;
    owned_.clear();
  }
  friend void swap(Lane& one, Lane& other) noexcept {
    std::swap(one.borrowed_, other.borrowed_);
    one.more_.swap(other.more_);
    std::swap(one.more_size_, other.more_size_);
    std::swap(one.owned_, other.owned_);
  }

 private:
  void copy_in();

  ByteSpan borrowed_;
  std::vector<ByteSpan> more_;  // Borrowed too, and after `borrowed_`.
  std::size_t more_size_ = 0;
  Bytes owned_;
};

/// What a block is part of, within its world.
namespace section {
inline constexpr std::uint32_t slot_table = 0;
inline constexpr std::uint32_t live = 1;
inline constexpr std::uint32_t free = 2;
inline constexpr std::uint32_t shared = 3;
inline constexpr std::uint32_t first_pool = 4;
}  // namespace section

inline constexpr std::uint32_t most_block_rows = 65'536;
/// A writer ends a block at the first row that takes it to this size.
inline constexpr std::size_t block_bytes = std::size_t{384} << 10;

/// An attachment's rows are this many bytes each, but for the last.
inline constexpr std::size_t attachment_row_bytes = std::size_t{64} << 10;
[[nodiscard]] constexpr std::uint64_t attachment_rows(std::uint64_t size) noexcept {
  return size / attachment_row_bytes + (size % attachment_row_bytes != 0 ? 1 : 0);
}

/// Where a block belongs. The attachments count as one more world, with a section each.
struct BlockPlace {
  std::uint32_t world = 0;
  std::uint32_t section = 0;
  std::uint32_t first_row = 0;
  std::uint32_t rows = 0;
  bool operator==(const BlockPlace&) const = default;
};

/// Some rows of one section. It decodes alone.
struct Block {
  static constexpr std::size_t lane_count = 5;

  BlockPlace place;
  std::array<Lane, lane_count> lanes;
  bool hinted = false;  ///< Some keyed value has a hint, so format 1.0 cannot hold it as it is.

  Lane& owners() noexcept { return lanes[0]; }
  Lane& keys() noexcept { return lanes[1]; }
  Lane& shape() noexcept { return lanes[2]; }
  Lane& fixed() noexcept { return lanes[3]; }
  Lane& side() noexcept { return lanes[4]; }

  [[nodiscard]] std::size_t size() const noexcept;
  /// Empty, with its memory kept.
  void reset(const BlockPlace& new_place) noexcept;
};

/// What a world's blocks hold.
struct Catalog {
  std::uint32_t world = 0;
  std::uint32_t slot_count = 0;
  std::uint32_t live = 0;
  std::uint32_t free = 0;
  std::uint32_t unused = 0;     ///< How many slots at the end of the free list never held an entity.
  std::vector<PoolInfo> pools;  ///< In the order of their keys.

  /// The number of rows in any section but the shared one, whose length is not known beforehand.
  [[nodiscard]] std::uint32_t rows(std::uint32_t section_number) const noexcept;
  /// Null for the sections before the pools.
  [[nodiscard]] const PoolInfo* pool(std::uint32_t section_number) const noexcept {
    return section_number < section::first_pool ? nullptr : &pools[section_number - section::first_pool];
  }
  /// Null if the world has no such pool.
  [[nodiscard]] const PoolInfo* find(const PoolKey& key) const noexcept;
  /// Such as "component 'com.game.health.v1'", for messages.
  [[nodiscard]] std::string name(std::uint32_t section_number) const;
};

/// Such as "resource 'com.game.clock.v1'", for messages.
[[nodiscard]] std::string name_of(const PoolKey& key);
[[nodiscard]] inline std::string name_of(const PoolInfo& pool) { return name_of(pool.pool_key()); }
/// Names the world in an error, where the save has several.
[[nodiscard]] Result<void> in_world(Result<void> result, std::string_view name, std::size_t worlds);
/// The memory that it takes for each world to remember the plugins of its file.
[[nodiscard]] std::uint64_t provenance_cost(std::size_t worlds, const std::vector<PluginInfo>& plugins) noexcept;

/// Takes a snapshot in the order of the file, on the calling thread: the manifest, then each world's catalog and
/// blocks, then the attachments. Sections come whole and in order, but for shared blocks, which come before their
/// first use. Nothing is called after an error. What `begin` and `begin_world` are given lasts until `finish`.
class IBlockSink {
 public:
  virtual ~IBlockSink() = default;
  virtual Result<void> begin(const Manifest& manifest) = 0;
  virtual Result<void> begin_world(const Catalog& catalog) = 0;
  /// A source may leave out the blocks that are not wanted. Asked after the world's `begin_world`.
  [[nodiscard]] virtual bool wants(std::uint32_t /*world*/, std::uint32_t /*section*/) const { return true; }
  /// Whether `put` takes a fixed lane that is in several pieces.
  [[nodiscard]] virtual bool takes_pieces() const { return false; }
  /// May swap the block's lanes for others, so that both sides reuse memory.
  virtual Result<void> put(Block& block) = 0;
  virtual Result<void> finish() = 0;
};

/// Wants no block, so that a reader only checks the file.
class IgnoringSink : public IBlockSink {
 public:
  Result<void> begin(const Manifest& /*manifest*/) override { return {}; }
  Result<void> begin_world(const Catalog& /*catalog*/) override { return {}; }
  [[nodiscard]] bool wants(std::uint32_t /*world*/, std::uint32_t /*section*/) const override { return false; }
  Result<void> put(Block& /*block*/) override { return {}; }
  Result<void> finish() override { return {}; }
};

}  // namespace ecsnap::detail
