#include "rich_game.hpp"

namespace ecsnap::test::rich {
namespace {

using Packet = std::vector<std::byte>;
using Pairs = std::vector<Mirrored>;

/// All of an entity but whom it follows.
std::string text_of(const World& world, Entity one) {
  std::ostringstream out;
  for (const std::string_view instance : {"", "previous"})
    if (const auto* at = world.get<Position>(one, instance)) out << instance << at->x << ' ' << at->y << ' ' << at->z;
  if (const auto* label = world.get<Label>(one)) out << " label " << label->text;
  if (const auto* health = world.get<Health>(one)) out << " hp " << health->hp;
  if (const auto* texture = world.get<Texture>(one)) out << " texture " << texture->path;
  if (const auto* bag = world.get<Inventory>(one))
    for (const Item& item : bag->items) out << " item " << item.id << 'x' << item.count;
  if (const auto* tiles = world.get<Tiles>(one))
    for (const std::uint16_t cell : tiles->cells) out << cell;
  const auto* holder = world.get<Holder>(one);
  if (holder != nullptr)
    out << " holder " << holder->own << ' ' << holder->node->value << (holder->node->next ? "+" : "");
  if (const auto* notes = world.get<Notes>(one)) {
    out << " notes " << notes->counts.begin()->first << notes->seen.size() << ' ' << notes->nodes[0]->value
        << (holder != nullptr && holder->node == notes->nodes[0] ? " shared" : "");
  }
  out << world.has<Sleeping>(one) << world.has<Follows>(one);
  return out.str();
}

struct Mirrors {
  Packet encode(const Subset& view = {}) { return must(source.encode(server, ++tick, view)); }
  MirrorUpdate send(const Subset& view = {}) {
    MirrorUpdate update = must(mirror.apply(encode(view)));
    source.acknowledge(update.tick);
    return update;
  }
  Entity spawn(float x) {
    const Entity one = server.create();
    server.add(one, Position{x, 0, 0});
    return one;
  }

