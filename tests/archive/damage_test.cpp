// Files that an accident has changed, and files of another age.
#include "pieces.hpp"
#include "support/backends.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

using detail::ChunkType;

struct Damage {
  ~Damage() { CHECK(same_world(world, random_world(9, 60))); }

  std::string saved(Codec codec = Codec::none) const { return save_bytes(snap, small_world(), {.codec = codec}); }
  Result<LoadResult> load(std::string_view bytes) { return load_bytes(snap, world, bytes, {.threads = 1}); }
  Result<LoadResult> load_from_path(std::string_view bytes) {
    write_file(path, bytes);
    return snap.load(world, path);
  }

  const Snapshotter snap = game_snapshotter();
  World world = random_world(9, 60);
  TempFolder folder;
  std::filesystem::path path = folder / "slot.snap";
};

/// Has a chunk of each sort, and is small, since the work of flipping every bit grows with the square of the size.
std::string tiny_file(const Snapshotter& snap, Codec codec) {
  World world;
  world.add(world.create(), Label{std::string(codec == Codec::none ? 3 : 80, 'a')});
  return save_bytes(snap, world, {.codec = codec});
}

}  // namespace

TEST_CASE_METHOD(Damage, "A file that is cut at any length is refused") {
  const Codec codec = GENERATE(Codec::none, Codec::lz4, Codec::zstd);
  const std::string file = tiny_file(snap, codec);
  for (std::size_t size = 1; size < file.size(); ++size) {
    REQUIRE_ERROR(load(file.substr(0, size)), ErrorCode::truncated, "cut off at offset " + std::to_string(size) + ",");
  }
  const std::string larger = saved(codec);
  for (const Piece& piece : split(larger)) {
    REQUIRE_ERROR(load_from_path(larger.substr(0, piece.offset)), ErrorCode::truncated, "slot.snap",
                  "before the footer");
    QueueBackend stream;
    stream.bytes = larger.substr(0, piece.offset + 33);
    REQUIRE_ERROR(snap.load(world, stream), ErrorCode::truncated, "chunk at offset " + std::to_string(piece.offset));
  }
}

TEST_CASE_METHOD(Damage, "A file with any one bit flipped is refused, and the chunk is named") {
  const Codec codec = GENERATE(Codec::none, Codec::lz4, Codec::zstd);
  std::string file = tiny_file(snap, codec);
  const std::vector<Piece> pieces = split(file);
  auto next = pieces.begin();
  std::string place;
  for (std::size_t at = 0; at < file.size(); ++at) {
    if (at <= 8) place = "offset " + std::to_string(at % 8);
    if (next != pieces.end() && next->offset == at) place = "offset " + std::to_string(next++->offset);
    for (int bit = 0; bit < 8; ++bit) {
      file[at] = static_cast<char>(file[at] ^ 1 << bit);
      const Verdict refused = failed_with(error_of(load(file)), ErrorCode::corrupt, {place});
      if (!refused) FAIL(codec << ", byte " << at << ", bit " << bit << ": " << refused);
      file[at] = static_cast<char>(file[at] ^ 1 << bit);
    }
  }
  World whole;
  REQUIRE_OK(load_bytes(snap, whole, file));
}

TEST_CASE_METHOD(Damage, "Every way of reading finds damage in every chunk") {
  const std::string file = saved(Codec::zstd);
  for (const Piece& piece : split(file)) {
    std::string damaged = file;
    damaged[piece.offset + detail::header_size] ^= 1;
    const std::string place = "offset " + std::to_string(piece.offset);
    REQUIRE_ERROR(load_from_path(damaged), ErrorCode::corrupt, path.string(), place, "checksum");
    REQUIRE_ERROR(snap.read(path), ErrorCode::corrupt, place);
    REQUIRE_ERROR(snap.inspect(path), ErrorCode::corrupt, place);
    REQUIRE_ERROR(snap.verify(path), ErrorCode::corrupt, place);
    CHECK(snap.read_manifest(path).has_value() == (piece.offset != detail::header_size));
    if (piece.header.section == 5) REQUIRE_ERROR(load(damaged), ErrorCode::corrupt, "component 'game.health'");
  }
}

