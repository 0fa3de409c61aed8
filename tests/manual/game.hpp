// The game that the manual's examples take for granted. They are compiled and not linked, so little is defined.
#pragma once

#include <cereal/archives/binary.hpp>
#include <ecsnap/entt.hpp>
#include <entt/entity/snapshot.hpp>
#include <fstream>
#include <iostream>

namespace vendor {
struct Vec {
  float x, y;
};
}  // namespace vendor

namespace game {

struct Position {
  float x, y, z;
};
ECSNAP_FIELDS(Position, x, y, z);
struct PositionV0 {
  float x, y;
};
ECSNAP_FIELDS(PositionV0, x, y);
struct Target {
  entt::entity entity;
};
ECSNAP_FIELDS(Target, entity);
void serialize(cereal::BinaryInputArchive& in, Position& value);
void serialize(cereal::BinaryInputArchive& in, Target& value);

struct Purse {
  int gold;
};
struct Clock {
  int tick;
};
ECSNAP_FIELDS(Clock, tick);
struct ChildOf {
  ecsnap::Entity entity;
};
ECSNAP_FIELDS(ChildOf, entity);
struct Title {
  std::string text;
};
ECSNAP_FIELDS(Title, text);
struct Camera {
  ecsnap::Entity target;
  Position* cached;
};
ECSNAP_FIELDS(Camera, target, ECSNAP_SKIP(cached));
struct Velocity {};
struct Settings {};
struct GpuMesh {};
struct Path;
using Point = ecsnap::Vector2;

template <class Key, class Held>
struct Slot {
  Key key;
  Held held;
};
struct Health {
  int hp, max;
};
struct HealthFormatter final : ecsnap::BinaryComponentFormatter<Health> {
  void write(const Health& health, ecsnap::ISnapshotBackend& out) const override;
  Health read(ecsnap::ISnapshotBackend& in) const override;
};
struct Chunk {
  std::uint32_t seed;
};
struct Terrain {
  std::vector<Chunk> chunks;
};
struct Quest {
  int stage, gold;
  std::vector<int> steps;
  void serialize(ecsnap::Serializer& s);
};
struct Event {
  virtual ~Event() = default;
};
struct Arrival : Event {
  int time = 0;
};
ECSNAP_FIELDS(Arrival, time);

struct Fixed {
  static Fixed from_raw(std::int32_t raw);
  [[nodiscard]] std::int32_t raw() const;
};
struct ActorId {};
struct Weapon {
  explicit Weapon(const char* name);
};
struct GpuTexture {
  [[nodiscard]] std::string path() const;
};
struct Gpu {
  GpuTexture upload(const std::string& file);
};
struct Physics {
  void pause();
  void resume();
};
struct JobPool {
  void push(std::function<void()> job);
};

extern ecsnap::Snapshotter snap, legacy;
extern ecsnap::World world, earth, moon, preview;
extern entt::registry registry;
extern ecsnap::Entity entity, player, sword, ship;
extern ecsnap::Result<ecsnap::Snapshot> prefab;
extern Settings settings;
extern Clock game_clock, wall_clock;
extern Gpu gpu;
extern Physics physics;
extern std::string path, text;
extern std::vector<std::byte> png;
extern bool autosave_due;
extern std::int64_t tick, late;

void log(const std::string& line);
void draw(ecsnap::Entity shown);
void draw_bar(double done);
void select(ecsnap::Entity chosen);
void simulate(ecsnap::World& state, std::int64_t step);
void add_to_menu(const std::string& name, const ecsnap::Metadata& metadata, const std::vector<std::byte>& thumbnail);
JobPool& engine_pool();

}  // namespace game