  int uploads = 0;
  Snapshotter snap = snapshotter(uploads);
  World server;
  World client;
  MirrorSource source{snap};
  Mirror mirror{snap, client};
  Tick tick = 0;
};

TEST_CASE_METHOD(Mirrors, "Over a bad network each entity goes forward through states that it had, and all converge") {
  const std::uint64_t seed = GENERATE(range(0U, 24U));
  CAPTURE(seed);
  Random random(seed);
  const std::size_t most = std::array<std::size_t, 3>{128, 300, 1200}[static_cast<std::size_t>(seed % 3)];
  source = MirrorSource(snap, {.max_bytes = most});
  struct Past {
    std::vector<std::pair<std::string, Entity>> states;
    std::size_t shown = 0;
  };
  std::map<Entity, Past> pasts;
  std::multimap<Tick, Packet> packets;
  std::multimap<Tick, Tick> acknowledgements;
  const auto post = [&](auto& network, const auto& message) {
    for (std::uint32_t copies = std::array{0U, 0U, 1U, 1U, 1U, 1U, 2U}[random.below(7)]; copies != 0; --copies)
      network.emplace(tick + (random.one_in(40) ? 300 : random.below(1 + seed % 5)), message);
  };
  const auto leader_of = [](const World& world, Entity one) {
    return world.has<Follows>(one) ? world.get<Follows>(one)->leader : Entity{};
  };
  play(server, random, 150);
  const Entity own = client.create();
  std::vector<Entity> view;
  while (tick < 150 || source.pending() != 0) {
    REQUIRE(tick < 3000);
    if (tick < 150) {
      play(server, random, 3);
      view.clear();
      server.each_entity([&](Entity one) {
        if ((one.index + static_cast<std::uint32_t>(tick) / 20) % 4 != 0) view.push_back(one);
      });
      for (const Entity one : view) pasts[one].states.emplace_back(text_of(server, one), leader_of(server, one));
    }
    const Packet packet = encode(Subset{}.entities(view));
    REQUIRE(packet.size() <= most);
    post(packets, packet);
    for (auto due = packets.begin(); due != packets.upper_bound(tick); due = packets.erase(due)) {
      const MirrorUpdate update = must(mirror.apply(due->second));
      REQUIRE(update.use != PacketUse::unrelated);
      post(acknowledgements, update.tick);
    }
    for (auto due = acknowledgements.begin(); due != acknowledgements.upper_bound(tick);
         due = acknowledgements.erase(due))
      source.acknowledge(due->second);
    for (const Mirrored& one : mirror.entities()) {
      Past& past = pasts.at(one.remote);
      const std::pair shown(text_of(client, one.local), leader_of(client, one.local));
      const auto is_shown = [&](const auto& state) {
        return std::pair(state.first, mirror.local(state.second)) == shown;
      };
      while (past.shown < past.states.size() && !is_shown(past.states[past.shown])) ++past.shown;
      if (past.shown == past.states.size()) FAIL(to_string(one.remote) << " never was " << shown.first);
    }
  }
  REQUIRE((client.size() == view.size() + 1 && client.alive(own) && !mirror.remote(own)));
  for (const Entity one : view) {
    REQUIRE(text_of(client, mirror.local(one)) == text_of(server, one));
    REQUIRE((leader_of(client, mirror.local(one)) == mirror.local(leader_of(server, one))));
  }
  const auto heights = [](World& world) {
    return world.resource<Terrain>() != nullptr ? std::optional(world.resource<Terrain>()->heights) : std::nullopt;
  };
  REQUIRE((heights(client) == heights(server)));
}

TEST_CASE_METHOD(Mirrors, "A client is told what entered, changed, left and was destroyed, and keeps its own") {
  const Entity own = client.create();
  client.set_resource(Label{"own"});
  const std::array all{spawn(0), spawn(1), spawn(2)};
  server.add(all[0], Texture{"stone"});
  const Pairs entered = send().entered;
  REQUIRE(entered == Pairs{{{1, 0}, all[0]}, {{2, 0}, all[1]}, {{3, 0}, all[2]}});
  client.add(entered[0].local, Label{"selected"});
  CHECK((send().changed.empty() && source.pending() == 0 && encode().size() < 16));

  server.get<Position>(all[0])->y = 5;
  server.destroy(all[2]);
  const Entity reborn = spawn(3);
  const MirrorUpdate update = send(Subset{}.entities({all[0], reborn}));
  CHECK((update.changed == Pairs{entered[0]} && update.left == Pairs{entered[1]} &&
         update.destroyed == Pairs{entered[2]}));
  CHECK((client.size() == 3 && client.alive(own) && mirror.remote(mirror.local(reborn)) == reborn &&
         !mirror.local(all[2])));
  CHECK((client.get<Position>(entered[0].local)->y == 5 && client.has<Label>(entered[0].local) && uploads == 1));
  CHECK(client.resource<Label>()->text == "own");

  server.destroy(reborn);
  server.remove<Texture>(all[0]);
  CHECK((send(Subset{}.entities({all[0]})).destroyed.size() == 1 && client.count<Texture>() == 0));
}

TEST_CASE_METHOD(Mirrors, "A reference comes alive when its target arrives, and takes no slot meanwhile") {
  const Entity leader = spawn(0);
  const Entity follower = spawn(1);
  server.add(follower, Follows{leader});
  server.set_resource(Follows{leader});
  for (int round = 0; round < 3; ++round) {
    send(Subset{}.entities({follower}));
    CHECK((!client.get<Follows>(mirror.local(follower))->leader && !client.resource<Follows>()->leader));
    const MirrorUpdate update = send();
    CHECK((update.changed.size() == 1 && update.resources_changed));
    CHECK(client.get<Follows>(mirror.local(follower))->leader == mirror.local(leader));
    CHECK(client.resource<Follows>()->leader == mirror.local(leader));
  }
  CHECK(client.entities().slot_count() == 2);
}

TEST_CASE_METHOD(Mirrors, "A value that changes and changes back is not left stale") {
  const Entity one = spawn(1);
  send();
  for (const float x : {2.0F, 1.0F}) {
    server.get<Position>(one)->x = x;
    REQUIRE_OK(mirror.apply(encode()));
    CHECK(client.get<Position>(mirror.local(one))->x == x);
  }
}

TEST_CASE_METHOD(Mirrors, "A late, repeated or unrelated packet succeeds and changes nothing") {
  const Entity one = spawn(1);
  const Packet first = encode();
  server.get<Position>(one)->x = 2;
  const Packet second = encode();
  source.acknowledge(must(mirror.apply(second)).tick);
  const std::uint64_t hash = must(snap.hash(client));
  MirrorSource other(snap);
  for (const auto& [packet, use] : {std::pair(first, PacketUse::late), std::pair(second, PacketUse::late),
                                    std::pair(must(other.encode(server, 9)), PacketUse::unrelated)}) {
    const MirrorUpdate update = must(mirror.apply(packet));
    CHECK((update.use == use && must(snap.hash(client)) == hash));
    CHECK(update.tick == (use == PacketUse::late ? 2 : MirrorUpdate::no_tick));
  }
  const MirrorUpdate restarted = must(Mirror(snap, client).apply(encode()));
  CHECK((restarted.use == PacketUse::unrelated && restarted.tick == MirrorUpdate::no_tick));
  for (const Tick any : {restarted.tick, Tick{-1}, Tick{99}, INT64_MAX}) source.acknowledge(any);
  REQUIRE_ERROR(source.encode(server, tick), ErrorCode::invalid_argument, "not later");
  REQUIRE_ERROR(MirrorSource(snap, {.max_bytes = 127}).encode(server, 1), ErrorCode::invalid_argument, "128");
}

TEST_CASE_METHOD(Mirrors, "A row that is larger than a packet arrives, holds nothing up, and is then edited cheaply") {
  Random random(1);
  const Entity map = server.create();
  const Entity runner = spawn(0);
  Label& large = *server.add(map, Label{random.text(400'000)});
  int moves_seen = 0;
  while (!mirror.local(map)) {
    ++server.get<Position>(runner)->x;
    moves_seen += static_cast<int>(send().changed.size());
  }
  CHECK((tick < 720 && moves_seen > tick / 3));
  large.text[5] = large.text[300'000] = '!';
  const Packet edit = encode();
  REQUIRE_OK(mirror.apply(edit));
  CHECK((edit.size() < 80 && client.get<Label>(mirror.local(map))->text == large.text));
}

TEST_CASE_METHOD(Mirrors, "What matters most comes most often, and nothing starves") {
  const auto priority = [](const Candidate& one) { return one.entity().index < 5 ? 1e9F : 0.0F; };
  source = MirrorSource(snap, {.max_bytes = 128, .priority = priority});
  for (int i = 0; i < 100; ++i) spawn(0);
  std::map<std::uint32_t, int> updates;
  while (tick < 400) {
    server.each<Position>([&](Entity, Position& at) { at = {at.x + 1.1F, at.y + 1.3F, at.z + 1.7F}; });
    for (const Mirrored& one : send().changed) ++updates[one.remote.index];
  }
  for (std::uint32_t slot = 0; slot < 100; ++slot) REQUIRE(updates[slot] >= (slot < 5 ? 250 : 5));
}

TEST_CASE_METHOD(Mirrors, "Builds whose schemas differ are told so, by component") {
  server.add(spawn(1), Label{"a"});
  const Packet packet = encode();
  Snapshotter other;
  other.components().add<Label>("game.label");
  REQUIRE_ERROR(Mirror(other, client).apply(packet), ErrorCode::unknown_component, "'game.position'");
  other.components().add<Item>("game.position");
  REQUIRE_ERROR(Mirror(other, client).apply(packet), ErrorCode::incompatible, "'game.position'", "server's build");
  CHECK(client.size() == 0);
  CHECK(must(Mirror(other, client).apply(encode(Subset{}.only<Label>()))).entered.size() == 1);
}

TEST_CASE_METHOD(Mirrors, "Entities of different ticks never give the client a cycle of parents") {
  source = MirrorSource(snap, {.max_bytes = 128});
  Random random(3);
  std::vector<Entity> all;
  while (all.size() < 30) all.push_back(spawn(0));
  while (tick < 200 || source.pending() != 0) {
    REQUIRE(tick < 400);
    for (int i = 0; tick < 200 && i < 30; ++i) {
      const Entity child = all[random.below(30)];
      (void)Scene(server).set_parent(child, random.one_in(4) ? Entity{} : all[random.below(30)]);
    }
    send();
    REQUIRE_OK(snap.hash(client));
  }
  for (const Entity one : all)
    CHECK((Scene(client).parent(mirror.local(one)) == mirror.local(Scene(server).parent(one))));
}

TEST_CASE_METHOD(Mirrors, "A packet that fails changes nothing, and the next one works") {
  const Entity one = spawn(1);
  send();
  server.get<Position>(one)->x = 2;
  server.add(one, Health{9, 5});
  const Packet refused = encode();
  REQUIRE_ERROR(mirror.apply(refused), ErrorCode::formatter, "game.health");
  for (std::size_t i = 0; i < refused.size(); ++i) {
    Packet damaged = refused;
    damaged[i] ^= std::byte{16};
    REQUIRE_ERROR(mirror.apply(damaged), i == 0 ? ErrorCode::foreign : ErrorCode::corrupt, "packet");
    REQUIRE_FALSE(mirror.apply(std::span(refused).first(i)));
  }
  CHECK(client.get<Position>(mirror.local(one))->x == 1);
  server.add(one, Health{5, 5});
  send();
  CHECK(text_of(client, mirror.local(one)) == text_of(server, one));
}

TEST_CASE_METHOD(Mirrors,
                 "The limits bound what a mirror remembers, and a client that never answers costs nothing more") {
  mirror = Mirror(snap, client, {.limits = Limits{.memory_bytes = 200'000}});
  const Entity one = spawn(0);
  while (tick < 3000) {
    ++server.get<Position>(one)->x;
    REQUIRE_OK(mirror.apply(encode()));
  }
  server.add(one, Label{Random(1).text(300'000)});
  REQUIRE_ERROR(mirror.apply(encode()), ErrorCode::limit, "memory_bytes");
}

TEST_CASE_METHOD(Mirrors, "An entity that the client has destroyed comes again when it changes") {
  const Entity one = spawn(1);
  server.add(one, Label{"a"});
  client.destroy(send().entered[0].local);
  server.get<Position>(one)->x = 2;
  REQUIRE(send().entered.size() == 1);
  CHECK(text_of(client, mirror.local(one)) == text_of(server, one));
}

}  // namespace
}  // namespace ecsnap::test::rich
