// Bools that hold neither 0 nor 1, and unions.
#include <cstring>
#include <deque>
#include <map>
#include <variant>

#include "formatters/carry.hpp"

namespace ecsnap::test::odd_bytes {

struct Door {
  std::int16_t id;
  bool open;
  std::array<bool, 3> locks;
};
ECSNAP_FIELDS(Door, id, open, locks);

struct House {
  Door front;
  std::vector<Door> inner;
  std::map<int, bool> lights;
  std::optional<bool> alarm;
  std::variant<int, bool> cellar;
  std::shared_ptr<Door> gate;
};
ECSNAP_FIELDS(House, front, inner, lights, alarm, cellar, gate);

struct Bell {
  bool ringing = false;
};
struct BellFormatter final : BinaryComponentFormatter<Bell> {
  void write(const Bell& bell, ISnapshotBackend& out) const override { out.write_bool(bell.ringing); }
  Bell read(ISnapshotBackend& in) const override { return {in.read_bool()}; }
};

enum class Prize : std::uint8_t { nothing, item, key, gold };
struct Reward {
  Prize kind;
  union {
    std::int32_t count;
    double amount;
    Entity chest;
  };
  Reward() : kind(Prize::nothing), amount(0) {}
};
ECSNAP_FIELDS(Reward, kind, ECSNAP_CASE(count, kind, Prize::item), ECSNAP_CASE(amount, kind, Prize::gold),
              ECSNAP_CASE(chest, kind, Prize::key));

struct Setting {
  char kind;
  union {
    std::int32_t number;
    bool flag;
  };
};
ECSNAP_FIELDS(Setting, kind, number, flag);

namespace {

House house_with(int byte) {
  House house{{}, {Door{}, Door{}}, {{1, false}}, false, false, std::make_shared<Door>()};
  for (bool* const one : {&house.front.open, &house.front.locks[2], &house.inner[1].open, &house.lights[1],
                          &*house.alarm, &std::get<bool>(house.cellar), &house.gate->locks[0]}) {
    std::memset(one, byte, 1);
  }
  return house;
}

// Without a copy, which may not keep an odd byte.
template <class T>
std::string file_of_house(int byte) {
  Snapshotter snap;
  snap.components().add<T>("value");
  World world;
  world.add(world.create(), T{house_with(byte)});
  return save_bytes(snap, world);
}

}  // namespace

TEST_CASE("A bool that holds any other byte than 0 is saved as true, at any depth") {
  const int byte = GENERATE(2, 0x80, 0xCD);
  CHECK(file_of_house<House>(byte) == file_of_house<House>(1));
  CHECK(file_of_house<AsKeyed<House>>(byte) == file_of_house<AsKeyed<House>>(1));
  CHECK(file_of_house<House>(0) != file_of_house<House>(1));

  Snapshotter snap;
  snap.components().add<Door>("door").add<Bell>("bell", std::make_unique<BellFormatter>());
  World world;
  const Entity entity = world.create();
  world.add(entity, Door{});
  world.add(entity, Bell{});
  std::memset(world.get<Door>(entity), byte, sizeof(Door));
  std::memset(&world.get<Bell>(entity)->ringing, byte, 1);
  REQUIRE_OK(load_bytes(snap, world, save_bytes(snap, world)));
  CHECK((world.get<Door>(entity)->open && world.get<Door>(entity)->locks[1] && world.get<Bell>(entity)->ringing));
}

TEST_CASE("A tagged union saves the member that its tag names, and no other bytes") {
  Reward gold;
  gold.kind = Prize::gold;
  gold.amount = 2.5;
  CHECK(carried(gold).amount == 2.5);
  CHECK(carried(AsKeyed<Reward>{gold}).value.amount == 2.5);

  Reward item = gold;
  item.kind = Prize::item;
  item.count = 7;
  Reward same_item;
  same_item.kind = Prize::item;
  same_item.count = 7;
  CHECK(carried(std::vector{gold, item})[1].count == 7);
  CHECK(must(file_of(item)) == must(file_of(same_item)));
  CHECK(schema_of<Reward>() == "{kind: u8, count: optional<i32>, amount: optional<f64>, chest: optional<entity>}");
}

TEST_CASE("A bool in a union does not change the member that shares its byte") {
  const Setting volume{'n', {0x1234}};
  CHECK(carried(volume).number == 0x1234);
  CHECK(carried(AsKeyed<Setting>{volume}).value.number == 0x1234);
}

}  // namespace ecsnap::test::odd_bytes
