// What a tool pays to read a part of a save, against a load of all of it.
#include <ecsnap/snapshots/snapshot_view.hpp>
#include <stdexcept>

#include "ours.hpp"
#include "suite.hpp"
#include "temporary_file.hpp"
#include "workload/history.hpp"
#include "workload/world.hpp"

namespace bench {
namespace {

using ecsnap::SnapshotView;

constexpr double entity_target = 0.25;
constexpr std::string_view position_id = "com.game.position.v1";

template <class T>
T value_of(ecsnap::Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message());
  return std::move(*result);
}

// Opens the file and finds all the components of one entity.
void read_entity(const std::filesystem::path& path, const ecsnap::World& source, ecsnap::Entity entity) {
  const SnapshotView view = value_of(SnapshotView::open(path));
  for (const auto& component : value_of(view.world().components_of(entity))) {
    if (component.pool.info().id != position_id) continue;
    if (value_of(component.row.value().at("x")).as<float>() == source.get<workload::Position>(entity)->x) return;
  }
  throw std::runtime_error("view/entity: the position differs from the one that was saved");
}

// Opens the file and reads every batch of the positions as columns.
void read_columns(const std::filesystem::path& path, const ecsnap::World& source) {
  const ecsnap::StoredPool pool =
      value_of(SnapshotView::open(path, {.cache_bytes = 0})).world().find_pool(position_id).value();
  for (std::size_t i = 0; i < pool.batch_count(); ++i) {
    const ecsnap::BatchView batch = value_of(pool.batch(i));
    const ecsnap::Entity last = source.entities().at(batch.owners().back());
    if (value_of(batch.columns())[0].value(batch.size() - 1).as<float>() != source.get<workload::Position>(last)->x)
      throw std::runtime_error("view/pool: a position differs from the one that was saved");
  }
}

double share_of_positions(const ecsnap::SnapshotInfo::WorldContents& world) {
  std::uint64_t all = world.entities.decoded_bytes;
  std::uint64_t own = 0;
  for (const auto& pool : world.pools) {
    all += pool.size.decoded_bytes;
    if (pool.info.id == position_id) own = pool.size.decoded_bytes;
  }
  return static_cast<double>(own) / static_cast<double>(all);
}

}  // namespace

void run_views_section(Suite& suite) {
  if (!suite.options.ours || !(suite.options.selects("view/entity") || suite.options.selects("view/pool"))) return;
  ecsnap::World source;
  workload::populate(source, suite.options.entities);
  ecsnap::Snapshotter snap;
  workload::register_components(snap);
  const TemporaryFile file;
  require(snap.save(source, file.path));

  std::vector<double> loads;
  std::vector<double> lone_loads;
  std::vector<double> entities;
  std::vector<double> pools;
  const std::span<const std::uint32_t> live = source.entities().live();
  const std::size_t rounds = 3 * suite.options.repeats;
  for (std::size_t round = 0; round < rounds; ++round) {
    for (std::vector<double>* times : {&loads, &lone_loads}) {
      ecsnap::World loaded;
      const ecsnap::LoadOptions options{.threads = times == &loads ? ecsnap::Threads() : ecsnap::Threads(1)};
      times->push_back(milliseconds([&] { require(snap.load(loaded, file.path, options)); }));
    }
    const ecsnap::Entity entity = source.entities().at(live[(2 * round + 1) * live.size() / (2 * rounds)]);
    entities.push_back(milliseconds([&] { read_entity(file.path, source, entity); }));
    pools.push_back(milliseconds([&] { read_columns(file.path, source); }));
  }

  suite.report.begin_section("A new view of a zstd file of " + std::to_string(suite.options.entities) +
                             " entities. Peer: a load of it, and for the pool a load on one thread.");
  suite.report.add_ratio("view/entity", "median ms", median(entities), median(loads), entity_target);
  suite.report.add_ratio("", "worst ms", std::ranges::max(entities), median(loads), entity_target);
  suite.report.add_ratio("view/pool", "ms", median(pools), median(lone_loads),
                         share_of_positions(value_of(snap.inspect(file.path)).worlds[0]));
}

}  // namespace bench
