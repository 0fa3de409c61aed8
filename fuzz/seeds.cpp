#include <ecsnap/interchange.hpp>

#include "promises.hpp"
#include "script.hpp"
#include "targets.hpp"

namespace ecsnap::fuzz {
namespace {

std::vector<Snapshot> sample_snapshots() {
  const Snapshotter snap = first_release();
  std::vector<World> worlds = sample_worlds();
  std::vector<Snapshot> all;
  all.reserve(worlds.size() + 2);
  for (const World& world : worlds) all.push_back(expect(snap.capture(world), "a sample is captured"));
  const SaveOptions extras{.metadata = {{"at", "home"}},
                           .attachments = {{"picture", detail::bytes_of("pixels")}, {"none", {}}}};
  all.push_back(expect(snap.capture({{"a", worlds[0]}, {"b", worlds[3]}}, extras), "a model is captured"));
  all.push_back(expect(interchange::from_json(R"({"ecsnap": 1, "plugins": {"mod": "1"},
      "migrations": [{"id": "m", "order": 1, "owner": "mod"}], "schemas": {"rain": {"type": "u8", "owner": "mod", "version": 2}},
      "entities": [{"id": 1, "components": {"rain": 3}}], "holes": {"rain": [0]}, "free": [0], "neverUsed": 1, "retired": ["4v2"]})"),
                       "a mod's save is read"));
  return all;
}

// The same values with no schemas, and so keyed.
std::string without_schemas(const Snapshot& snapshot) {
  std::string text = expect(interchange::to_json(snapshot), "a sample is written");
  if (const std::size_t start = text.find("\n  \"schemas\""); start != std::string::npos)
    text.erase(start, text.find("\n  \"entities\"") - start);
  return text;
}

constexpr std::string_view by_hand = R"({"entities": [{"id": 1, "components": {
  "containers": {"names": {"1": "a"}, "rates": {"r": ["NaN"]}, "levels": null, "seen": {"$i32": [1, 2]}},
  "place.v1": {"x": 1.25e1, "y": "-Infinity"}, "stats": {"foe": 7, "wait": {"1/60 s": 3}, "mood": 1},
  "quest": {"steps": {"$f32": [1]}, "more": {"$decimal": [10, 0]}, "stage": 1}}}]})";

// Each form that a hint has, in a schema and in a keyed value.
constexpr std::string_view with_hints = R"({"ecsnap": 11, "schemas": {
  "a": {"type": {"variant": [["S", {"list": "u16", "hint": "text"}, "exactly a::S"], ["n", {"type": "u64", "hint": "bits 3"}]]}},
  "b": {"type": {"list": {"tuple": [["0", "u8"], ["1", {"list": "string", "hint": "set"}]]}, "hint": "map"}},
  "c": {"type": "keyed", "kinds": {"t": {"$text": "utf32"}, "s": {"$list": "set", "$kinds": ["u8"]}, "v": {"S": {"$alternative": "type b::S"}}}}},
  "entities": [{"id": 0, "components": {"a": {"S": "\ud83d\ude00"}, "b": [[1, ["x", "y"]], [2, []]],
    "c": {"t": "ab", "s": [1, 2], "v": {"S": {"$utf8": [255]}}, "m": {"$hint:map": [["k", 1], ["l", 2]]}}}}]})";

std::string decimals() {
  std::string text = R"({"entities": [{"id": 0, "components": {"path": [)";
  for (int i = 0; i < 45; ++i)
    text += R"({"x": )" + std::to_string(900 + i) + R"(.5, "n": {"$u16": )" + std::to_string(i) + R"(}, "s": "ab"},)";
  return text + "]}}]}";
}

// Entities in no order of their ids, for ranks, with decimal floats, and with numbers in keys and texts.
std::string shuffled() {
  std::string text = R"({"entities": [)";
  for (int i = 0; i < 40; ++i) {
    const std::string number = std::to_string(i * 17 % 41);
    text += R"({"id": )" + number + R"(, "components": {"a": {}, "b": {"k)" + number + R"(": "at -)" + number +
            R"(.5", "f": {"$f64": )" + number + ".3}}}},";
  }
  return text + "]}";
}

}  // namespace

std::vector<std::string> typed_seeds() {
  std::vector<std::string> seeds;
  for (const Snapshot& snapshot : sample_snapshots()) {
    const bool several = snapshot.manifest().worlds.size() > 1;
    for (const int choice : {several ? 5 : 0, several ? 7 : 16})
      seeds.push_back(script_of(saved(snapshot), static_cast<std::uint8_t>(choice), false));
  }
  return seeds;
}

