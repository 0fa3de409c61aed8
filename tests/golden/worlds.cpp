#include "worlds.hpp"

#include <stdexcept>

namespace ecsnap::golden {
namespace {

struct WoundFormatter final : BinaryComponentFormatter<Wound> {
  [[nodiscard]] std::uint32_t version() const override { return 2; }
  void write(const Wound& wound, ISnapshotBackend& out) const override {
    out.write_i32(wound.depth);
    out.write_entity(wound.by);
  }
  Wound read(ISnapshotBackend& in) const override { return {in.read_i32(), in.read_entity()}; }
};

}  // namespace

void Quest::serialize(Serializer& s) {
  s("numbers", numbers);
  s("giver", giver);
  s("path", path);
  s("chain", chain);
}

Snapshotter snapshotter() {
  Snapshotter snap;
  snap.components()
      .add<Place, Numbers, Hero, Link, Quest, Asleep>("golden.place", "golden.numbers", "golden.hero", "golden.link",
                                                      "golden.quest", "golden.asleep")
      .add<Wound>("golden.wound", std::make_unique<WoundFormatter>());
  return snap;
}

Numbers extremes() {
  return {true,       INT8_MIN,  UINT8_MAX,  INT16_MIN, UINT16_MAX, INT32_MIN,
          UINT32_MAX, INT64_MIN, UINT64_MAX, 0x1p-149F, 0x1p1023,   {1, 1}};
}

Hero ada() {
  return {"Ada",       Mood::grim, std::chrono::milliseconds(1500), {1, 20, 300}, {{"gold", 7}, {"tin", -2}},
          Place{3, 4}, "north"};
}

World village() {
  World world;
  const Entity hero = world.create();
  world.destroy(world.create());
  const Entity dog = world.create();
  const Entity ghost = world.create();
  const Entity well = world.create();
  world.destroy(ghost);

  world.add(dog, Place{-1.5F, 0.1F});
  world.add(hero, Place{1, 2});
  world.add(hero, Place{0, 2}, "previous");
  world.set_resource(Place{640, 480});
  world.add(hero, ada());
  world.add(dog, Hero{});
  world.add(well, extremes());
  world.add(hero, Wound{3, ghost});
  world.add<Asleep>(dog);

  const auto chain = std::make_shared<Link>(Link{10, std::make_shared<Link>(Link{20})});
  world.add(hero, Link{1, chain});
  world.add(dog, Link{2});
  world.add(well, Quest{extremes(), ada(), {0.5F, 2}, chain});
  world.add(hero, Quest{});

  Scene scene(world);
  if (!scene.set_parent(dog, hero) || !scene.set_name(dog, "Rex") || !scene.add_tag(dog, "pet") ||
      !scene.set_active(well, false)) {
    throw std::logic_error("the village's scene was refused");
  }
  return world;
}

World crowd() {
  World world;
  std::uint32_t noise = 1;
  for (std::uint32_t i = 0; i < 200; ++i) {
    noise = noise * 1664525 + 1013904223;
    const Entity entity = world.create();
    const Numbers numbers{.flag = noise >> 31 != 0,
                          .u8 = static_cast<std::uint8_t>(noise >> 30),
                          .u16 = static_cast<std::uint16_t>(noise >> 28),
                          .i32 = i % 50 == 7 ? -1 : 100,
                          .u32 = noise,
                          .u64 = std::uint64_t{i} * 1'000'003,
                          .f64 = (noise >> 20) / 8.0,
                          .entity = {i / 2, 0}};
    world.add(entity, numbers);
    if (noise >> 29 != 0) world.add(entity, Place{static_cast<float>(noise >> 22) / 4, static_cast<float>(i) / 7});
    if (i % 4 == 0) world.add(entity, Quest{numbers, i % 3 == 0 ? ada() : Hero{}, {static_cast<float>(i)}});
  }
  for (std::uint32_t i = 5; i < 200; i += 37) world.destroy({i, 0});
  return world;
}

World gates() {
  using Key = ecsnap::Link;
  World world;
  for (const char* name : {"a", "b", "c", "d"}) {
    const Entity gate = world.create();
    world.add(
        gate,
        Gate{name, {gate.index + 1, 0}, {Key(), Key(7), Key(-7), Key("a"), Key(std::array<std::uint8_t, 16>{9})}});
  }
  world.create();
  return world;
}

}  // namespace ecsnap::golden
