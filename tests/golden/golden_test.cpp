// The library's side of the golden files. check.py is the second reader's.
#include <fstream>
#include <iomanip>

#include "hinted.hpp"
#include "support/backends.hpp"
#include "support/test.hpp"
#include "worlds.hpp"

namespace ecsnap::test {
namespace {

std::filesystem::path golden_file(const std::string& name) {
  return std::filesystem::path(ECSNAP_GOLDEN_FOLDER) / "files" / (name + ".snap");
}

/// By file: its hash in hex, or the code of its refusal.
std::map<std::string, std::string> expected_outcomes() {
  std::map<std::string, std::string> outcomes;
  std::ifstream list(ECSNAP_GOLDEN_FOLDER "/expected.txt");
  for (std::string line; std::getline(list, line);) {
    if (line.starts_with('#')) continue;
    std::string name;
    std::istringstream fields(line);
    fields >> name;
    fields >> outcomes[name];
  }
  REQUIRE(outcomes.size() > 100);
  return outcomes;
}

std::string outcome(const Result<std::uint64_t>& hash) {
  if (hash) {
    std::ostringstream text;
    text << std::hex << std::setfill('0') << std::setw(16) << *hash;
    return text.str();
  }
  UNSCOPED_INFO(hash.error().message());
  switch (hash.error().code) {
    case ErrorCode::empty: return "empty";
    case ErrorCode::foreign: return "foreign";
    case ErrorCode::truncated: return "truncated";
    case ErrorCode::corrupt: return "corrupt";
    case ErrorCode::newer: return "newer";
    default: return hash.error().message();
  }
}

Result<std::uint64_t> load_by_schema(const LoadSource& source) {
  const Snapshotter tool;
  Model model;
  return tool.load(model, source, {.allow_newer_migrations = true}).and_then([&](const LoadResult&) {
    return tool.hash(model);
  });
}

TEST_CASE("every golden file has its listed outcome") {
  const Snapshotter tool;
  const auto outcomes = expected_outcomes();
  for (const auto& entry : outcomes) {
    const std::string& name = entry.first;
    const std::string& expected = entry.second;
    const auto path = golden_file(name);
    CAPTURE(name);
    const auto verified = tool.verify(path);
    CHECK(outcome(verified ? tool.hash(path) : failure(verified.error())) == expected);
    // A file is hashed as it is stored, and a world as it would be saved.
    const std::string& loaded = name == "forged/shared-out-of-order" ? outcomes.at("forged/shared-in-order") : expected;
    CHECK(outcome(load_by_schema(path)) == loaded);

    QueueBackend stream;
    stream.bytes = read_file(path);
    if (name == "refused/bytes-after-footer") {
      // In a stream they are the next reader's.
      REQUIRE_OK(load_by_schema(stream));
      CHECK(stream.bytes.substr(stream.taken) == "more");
    } else {
      CHECK(outcome(load_by_schema(stream)) == loaded);
    }
  }
}

TEST_CASE("the golden village loads into its types") {
  using namespace golden;
  const Snapshotter snap = snapshotter();
  World world;
  REQUIRE_OK(snap.load(world, golden_file(GENERATE("saved/village-none", "saved/village-lz4", "saved/village-zstd"))));
  const Entity hero{0, 0};
  const Entity dog{1, 1};
  const Entity well{3, 0};
  REQUIRE(owners<Place>(world) == "1v1 0");
  REQUIRE(owners<Quest>(world) == "3 0");
  CHECK(*world.get<Place>(dog) == Place{-1.5F, 0.1F});
  CHECK(*world.get<Place>(hero, "previous") == Place{0, 2});
  CHECK(*world.resource<Place>() == Place{640, 480});
  CHECK(*world.get<Hero>(hero) == ada());
  CHECK(*world.get<Hero>(dog) == Hero{});
  CHECK(*world.get<Numbers>(well) == extremes());
  CHECK(*world.get<Wound>(hero) == Wound{3, {2, 0}});
  CHECK(owners<Asleep>(world) == "1v1");

  const Quest& quest = *world.get<Quest>(well);
  CHECK(quest.numbers == extremes());
  CHECK(quest.giver == ada());
  CHECK(quest.path == std::vector<float>{0.5F, 2});
  CHECK(quest.chain == world.get<golden::Link>(hero)->next);
  CHECK(quest.chain->next->value == 20);

  const Scene scene(world);
  CHECK(scene.parent(dog) == hero);
  CHECK(scene.find("Rex") == dog);
  CHECK_FALSE(scene.active(well));
  CHECK(world.create() == Entity{2, 1});
}

TEST_CASE("the golden crowd loads into its types") {
  const std::string name = GENERATE("saved/crowd-none", "saved/crowd-lz4", "saved/crowd-zstd");
  const Snapshotter snap = golden::snapshotter();
  const World expected = golden::crowd();
  World world;
  REQUIRE_OK(snap.load(world, golden_file(name)));
  CHECK(same_entities(world, expected));
  CHECK(same_pool<golden::Numbers>(world, expected));
  CHECK(same_pool<golden::Place>(world, expected));
  CHECK(outcome(snap.hash(world)) == expected_outcomes().at(name));
  CHECK(outcome(snap.hash(expected)) == expected_outcomes().at(name));
}

TEST_CASE("this build writes the golden village's uncompressed bytes") {
  const std::string written =
      save_bytes(golden::snapshotter(), golden::village(), {.codec = Codec::none, .format = Format::v1_0});
  CHECK(hex(as_bytes(written)) == hex(as_bytes(read_file(golden_file("saved/village-none")))));
}

TEST_CASE("the golden travellers load into their types, and this build writes their bytes") {
  const auto [name, format] =
      GENERATE(std::pair("saved/travellers-1.0", Format::v1_0), std::pair("saved/travellers-none", Format::v1_1));
  const Snapshotter snap = golden::travel_snapshotter();
  const World expected = golden::travellers(3, true);
  World world;
  REQUIRE_OK(snap.load(world, golden_file(name)));
  CHECK(same_pool<golden::Traveller>(world, expected));
  CHECK(world.get<golden::Diary>({1, 0})->author == golden::traveller(1));
  const std::string written = save_bytes(snap, expected, {.codec = Codec::none, .format = format});
  CHECK(hex(as_bytes(written)) == hex(as_bytes(read_file(golden_file(name)))));
}

TEST_CASE("each golden delta turns its base into its result") {
  const Snapshotter tool;
  int deltas = 0;
  for (const auto& file : std::filesystem::directory_iterator(ECSNAP_GOLDEN_FOLDER "/files/deltas")) {
    if (file.path().extension() != ".delta") continue;
    ++deltas;
    const std::string name = file.path().stem().string();
    CAPTURE(name);
    const Snapshot base = must(tool.read(golden_file("saved/" + name.substr(0, name.find('+')))));
    const Snapshot patched = must(must(Delta::read(as_bytes(read_file(file.path())))).patch(base));
    CHECK(outcome(tool.hash(patched)) == expected_outcomes().at("saved/" + name.substr(name.find('+') + 1)));
  }
  CHECK(deltas >= 4);
}

TEST_CASE("each tick of the golden journal has the hash that was recorded with it") {
  JournalReader journal = must(JournalReader::open(ECSNAP_GOLDEN_FOLDER "/files/deltas/town.journal"));
  REQUIRE(journal.frames().size() == 9);
  for (const JournalFrame& frame : journal.frames()) {
    const std::string hash = std::to_string(must(Snapshotter().hash(must(journal.snapshot(frame.tick)))));
    CHECK(hex(must(journal.extra(frame.tick))) == hex(as_bytes(hash)));
  }
}

TEST_CASE("the golden packets give the crowd") {
  const Snapshotter snap = golden::snapshotter();
  const World expected = golden::crowd();
  World world;
  Mirror mirror(snap, world);
  const std::string packets = read_file(ECSNAP_GOLDEN_FOLDER "/files/deltas/crowd.packets");
  for (detail::Cursor in(as_bytes(packets)); in.left() != 0;) REQUIRE_OK(mirror.apply(in.sized()));
  REQUIRE((world.size() == expected.size() && world.count<golden::Quest>() == expected.count<golden::Quest>()));
  expected.each<golden::Numbers>([&](Entity remote, golden::Numbers numbers) {
    numbers.entity = mirror.local(numbers.entity);
    CHECK(*world.get<golden::Numbers>(mirror.local(remote)) == numbers);
  });
}

TEST_CASE("the golden region returns to its world") {
  Snapshotter snap;
  snap.components().add<golden::Gate>("golden.gate").as_key("name");
  World world = golden::gates();
  const auto opens = world.get<golden::Gate>({0, 0})->opens;
  for (const Entity gone : {Entity{1, 0}, Entity{3, 0}}) world.destroy(gone);
  const auto back = must(snap.merge(world, golden_file("saved/region"), {.outside = Outside::keep})).entities;
  CHECK((world.get<golden::Gate>(back[0])->next == Entity{2, 0} &&
         world.get<golden::Gate>(back[1])->next == Entity{4, 0}));
  CHECK(world.get<golden::Gate>(back[1])->opens == opens);
}

TEST_CASE("one changed field changes a golden hash") {
  const Snapshotter snap = golden::snapshotter();
  const std::string listed = expected_outcomes().at("saved/village-zstd");
  World world;
  REQUIRE_OK(snap.load(world, golden_file("saved/village-zstd")));
  CHECK(outcome(must(snap.hash(world))) == listed);
  ++world.get<golden::Hero>({0, 0})->dice[1];
  CHECK(outcome(must(snap.hash(world))) != listed);
}

}  // namespace
}  // namespace ecsnap::test