std::vector<std::string> stored_seeds() {
  std::vector<std::string> seeds = typed_seeds();
  std::vector<Snapshot> long_ones = {expect(interchange::from_json(decimals()), "decimals are read"),
                                     expect(interchange::from_json(shuffled()), "shuffled entities are read"),
                                     expect(interchange::from_json(with_hints), "hints are read")};
  for (const World& world : long_worlds())
    long_ones.push_back(expect(first_release().capture(world), "a long world is captured"));
  for (const Snapshot& snapshot : long_ones) {
    for (const Codec codec : {Codec::lz4, Codec::zstd})
      for (const int choice : {0xE0, 1})
        seeds.push_back(script_of(saved(snapshot, codec), static_cast<std::uint8_t>(choice), true));
  }
  return seeds;
}

std::vector<std::string> keyed_seeds() {
  std::vector<std::string> texts = {std::string(by_hand), std::string(with_hints)};
  const std::vector<Snapshot> samples = sample_snapshots();
  std::ranges::transform(samples, std::back_inserter(texts), without_schemas);
  std::vector<std::string> seeds = {script_of(saved(samples[2]), 0, false), script_of(saved(samples[7]), 0, false)};
  for (const std::string& text : texts)
    seeds.push_back(script_of(saved(expect(interchange::from_json(text), "a seed is read")), 0, false));
  return seeds;
}

std::vector<std::string> salvage_seeds() {
  std::vector<std::string> seeds = stored_seeds();
  for (std::size_t i = 0, count = seeds.size(); i < count; ++i)
    seeds.push_back(
        std::string(seeds[i]).replace(1, 4, {static_cast<char>(4 << i % 3), static_cast<char>(i * 37), 1, 9}));
  return seeds;
}

std::vector<std::string> json_seeds() {
  std::vector<std::string> seeds = {
      std::string(by_hand), std::string(with_hints),
      "\xEF\xBB\xBF// a\r\n{\"Entities\": [{\"id\": 1.0, /* b */ \"name\": \"\\u00e9\",},],}",
      R"({"entities": [{"id": 0, "components": {"a": 1}}], "schemas": {"a": {"type": "f32"}}})"};
  std::string& wide = seeds.emplace_back("\xFF\xFE");
  for (const char letter : std::string_view(R"({"entities": [{"id": 1, "name": "ab"}]})")) wide.append({letter, 0});
  for (const Snapshot& snapshot : sample_snapshots())
    seeds.push_back(expect(interchange::to_json(snapshot), "a sample is written"));
  return seeds;
}

std::vector<std::string> brine2d_seeds() {
  return {
      R"({"entities":[{"id":1,"parentId":0,"name":"Hero","isActive":true,"tags":["a"],"components":{"place.v1":{"X":400}}}]})",
      R"({"entities":[{"id":4,"name":"","tags":[],"components":{"Game.Box\u00601[[A.B, C]]":{"items":{"1":null},"rate":1E-07,)"
      R"("entity":{"id":4,"world":{"entities":[null]},"isRoot":false},"isEnabled":true}},"active":false,"parentId":2},)"
      R"({"id":2,"name":"Top","tags":["x"],"components":{"stats":{"life":-0,"foe":4,"mood":"calm","Entity":{"Id":2,"IsRoot":true}}},)"
      R"("active":true,"parentId":0}],"timestamp":"2026-01-02T03:04:05.1234567Z","version":"1.0"})"};
}

std::vector<std::string> zenecs_seeds() {
  MemoryBackend out;
  out.write_bytes(detail::bytes_of("ZENSNAP1"));
  // The next id, the generations, the free list, the alive bitmap and the number of pools.
  for (const int number : {5, 6, 0, 0, 1, 2, 0, 0, 1, 2, 4, 0b1010, 2}) out.write_i32(number);
  for (const std::string_view names : {std::string_view("\4note\1N"), std::string_view("\0\6A.B, C", 8)}) {
    out.write_bytes(detail::bytes_of(names));
    for (const int number : {1, 3, 9, 0, 0}) out.write_i32(number);
    out.write_bool(true);
  }
  const std::string file(detail::text_of(out.bytes()));
  return {'\0' + file, '\xF0' + file, '\xF1' + file};
}

}  // namespace ecsnap::fuzz
