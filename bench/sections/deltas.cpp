#include "sections/deltas.hpp"

#include "ours.hpp"
#include "peers/compressor.hpp"
#include "sections/stores.hpp"
#include "workload/moving.hpp"

namespace bench {
namespace {

std::string plain_save(const ecsnap::Snapshotter& snap, const ecsnap::Snapshot& state) {
  ecsnap::MemoryBackend file;
  require(snap.save(state, file, {.codec = ecsnap::Codec::none}));
  return {reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size()};
}

template <class T>
T required(ecsnap::Result<T> result) {
  require(result);
  return std::move(*result);
}

void run_moving_rows(Suite& suite, std::size_t entities, const std::array<DeltaTargets, 3>& targets) {
  ecsnap::Snapshotter snap;
  workload::register_components(snap);
  snap.components().add<workload::Kind>("com.game.kind.v1");
  snap.threads() = 1;
  const DeltaTargets* target = targets.data();
  for (const int percent : {1, 10, 100}) {
    const std::string row = "delta/" + std::to_string(entities) + "/" + std::to_string(percent) + "%";
    if (suite.options.selects(row)) {
      workload::MovingWorld<ecsnap::World> moving(entities);
      run_delta_row(
          suite, row, snap, moving.store, [&] { moving.tick(percent / 100.0); }, *target);
    }
    ++target;
  }
}

void count_signal(std::size_t& count) { ++count; }

// Both sides go back and forth between two states that are a tick apart.
void run_in_place_row(Suite& suite, std::size_t entities, bool heard) {
  const std::string row = heard ? "in-place/entt/heard" : "in-place/entt/quiet";
  if (!suite.options.selects(row)) return;
  ecsnap::Snapshotter snap;
  register_workload(snap, std::type_identity<entt::registry>());
  snap.components().add<workload::Kind>("com.game.kind.v1").bind<entt::registry>();
  std::size_t signals = 0;
  workload::MovingWorld<entt::registry> moving(entities);
  if (heard) {
    entt::registry& store = moving.store;
    for (auto sink : {store.on_construct<workload::Position>(), store.on_update<workload::Position>(),
                      store.on_destroy<workload::Position>()})
      sink.connect<&count_signal>(signals);
  }
  std::array<ecsnap::Snapshot, 2> states;
  for (ecsnap::Snapshot& state : states) {
    moving.tick(0.01);
    state = required(snap.capture(moving.store));
  }
  std::array<std::vector<double>, 2> times;
  for (std::size_t round = 0; round < 10 * suite.options.repeats; ++round) {
    const std::size_t side = round % 2;
    times[side].push_back(
        milliseconds([&] { require(snap.restore(moving.store, states[side], {.in_place = side == 0})); }));
    if (required(snap.hash(moving.store)) != required(snap.hash(states[side])))
      throw std::runtime_error("ecsnap restored a wrong world");
  }
  suite.report.add_ratio(row, "ms", median(times[0]), median(times[1]), 1.0);
}

}  // namespace

void run_delta_row(Suite& suite, const std::string& row, const ecsnap::Snapshotter& snap, const ecsnap::World& world,
                   const std::function<void()>& step, const DeltaTargets& targets) {
  std::vector<double> between, save, patch, load;
  double delta_bytes = 0, save_bytes = 0, peer_bytes = 0;
  ecsnap::MemoryBackend file;
  ecsnap::Snapshot before = required(snap.capture(world));
  const std::size_t rounds = 2 * suite.options.repeats + 1;
  for (std::size_t round = 0; round < rounds; ++round) {
    step();
    ecsnap::Snapshot after, rebuilt;
    std::optional<ecsnap::Delta> delta;
    ecsnap::World loaded;
    file.clear();
    between.push_back(milliseconds([&] {
      after = required(snap.capture(world));
      delta = required(ecsnap::Delta::between(before, after));
    }));
    save.push_back(milliseconds([&] { require(snap.save(world, file)); }));
    patch.push_back(
        milliseconds([&] { rebuilt = required(required(ecsnap::Delta::read(delta->bytes())).patch(before)); }));
    load.push_back(milliseconds([&] { require(snap.load(loaded, ecsnap::MemoryBackend(file.bytes()))); }));
    const std::string plain = plain_save(snap, after);
    if (plain_save(snap, rebuilt) != plain) throw std::runtime_error("ecsnap patched a wrong world");
    delta_bytes += static_cast<double>(delta->bytes().size());
    save_bytes += static_cast<double>(file.bytes().size());
    peer_bytes += static_cast<double>(zstd_patch_size(plain_save(snap, before), plain));
    before = after;
  }
  const double to_kilobytes = 1e3 * static_cast<double>(rounds);
  suite.report.add_ratio(row, "size KB", delta_bytes / to_kilobytes, save_bytes / to_kilobytes, targets.size);
  suite.report.add_ratio("", "vs patch", delta_bytes / to_kilobytes, peer_bytes / to_kilobytes,
                         targets.size_to_patch_from);
  suite.report.add_ratio("", "make ms", median(between), median(save), targets.between);
  suite.report.add_ratio("", "patch ms", median(patch), median(load), targets.patch);
}

void run_delta_section(Suite& suite) {
  suite.report.begin_section(
      "The delta of one tick of the moving world, on one thread. Peers: a whole zstd save and its load, and (vs "
      "patch)\n"
      "zstd's patch-from on saves with no codec. For in-place: an ordinary restore, with 1% changed.");
  const std::size_t entities = std::max<std::size_t>(suite.options.entities / 10, 50);
  run_moving_rows(suite, entities, {{{0.004, 0.4, 0.3, 0.2}, {0.03, 0.5, 0.4, 0.25}, {0.22, 0.35, 0.7, 0.6}}});
  run_moving_rows(suite, entities / 50, {{{0.007}, {0.04}, {0.26}}});
  for (const bool heard : {false, true}) run_in_place_row(suite, entities, heard);
}

}  // namespace bench
