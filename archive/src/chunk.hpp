// The frame of a file: its header, its chunks, its index and its footer. docs/format.md gives the bytes.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "ecsnap/archive/codec.hpp"
#include "ecsnap/core/detail/buffer.hpp"
#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/error.hpp"
#include "ecsnap/core/manifest.hpp"

namespace ecsnap::detail {

inline constexpr std::uint16_t format_major = 1;
inline constexpr std::uint16_t format_minor = 1;

[[nodiscard]] constexpr Format format_of(std::uint16_t minor) noexcept {
  return minor == 0 ? Format::v1_0 : Format::v1_1;
}

/// Of the file and of each chunk.
inline constexpr std::size_t header_size = 32;
using HeaderBytes = std::array<std::byte, header_size>;

/// Of its payload.
inline constexpr std::size_t footer_size = 48;
inline constexpr std::size_t chunk_alignment = 16;
inline constexpr std::uint32_t most_decoded_bytes = std::uint32_t{4} << 20;
inline constexpr std::uint32_t most_stored_bytes = most_decoded_bytes + (std::uint32_t{64} << 10);
/// What a body may have beyond five quarters of the bytes that it decodes to.
inline constexpr std::uint32_t body_slack = 256;

[[nodiscard]] constexpr std::size_t padded(std::size_t size) noexcept {
  return (size + chunk_alignment - 1) & ~(chunk_alignment - 1);
}

/// A reader passes over `parity`, as over a type that it does not know.
enum class ChunkType : std::uint8_t { manifest = 1, catalog, block, attachment, index, footer, parity };

namespace chunk_flag {
inline constexpr std::uint16_t kept = 0x0002;  ///< On the live order, where ranks may refer to it.
inline constexpr std::uint16_t continued = 0x0100;
inline constexpr std::uint16_t spare = 0x0200;
inline constexpr std::uint16_t required = 0x0400;
inline constexpr std::uint16_t hinted = 0x1000;
inline constexpr std::uint16_t ranked = 0x2000;
/// A reader must refuse these, but for `hinted` on a block, and `ranked` on that of a pool.
inline constexpr std::uint16_t reserved = 0xF800;
}  // namespace chunk_flag

struct ChunkHeader {
  ChunkType type = ChunkType::block;
  Codec codec = Codec::none;
  std::uint16_t flags = 0;
  std::uint32_t section = 0;
  std::uint32_t stored_size = 0;
  std::uint32_t decoded_size = 0;
  std::uint64_t payload_checksum = 0;

  [[nodiscard]] bool known() const noexcept { return type >= ChunkType::manifest && type <= ChunkType::footer; }
  [[nodiscard]] bool has_rows() const noexcept { return type == ChunkType::block || type == ChunkType::attachment; }
  [[nodiscard]] bool continued() const noexcept { return (flags & chunk_flag::continued) != 0; }
  [[nodiscard]] bool spare() const noexcept { return (flags & chunk_flag::spare) != 0; }
  [[nodiscard]] bool hinted() const noexcept { return (flags & chunk_flag::hinted) != 0; }
  [[nodiscard]] bool ranked() const noexcept { return (flags & chunk_flag::ranked) != 0; }
  [[nodiscard]] bool kept() const noexcept { return (flags & chunk_flag::kept) != 0; }
  /// Whether it is of the live order, and no copy. That is stored twice once a block has ranks.
  [[nodiscard]] bool of_live_order() const noexcept;
  /// Whether a spare copy follows later in the file.
  [[nodiscard]] bool stored_twice() const noexcept;
  bool operator==(const ChunkHeader&) const = default;
};

/// Whether a header's checksum is right for this offset.
[[nodiscard]] bool sealed(ByteSpan bytes, std::uint64_t offset) noexcept;

[[nodiscard]] HeaderBytes encode_file_header(Format format = default_format);
/// Gives the minor version. `bytes` is as much of the header as there is.
[[nodiscard]] Result<std::uint16_t> decode_file_header(ByteSpan bytes);
/// For a file header that is damaged: the format whose header it most likely was.
[[nodiscard]] Format likeliest_format(const HeaderBytes& bytes);
/// For a file header that is damaged: whether what is left of it is that of a format that this build cannot read.
[[nodiscard]] bool was_of_later_format(const HeaderBytes& bytes);

[[nodiscard]] HeaderBytes encode_chunk_header(const ChunkHeader& header, std::uint64_t offset) noexcept;
[[nodiscard]] Result<ChunkHeader> decode_chunk_header(const HeaderBytes& bytes, std::uint64_t offset);

/// Empty unless this is the payload of a footer that was written at `offset`.
[[nodiscard]] std::optional<std::uint64_t> index_offset_in(ByteSpan footer, std::uint64_t offset) noexcept;

/// Looks up records in an index, which it borrows.
class IndexCursor {
 public:
  explicit IndexCursor(ByteSpan index) noexcept : in_(index) {}
  /// Empty unless a record of this type and section starts there. Offsets must rise from call to call.
  [[nodiscard]] std::optional<std::uint32_t> rows_at(std::uint64_t offset, const ChunkHeader& header) noexcept;

 private:
  Cursor in_;
  ChunkType type_{};
  std::uint32_t section_ = 0;
  std::uint32_t rows_ = 0;
  std::uint64_t offset_ = 0;
};

/// What the index and the footer say, built from the chunks in order. The writer stores it; the reader compares it.
class Ledger {
 public:
  /// Starts afresh.
  void add_file_header(const HeaderBytes& bytes);
  void add_chunk(const ChunkHeader& header, const HeaderBytes& bytes, std::uint32_t rows);

  /// Where the next chunk starts.
  [[nodiscard]] std::uint64_t offset() const noexcept { return offset_; }
  [[nodiscard]] ByteSpan index() const noexcept { return index_; }
  [[nodiscard]] std::array<std::uint8_t, 16> content_id() const noexcept;
  [[nodiscard]] Bytes footer() const;

 private:
  std::uint64_t offset_ = 0;
  std::uint64_t last_entry_ = 0;
  std::uint64_t index_offset_ = 0;
  bool in_record_ = false;
  Bytes index_;
  Bytes headers_;
};

}  // namespace ecsnap::detail
