// A discrete-event model of two ports that ship crates to each other. A run that is saved and resumed goes on exactly
// as one that never stopped:
//
//     ecsnap_simulation 1000 straight.snap
//     ecsnap_simulation 500 half.snap
//     ecsnap_simulation 500 resumed.snap half.snap
#include <algorithm>
#include <cstdlib>
#include <ecsnap/ecsnap.hpp>
#include <iostream>
#include <queue>
#include <random>

namespace {

using ecsnap::Entity;
using ecsnap::Model;

struct Crate {
  double weight = 0;
  int voyages = 0;
};
ECSNAP_FIELDS(Crate, weight, voyages);

/// A resource of each port.
struct Ledger {
  int delivered = 0;
  double tonnes = 0;
};
ECSNAP_FIELDS(Ledger, delivered, tonnes);

struct Engine;

struct Event {
  virtual ~Event() = default;
  virtual void happen(Engine& engine, Model& ports) const = 0;
};

struct Scheduled {
  int hour = 0;
  std::shared_ptr<const Event> event;

  // Nothing breaks ties, so the order of an hour's events depends on how the heap lies. The save keeps that.
  bool operator<(const Scheduled& other) const { return hour > other.hour; }
};
ECSNAP_FIELDS(Scheduled, hour, event);

struct Engine {
  int hour = 0;
  std::mt19937_64 random;
  std::normal_distribution<double> weights{20, 4};  // It makes values in pairs, and holds the second.
  std::priority_queue<Scheduled> queue;

  int draw(int low, int high) { return std::uniform_int_distribution(low, high)(random); }
  template <class Kind>
  void schedule(int delay, Kind event) {
    queue.push({hour + delay, std::make_shared<Kind>(std::move(event))});
  }
};
ECSNAP_FIELDS(Engine, hour, random, weights, queue);

/// A crate is delivered, or sails for the other port.
struct Departure final : Event {
  Departure() = default;
  Departure(std::string from, Entity cargo) : port(std::move(from)), crate(cargo) {}

  void happen(Engine& engine, Model& ports) const override {
    ecsnap::World& here = ports.at(port);
    const Crate cargo = *here.get<Crate>(crate);
    here.destroy(crate);
    if (engine.draw(0, 2) == 0) {
      Ledger& ledger = *here.resource<Ledger>();
      ++ledger.delivered;
      ledger.tonnes += cargo.weight;
      return;
    }
    const std::string other = port == "east" ? "west" : "east";
    const Entity landed = ports.at(other).create();
    ports.at(other).add(landed, Crate{cargo.weight, cargo.voyages + 1});
    engine.schedule(engine.draw(1, 6), Departure(other, landed));
  }

  std::string port;
  Entity crate;
};
ECSNAP_FIELDS(Departure, port, crate);

/// A new crate comes from inland.
struct Arrival final : Event {
  Arrival() = default;
  explicit Arrival(std::string at) : port(std::move(at)) {}

  void happen(Engine& engine, Model& ports) const override {
    const Entity crate = ports.at(port).create();
    ports.at(port).add(crate, Crate{std::max(engine.weights(engine.random), 1.0), 0});
    engine.schedule(engine.draw(1, 6), Departure(port, crate));
    engine.schedule(engine.draw(0, 1), *this);
  }

  std::string port;
};
ECSNAP_FIELDS(Arrival, port);

void step(Engine& engine, Model& ports) {
  const Scheduled next = engine.queue.top();
  engine.queue.pop();
  engine.hour = next.hour;
  next.event->happen(engine, ports);
}

int report(const ecsnap::Error& error) {
  std::cerr << error.message() << '\n';
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  char* end = nullptr;
  const long steps = argc == 3 || argc == 4 ? std::strtol(argv[1], &end, 10) : -1;
  if (steps < 0 || *end != '\0') {
    std::cerr << "usage: ecsnap_simulation STEPS SAVE_TO [RESUME_FROM]\n";
    return 2;
  }

  ecsnap::Snapshotter snap;
  snap.components()
      .add<Crate, Ledger, Engine>("ports.crate.v1", "ports.ledger.v1", "ports.engine.v1")
      .add_derived<Arrival, Event>("ports.arrival")
      .add_derived<Departure, Event>("ports.departure");

  // The engine serves both ports. Bound to one of them, it is saved and loaded with the model.
  Engine engine;
  Model ports;
  ports["east"].bind_resource(engine);
  if (argc == 4) {
    if (const auto loaded = snap.load(ports, argv[3]); !loaded) return report(loaded.error());
    if (engine.queue.empty()) return report({ecsnap::ErrorCode::not_found, "that file holds no simulation"});
  } else {
    for (const char* name : {"east", "west"}) {
      ports[name].set_resource(Ledger{});
      engine.schedule(0, Arrival(name));
    }
  }

  for (long i = 0; i < steps; ++i) step(engine, ports);

  if (const auto saved = snap.save(ports, argv[2]); !saved) return report(saved.error());
  const auto hash = snap.hash(ports);
  if (!hash) return report(hash.error());
  std::cout << "hour " << engine.hour << ", " << engine.queue.size() << " events pending\n";
  for (const auto& [name, port] : ports) {
    const Ledger& ledger = *port.resource<Ledger>();
    std::cout << name << ": " << port.size() << " crates waiting, " << ledger.delivered << " delivered, "
              << ledger.tonnes << " tonnes\n";
  }
  std::cout << "hash " << std::hex << *hash << '\n';
}
