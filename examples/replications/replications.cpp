// Runs one saved model many times in parallel, each time with another seed. The file is decoded once.
#include <cstdio>
#include <ecsnap/ecsnap.hpp>
#include <future>
#include <random>

namespace {

struct Machine {
  std::uint32_t speed;  // The chance, in percent, that it finishes a part in one minute.
  std::uint32_t waiting;
  ecsnap::Entity next;  // Null for the last of the line.
};
ECSNAP_FIELDS(Machine, speed, waiting, next);

ecsnap::World build_line() {
  ecsnap::World world;
  ecsnap::Entity next;
  for (const std::uint32_t speed : {60U, 35U, 80U, 50U}) {
    const ecsnap::Entity machine = world.create();
    world.add(machine, Machine{speed, speed == 50 ? 1000U : 0U, next});
    next = machine;
  }
  return world;
}

// Gives the parts that leave the line in one shift.
int run_shift(ecsnap::World& world, unsigned seed) {
  std::mt19937 random(seed);
  int finished = 0;
  for (int minute = 0; minute < 480; ++minute) {
    world.each<Machine>([&](ecsnap::Entity, Machine& machine) {
      if (machine.waiting == 0 || random() % 100 >= machine.speed) return;
      --machine.waiting;
      Machine* next = world.get<Machine>(machine.next);
      if (next != nullptr) {
        ++next->waiting;
      } else {
        ++finished;
      }
    });
  }
  return finished;
}

int report(const ecsnap::Error& error) {
  std::fprintf(stderr, "%s\n", error.message().c_str());
  return 1;
}

}  // namespace

int main() {
  const char* const path = "line.snap";
  ecsnap::Snapshotter snap;
  snap.components().add<Machine>("com.plant.machine.v1");
  if (const auto saved = snap.save(build_line(), path); !saved) return report(saved.error());

  snap.threads() = 1;  // The replications keep the cores busy themselves.
  ecsnap::SnapshotCache cache(snap);
  const auto replicate = [&](unsigned seed) {
    ecsnap::World world;
    return cache.read(path)
        .and_then([&](const ecsnap::Snapshot& model) { return snap.load(world, model); })
        .map([&](const ecsnap::LoadResult&) { return run_shift(world, seed); });
  };

  std::vector<std::future<ecsnap::Result<int>>> runs;
  runs.reserve(8);
  for (unsigned seed = 0; seed < 8; ++seed) runs.push_back(std::async(std::launch::async, replicate, seed));
  std::vector<int> parts;
  for (auto& run : runs) {
    const ecsnap::Result<int> finished = run.get();
    if (!finished) return report(finished.error());
    std::printf("seed %zu: %d parts\n", parts.size(), *finished);
    parts.push_back(*finished);
  }

  const bool repeats = replicate(0) == parts[0];
  const ecsnap::SnapshotCache::Counts counts = cache.counts();
  std::printf("%d loads and %d read; a seed gives %s\n", static_cast<int>(counts.hits + counts.misses),
              static_cast<int>(counts.misses), repeats ? "the same run again" : "another run");
  return std::remove(path);
}
