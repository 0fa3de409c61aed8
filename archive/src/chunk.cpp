#include "chunk.hpp"

#include <algorithm>

#include "ecsnap/archive/detail/checksum.hpp"
#include "ecsnap/archive/detail/signatures.hpp"
#include "ecsnap/core/detail/block.hpp"
#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap {

std::string_view to_string(Codec codec) noexcept {
  constexpr std::string_view names[] = {"none", "lz4", "zstd"};
  return codec <= Codec::zstd ? names[static_cast<std::size_t>(codec)] : "unknown";
}

namespace detail {
namespace {

constexpr std::string_view magic = snapshot_signature.bytes;
constexpr std::size_t checked_size = header_size - 8;

// The offset is the seed, so a header is valid only where it was written.
void seal(HeaderBytes& bytes, std::uint64_t offset) noexcept {
  store(&bytes[checked_size], checksum(ByteSpan(bytes).first(checked_size), offset));
}

}  // namespace

bool ChunkHeader::stored_twice() const noexcept {
  const bool slots = type == ChunkType::block && section == section::slot_table;
  return !spare() && (slots || type == ChunkType::manifest || type == ChunkType::catalog);
}

bool ChunkHeader::of_live_order() const noexcept {
  return type == ChunkType::block && section == section::live && !spare();
}

bool sealed(ByteSpan bytes, std::uint64_t offset) noexcept {
  return load<std::uint64_t>(&bytes[checked_size]) == checksum(bytes.first(checked_size), offset);
}

HeaderBytes encode_file_header(Format format) {
  HeaderBytes bytes{};
  std::ranges::copy(bytes_of(magic), bytes.begin());
  store(&bytes[8], format_major);
  store<std::uint16_t>(&bytes[10], format == Format::v1_0 ? 0 : format_minor);
  seal(bytes, 0);
  return bytes;
}

Result<std::uint16_t> decode_file_header(ByteSpan bytes) {
  ECSNAP_TRY(check_signature(text_of(bytes), snapshot_signature));
  if (bytes.size() < header_size) {
    return fail(ErrorCode::truncated, "it is cut off at offset ", bytes.size(), ", inside the file header");
  }
  if (!sealed(bytes, 0)) return fail(ErrorCode::corrupt, "the file header at offset 0 fails its checksum");
  const auto major = load<std::uint16_t>(&bytes[8]);
  const auto minor = load<std::uint16_t>(&bytes[10]);
  if (major == 0) return fail(ErrorCode::corrupt, "the file header has format version 0");
  if (major > format_major || load<std::uint16_t>(&bytes[12]) != 0) {
    return fail(ErrorCode::newer, "it needs a newer ecsnap: it has format version ", major, ".", minor,
                major > format_major ? "" : " with a required feature", ", and this build reads ", format_major, ".",
                format_minor);
  }
  return minor;
}

// The two differ in their minor version and their checksum, so most of those bytes have to be lost to hide which it
// was.
Format likeliest_format(const HeaderBytes& bytes) {
  const auto likeness = [&](Format format) {
    const HeaderBytes whole = encode_file_header(format);
    std::size_t equal = 0;
    for (std::size_t i = 0; i < header_size; ++i) equal += bytes[i] == whole[i] ? 1 : 0;
    return equal;
  };
  return likeness(Format::v1_0) >= likeness(Format::v1_1) ? Format::v1_0 : Format::v1_1;
}

// The checksum of this format's header shows that the version is what was damaged, and so do bytes after the version
// that are no longer zeros.
bool was_of_later_format(const HeaderBytes& bytes) {
  const HeaderBytes own = encode_file_header(likeliest_format(bytes));
  const auto major = load<std::uint16_t>(&bytes[8]);
  const bool later = major > format_major || load<std::uint16_t>(&bytes[12]) != 0;
  const auto changed =
      std::count_if(&bytes[14], &bytes[checked_size], [](std::byte one) { return one != std::byte{0}; });
  return later && changed <= 1 && !std::equal(bytes.begin() + checked_size, bytes.end(), own.begin() + checked_size);
}

HeaderBytes encode_chunk_header(const ChunkHeader& header, std::uint64_t offset) noexcept {
  HeaderBytes bytes{};
  store(bytes.data(), header.type);
  store(&bytes[1], header.codec);
  store(&bytes[2], header.flags);
  store(&bytes[4], header.section);
  store(&bytes[8], header.stored_size);
  store(&bytes[12], header.decoded_size);
  store(&bytes[16], header.payload_checksum);
  seal(bytes, offset);
  return bytes;
}

Result<ChunkHeader> decode_chunk_header(const HeaderBytes& bytes, std::uint64_t offset) {
  if (!sealed(bytes, offset)) {
    return fail(ErrorCode::corrupt, "the chunk header at offset ", offset, " fails its checksum");
  }
  Cursor in(bytes);
  const ChunkHeader header{in.get<ChunkType>(),     in.get<Codec>(),         in.get<std::uint16_t>(),
                           in.get<std::uint32_t>(), in.get<std::uint32_t>(), in.get<std::uint32_t>(),
                           in.get<std::uint64_t>()};
  const auto newer = [&](std::string_view what, unsigned value) {
    return fail(ErrorCode::newer, "it needs a newer ecsnap: the chunk at offset ", offset, " has ", what, " ", value);
  };
  const unsigned of_block = chunk_flag::hinted | (header.section >= section::first_pool ? chunk_flag::ranked : 0);
  const unsigned understood = header.type == ChunkType::block ? of_block : 0;
  if ((header.flags & chunk_flag::reserved & ~understood) != 0) return newer("the flags", header.flags);
  if (header.known() && header.codec > Codec::zstd) return newer("codec", static_cast<unsigned>(header.codec));
  if (!header.known() && (header.flags & chunk_flag::required) != 0) {
    return newer("the required type", static_cast<unsigned>(header.type));
  }
  if (header.stored_size > most_stored_bytes || header.decoded_size > most_decoded_bytes) {
    return fail(ErrorCode::corrupt, "the chunk at offset ", offset, " is larger than a chunk can be");
  }
  return header;
}

std::optional<std::uint64_t> index_offset_in(ByteSpan footer, std::uint64_t offset) noexcept {
  if (footer.size() != footer_size || load<std::uint64_t>(&footer[16]) != offset + header_size + footer_size) return {};
  const auto index = load<std::uint64_t>(footer.data());
  return index < offset ? std::optional(index) : std::nullopt;
}

std::optional<std::uint32_t> IndexCursor::rows_at(std::uint64_t offset, const ChunkHeader& header) noexcept {
  while (offset_ < offset && in_.left() != 0) {
    type_ = in_.get<ChunkType>();
    section_ = in_.varint32();
    rows_ = in_.varint32();
    offset_ += in_.varint() * chunk_alignment;
  }
  if (!in_.ok() || offset_ != offset || type_ != header.type || section_ != header.section) return {};
  return rows_;
}

void Ledger::add_file_header(const HeaderBytes& bytes) {
  headers_.assign(bytes);
  index_.clear();
  offset_ = header_size;
  last_entry_ = index_offset_ = 0;
  in_record_ = false;
}

void Ledger::add_chunk(const ChunkHeader& header, const HeaderBytes& bytes, std::uint32_t rows) {
  if (!in_record_ && header.type == ChunkType::index) {
    index_offset_ = offset_;
  } else if (!in_record_ && !header.spare()) {
    put(index_, header.type);
    put_varint(index_, header.section);
    put_varint(index_, rows);
    put_varint(index_, (offset_ - std::exchange(last_entry_, offset_)) / chunk_alignment);
  }
  in_record_ = header.continued();
  headers_.append(bytes);
  offset_ += header_size + padded(header.stored_size);
}

std::array<std::uint8_t, 16> Ledger::content_id() const noexcept { return wide_checksum(headers_); }

Bytes Ledger::footer() const {
  Bytes out;
  out.reserve(footer_size);
  put(out, index_offset_);
  put<std::uint64_t>(out, headers_.size() / header_size - 1);
  put<std::uint64_t>(out, offset_ + header_size + footer_size);
  const auto id = content_id();
  out.append(std::as_bytes(std::span(id)));
  out.append(bytes_of(magic));
  return out;
}

}  // namespace detail
}  // namespace ecsnap
