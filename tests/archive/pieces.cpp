#include "pieces.hpp"

#include "ecsnap/archive/detail/checksum.hpp"
#include "ecsnap/core/detail/bytes.hpp"

namespace ecsnap::test {
namespace {

using detail::ChunkHeader;
using detail::ChunkType;
using detail::header_size;

std::string as_text(detail::ByteSpan bytes) { return std::string(detail::text_of(bytes)); }

class Assembler {
 public:
  Assembler() : file(as_text(detail::encode_file_header())) { ledger.add_file_header(detail::encode_file_header()); }

  void add(ChunkHeader header, std::string payload) {
    detail::Cursor place(detail::bytes_of(payload));
    place.varint();
    place.varint();
    const std::uint32_t rows = header.has_rows() ? place.varint32() : 0;
    header.stored_size = static_cast<std::uint32_t>(payload.size());
    if (!header.has_rows() && header.codec == Codec::none) header.decoded_size = header.stored_size;
    payload.resize(detail::padded(payload.size()));
    header.payload_checksum = detail::checksum(detail::bytes_of(payload));
    const detail::HeaderBytes bytes = detail::encode_chunk_header(header, file.size());
    ledger.add_chunk(header, bytes, rows);
    file += as_text(bytes) + payload;
  }

  std::string file;
  detail::Ledger ledger;
};

}  // namespace

std::vector<Piece> split(std::string_view file) {
  std::vector<Piece> pieces;
  for (std::size_t offset = header_size; offset < file.size();) {
    detail::HeaderBytes bytes{};
    file.copy(reinterpret_cast<char*>(bytes.data()), header_size, offset);
    const ChunkHeader header = detail::decode_chunk_header(bytes, offset).value();
    pieces.push_back({header, std::string(file.substr(offset + header_size, header.stored_size)), offset});
    offset += header_size + detail::padded(header.stored_size);
  }
  return pieces;
}

std::string reseal(const std::vector<Piece>& pieces) {
  Assembler out;
  for (const Piece& piece : pieces) out.add(piece.header, piece.payload);
  return out.file;
}

std::string rebuild(const std::vector<Piece>& pieces) {
  Assembler out;
  for (const auto& [header, payload, offset] : pieces) {
    if (!header.spare() && header.type != ChunkType::index && header.type != ChunkType::footer)
      out.add(header, payload);
  }
  for (const Piece& piece : pieces) {
    ChunkHeader spare = piece.header;
    spare.flags |= detail::chunk_flag::spare;
    if (piece.header.stored_twice()) out.add(spare, piece.payload);
  }
  out.add({.type = ChunkType::index}, as_text(out.ledger.index()));
  out.add({.type = ChunkType::footer}, as_text(out.ledger.footer()));
  return out.file;
}

std::string with_header_byte(std::string file, std::size_t offset, char value) {
  file[offset] = value;
  detail::store(reinterpret_cast<std::byte*>(&file[24]), detail::checksum(detail::bytes_of(file).first(24)));
  return file;
}

}  // namespace ecsnap::test
