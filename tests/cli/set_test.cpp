#include "../../cli/src/rewrite.hpp"
#include "cli/command.hpp"
#include "ecsnap/core/detail/message.hpp"

namespace ecsnap::test {
namespace {

struct Set : Command {
  Set() {
    write_file(folder / "w", R"({"ecsnap": 1, "schemas": {"c": {"type": {"structure": {
      "mood": {"enumeration": "u8", "values": {"calm": 0, "merry": 1}}, "nick": {"optional": "string"},
      "badge": {"structure": {"serial": {"list": "u8"}, "shine": "f32"}, "readOnly": ["serial"]}}}}},
    "entities": [{"id": 1, "parentId": 2, "components": {
      "c": {"mood": "calm", "nick": null, "badge": {"serial": [1], "shine": 0}},
      "k": {"n": {"$i32": 5}, "s": "a", "bytes": {"$u8": [1, 2]}, "a.b": true}}}, {"id": 2, "parentId": 3}, {"id": 3}],
    "resources": {"clock": {"tick": 1}}})");
  }

  void sets(const std::string& words, const std::string& change) const {
    CHECK(contains(output_of("ecsnap set " + words), change + "\n"));
  }

  void refuses(const std::string& name, const std::string& words, std::string_view why) const {
    const std::string before = read_file(folder / name);
    require_failure("ecsnap set " + name + " " + words, 2, why);
    CHECK((read_file(folder / name) == before));
  }
};

}  // namespace

TEST_CASE_METHOD(Set, "set changes one value and keeps every other byte") {
  sets("slot.snap 0 game.position x -2.5", "entity 0 game.position x: 1 -> -2.5");
  sets("slot.snap 3 game.inventory 'items[1].count' 99", "items[1].count: 1 -> 99");
  sets("slot.snap 3 game.inventory items.0.cursed true", "items[0].cursed: false -> true");
  sets("slot.snap 0 game.label text 42", R"(text: "Ada" -> "42")");
  sets("slot.snap 1v1 game.follows leader 1", "leader: 0 -> 1");
  sets("slot.snap 0 game.health '$hex' 1000000064000000", R"(-> "1000000064000000")");
  World world = small_world();
  world.get<Position>({0, 0})->x = -2.5F;
  world.get<Inventory>({3, 0})->items = {{7, 2, true}, {9, 99, true}};
  world.get<Label>({0, 0})->text = "42";
  world.get<Follows>({1, 1})->leader = {1, 1};
  world.get<Health>({0, 0})->hp = 16;
  CHECK((read_file(folder / "slot.snap") ==
         save_bytes(snap, world, {.codec = Codec::lz4, .metadata = {{"level", "Caves"}}})));
}

TEST_CASE_METHOD(Set, "set refuses what does not exist or does not fit") {
  refuses("slot.snap", "3 game.inventory items.0.count 65536", "65536 does not fit u16");
  refuses("slot.snap", "3 game.inventory items.0.cursed 1", "does not fit bool");
  refuses("slot.snap", "3 game.inventory items.0.cont 1", "did you mean 'count'?");
  refuses("slot.snap", "3 game.inventory items.2.count 1", "a list of 2");
  refuses("slot.snap", "3 game.position x 1", "entity 3 has no");
  refuses("slot.snap", "1 game.follows leader 2", "there is no entity 2");
  refuses("slot.snap", "1 game.follows leader 1v0", "generation 1");
  refuses("slot.snap", "0 game.health hp 1", "hand-written");
  refuses("w", "1 c mood mery", "did you mean 'merry'?");
  refuses("w", "2 ecsnap.parent entity 1", "its own ancestor");
  refuses("w", "1 clock tick 2", "is a resource");
}

TEST_CASE_METHOD(Set, "set respects read-only fields and the kinds of keyed values") {
  refuses("w", "1 c badge.serial.0 2", "'badge.serial' is read-only");
  refuses("w", R"(1 c badge '{"serial": [2], "shine": 0}')", "'badge.serial' is read-only");
  sets(R"(w 1 c badge '{"serial": [1], "shine": 3}')", R"("shine": 3})");
  sets("w 1 c badge.shine -Infinity", R"(3 -> "-Infinity")");
  sets("w 1 c mood merry", R"("calm" -> "merry")");
  sets("w 1 c nick Bo", R"(null -> "Bo")");
  sets("w resource clock tick 2", "resource clock tick: 1 -> 2");
  refuses("w", "1 k n 1.5", "does not fit i32");
  refuses("w", "1 k bytes.1 256", "does not fit u8");
  refuses("w", R"(1 k . '{"s": 5}')", "does not fit a string");
  sets("w 1 k n -7", "n: 5 -> -7");
  sets("w 1 k s 5", R"("a" -> "5")");
  sets(R"(w 1 k '["a.b"]' false)", R"(["a.b"]: true -> false)");
  CHECK(contains(read_file(folder / "w"), R"("kinds": {"bytes": "u8[]", "n": "i32"})"));
}

TEST_CASE_METHOD(Set, "set keeps the input's format, or asks where to write") {
  output_of("ecsnap convert w model/ && gzip -c w >packed");
  sets("model 1 k n 6", "5 -> 6");
  CHECK(run("ecsnap diff w model/").out == "~ entity 1 k n: 5 -> 6\n");
  refuses("packed", "1 k n 6", "give -o");
  sets("packed 1 k n 6 -o new.snap", "5 -> 6");
  CHECK(output_of("ecsnap diff new.snap model") == "");
  const std::string entities = R"({"entities": [{"id": 1, "components": {"k": {"n": 1}}}])";
  write_file(folder / "brine", entities + R"(, "timestamp": "2026-01-01T00:00:00Z", "version": "1.0"})");
  refuses("brine", "1 k n 2", "Brine2D");
  write_file(folder / "plain", entities + "}");
  const Outcome piped = run("ecsnap set - 1 k n 2 <plain");
  CHECK(contains(piped.out, R"("k": {"n": 2})"));
  CHECK(piped.err == "entity 1 k n: 1 -> 2\n");
}

TEST_CASE_METHOD(Command, "Commands that rewrite one save at once lose none of each other's changes") {
  std::string entities;
  std::string line;
  for (int id = 0; id < 6; ++id) {
    entities += detail::concat(id == 0 ? "" : ",", R"({"id": )", id, R"(, "components": {"c": {"n": 0}}})");
    line += detail::concat("ecsnap set many ", id, " c n 771 & ");
  }
  write_file(folder / "many.json", R"({"entities": [)" + entities + "]}");
  output_of(GENERATE("ecsnap convert many.json many", "ecsnap convert many.json many/"));
  output_of(line + "wait");
  CHECK(output_of("ecsnap dump many | grep -o 771 | wc -l") == "6\n");
}

TEST_CASE_METHOD(Command, "A rewrite notices a save that the game wrote meanwhile") {
  output_of("ecsnap convert slot.snap model/");
  const std::string name = GENERATE("slot.snap", "model/");
  const std::string path = (folder / name).string();
  const cli::Rewrite elsewhere(path, (folder / "other").string());
  const cli::Rewrite rewrite(path, (folder / "." / name).string());
  REQUIRE_OK(rewrite.check_unchanged());
  output_of("ecsnap convert slot.snap copy && ecsnap convert copy " + name);
  REQUIRE_ERROR(rewrite.check_unchanged(), ErrorCode::io, "another program wrote it");
  REQUIRE_OK(elsewhere.check_unchanged());
}

}  // namespace ecsnap::test
