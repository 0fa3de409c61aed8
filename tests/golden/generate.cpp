// Writes those of files/saved and files/deltas that do not exist. Run it only to add one, and then run forge.py to list
// it.
#include <ecsnap/interchange.hpp>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <stdexcept>

#include "hinted.hpp"
#include "worlds.hpp"

namespace ecsnap::golden {
namespace {

// What a `World` does not make by itself.
constexpr std::string_view bookkeeping = R"({
  "ecsnap": 1,
  "plugins": {"golden.mod": "1.2.0"},
  "migrations": [{"id": "first", "order": -3}, {"id": "rain", "order": 7, "owner": "golden.mod"}],
  "schemas": {
    "golden.mod.cloud": {"type": "u8", "owner": "golden.mod"},
    "golden.mod.gone": {"type": "u8", "owner": "golden.mod"},
    "golden.raw": {"type": "opaque", "referencesUnknown": true}
  },
  "entities": [
    {"id": 6, "generation": 2, "components": {"golden.mod.cloud": 1, "golden.raw": {"$hex": "00ff"}}},
    {"id": 0, "components": {"golden.mod.cloud": 2}}
  ],
  "holes": {"golden.mod.cloud": [3, 0], "golden.mod.gone": [0]},
  "free": ["2v5 4-5"], "neverUsed": 2, "retired": ["1v9"]
})";

// Only imported text has decimals. Those that rise are stored as steps.
std::string decimals() {
  std::string text = R"({"entities": [)";
  for (int i = 0; i < 80; ++i) {
    text += std::string(i == 0 ? "" : ",") + R"({"id": )" + std::to_string(i) +
            R"(, "components": {"golden.imported": {"rising": )" + std::to_string(100'000 + i) + R"(, "mixed": [)" +
            std::to_string(i * 7919 % 1000 - 500) + ".5, 1.25e-7, null]}}}";
  }
  return text + "]}";
}

// Entities in no order of their ids, with texts that hold numbers.
std::string harbour() {
  std::string text = R"({"entities": [)";
  for (int i = 0; i < 150; ++i) {
    const std::string number = std::to_string(i);
    text += std::string(i == 0 ? "" : ",") + R"({"id": )" + std::to_string(i * 61 % 151) +
            R"(, "components": {"golden.berth": {"name": "pier )" + number + R"(", "depth": -)" + number +
            R"(.25, "cargo": {"hold)" + std::to_string(i % 9) + R"(": ")" + (i % 3 == 0 ? "tea" : "salt") +
            R"("}}, "golden.moored": {"tied": true}}})";
  }
  return text + "]}";
}

struct Price {
  double paid;
  std::uint32_t ware;
};
ECSNAP_FIELDS(Price, paid, ware);
struct Reading {
  float degrees = 0;
  std::uint16_t hour = 0;

  void serialize(Serializer& s) {
    s("degrees", degrees);
    s("hour", hour);
  }
};

