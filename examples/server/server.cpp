// A server that loses at most a second, however it ends. Kill it, and start it again.
//
//     ecsnap_server world.journal 10000
#include <chrono>
#include <cstdlib>
#include <ecsnap/ecsnap.hpp>
#include <iostream>
#include <random>
#include <thread>

namespace {

struct Trader {
  std::int64_t gold = 100;
};
ECSNAP_FIELDS(Trader, gold);

/// A resource, so that chance goes on after a restart just as it would have.
struct Market {
  std::minstd_rand chance;
};
ECSNAP_FIELDS(Market, chance);

void open_market(ecsnap::World& world) {
  world.set_resource(Market{});
  for (int i = 0; i < 1000; ++i) world.add<Trader>(world.create());
}

void trade(ecsnap::World& world) {
  std::minstd_rand& chance = world.resource<Market>()->chance;
  const auto anyone = [&] { return world.entities().at(world.entities().live()[chance() % world.size()]); };
  for (int deal = 0; deal < 20; ++deal) {
    const ecsnap::Entity buyer = anyone();
    world.get<Trader>(anyone())->gold += 40;
    if ((world.get<Trader>(buyer)->gold -= 40) >= 0) continue;
    world.destroy(buyer);
    world.add<Trader>(world.create());
  }
}

int complain(const ecsnap::Error& error) {
  std::cerr << error.message() << '\n';
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: ecsnap_server JOURNAL LAST_TICK\n";
    return 2;
  }
  const ecsnap::Tick last_tick = std::strtoll(argv[2], nullptr, 10);
  ecsnap::Snapshotter snap;
  snap.components().add<Trader, Market>("com.example.trader.v1", "com.example.market.v1");
  auto journal = ecsnap::Journal::open(snap, argv[1]);
  if (!journal) return complain(journal.error());

  ecsnap::World world;
  ecsnap::Tick tick = 0;
  if (!journal->newest()) {
    open_market(world);
  } else if (const auto recovered = journal->load_latest(world)) {
    tick = recovered->tick;
  } else {
    return complain(recovered.error());
  }
  std::cout << "starting after tick " << tick << std::endl;

  for (auto told = journal->durable(); tick < last_tick;) {
    trade(world);
    if (const auto appended = journal->append(world, ++tick); !appended) return complain(appended.error());
    // A real server would now confirm to its players what they did up to that tick.
    if (const auto durable = journal->durable(); durable && std::exchange(told, durable) != durable)
      std::cout << "tick " << *durable << " is durable" << std::endl;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  const auto hash = journal->flush().and_then([&] { return snap.hash(world); });
  if (!hash) return complain(hash.error());
  std::cout << "hash " << std::hex << *hash << '\n';
}
