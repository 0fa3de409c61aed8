// A server and two clients, which share nothing but UDP datagrams on the loopback interface. Each client sees what is
// near its own player. Both sides throw away a fifth of what they send, as a bad network would.
#include <cmath>
#include <cstring>
#include <ecsnap/ecsnap.hpp>
#include <iostream>
#include <map>
#include <random>

#include "lossy_socket.hpp"

namespace {

struct Position {
  float x = 0, y = 0;
  bool operator==(const Position&) const = default;
};
ECSNAP_FIELDS(Position, x, y);

struct Chases {
  ecsnap::Entity prey;
};
ECSNAP_FIELDS(Chases, prey);

/// Only the server has it.
struct Plan {
  float speed = 0;
};
/// Only a client has it.
struct Sprite {};

ecsnap::Snapshotter shared_types() {
  ecsnap::Snapshotter snap;
  snap.components().add<Position, Chases>("com.example.position.v1", "com.example.chases.v1");
  snap.components().transient<Plan>();
  return snap;
}

template <class T>
T or_throw(ecsnap::Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message());
  return std::move(*result);
}

float distance(Position a, Position b) { return std::hypot(a.x - b.x, a.y - b.y); }

class Server {
 public:
  Server() {
    for (int i = 0; i < 2000; ++i) spawn();
  }

  void simulate() {
    std::vector<ecsnap::Entity> caught;
    world.each<Plan, Position, Chases>([&](ecsnap::Entity, const Plan& plan, Position& at, Chases& chases) {
      if (!world.alive(chases.prey)) chases.prey = anyone();
      if (chance_() % 10 != 0) return;
      const Position goal = *world.get<Position>(chases.prey);
      const float way = distance(at, goal);
      if (way > plan.speed) at = {at.x + (goal.x - at.x) * plan.speed / way, at.y + (goal.y - at.y) * plan.speed / way};
      if (way <= plan.speed && world.has<Plan>(chases.prey)) caught.push_back(chases.prey);
    });
    for (const ecsnap::Entity prey : caught)
      if (world.destroy(prey)) spawn();
  }

  void serve(ecsnap::Tick tick) {
    while (const auto datagram = socket.receive()) {
      ecsnap::Tick held = 0;
      if (datagram->bytes.size() != sizeof held) continue;
      std::memcpy(&held, datagram->bytes.data(), sizeof held);
      client_at(datagram->port).source.acknowledge(held);
    }
    for (auto& [port, client] : clients_) {
      const ecsnap::Subset view = ecsnap::Subset{}.entities(near(client.player));
      socket.send(port, or_throw(client.source.encode(world, tick, view)));
    }
  }

  [[nodiscard]] bool has_told_all() const {
    return std::ranges::all_of(clients_, [](const auto& one) { return one.second.source.pending() == 0; });
  }
  [[nodiscard]] std::vector<ecsnap::Entity> view_of(std::uint16_t port) const { return near(clients_.at(port).player); }

  ecsnap::World world;
  LossySocket socket{1};

 private:
  struct Client {
    ecsnap::Entity player;
    ecsnap::MirrorSource source;
  };

  Client& client_at(std::uint16_t port) {
    if (const auto known = clients_.find(port); known != clients_.end()) return known->second;
    const ecsnap::Entity player = world.create();
    const Position home = *world.add(player, somewhere());
    const auto nearest_first = [home](const ecsnap::Candidate& one) {
      return 100 / (10 + distance(home, *one.get<Position>()));
    };
    ecsnap::MirrorSource source(snap_, {.max_bytes = 1200, .priority = nearest_first});
    return clients_.emplace(port, Client{player, std::move(source)}).first->second;
  }

  // A real server would ask its spatial index.
  [[nodiscard]] std::vector<ecsnap::Entity> near(ecsnap::Entity player) const {
    std::vector<ecsnap::Entity> found;
    const Position home = *world.get<Position>(player);
    world.each<Position>([&](ecsnap::Entity entity, const Position& at) {
      if (distance(at, home) < 200) found.push_back(entity);
    });
    return found;
  }

  Position somewhere() { return {static_cast<float>(chance_() % 1000), static_cast<float>(chance_() % 1000)}; }
  ecsnap::Entity anyone() { return world.entities().at(world.entities().live()[chance_() % world.size()]); }
  void spawn() {
    const ecsnap::Entity hunter = world.create();
    world.add(hunter, somewhere());
    world.add(hunter, Plan{static_cast<float>(5 + chance_() % 20)});
    world.add(hunter, Chases{});
  }

  ecsnap::Snapshotter snap_ = shared_types();
  std::minstd_rand chance_{7};
  std::map<std::uint16_t, Client> clients_;
};

class Client {
 public:
  Client(std::uint16_t server_port, unsigned seed) : socket(seed), server_port_(server_port) {}

  void update() {
    while (const auto datagram = socket.receive()) {
      if (datagram->port != server_port_) continue;
      const ecsnap::MirrorUpdate update = or_throw(mirror_.apply(datagram->bytes));
      for (const ecsnap::Mirrored& one : update.entered) world_.add<Sprite>(one.local);
      left += update.left.size();
      destroyed += update.destroyed.size();
      held_ = update.tick;
      acknowledge();
    }
    // The first of these is how the server learns of the client.
    if (held_ == ecsnap::MirrorUpdate::no_tick) acknowledge();
  }

  [[nodiscard]] bool shows(const ecsnap::World& truth, const std::vector<ecsnap::Entity>& view) const {
    const auto is_shown = [&](ecsnap::Entity remote) {
      const ecsnap::Entity here = mirror_.local(remote);
      const auto* chases = truth.get<Chases>(remote);
      return world_.has<Sprite>(here) && *world_.get<Position>(here) == *truth.get<Position>(remote) &&
             (chases == nullptr || world_.get<Chases>(here)->prey == mirror_.local(chases->prey));
    };
    return world_.size() == view.size() && std::ranges::all_of(view, is_shown);
  }

  LossySocket socket;
  std::size_t left = 0;
  std::size_t destroyed = 0;

 private:
  void acknowledge() { socket.send(server_port_, std::as_bytes(std::span(&held_, 1))); }

  std::uint16_t server_port_;
  ecsnap::Snapshotter snap_ = shared_types();
  ecsnap::World world_;
  ecsnap::Mirror mirror_{snap_, world_};
  ecsnap::Tick held_ = ecsnap::MirrorUpdate::no_tick;
};

}  // namespace

int main() try {
  Server server;
  std::array clients{std::make_unique<Client>(server.socket.port(), 2),
                     std::make_unique<Client>(server.socket.port(), 3)};
  constexpr ecsnap::Tick last_move = 300;
  ecsnap::Tick tick = 0;
  while (tick < last_move || (!server.has_told_all() && tick < 2 * last_move)) {
    if (++tick <= last_move) server.simulate();
    server.serve(tick);
    for (const auto& client : clients) client->update();
  }
  std::cout << tick << " ticks, " << server.socket.bytes_sent / clients.size() / static_cast<std::size_t>(tick)
            << " bytes for each client and tick\n";
  for (const auto& client : clients) {
    const std::vector<ecsnap::Entity> view = server.view_of(client->socket.port());
    if (!client->shows(server.world, view)) throw std::runtime_error("a client differs from the server");
    std::cout << "a client shows all " << view.size() << " entities near it; " << client->left << " have left, and "
              << client->destroyed << " were destroyed\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