World ledger() {
  World world;
  for (std::uint32_t i = 0, mixed = 1; i < 2100; ++i) {
    const Entity entity = world.create();
    mixed = mixed * 1'664'525 + 1'013'904'223;
    world.add(entity, Price{(mixed >> 22) / 100.0, (mixed >> 16) % 50 * 2'654'435'761U});
    if (i < 100) world.add(entity, Reading{static_cast<float>((mixed >> 24) / 10.0), static_cast<std::uint16_t>(i)});
  }
  return world;
}

template <class T>
T or_throw(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message());
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

void generate(const std::filesystem::path& folder) {
  Snapshotter snap = snapshotter();
  snap.components().add<Traveller, Diary>("golden.traveller", "golden.diary");
  // Those that name no format are of 1.0.
  const auto keep = [&](const std::string& name, const auto& state, SaveOptions options) {
    options.format = options.format.value_or(Format::v1_0);
    const std::filesystem::path path = folder / (name + ".snap");
    if (std::filesystem::exists(path)) return;
    or_throw(snap.save(state, path, options));
    std::cout << "wrote " << path.string() << '\n';
  };

  const World small = village();
  const World large = crowd();
  for (const Codec codec : {Codec::none, Codec::lz4, Codec::zstd}) {
    keep("village-" + std::string(to_string(codec)), small, {.codec = codec});
    keep("crowd-" + std::string(to_string(codec)), large, {.codec = codec});
  }
  const World empty;
  keep("empty-world", empty, {});
  keep("bookkeeping", or_throw(interchange::from_json(bookkeeping)), {});
  keep("decimals", or_throw(interchange::from_json(decimals())), {});
  keep("several-worlds", or_throw(snap.capture({{"village", small}, {"void", empty}})), {});

  std::vector<std::byte> map(70'000);
  for (std::size_t i = 0; i < map.size(); ++i) map[i] = static_cast<std::byte>(i % 251);
  keep("attachments", empty,
       {.metadata = {{"title", "Caf\xC3\xA9"}, {"level", "3"}},
        .attachments = {{"map", map}, {"nothing", {}}, {"thumbnail", std::span(map).first(5)}}});

  World wordy;
  wordy.add(wordy.create(), Hero{std::string(800'000, 'a') + "z"});
  keep("continued-block", wordy, {});

  keep("travellers-1.0", travellers(3, true), {.codec = Codec::none});
  keep("travellers-none", travellers(3, true), {.codec = Codec::none, .format = Format::v1_1});
  keep("travellers-zstd", travellers(40, true), {.format = Format::v1_1});
  keep("travellers-described", travellers(3, false), {.format = Format::v1_1});

  snap.components().add<Price, Reading>("golden.price", "golden.reading");
  keep("harbour-zstd", or_throw(interchange::from_json(harbour())), {.format = Format::v1_1});
  keep("harbour-lz4", or_throw(interchange::from_json(harbour())), {.codec = Codec::lz4, .format = Format::v1_1});
  keep("ledger", ledger(), {.format = Format::v1_1});

  snap.components().add<Gate>("golden.gate").as_key("name");
  keep("region", gates(), {.subset = Subset{}.entities({{1, 0}, {3, 0}}).compact(), .format = Format::v1_1});
}

struct Grid {
  std::array<std::uint32_t, 100> cells = {};
};
ECSNAP_FIELDS(Grid, cells);

// Each tick needs another part of a delta. Its extra bytes are its hash, in decimal.
void record_town(const std::filesystem::path& path) {
  Snapshotter snap = snapshotter();
  snap.components().add<Traveller, Diary, Grid>("golden.traveller", "golden.diary", "golden.grid");
  Journal journal = or_throw(Journal::open(snap, path, {.keep_all = true, .threads = 1}));
  Tick tick = -2;
  const auto record = [&](const Snapshot& state) {
    const std::string hash = std::to_string(or_throw(snap.hash(state)));
    or_throw(journal.append(state, tick++, std::as_bytes(std::span(hash))));
  };
  World world = crowd();
  std::vector<std::byte> map(300, std::byte{7});
  std::string level = "1";
  const auto record_world = [&] {
    record(or_throw(snap.capture(world, {.metadata = {{"level", level}}, .attachments = {{"map", map}}})));
  };

  for (std::uint32_t i = 0; i < 4; ++i) {
    world.add(Entity{i, 0},
              Link{1, std::make_shared<Link>(Link{2, std::make_shared<Link>(Link{static_cast<int>(i)})})});
    world.add(Entity{i, 0}, Diary{traveller(2), std::make_shared<Traveller>(traveller(static_cast<int>(i)))});
    world.add(Entity{i, 0}, Grid{{i}});
  }
  record_world();
  record_world();

  world.get<Numbers>({9, 0})->u32 += 3;
  world.get<Numbers>({9, 0})->f64 = 0.1;
  world.get<Grid>({2, 0})->cells[50] = 5;
  record_world();

  world.each<Numbers>([](Entity entity, Numbers& numbers) {
    numbers.u64 -= 2;
    numbers.i16 = static_cast<std::int16_t>(entity.index % 3);
    numbers.f32 = static_cast<float>(entity.index) / 10;
  });
  record_world();

  world.destroy({0, 0});
  world.destroy({100, 0});
  record_world();

  for (int i = 0; i < 60; ++i) {
    const Entity entity = world.create();
    world.add(entity, extremes());
    if (i % 20 == 0) world.add(entity, Hero{"guest " + std::to_string(i)});
  }
  record_world();

  world.get<Quest>({8, 0})->giver = ada();
  world.get<Quest>({8, 0})->giver.purse["silver"] = 3;
  world.get<Diary>({2, 0})->author = traveller(5);
  world.set_resource(Place{1, 2});
  map[100] = std::byte{1};
  level = "2";
  record_world();

  --tick;  // The next frame hides that one.
  world.remove<Place>({20, 0});
  record_world();

  // A `World` has no holes.
  const auto berths = [](std::string_view holes, std::string_view more) {
    std::string text = harbour();
    text.replace(text.find(R"("tied")"), 0, more);
    text.insert(text.size() - 1, R"(, "holes": {"golden.berth": )" + std::string(holes) + "}");
    return or_throw(interchange::from_json(text));
  };
  record(berths("[3, 0]", ""));
  record(berths("[9, 3, 0]", R"("rope": 2, )"));
  or_throw(journal.flush());
}

// The crowd comes to be as it was saved, by way of every kind of record.
void record_packets(const std::filesystem::path& path) {
  const Snapshotter snap = snapshotter();
  World changed = crowd();
  changed.add(changed.create(), Quest{.chain = std::make_shared<Link>()});
  changed.get<Quest>({4, 0})->path.assign(100, 2);
  changed.get<Numbers>({7, 0})->u16 += 300;
  changed.add<Quest>({10, 0});
  const World last = crowd();
  MirrorSource source(snap, {.max_bytes = 600});
  detail::Bytes all;
  Tick tick = 0;
  const auto send = [&](const World& world, const Subset& view) {
    do {
      put_sized(all, or_throw(source.encode(world, ++tick, view)));
      if (tick % 4 != 0) source.acknowledge(tick);
    } while (source.pending() != 0);
  };
  send(changed, {});
  send(changed, Subset{}.where([](Entity one) { return one.index != 9; }));
  send(last, {});
  std::ofstream(path, std::ios::binary) << detail::text_of(all);
}

void generate_deltas(const std::filesystem::path& saved, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  if (!std::filesystem::exists(folder / "town.journal")) record_town(folder / "town.journal");
  if (!std::filesystem::exists(folder / "crowd.packets")) record_packets(folder / "crowd.packets");
  const Snapshotter tool;
  const std::array<std::array<std::string, 2>, 4> pairs{{
      {"village-none", "village-zstd"},
      {"travellers-none", "travellers-zstd"},
      {"crowd-lz4", "several-worlds"},
      {"empty-world", "ledger"},
  }};
  for (const auto& [base, result] : pairs) {
    const std::filesystem::path path = folder / base += "+" + result + ".delta";
    if (std::filesystem::exists(path)) continue;
    const Delta delta = or_throw(
        Delta::between(or_throw(tool.read(saved / (base + ".snap"))), or_throw(tool.read(saved / (result + ".snap")))));
    std::ofstream(path, std::ios::binary)
        .write(reinterpret_cast<const char*>(delta.bytes().data()), static_cast<std::streamsize>(delta.bytes().size()));
  }
}

}  // namespace
}  // namespace ecsnap::golden

int main() {
  try {
    ecsnap::golden::generate(ECSNAP_GOLDEN_FOLDER "/files/saved");
    ecsnap::golden::generate_deltas(ECSNAP_GOLDEN_FOLDER "/files/saved", ECSNAP_GOLDEN_FOLDER "/files/deltas");
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
