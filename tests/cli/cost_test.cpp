// What the command may take: memory for a large value, and work for values that have no bytes.
#include <sys/resource.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "cli/command.hpp"
#include "crafted/forge.hpp"

namespace ecsnap::test {
namespace {

/// A save whose rows have no bytes. Each is a pair of pairs, `levels` deep, and the innermost pair has this first name.
std::string hollow_save(std::uint32_t levels, const std::string& innermost, std::uint32_t rows) {
  std::vector<Schema::Node> nodes;
  for (std::uint32_t next = 1; next <= levels; ++next)
    nodes.push_back({Kind::structure, {{next == levels ? innermost : "a", next}, {"z", next}}});
  nodes.emplace_back();
  crafted::Forge forge{.entities = rows};
  forge.pools.push_back({{.id = "hollow", .schema = crafted::schema_of(std::move(nodes)), .rows = rows}});
  return forge.bytes();
}

TEST_CASE_METHOD(Command, "diff and report have one bound on their work, however many parts a row of no bytes has") {
  write_file(folder / "a", hollow_save(40, "a", 3000));
  write_file(folder / "b", hollow_save(40, "b", 3000));
  CHECK(output_of("ecsnap diff a a") == "");
  for (const std::string other : {"b", "slot.snap --json"}) {
    const Outcome outcome = run("ecsnap diff a " + other + " --tight --max-elements 1000 >/dev/null");
    CHECK(outcome.code == 2);
    CHECK(contains(outcome.err, "raise --max-elements"));
  }
  const std::string page = output_of("ecsnap report a --tight --max-elements 1000 -o -");
  CHECK(contains(page, R"("omittedValues": 3000)"));
  CHECK(contains(page, "the limit on elements is 1000"));
}

#ifdef __linux__
struct TileMap {
  std::vector<std::uint8_t> tiles;
};
ECSNAP_FIELDS(TileMap, tiles);

struct Measured : Command {
  static constexpr std::size_t tile_count = std::size_t{4} << 20;

  Measured() { snap.components().add<TileMap>("map"); }

  void write_map(const std::string& name, std::size_t count, std::uint8_t start) const {
    World world;
    const Entity entity = world.create();
    TileMap map{std::vector<std::uint8_t>(count)};
    // One in 16 differs between two maps.
    for (std::size_t i = 0; i < count; ++i) map.tiles[i] = static_cast<std::uint8_t>(i % 16 == 0 ? start : i);
    if (count != 0) world.add(entity, std::move(map));
    REQUIRE_OK(snap.save(world, folder / name));
  }

  /// A child counts the memory of the process that forked it, so a shell starts the command and leaves it to this one.
  std::size_t peak_bytes(const std::string& words, int code) const {
    REQUIRE(::prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    output_of("(while kill -0 $$; do sleep 0.01; done 2>&-; exec '" ECSNAP_COMMAND "' " + words +
              " >/dev/null) & echo $! >pid");
    int status = 0;
    rusage usage{};
    REQUIRE(::wait4(std::stoi(read_file(folder / "pid")), &status, 0, &usage) > 0);
    REQUIRE(::prctl(PR_SET_CHILD_SUBREAPER, 0) == 0);
    CAPTURE(words, read_file(folder / "err"));
    CHECK((WIFEXITED(status) && WEXITSTATUS(status) == code));
    return static_cast<std::size_t>(usage.ru_maxrss) * 1024;
  }
};

TEST_CASE_METHOD(Measured, "No command takes more than 8 bytes of memory for each byte of a large vector", "[.slow]") {
  write_map("a.snap", tile_count, 1);
  write_map("b.snap", tile_count, 2);
  write_map("none.snap", 0, 0);
  const std::size_t idle = peak_bytes("verify none.snap", 0);
  const auto check_peak = [&](const std::string& words, int code = 0) {
    CAPTURE(words);
    const std::size_t peak = peak_bytes(words, code);
    CHECK(peak > idle + tile_count / 2);
    CHECK(peak <= idle + 8 * tile_count);
  };
  check_peak("convert a.snap a.json");
  check_peak("diff a.snap none.snap --json", 1);
  for (const std::string name : {"a.snap", "a.json"}) {
    check_peak("verify " + name);
    check_peak("dump " + name);
    check_peak("convert " + name + " out.snap");
    check_peak("diff " + name + " b.snap", 1);
    check_peak("set " + name + " 0 map tiles.4000000 7");
  }
}
#endif

}  // namespace
}  // namespace ecsnap::test
