// What is done with a part of a world, which must not grow dearer with the rest of it.
#include "ours.hpp"
#include "sections/stores.hpp"
#include "suite.hpp"
#include "workload/moving.hpp"

namespace bench {
namespace {

struct Uuid {
  std::uint64_t value;
};
ECSNAP_FIELDS(Uuid, value);
struct Lever {
  ecsnap::Link door;
};
ECSNAP_FIELDS(Lever, door);
struct Door {
  entt::entity lever;
};
ECSNAP_FIELDS(Door, lever);

// Every entity has a key. A tenth of the region are doors, and each door and its lever refer to each other. The levers
// are outside the region, unless that is the whole world.
class Streaming {
 public:
  Streaming(std::size_t entities, std::size_t region_size) {
    register_workload(snap_, std::type_identity<entt::registry>());
    snap_.components().bind_each<entt::registry>().add<Lever, Door>("com.game.lever.v1", "com.game.door.v1");
    snap_.components().add<Uuid>("com.game.uuid.v1").as_key("value").bind<entt::registry>();
    snap_.threads() = 1;
    std::mt19937_64 engine(1);
    const auto coordinate = [&] { return static_cast<float>(engine() % 1'000'000) / 1000; };
    std::vector<entt::entity> all(entities);
    world_.create(all.begin(), all.end());
    for (const entt::entity one : all) {
      world_.emplace<Uuid>(one, engine());
      world_.emplace<workload::Position>(one, coordinate(), coordinate(), coordinate());
      world_.emplace<workload::Rotation>(one, coordinate(), coordinate(), coordinate(), coordinate());
      if (engine() % 2 == 0) world_.emplace<workload::Health>(one, 100, 100, false);
    }
    const std::size_t spacing = entities / region_size;
    for (std::size_t i = 0; i < region_size; ++i) {
      region_.push_back(all[i * spacing]);
      if (i % 10 != 0) continue;
      const entt::entity lever = all[i * spacing + 1];
      world_.emplace<Door>(region_.back(), lever);
      world_.emplace<Lever>(lever, keys_.link(region_.back()));
    }
  }

  double leave_and_return() {
    file.clear();
    return milliseconds([&] {
      require(snap_.save(world_, file, {.subset = ecsnap::Subset{}.entities(region_).compact()}));
      world_.destroy(region_.begin(), region_.end());
      const auto back = snap_.merge(world_, ecsnap::MemoryBackend(file.bytes()), {.outside = ecsnap::Outside::null});
      require(back);
      std::ranges::transform(back->entities, region_.begin(), ecsnap::as_handle<entt::entity>);
    });
  }

  void check(std::size_t entities) const {
    bool whole = world_.storage<entt::entity>()->size() == entities && !world_.view<Lever>().empty();
    for (const auto [one, lever] : world_.view<Lever>().each()) {
      const auto door = keys_.find<entt::entity>(lever.door);
      whole = whole && world_.valid(door) && world_.get<Door>(door).lever == one;
    }
    if (!whole) throw std::runtime_error("a region lost a reference, or used up a slot");
  }

  ecsnap::MemoryBackend file;

 private:
  ecsnap::Snapshotter snap_;
  entt::registry world_;
  ecsnap::Keys keys_{world_, snap_.components()};
  std::vector<entt::entity> region_;
};

void run_region_row(Suite& suite) {
  if (!suite.options.selects("parts/region")) return;
  const std::size_t entities = std::max<std::size_t>(suite.options.entities, 2000);
  Streaming ours(entities, 1000);
  Streaming alone(1000, 1000);
  const std::size_t rounds = entities / 100;
  double our_time = 0, peer_time = 0;
  for (std::size_t round = 0; round < rounds; ++round) {
    our_time += ours.leave_and_return();
    peer_time += alone.leave_and_return();
  }
  ours.check(entities);
  const auto kilobytes = [](const Streaming& one) { return static_cast<double>(one.file.bytes().size()) / 1e3; };
  const auto count = static_cast<double>(rounds);
  suite.report.add_ratio("parts/region", "ms", our_time / count, peer_time / count, 2.0);
  suite.report.add_ratio("", "size KB", kilobytes(ours), kilobytes(alone), 1.3);
}

struct MirrorFigures {
  double bytes = 0;
  double encode = 0;
  double subset_save = 0;
};

// The client sees 200 entities, and another in place of each that is destroyed. A tenth of the packets are lost.
MirrorFigures mirror_moving_world(std::size_t entities, std::size_t ticks) {
  constexpr std::size_t joining = 30;
  ecsnap::Snapshotter snap;
  workload::register_components(snap);
  snap.components().add<workload::Kind>("com.game.kind.v1");
  snap.threads() = 1;
  workload::MovingWorld<ecsnap::World> moving(entities);
  const ecsnap::World& world = moving.store;
  ecsnap::World client;
  ecsnap::MirrorSource source(snap);
  ecsnap::Mirror mirror(snap, client);
  std::mt19937_64 engine(1);
  std::vector<ecsnap::Entity> view(200);
  std::vector<double> encode, save;
  ecsnap::MemoryBackend file;
  std::size_t bytes = 0;
  for (std::size_t tick = 0; tick < joining + ticks || source.pending() != 0; ++tick) {
    const bool counts = tick >= joining && tick < joining + ticks;
    if (tick < joining + ticks) moving.tick(0.1);
    for (ecsnap::Entity& one : view)
      if (!world.alive(one)) one = world.entities().at(world.entities().live()[engine() % world.size()]);
    const ecsnap::Subset subset = ecsnap::Subset{}.entities(view);
    ecsnap::Result<std::vector<std::byte>> packet;
    const double time = milliseconds([&] { packet = source.encode(world, static_cast<ecsnap::Tick>(tick), subset); });
    require(packet);
    if (engine() % 10 != 0) {
      const auto update = mirror.apply(*packet);
      require(update);
      source.acknowledge(update->tick);
    }
    if (!counts) continue;
    bytes += packet->size();
    encode.push_back(time);
    file.clear();
    save.push_back(milliseconds([&] { require(snap.save(world, file, {.subset = subset})); }));
  }
  for (const ecsnap::Entity one : view) {
    const auto* shown = client.get<workload::Position>(mirror.local(one));
    if (shown == nullptr || *shown != *world.get<workload::Position>(one))
      throw std::runtime_error("a mirror differs from its source");
  }
  return {static_cast<double>(bytes) / static_cast<double>(ticks), median(encode), median(save)};
}

void run_mirror_rows(Suite& suite) {
  if (!suite.options.selects("parts/mirror")) return;
  const std::size_t entities = std::max<std::size_t>(suite.options.entities / 10, 300);
  const MirrorFigures usual = mirror_moving_world(entities, 30 * suite.options.repeats);
  const MirrorFigures large = mirror_moving_world(10 * entities, 10 * suite.options.repeats);
  suite.report.add_figure("parts/mirror/packet", "mean B", usual.bytes, 450);
  suite.report.add_ratio("parts/mirror", "encode ms", usual.encode, usual.subset_save, 0.1);
  suite.report.add_ratio("parts/mirror/large", "encode ms", large.encode, usual.encode, 1.5);
}

}  // namespace

void run_parts_section(Suite& suite) {
  suite.report.begin_section(
      "A region of 1000 leaves a registry and returns. Peer: the same as a world of its own. A client sees 200 of the\n"
      "moving world. Peer: a subset save that is not compact, and for a world ten times as large, the first.");
  run_region_row(suite);
  run_mirror_rows(suite);
}

}  // namespace bench
