// Reads that seek by the index.
#include "ecsnap/archive/detail/archive.hpp"
#include "pieces.hpp"
#include "support/backends.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

using detail::ChunkType;

/// Counts what is read of it.
struct Disk final : ISnapshotBackend {
  explicit Disk(std::string content, bool can_seek = true) : bytes(std::move(content)), seeks(can_seek) {}

  Result<std::size_t> read_some(std::span<std::byte> to) override {
    const std::size_t size =
        bytes.copy(reinterpret_cast<char*>(to.data()), to.size(), static_cast<std::size_t>(position()));
    read += size;
    return size;
  }
  Result<void> seek_to(std::uint64_t to) override { return seeks ? Result<void>() : ISnapshotBackend::seek_to(to); }
  std::optional<std::uint64_t> total_length() override { return bytes.size(); }

  std::string bytes;
  bool seeks;
  std::size_t read = 0;
};

/// Holds the places and the lanes of the blocks of one section, or of all.
struct Recorder final : detail::IgnoringSink {
  bool wants(std::uint32_t /*world*/, std::uint32_t section) const override { return !only || section == only; }
  Result<void> put(detail::Block& block) override {
    const auto [world, section, first_row, rows] = block.place;
    for (const std::uint32_t number : {world, section, first_row, rows}) blocks += std::to_string(number) + " ";
    for (const detail::Lane& lane : block.lanes) blocks += as_string(lane.view()) + "|";
    return {};
  }

  std::optional<std::uint32_t> only;
  std::string blocks;
};

Result<std::string> blocks_by(decltype(&detail::read_archive) read, std::string_view file,
                              std::optional<std::uint32_t> only = {}) {
  MemoryBackend in(as_bytes(file));
  Recorder recorder;
  recorder.only = only;
  detail::Budget budget{Limits{}};
  return read(in, recorder, budget, 2).map([&](const SnapshotInfo& info) {
    return recorder.blocks + std::to_string(info.bytes) + " " + std::to_string(in.position());
  });
}

}  // namespace

TEST_CASE("An indexed read gives the blocks that a streamed one does") {
  const Snapshotter snap = game_snapshotter();
  World moon = small_world();
  moon.add(moon.create(), Label{std::string(800'000, 'x')});
  const World earth = random_world(4, 100);
  const std::string assets(500'000, 'z');
  MemoryBackend out;
  must(snap.save({{"earth", earth}, {"moon", moon}}, out,
                 {.codec = Codec::lz4, .attachments = {{"a", as_bytes(assets)}}}));
  std::vector<Piece> pieces = split(as_string(out.bytes()));
  pieces.insert(pieces.begin() + 3, {{.type = ChunkType{99}}, "new"});
  for (const std::string& file : {rebuild(pieces), rebuild(pieces) + as_string(out.bytes())}) {
    for (const std::optional<std::uint32_t> only : {std::optional<std::uint32_t>(), {0}, {7}, {8}}) {
      CHECK((must(blocks_by(detail::read_archive_indexed, file, only)) ==
             must(blocks_by(detail::read_archive, file, only))));
    }
  }
}

TEST_CASE("An indexed read refuses an index that does not match the chunks") {
  const std::vector<Piece> pieces = split(save_bytes(game_snapshotter(), small_world(), {.codec = Codec::none}));
  const std::string index = pieces[pieces.size() - 2].payload;
  const auto with_index = [&](const std::string& changed) {
    std::vector<Piece> forged = pieces;
    forged[forged.size() - 2].payload = changed;
    forged.pop_back();
    // The footer is right for the forged index.
    const std::string file = reseal(forged);
    detail::Ledger ledger;
    ledger.add_file_header(detail::encode_file_header());
    for (const Piece& piece : split(file))
      ledger.add_chunk(piece.header, detail::encode_chunk_header(piece.header, piece.offset), 0);
    forged.push_back({{.type = ChunkType::footer}, as_string(ledger.footer())});
    return blocks_by(detail::read_archive_indexed, reseal(forged), 8);
  };
  REQUIRE_OK(with_index(index));
  for (std::size_t at = 0; at < index.size(); ++at) {
    CAPTURE(at);
    std::string changed = index;
    ++changed[at];
    REQUIRE_ERROR(with_index(changed), ErrorCode::corrupt, "offset");
    if (at % 4 != 0) continue;
    REQUIRE_ERROR(with_index(index.substr(0, at) + index.substr(at + 4)), ErrorCode::corrupt, "offset");
    REQUIRE_ERROR(with_index(index.substr(0, at + 4) + index.substr(at)), ErrorCode::corrupt, "offset");
  }
}

TEST_CASE("An attachment is read without the worlds, where the source can seek") {
  const Snapshotter snap = game_snapshotter();
  World world = small_world();
  world.add(world.create(), Label{std::string(2'000'000, 'x')});
  std::string file = save_bytes(snap, world, {.codec = Codec::none, .attachments = {{"picture", as_bytes("png")}}});
  const auto picture = [&](const LoadSource& source) {
    return as_string(must(snap.read_attachment(source, "picture")));
  };

  Disk disk("before" + file);
  disk.seek(6);
  CHECK(picture(disk) == "png");
  CHECK((disk.read < 2000 && disk.position() == disk.bytes.size()));
  for (const bool seeks : {false, true}) {
    Disk other(seeks ? file + "after" : file, seeks);
    CHECK(picture(other) == "png");
    CHECK((other.read >= file.size() && other.position() == file.size()));
  }
  QueueBackend pipe;
  pipe.bytes = save_bytes(snap, small_world(), {.attachments = {{"picture", as_bytes("png")}}});
  CHECK(picture(pipe) == "png");

  const TempFolder folder;
  const auto path = folder / "slot.snap";
  write_file(path, file + "after");
  REQUIRE_ERROR(snap.read_attachment(path, "picture"), ErrorCode::corrupt, "more bytes follow");
  file[1'000'000] ^= 1;
  write_file(path, file);
  CHECK(picture(path) == "png");
  REQUIRE_ERROR(snap.inspect(path), ErrorCode::corrupt, "checksum");
  file[file.rfind("png")] ^= 1;
  write_file(path, file);
  REQUIRE_ERROR(snap.read_attachment(path, "picture"), ErrorCode::corrupt, "attachment 'picture'", "checksum");
}

}  // namespace ecsnap::test
