// A script is a preamble, and then chunks with `chunk_mark` before each:
//
//     preamble  u8 choice, u8 actions, u16 place, u8 bits
//     chunk     u8 type, u8 codec, u8 high flags, u8 section, u16 decoded size, payload
//
// With the codec `in_lanes`, the payload is the place and then the lanes, each after a `lane_mark`.
#include "script.hpp"

#include <vector>

#include "chunk.hpp"
#include "compression.hpp"
#include "ecsnap/archive/detail/checksum.hpp"
#include "lanes.hpp"
#include "parity.hpp"

namespace ecsnap::fuzz {
namespace {

using namespace detail;

constexpr std::string_view chunk_mark = "\xF5\xC1\xF7";
constexpr std::string_view lane_mark = "\xF6\xC0\xF8";
constexpr std::uint8_t in_lanes = 0x4C;

enum Action : std::uint8_t { own_ending = 1, edit_header = 2, flip = 4, cut = 8, zero = 16, parity = 32 };

std::vector<std::string_view> parts_between(std::string_view text, std::string_view mark) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(std::min(end + mark.size(), text.size())))
    parts.push_back(text.substr(0, end = text.find(mark)));
  return parts;
}

class Sealer {
 public:
  explicit Sealer(const HeaderBytes& header) {
    file.append(header);
    ledger_.add_file_header(header);
  }

  void add_scripted(std::string_view text) {
    Cursor in(bytes_of(text));
    ChunkHeader header{in.get<ChunkType>(),
                       in.get<Codec>(),
                       static_cast<std::uint16_t>(in.get<std::uint8_t>() << 8),
                       in.get<std::uint8_t>(),
                       0,
                       in.get<std::uint16_t>()};
    Bytes payload;
    if (header.codec != Codec{in_lanes}) {
      payload.append(in.take(in.left()));
      if (!header.has_rows() && header.codec == Codec::none)
        header.decoded_size = static_cast<std::uint32_t>(payload.size());
    } else {
      std::vector<std::string_view> lanes = parts_between(text_of(in.take(in.left())), lane_mark);
      lanes.resize(1 + Block::lane_count);
      header = {header.type, Codec::none, header.flags, header.section};
      payload.append(bytes_of(lanes[0]));
      for (const std::string_view lane : std::span(lanes).subspan(1)) {
        put_varint(payload, lane.size());
        payload.extend_zeroed(lane.empty() ? 0 : 1);
        payload.append(bytes_of(lane));
        header.decoded_size += static_cast<std::uint32_t>(lane.size());
      }
    }
    if (header.of_live_order()) header.flags |= chunk_flag::kept;
    add(header, payload);
    if (header.ranked()) spares_.insert(spares_.end(), live_order_.begin(), live_order_.end());
    if (header.ranked() || header.stored_twice()) live_order_.clear();
    if (header.stored_twice() || header.of_live_order())
      (header.stored_twice() ? spares_ : live_order_).emplace_back(header, std::move(payload)).first.flags |=
          chunk_flag::spare;
  }

  void add_ending(bool with_parity) {
    for (const auto& [header, payload] : spares_) add(header, payload);
    if (with_parity) add_parity();
    add_table(ChunkType::index, ledger_.index());
    add_table(ChunkType::footer, ledger_.footer());
  }

  Bytes file;

 private:
  // The index is added to a copy first, since the stripe covers it.
  void add_parity() {
    Bytes stripe;
    stripe.extend_zeroed(smallest_stripe);
    Sealer ahead = *this;
    ahead.add_table(ChunkType::parity, stripe);
    ahead.add_table(ChunkType::index, ahead.ledger_.index());
    std::fill_n(&ahead.file[file.size()], header_size, std::byte{});
    ParitySum sum;
    sum.add(0, ahead.file);
    add_table(ChunkType::parity, sum.fold(smallest_stripe, file.size() + header_size));
  }

  void add_table(ChunkType type, ByteSpan table) {
    add({.type = type, .decoded_size = static_cast<std::uint32_t>(table.size())}, table);
  }

