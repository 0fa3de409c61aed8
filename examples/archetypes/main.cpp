// Saves, loads, rewinds and merges a store that is not ecsnap's own, and checks each result.
#include <cstdio>
#include <cstdlib>

#include "adapter.hpp"

namespace {

void check(bool holds, const char* what) {
  std::printf("%s: %s\n", what, holds ? "yes" : "NO");
  if (!holds) std::exit(1);
}

template <class T>
T must(ecsnap::Result<T> result) {
  if (!result) check(false, result.error().message().c_str());
  return std::move(*result);
}

}  // namespace

int main() {
  ecsnap::Snapshotter snap;
  snap.components().add<home::Position, home::Follows, home::Debts>("home.position.v1", "home.follows.v1",
                                                                    "home.debts.v1");

  home::Store store;
  home::Adapter world(store);
  const home::Position here{1, 2};
  const home::Handle gone = store.create(&here, nullptr);
  const home::Handle leader = store.create(&here, nullptr);
  const home::Follows follows{leader};
  const home::Follows lost{gone};
  const home::Handle follower = store.create(&here, &follows);
  store.create(nullptr, &lost);
  store.destroy(gone);
  const std::uint64_t hash = must(snap.hash(world));

  ecsnap::MemoryBackend file;
  must(snap.save(world, file));
  home::Store loaded;
  home::Adapter loaded_world(loaded);
  must(snap.load(loaded_world, ecsnap::MemoryBackend{file.bytes()}));
  check(must(snap.hash(loaded_world)) == hash && loaded.tables[3].follows.at(0).leader == leader,
        "a load gives the same state");
  check(loaded.create(nullptr, nullptr) == home::Handle{gone.slot, 1}, "and the same next id");

  const ecsnap::Snapshot tick = must(snap.capture(world));
  store.destroy(follower);
  must(snap.restore(world, tick));
  check(store.alive(follower) && must(snap.hash(world)) == hash, "a restore rewinds");

  const ecsnap::MergeResult merged = must(snap.merge(world, tick));
  const ecsnap::Entity copy = merged.translate({leader.slot, leader.version});
  check(store.tables[3].follows.at(1).leader == home::Handle{copy.index, copy.generation},
        "a merged follower follows the merged leader");
  check(merged.dead_references == 1 && !store.alive(store.tables[2].follows.at(1).leader),
        "and a dead reference stays dead");

  store.debts[follower.slot] = {{leader, 5}, {store.add_system("tax"), 2}};
  const ecsnap::Snapshot save = must(snap.capture(world));
  home::Store next_build;
  home::Adapter next_world(next_build);
  next_build.add_system("weather");
  const home::Handle tax = next_build.add_system("tax");
  const ecsnap::Entity moved = must(snap.load(next_world, save)).moved.back().loaded;
  const home::Debts& debts = next_build.debts.at(follower.slot);
  check(ecsnap::as_entity(debts.at(0).target) == moved && debts.at(1).target == tax,
        "where new systems have taken slots, references follow");
}
