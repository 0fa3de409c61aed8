// Writes those of files/saved that do not exist. Run it only to add one, and then run forge.py to list it.
#include <ecsnap/interchange.hpp>
#include <filesystem>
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
  return std::move(*result);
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
}

}  // namespace
}  // namespace ecsnap::golden

int main() {
  try {
    ecsnap::golden::generate(ECSNAP_GOLDEN_FOLDER "/files/saved");
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