  void add(ChunkHeader header, ByteSpan payload) {
    Cursor place(payload);
    place.varint();
    place.varint();
    const std::size_t offset = file.size();
    file.extend(header_size);
    file.append(payload);
    file.extend_zeroed(padded(payload.size()) - payload.size());
    header.stored_size = static_cast<std::uint32_t>(payload.size());
    header.payload_checksum = checksum(ByteSpan(file).subspan(offset + header_size));
    const HeaderBytes bytes = encode_chunk_header(header, offset);
    std::ranges::copy(bytes, &file[offset]);
    ledger_.add_chunk(header, bytes, header.has_rows() ? place.varint32() : 0);
  }

  Ledger ledger_;
  std::vector<std::pair<ChunkHeader, Bytes>> spares_;
  std::vector<std::pair<ChunkHeader, Bytes>> live_order_;  // It joins the spares once a block has ranks.
};

std::string lanes_of(const ChunkHeader& header, ByteSpan payload) {
  Cursor in(payload);
  for (int i = 0; i < 3; ++i) in.varint();
  std::string text(text_of(payload.first(payload.size() - in.left())));
  Block block;
  if (!LaneCoder().decode(in, header.decoded_size, block)) std::abort();
  for (const Lane& lane : block.lanes) text.append(lane_mark).append(text_of(lane.view()));
  return text;
}

}  // namespace

Script::Script(std::string_view input) {
  const std::vector<std::string_view> parts = parts_between(input, chunk_mark);
  Cursor preamble(bytes_of(parts[0]));
  choice = preamble.get<std::uint8_t>();
  const auto actions = preamble.get<std::uint8_t>();
  const auto place = preamble.get<std::uint16_t>();
  const auto bits = preamble.get<std::byte>();

  HeaderBytes header = encode_file_header();
  if ((actions & edit_header) != 0) {
    header[place % 24] ^= bits;
    store(&header[24], checksum(ByteSpan(header).first(24)));
  }
  Sealer sealer(header);
  for (const std::string_view chunk : std::span(parts).subspan(1)) sealer.add_scripted(chunk);
  if ((actions & own_ending) == 0) sealer.add_ending((actions & parity) != 0);

  const std::size_t at = place % sealer.file.size();
  if ((actions & flip) != 0) sealer.file[at] ^= bits;
  if ((actions & zero) != 0)
    std::fill_n(&sealer.file[at], std::min(sealer.file.size() - at, static_cast<std::size_t>(bits) * 4), std::byte{});
  if ((actions & cut) != 0) sealer.file.resize(at);
  damaged = (actions & (flip | zero | cut)) != 0;
  file = text_of(sealer.file);
}

std::string script_of(std::string_view file, std::uint8_t choice, bool as_stored) {
  std::string script{static_cast<char>(choice), 0, 0, 0, 0};
  for (std::size_t offset = header_size; offset < file.size();) {
    HeaderBytes bytes{};
    std::ranges::copy(bytes_of(file.substr(offset, header_size)), bytes.begin());
    const ChunkHeader header = decode_chunk_header(bytes, offset).value();
    const std::string_view payload = file.substr(offset + header_size, header.stored_size);
    offset += header_size + padded(header.stored_size);
    if (header.spare() || header.type >= ChunkType::index) continue;
    const bool lanes = !as_stored && header.has_rows() && header.codec == Codec::none;
    Bytes head;
    put(head, header.type);
    put(head, lanes ? Codec{in_lanes} : header.codec);
    put(head, static_cast<std::uint8_t>(header.flags >> 8));
    put(head, static_cast<std::uint8_t>(header.section));
    put(head, static_cast<std::uint16_t>(header.decoded_size));
    script.append(chunk_mark).append(text_of(head));
    if (lanes) {
      script += lanes_of(header, bytes_of(payload));
    } else if (Bytes body; header.has_rows() && header.codec != Codec::none && choice % 2 == 0) {
      // Filters without the compression, which a mutation would rarely get through.
      Cursor in(bytes_of(payload));
      for (int i = 0; i < 3; ++i) in.varint();
      script[script.size() - head.size() + 1] = 0;
      script += payload.substr(0, payload.size() - in.left());
      if (!Decompressor().decompress(header.codec, in.take(in.left()), most_stored_bytes, body)) std::abort();
      script += text_of(body);
    } else {
      script += payload;
    }
  }
  return script;
}

}  // namespace ecsnap::fuzz
