// Packets and acknowledgements. A packet's checksum and head would stop nearly every changed input, so the target gives
// each its own.
#include "mirror_packet.hpp"
#include "promises.hpp"
#include "targets.hpp"

namespace ecsnap::fuzz {
namespace {

constexpr std::size_t packet_bytes = 200;

/// Runs a sample world through some changes. `take` gets each packet, and gives the tick to acknowledge.
template <class Take>
void serve_sample(std::size_t number, MirrorSource& source, Take take) {
  std::vector<World> samples = sample_worlds();
  World& world = samples[number % samples.size()];
  for (Tick tick = 1; tick <= 24; ++tick) {
    if (tick % 6 == 0 && world.size() != 0) world.destroy(world.entities().at(world.entities().live()[0]));
    if (tick % 5 == 0) world.add(world.create(), Place{1, 2});
    world.each<Place>([](Entity, Place& place) { place.x += 1; });
    const std::vector<std::byte> packet = expect(source.encode(world, tick), "a sample is encoded");
    expect(packet.size() <= packet_bytes, "a packet fits");
    source.acknowledge(take(packet));
  }
}

}  // namespace

// The input is a list of sized bodies: declarations and records.
bool run_packets(std::string_view input) {
  static const Snapshotter snap = first_release();
  World world;
  world.add(world.create(), Place{7, 8});
  Mirror mirror(snap, world, {.limits = small_limits});
  bool accepted = false;
  detail::Cursor bodies(detail::bytes_of(input));
  for (std::uint64_t number = 1; bodies.left() != 0 && number <= 32; ++number) {
    detail::Bytes packet;
    detail::put_packet_head({1, number, 0, static_cast<Tick>(number)}, packet);
    packet.append(bodies.sized());
    detail::seal_packet(packet);
    const std::size_t entities = world.size();
    const Result<std::uint64_t> before = snap.hash(world);
    const Result<MirrorUpdate> update = mirror.apply(std::vector(packet.begin(), packet.end()));
    if (!update) expect_refusal(update.error());
    if (update && update->use == PacketUse::applied) {
      accepted = true;
    } else {
      expect(world.size() == entities && snap.hash(world).value_or(0) == before.value_or(0),
             "a packet that is not applied changes nothing");
    }
    expect(world.size() == mirror.entities().size() + 1, "the world has the mirrored entities");
    expect(*world.get<Place>({0, 0}) == Place{7, 8}, "the client's own entity is left alone");
  }
  return accepted;
}

std::vector<std::string> packet_seeds() {
  const Snapshotter snap = first_release();
  std::vector<std::string> seeds = {"\2\7\7"};
  for (std::size_t sample = 0; sample < sample_worlds().size(); ++sample) {
    MirrorSource source(snap, {.max_bytes = packet_bytes});
    detail::Bytes bodies;
    serve_sample(sample, source, [&](detail::ByteSpan packet) {
      detail::Budget budget({});
      const detail::PacketHead head = expect(detail::open_packet(packet, budget), "a packet opens").head;
      detail::Bytes start;
      detail::put_packet_head(head, start);
      put_sized(bodies, packet.first(packet.size() - detail::packet_checksum_bytes).subspan(start.size()));
      return head.tick;
    });
    seeds.emplace_back(detail::text_of(bodies));
  }
  return seeds;
}

// The first byte chooses the world. Each later one says whether a packet is lost, and what is acknowledged after it.
bool run_acknowledgements(std::string_view input) {
  if (input.empty()) return false;
  static const Snapshotter snap = first_release();
  World client;
  Mirror mirror(snap, client);
  MirrorSource source(snap, {.max_bytes = packet_bytes});
  std::size_t next = 0;
  serve_sample(static_cast<std::uint8_t>(input[0]), source, [&](detail::ByteSpan packet) {
    const auto choice = static_cast<std::uint8_t>(input[++next % input.size()]);
    if (choice % 2 == 0)
      if (const Result<MirrorUpdate> update = mirror.apply(packet); !update) expect_refusal(update.error());
    return choice >= 250 ? INT64_MAX - choice : Tick{choice / 2 % 32} - 4;
  });
  return true;
}

std::vector<std::string> acknowledgement_seeds() { return {"", "\1\12\14\16\20\22\24", "\2\13\15\17\21\23\377"}; }

}  // namespace ecsnap::fuzz
