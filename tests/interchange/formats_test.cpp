#include <sys/stat.h>

#include <ecsnap/interchange.hpp>
#include <fstream>

#include "foreign_files.hpp"
#include "support/backends.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

using interchange::FileKind;

const std::string two_entities = R"({"entities": [{"id": 1}, {"id": 2, "components": {"a": {"x": 1}}}]})";

std::string small_save() { return save_bytes(game_snapshotter(), small_world()); }

std::string utf16(std::string_view text, bool big) {
  std::string out;
  for (const char letter : text) out += big ? std::string{'\0', letter} : std::string{letter, '\0'};
  return out;
}

Result<Snapshot> read_piped(const std::string& bytes) {
  QueueBackend queue;
  queue.bytes = bytes;
  return interchange::read(queue);
}

TEST_CASE("every format is told by its content, from any source, with or without gzip") {
  const TempFolder folder;
  const std::pair<std::string, FileKind> files[] = {
      {small_save(), FileKind::snapshot}, {two_entities, FileKind::json}, {ZenFile{}.bytes(), FileKind::zenecs}};
  for (const auto& [plain, format] : files) {
    const std::string wanted = plain_bytes(must(read_any(plain)));
    for (const bool gzipped : {false, true}) {
      const std::string bytes = gzipped ? gzip(plain) : plain;
      const auto path = folder / (format == FileKind::json ? "misnamed.snap" : "misnamed.json");
      write_file(path, bytes);
      interchange::Origin origin;
      std::pair<std::uint64_t, std::uint64_t> last;
      const auto progress = [&](std::uint64_t done, std::uint64_t total) { last = {done, total}; };
      CHECK(plain_bytes(must(interchange::read(path, {.progress = progress}, origin))) == wanted);
      CHECK(origin.kind == format);
      CHECK(origin.gzipped == gzipped);
      CHECK(origin.foreign_json == (format == FileKind::json));
      CHECK((origin.info ? origin.info->bytes : 0) == (format == FileKind::snapshot ? plain.size() : 0));
      CHECK((last.first == bytes.size() && last.second == bytes.size()));
      CHECK(plain_bytes(must(read_piped(bytes))) == wanted);

#ifndef _WIN32
      REQUIRE(::mkfifo((folder / "pipe").c_str(), 0600) == 0);
      std::thread writer([&] { std::ofstream(folder / "pipe", std::ios::binary) << bytes; });
      const auto piped = interchange::read(folder / "pipe");
      writer.join();
      std::filesystem::remove(folder / "pipe");
      CHECK(plain_bytes(must(piped)) == wanted);
#endif
    }
  }
}