TEST_CASE_METHOD(Damage, "With workers, the first damage in the file is the one reported") {
  World large;
  for (int i = 0; i < 8; ++i) large.add(large.create(), Label{std::string(400'000, 'a')});
  std::string file = save_bytes(snap, large, {.codec = Codec::lz4});
  const std::vector<Piece> pieces = split(file);
  file[pieces[7].offset + 40] ^= 1;
  file[pieces[8].offset + 40] ^= 1;
  file.resize(pieces[9].offset + 40);
  REQUIRE_ERROR(load_bytes(snap, world, file, {.threads = 4}), ErrorCode::corrupt, "component 'game.label'",
                "offset " + std::to_string(pieces[7].offset));
}

TEST_CASE_METHOD(Damage, "A missing, empty or foreign file says which it is") {
  REQUIRE_ERROR(snap.load(world, path), ErrorCode::not_found, path.string(), "no such file");
  REQUIRE_ERROR(snap.load(world, folder.path()), ErrorCode::io, "a folder");
  REQUIRE_ERROR(load_from_path(""), ErrorCode::empty, path.string(), "empty");
  REQUIRE_ERROR(load_from_path("{\"entities\": []}"), ErrorCode::foreign, path.string(), "starts with '{\"entiti'");
  REQUIRE_ERROR(load("\x89PNG\r\n\x1A\n" + std::string(100, '\0')), ErrorCode::foreign, "PNG");
  REQUIRE_ERROR(load(std::string(4096, '\0')), ErrorCode::foreign, "not an ecsnap snapshot");
  REQUIRE_ERROR(load("x"), ErrorCode::foreign, "'x'");
  REQUIRE_ERROR(load(saved().erase(4, 1)), ErrorCode::corrupt, "text mode");
  REQUIRE_ERROR(load(saved().insert(5, "\r")), ErrorCode::corrupt, "text mode");
  REQUIRE_ERROR(load_from_path(saved() + "x"), ErrorCode::corrupt, "more bytes", std::to_string(saved().size()));
}

TEST_CASE_METHOD(Damage, "A file that needs a newer reader says so") {
  REQUIRE_ERROR(load_from_path(with_header_byte(saved(), 8, 2)), ErrorCode::newer, "slot.snap", "2.1", "reads 1.1");
  REQUIRE_ERROR(load(with_header_byte(saved(), 12, 1)), ErrorCode::newer, "required feature");
  REQUIRE_ERROR(load(with_header_byte(saved(), 8, 0)), ErrorCode::corrupt, "version 0");

  std::vector<Piece> pieces = split(saved());
  detail::ChunkHeader& header = pieces[3].header;
  const std::string place = "offset " + std::to_string(pieces[3].offset);
  SECTION("a codec") { header.codec = static_cast<Codec>(3); }
  SECTION("a flag") { header.flags = 0x0800; }
  SECTION("a type of chunk") { header = {.type = static_cast<ChunkType>(99), .flags = detail::chunk_flag::required}; }
  SECTION("a layout") { pieces[3].payload[4] = 4; }
  REQUIRE_ERROR(load(rebuild(pieces)), ErrorCode::newer, "newer ecsnap", place);
}

TEST_CASE_METHOD(Damage, "What a later version may add is skipped") {
  std::vector<Piece> pieces = split(saved());
  pieces[0].payload += "more manifest";
  pieces[1].payload += "more catalog";
  pieces[3].header.flags = 0x0001;
  pieces.insert(pieces.begin() + 4,
                {{.type = static_cast<ChunkType>(99), .codec = static_cast<Codec>(7)}, "signature"});
  World loaded;
  REQUIRE_OK(load_bytes(snap, loaded, rebuild(pieces)));
  CHECK(same_world(loaded, small_world()));
}

TEST_CASE_METHOD(Damage, "A dropped, repeated or swapped chunk is noticed") {
  const std::string file = saved();
  const std::vector<Piece> pieces = split(file);
  REQUIRE((reseal(pieces) == file));
  REQUIRE((rebuild(pieces) == file));
  const auto bytes_of = [&](std::size_t i) {
    return file.substr(pieces[i].offset, detail::header_size + detail::padded(pieces[i].payload.size()));
  };
  for (std::size_t i = 0; i + 1 < pieces.size(); ++i) {
    CAPTURE(i);
    const std::string before = file.substr(0, pieces[i].offset);
    const std::string after = file.substr(pieces[i + 1].offset);
    REQUIRE_ERROR(load(before + after), ErrorCode::corrupt, "offset");
    REQUIRE_ERROR(load(before + bytes_of(i) + bytes_of(i) + after), ErrorCode::corrupt, "offset");
    REQUIRE_ERROR(load(before + bytes_of(i + 1) + bytes_of(i) + after.substr(bytes_of(i + 1).size())),
                  ErrorCode::corrupt, "offset");

    std::array<std::vector<Piece>, 3> changed{pieces, pieces, pieces};
    changed[0].erase(changed[0].begin() + static_cast<std::ptrdiff_t>(i));
    changed[1].insert(changed[1].begin() + static_cast<std::ptrdiff_t>(i), pieces[i]);
    std::swap(changed[2][i], changed[2][i + 1]);
    const bool holds_data = !pieces[i + 1].header.spare() && pieces[i + 1].header.type <= ChunkType::block;
    for (const std::vector<Piece>& one : changed) {
      REQUIRE_ERROR(load(reseal(one)), ErrorCode::corrupt, "offset");
      if (holds_data) REQUIRE_ERROR(load(rebuild(one)), ErrorCode::corrupt, "offset");
    }
  }
}

TEST_CASE_METHOD(Damage, "A chunk of another save in the same place is noticed") {
  World later = small_world();
  later.get<Position>({0, 0})->x = 99;
  later.get<Health>({0, 0})->hp = 1;
  const std::string first = saved();
  const std::string second = save_bytes(snap, later, {.codec = Codec::none});
  const std::size_t middle = split(first)[7].offset;
  REQUIRE_ERROR(load(first.substr(0, middle) + second.substr(middle)), ErrorCode::corrupt, "the footer",
                "does not match");
  CHECK(must(snap.inspect(MemoryBackend{as_bytes(first)})).content_id !=
        must(snap.inspect(MemoryBackend{as_bytes(second)})).content_id);
}

TEST_CASE_METHOD(Damage, "The footer is one chunk, so that it can be found from the end") {
  std::vector<Piece> pieces = split(saved());
  pieces.insert(pieces.end() - 1, {{.type = ChunkType::footer, .flags = detail::chunk_flag::continued}, ""});
  REQUIRE_ERROR(load(reseal(pieces)), ErrorCode::corrupt, "the footer");
}

}  // namespace ecsnap::test
