// Salvage of files whose checksums are right and whose chunks are not.
#include <ctime>

#include "ecsnap/archive/detail/archive.hpp"
#include "salvaging.hpp"

namespace ecsnap::test {
namespace {

using detail::Block;
using detail::Catalog;
using detail::ChunkType;

/// Writes a file again, with changes.
struct Rewriter final : detail::IBlockSink {
  Result<void> begin(const Manifest& manifest) override { return writer->begin(manifest); }
  Result<void> begin_world(const Catalog& given) override {
    catalog = given;
    if (edit_catalog) edit_catalog(catalog);
    return writer->begin_world(catalog);
  }
  Result<void> put(Block& block) override {
    for (detail::Lane& lane : block.lanes) lane.own();
    if (block.place.section == section) edit(block);
    return writer->put(block);
  }
  Result<void> finish() override { return writer->finish(); }

  std::uint32_t section = 0;
  std::function<void(Block&)> edit;
  std::function<void(Catalog&)> edit_catalog;
  std::unique_ptr<detail::IBlockSink> writer;
  Catalog catalog;
};

std::string rewritten(std::string_view file, std::uint32_t section, std::function<void(Block&)> edit,
                      std::function<void(Catalog&)> edit_catalog = {}) {
  MemoryBackend in(as_bytes(file));
  MemoryBackend out;
  detail::Budget budget{Limits{}};
  Rewriter rewriter;
  rewriter.section = section;
  rewriter.edit = std::move(edit);
  rewriter.edit_catalog = std::move(edit_catalog);
  rewriter.writer = detail::make_archive_writer(out, {Codec::none, 3, 1}, budget);
  must(detail::read_archive(in, rewriter, budget, 1));
  return as_string(out.bytes());
}

auto first_owner(std::uint32_t slot) {
  return [slot](Block& block) { detail::store(block.owners().own().data(), slot); };
}

struct Holder {
  std::shared_ptr<Label> label;
};
ECSNAP_FIELDS(Holder, label);

struct Latch {
  bool open = true;
};
ECSNAP_FIELDS(Latch, open);

struct KeyedLatches {
  bool open = true;
  std::array<bool, 2> pins{true, true};
  std::vector<Latch> spares{{}};
  void serialize(Serializer& s) {
    s("open", open);
    s("pins", pins);
    s("spares", spares);
  }
};

/// It stores no byte but its ten true bools, and the number of the shared object.
struct Gate {
  bool open = true;
  std::array<Latch, 2> latches{};
  std::optional<std::variant<int, std::vector<Latch>>> deep = std::vector<Latch>(2);
  KeyedLatches keyed;
  std::shared_ptr<Latch> shared = std::make_shared<Latch>();
};
ECSNAP_FIELDS(Gate, open, latches, deep, keyed, shared);

// The sections of `small_world()`.
constexpr std::uint32_t inventory = 6;
constexpr std::uint32_t position = 8;

}  // namespace

TEST_CASE_METHOD(Salvaging, "A block with right checksums and wrong contents is left out") {
  const World original = small_world();
  const std::string file = save_bytes(snap, original);
  // An entity that is repeated, one that is dead, and one that never was.
  for (const std::uint32_t slot : {0U, 2U, 99U}) {
    recover(rewritten(file, position, first_owner(slot)));
    CHECK((pool("game.position").lost == Rows{{0, 2}} && result.components_lost == 2));
    CHECK(same_pool<Sleeping>(world, original));
  }
  recover(rewritten(file, inventory, [](Block& block) { block.side().own().pop_back(); }));
  CHECK((pool("game.inventory").lost == Rows{{0, 1}} && result.components_lost == 1));
  recover(rewritten(file, position, [](Block& block) { block.fixed().own().pop_back(); }));
  CHECK(result.components_lost == 2);
  recover(rewritten(file, 1, first_owner(2)));
  CHECK((result.worlds[0].order_lost && world.size() == 3 && result.components_lost == 0));
  recover(rewritten(file, 2, first_owner(0)));
  CHECK((result.worlds[0].free_slots_retired == 1 && world.create().index == 4));
}

TEST_CASE_METHOD(Salvaging, "A bool that holds neither 0 nor 1 becomes true, at any depth, and nothing is lost") {
  snap.components().add<Gate>("gate");
  World original;
  original.add(original.create(), Gate{});
  const std::string whole = save_bytes(snap, original, {.codec = Codec::none});
  const auto spoil = [](Block& block) {
    std::ranges::fill(block.side().own(), std::byte{0xCD});
    if (block.fixed().size() != 0) std::fill_n(block.fixed().own().data(), 3, std::byte{2});
  };
  const std::string file = rewritten(rewritten(whole, 3, spoil), 4, spoil);
  REQUIRE_ERROR(load_bytes(snap, world, file), ErrorCode::corrupt, "a bool holds 205");
  recover(file);
  CHECK((out == whole));
  CHECK((result.complete() && result.bools_mended == 10 && pool("gate").bools_mended == 9));
  CHECK(result.message() ==
        "shared objects: mended 1 bool that held neither 0 nor 1, and is now true\n"
        "'gate': mended 9 bools that held neither 0 nor 1, and are now true\n"
        "kept 1 of 1 components; nothing was lost");
}

TEST_CASE_METHOD(Salvaging, "A shared object that is not an object of one member is left out") {
  snap.components().add<Holder>("holder");
  World original;
  const Entity entity = original.create();
  original.add(entity, Holder{std::make_shared<Label>()});
  recover(rewritten(save_bytes(snap, original), 3, [](Block& block) {
    block.reset(block.place);
    block.shape().own().push_back(std::byte{0});
  }));
  CHECK((pool("holder").dangling == Dangling{{entity, {}}} && world.get<Holder>(entity)->label == nullptr));
}

TEST_CASE_METHOD(Salvaging, "The row that closes a cycle of parents is left out") {
  World original;
  for (int i = 0; i < 4; ++i) original.create();
  for (std::uint32_t i = 0; i < 3; ++i) original.add(Entity{i, 0}, SceneParent{{i + 1, 0}});
  recover(rewritten(save_bytes(snap, original), 4,
                    [](Block& block) { detail::store<std::uint32_t>(&block.fixed().own()[32], 0); }));
  CHECK(pool("ecsnap.parent").lost == Rows{{2, 1}});
  CHECK(owners<SceneParent>(world) == "0 1");
}

TEST_CASE_METHOD(Salvaging, "Holes and unused slots stay, unless the rows around them go") {
  std::string file = rewritten(save_bytes(snap, small_world()), 99, {}, [](Catalog& catalog) {
    catalog.pools[position - 4].holes = {3, 0};
    catalog.unused = 1;
  });
  recover(file);
  CHECK((out == file));
  damage(file, ChunkType::block, position);
  damage(file, ChunkType::block, 2);
  recover(file);
  CHECK((pool("game.position").holes_lost && world.entities().unused() == 0));
}

TEST_CASE_METHOD(Salvaging, "Repeated and misplaced chunks are put in order") {
  const std::string file = save_bytes(snap, small_world(), {.codec = Codec::none});
  std::vector<Piece> pieces = split(file);
  const std::vector<Piece> again(pieces.begin(), pieces.end() - 2);
  pieces.insert(pieces.begin(), again.rbegin(), again.rend());
  recover(reseal(pieces));
  CHECK((out == file));

  // Where it was not written, a chunk is not one.
  const Piece moved = split(file)[5];
  std::string shifted = file;
  shifted.replace(split(file)[6].offset, 32, file, moved.offset, 32);
  recover(shifted);
  CHECK((result.components_lost == 1 && world.count<Health>() == 0 && world.count<Follows>() == 1));
}

TEST_CASE_METHOD(Salvaging, "Where one save was written over part of another, one of them is recovered") {
  const World older = random_world(1, 400);
  const World newer = random_world(2, 400);
  const std::string below = save_bytes(snap, older, {.codec = Codec::none});
  const std::string above = save_bytes(snap, newer, {.codec = Codec::none});
  const auto torn = [&](std::size_t at) { return above.substr(0, at) + below.substr(at); };
  const auto inside = [&](std::uint32_t section) { return split(above)[section + 1].offset + 40; };

  recover(torn(inside(4)));
  CHECK((result.mixed && !result.complete()));
  CHECK(std::ranges::equal(world.entities().generations(), older.entities().generations()));
  CHECK(same_pool<Position>(world, older));

  recover(torn(inside(9)));
  CHECK(result.mixed);
  CHECK((same_entities(world, newer) && same_pool<Label>(world, newer) && same_pool<Position>(world, newer)));
  CHECK(world.count<Sleeping>() == 0);

  // With the same layout, only the footer shows that there were two.
  World moved = small_world();
  moved.add(Entity{0, 0}, Position{7, 8, 9});
  std::string file = save_bytes(snap, small_world(), {.codec = Codec::none});
  const std::size_t end = split(file)[position + 2].offset;
  file.replace(0, end, save_bytes(snap, moved, {.codec = Codec::none}), 0, end);
  CHECK(contains(must(salvage(file)).message(), "not all of one save"));
}

TEST_CASE_METHOD(Salvaging, "A file that needs a newer reader is refused, damaged or not") {
  const std::string file = save_bytes(snap, small_world(), {.codec = Codec::none});
  for (const std::size_t field : {8, 12}) {
    const std::string later = with_header_byte(file, field, 2);
    REQUIRE_ERROR(salvage(later), ErrorCode::newer, "newer ecsnap");
    for (const std::size_t at : {0, 16, 30}) {
      std::string damaged = later;
      damaged[at] ^= 1;
      REQUIRE_ERROR(salvage(damaged), ErrorCode::newer, "newer ecsnap");
    }
  }
  std::vector<Piece> pieces = split(file);
  pieces.insert(pieces.begin() + 3, {{.type = ChunkType{99}}, "new"});
  CHECK(must(salvage(rebuild(pieces))).complete());
  pieces[3].header.flags = detail::chunk_flag::required;
  REQUIRE_ERROR(salvage(rebuild(pieces)), ErrorCode::newer, "required type");
  pieces = split(file);
  pieces[5].payload[4] = 9;
  REQUIRE_ERROR(salvage(rebuild(pieces)), ErrorCode::newer, "layout 9");
}

TEST_CASE_METHOD(Salvaging, "Headers that all claim the bytes after them take linear time") {
  // Hashing each one's payload would be 64 GiB of work.
  std::string file = as_string(detail::encode_file_header());
  while (file.size() < std::size_t{1} << 19)
    file += as_string(detail::encode_chunk_header({.stored_size = 4 << 20}, file.size()));
  file.resize(std::size_t{5} << 20);
  const std::clock_t start = std::clock();
  REQUIRE_ERROR(salvage(file), ErrorCode::corrupt, "no chunk is whole");
  CHECK(std::clock() - start < 2 * CLOCKS_PER_SEC);
}

}  // namespace ecsnap::test