TEST_CASE("a selection is written alone, and is refused where the save lacks it or the writer cannot take it") {
  const World earth = small_world();
  const World moon;
  const Snapshot both = must(game_snapshotter().capture({{"earth", earth}, {"moon", moon}}));
  const auto part = [&](const interchange::Selection& selection) {
    return interchange::to_json(both, {.selection = selection});
  };
  const std::string one = must(part({"earth", 0, "game.label"}));
  CHECK((contains(one, "Ada") && !contains(one, "game.position") && !contains(one, "moon")));
  REQUIRE_ERROR(part({.world = "mars"}), ErrorCode::not_found, "no world 'mars'");
  REQUIRE_ERROR(part({.world = "moon", .entity = 0}), ErrorCode::not_found, "no entity 0");
  REQUIRE_ERROR(part({.entity = 4'000'000'000}), ErrorCode::not_found, "no entity 4000000000");
  REQUIRE_ERROR(part({.component = "game.lable"}), ErrorCode::not_found, "no component 'game.lable'");
  const TempFolder folder;
  REQUIRE_ERROR(interchange::write_folder(both, folder / "model", {.selection = {.world = "moon"}}),
                ErrorCode::invalid_argument, "no selection");
}

TEST_CASE("the role of a key is a word, and a number where release 1.0 must read it") {
  const Snapshot keyed =
      must(interchange::from_json(R"({"ecsnap": 11, "schemas": {"id": {"type": {"structure": {"n": "u8"}},
    "role": "key", "roleField": "n"}}, "entities": [{"id": 0, "components": {"id": {"n": 1}}}]})"));
  const std::string text = must(interchange::to_json(keyed));
  const std::string old = must(interchange::to_json(keyed, {.format = Format::v1_0}));
  CHECK(contains(text, R"("role": "key")"));
  CHECK(contains(old, R"("role": 3)"));
  CHECK(must(interchange::to_json(must(interchange::from_json(old)), {.format = Format::v1_1})) == text);
}

TEST_CASE("JSON is recognised however it starts") {
  const std::string wanted = plain_bytes(must(read_any(two_entities)));
  for (const std::string& start : {std::string(), std::string("// a\r\n"), std::string("\t/* a */"),
                                   std::string(500, '\n'), std::string(63, ' ') + "/**/"}) {
    const std::string text = start + two_entities;
    for (const std::string& bytes : {text, "\xEF\xBB\xBF" + text, utf16(text, false), utf16(text, true),
                                     "\xFF\xFE" + utf16(text, false), "\xFE\xFF" + utf16(text, true)})
      CHECK(plain_bytes(must(read_piped(bytes))) == wanted);
  }
}

TEST_CASE("what is no save is refused with a list of what is read") {
  for (const std::string& bytes : {std::string("hello"), std::string("\x89PNG\r\n\x1A\n...."), std::string(100, '\0'),
                                   std::string("/usr/bin"), std::string(1, '\0'), gzip("hello")})
    REQUIRE_ERROR(read_any(bytes), ErrorCode::foreign, "snapshot", "JSON", "ZenECS", "gzip", "model folder");
  const TempFolder folder;
  REQUIRE_ERROR(interchange::read(folder / "absent"), ErrorCode::not_found, "absent");
  REQUIRE_ERROR(interchange::read(folder.path()), ErrorCode::foreign, "not a model folder");
}

TEST_CASE("a damaged snapshot keeps the archive's own messages") {
  const std::string bytes = small_save();
  const auto refused = [](const std::string& bad, ErrorCode code, std::string_view cause) {
    REQUIRE_ERROR(read_piped(bad), code, cause);
    REQUIRE_ERROR(interchange::read(MemoryBackend(as_bytes(bad))), code, cause);
  };
  refused("", ErrorCode::empty, "it is empty");
  refused(gzip(""), ErrorCode::empty, "it is empty");
  refused(bytes.substr(0, 3), ErrorCode::truncated, "inside the file header");
  refused(bytes.substr(0, bytes.size() - 1), ErrorCode::truncated, "cut off");
  refused("{" + bytes.substr(1), ErrorCode::corrupt, "the signature at offset 0 is damaged");
  refused(std::string(bytes).erase(4, 1), ErrorCode::corrupt, "text mode");
  refused(bytes + "x", ErrorCode::corrupt, "follow the end of the snapshot, at offset " + std::to_string(bytes.size()));

  MemoryBackend unwound;
  unwound.write_bytes(as_bytes(bytes));
  REQUIRE_ERROR(interchange::read(unwound), ErrorCode::empty, "rewind");
  QueueBackend broken;
  broken.bytes = bytes;
  broken.allowance = 100;
  REQUIRE_ERROR(interchange::read(broken), ErrorCode::io, "the queue is broken");
}

TEST_CASE("gzip is checked to its last byte") {
  for (const std::string& plain : {small_save(), two_entities, ZenFile{}.bytes()}) {
    const std::string packed = gzip(plain);
    const std::string members = gzip(plain.substr(0, 5)) + gzip("") + gzip(plain.substr(5));
    CHECK(plain_bytes(must(read_any(members))) == plain_bytes(must(read_any(plain))));
    for (std::size_t size = 2; size < packed.size(); size += size + 20 < packed.size() ? 11 : 1)
      REQUIRE_ERROR(read_any(packed.substr(0, size)), ErrorCode::truncated, "inside the gzip data");
    for (const std::size_t from_end : {1, 8}) {
      std::string damaged = packed;
      damaged[packed.size() - from_end] ^= 1;
      REQUIRE_ERROR(read_any(damaged), ErrorCode::corrupt, "the gzip data is damaged");
    }
    REQUIRE_ERROR(read_any(packed + "junk"), ErrorCode::corrupt, "more bytes follow the end of the gzip data");
    for (const std::size_t count : {1U, 512U, 200'000U}) {
      const std::string padded = packed + std::string(count, '\0');
      REQUIRE_OK(read_any(padded));
      REQUIRE_ERROR(read_any(padded + packed), ErrorCode::corrupt, "more bytes follow the end of the gzip data");
    }
    REQUIRE_ERROR(read_any(gzip(packed)), ErrorCode::foreign, "gzip inside gzip");
  }
  const std::string bomb = gzip(std::string(1 << 20, ' ') + two_entities);
  REQUIRE_ERROR(read_any(bomb, {{.decoded_bytes = 100'000}}), ErrorCode::limit, "gzip", "Limits::decoded_bytes");
}

TEST_CASE("a save goes through a stream that compresses, cannot seek, and holds its bytes until it is flushed") {
  struct Gzipping final : std::streambuf {
    std::streamsize xsputn(const char* bytes, std::streamsize count) override {
      held.append(bytes, static_cast<std::size_t>(count));
      return count;
    }
    int sync() override {
      packed += gzip(std::exchange(held, {}));
      return 0;
    }
    std::string held;
    std::string packed;
  } buffer;
  std::ostream stream(&buffer);
  StreamBackend out{stream};
  const Snapshotter snap = game_snapshotter();
  const World saved = small_world();
  REQUIRE_OK(snap.save(saved, out, {.codec = Codec::none}));

  World loaded;
  REQUIRE_OK(snap.load(loaded, must(read_any(buffer.packed))));
  CHECK(must(snap.hash(loaded)) == must(snap.hash(saved)));
}

TEST_CASE("schemas may follow the entities where the source can be read twice") {
  const std::string schemas = R"("schemas": {"a": {"type": "u8"}})";
  const std::string entities = R"("entities": [{"id": 1, "components": {"a": 7}}])";
  const std::string late = "{" + entities + std::string(70'000, ' ') + "," + schemas + "}";
  const std::string wanted = plain_bytes(must(read_any("{" + schemas + "," + entities + "}")));
  const TempFolder folder;
  for (const std::string& bytes : {late, gzip(late)}) {
    write_file(folder / "late", bytes);
    CHECK(plain_bytes(must(interchange::read(folder / "late", {{.decoded_bytes = 100'000}}))) == wanted);
    const std::string after_others = "junk" + bytes;
    MemoryBackend in(as_bytes(after_others));
    REQUIRE(in.seek(4));
    CHECK(plain_bytes(must(interchange::read(in))) == wanted);
    REQUIRE_ERROR(read_piped(bytes), ErrorCode::corrupt, "'schemas' must come before 'entities'");
  }
}

TEST_CASE("a world that was loaded in part does not replace its source, in any format") {
  const Snapshotter snap = game_snapshotter();
  const TempFolder folder;
  const World first = small_world();
  const World second;
  const Snapshot both = must(snap.capture({{"a", first}, {"b", second}}));
  REQUIRE_OK(snap.save(both, folder / "binary"));
  REQUIRE_OK(interchange::write_json(both, folder / "json"));
  REQUIRE_OK(interchange::write_folder(both, folder / "model"));
  World world;
  for (const auto& path : {folder / "binary", folder / "json"}) {
    REQUIRE_OK(interchange::load(snap, world, path, {.world = "a"}));
    CHECK(same_world(world, first));
    REQUIRE_ERROR(snap.save(world, path), ErrorCode::invalid_argument, "only a part");
    REQUIRE_ERROR(interchange::write_json(snap, world, path), ErrorCode::invalid_argument, "only a part");
    REQUIRE_OK(interchange::write_json(snap, world, path, {.overwrite_partial_source = true}));
  }
  REQUIRE_OK(interchange::load(snap, world, folder / "model", {.world = "a"}));
  REQUIRE_ERROR(interchange::write_folder(must(snap.capture(world)), folder / "model/"), ErrorCode::invalid_argument,
                "only a part");
}

}  // namespace
}  // namespace ecsnap::test
