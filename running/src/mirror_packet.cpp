#include "mirror_packet.hpp"

#include "ecsnap/archive/detail/checksum.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::uint8_t packet_magic = 0x8A;
constexpr std::uint8_t packet_version = 1;

}  // namespace

std::uint32_t fingerprint_of(const Schema& schema, std::uint32_t version) {
  Bytes all;
  put_varint(all, version);
  for (const Schema::Node& node : schema.nodes()) {
    put(all, static_cast<std::uint8_t>(node.kind));
    put_varint(all, node.count);
    put_varint(all, node.members.size());
    for (const Schema::Member& member : node.members) {
      put_text(all, member.name);
      put_varint(all, member.node);
    }
    put_varint(all, node.enumerators.size());
    for (const Schema::Enumerator& one : node.enumerators) {
      put_text(all, one.name);
      put_varint(all, one.value);
    }
  }
  return static_cast<std::uint32_t>(checksum(all));
}

std::size_t varint_size(std::uint64_t number) noexcept {
  return (static_cast<std::size_t>(std::bit_width(number | 1)) + 6) / 7;
}

void put_packet_head(const PacketHead& head, Bytes& out) {
  put(out, packet_magic);
  put(out, packet_version);
  put(out, head.stream);
  put_varint(out, head.number);
  put_varint(out, head.number - head.acknowledged);
  put_varint(out, zigzag(head.tick));
}

void put_declaration(const PoolDeclaration& pool, Bytes& out) {
  put_varint(out, 2 * std::uint64_t{pool.number} + (pool.resource ? 1 : 0));
  put_text(out, pool.id);
  put_text(out, pool.instance);
  put(out, pool.fingerprint);
}

void seal_packet(Bytes& out) { put(out, static_cast<std::uint32_t>(checksum(out))); }

tl::unexpected<Error> malformed_packet() { return fail(ErrorCode::corrupt, "the packet is malformed"); }

Result<OpenedPacket> open_packet(ByteSpan packet, Budget& budget) {
  if (packet.size() < 2 + packet_checksum_bytes || load<std::uint8_t>(packet.data()) != packet_magic)
    return fail(ErrorCode::foreign, "the bytes are no packet of a MirrorSource");
  const ByteSpan sealed = packet.first(packet.size() - packet_checksum_bytes);
  if (load<std::uint32_t>(&packet[sealed.size()]) != static_cast<std::uint32_t>(checksum(sealed)))
    return fail(ErrorCode::corrupt, "the packet fails its checksum, so it is damaged or cut off");
  Cursor in(sealed.subspan(1));
  if (const auto version = in.get<std::uint8_t>(); version != packet_version)
    return fail(ErrorCode::newer, "it needs a newer ecsnap: the packet has version ", int{version});
  ECSNAP_TRY(budget.charge(Cost::decoded_bytes, packet.size()));

  OpenedPacket opened;
  PacketHead& head = opened.head;
  head.stream = in.get<std::uint32_t>();
  head.number = in.varint(INT64_MAX);
  head.acknowledged = head.number - in.varint(head.number);
  head.tick = unzigzag(in.varint());
  const std::size_t count = in.count();
  ECSNAP_TRY(budget.charge(Cost::pools, count));
  for (std::size_t i = 0; i < count && in.ok(); ++i) {
    const std::uint32_t number = in.varint32();
    opened.declarations.push_back(
        {number / 2, number % 2 != 0, std::string(in.text()), std::string(in.text()), in.get<std::uint32_t>()});
    if (number < 2) in.fail();
  }
  if (!in.ok() || head.acknowledged == head.number) return malformed_packet();
  opened.records = in;
  return opened;
}

}  // namespace ecsnap::detail
