// Files whose checksums are right and whose contents are false.
#include "ecsnap/archive/detail/archive.hpp"
#include "pieces.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

using detail::Block;
using detail::Lane;
namespace section = detail::section;

// The pools of `small_world`.
enum Section : std::uint32_t { follows = section::first_pool, health, inventory, label, position, sleeping };

/// The blocks of `small_world`, to change and to write again.
struct Forgery : detail::IBlockSink {
  Forgery() {
    MemoryBackend in{as_bytes(original)};
    detail::Budget budget{Limits{}};
    must(detail::read_archive(in, *this, budget, 1));
  }

  Result<void> begin(const Manifest& read) override {
    manifest = read;
    return {};
  }
  Result<void> begin_world(const detail::Catalog& read) override {
    catalog = read;
    return {};
  }
  Result<void> put(Block& read) override {
    for (Lane& lane : blocks.emplace_back(read).lanes) lane.own();
    return {};
  }
  Result<void> finish() override { return {}; }

  Block& block(std::uint32_t number) {
    return *std::find_if(blocks.begin(), blocks.end(), [&](const Block& one) { return one.place.section == number; });
  }
  static void set_number(Lane& lane, std::size_t index, std::uint32_t value) {
    detail::store(&lane.own()[4 * index], value);
  }
  static void set_varints(Lane& lane, std::initializer_list<std::uint64_t> values) {
    lane.clear();
    for (const std::uint64_t value : values) detail::put_varint(lane.own(), value);
  }

  std::string forged() const {
    MemoryBackend out;
    Limits generous;
    generous.entities = UINT64_MAX;
    detail::Budget budget(generous);
    const auto writer = detail::make_archive_writer(out, {.codec = Codec::none, .threads = 1}, budget);
    REQUIRE_OK(writer->begin(manifest));
    REQUIRE_OK(writer->begin_world(catalog));
    for (Block copy : blocks) require_no_error(error_of(writer->put(copy)));
    REQUIRE_OK(writer->finish());
    return as_string(out.bytes());
  }

  /// By a load that knows the types, and by a check that does not.
  void require_refused(std::string_view file, ErrorCode code, std::string_view first, std::string_view second = {}) {
    REQUIRE_ERROR(load_bytes(snap, world, file), code, first, second);
    REQUIRE_ERROR(snap.verify(MemoryBackend{as_bytes(file)}), code, first, second);
    REQUIRE(same_world(world, random_world(9, 30)));
  }
  void require_corrupt(std::string_view first, std::string_view second = {}) {
    require_refused(forged(), ErrorCode::corrupt, first, second);
  }

  Snapshotter snap = game_snapshotter();
  World world = random_world(9, 30);
  std::string original = save_bytes(snap, small_world(), {.codec = Codec::none});
  Manifest manifest;
  detail::Catalog catalog;
  std::vector<Block> blocks;
};

}  // namespace

TEST_CASE_METHOD(Forgery, "Blocks that are written again unchanged give the same file") {
  CHECK((forged() == original));
}

TEST_CASE_METHOD(Forgery, "A false entity table is refused") {
  SECTION("a slot that is alive twice") {
    set_number(block(section::live).owners(), 1, 0);
    require_corrupt("slot 0 is listed twice");
  }
  SECTION("a slot that is alive and free") {
    set_number(block(section::free).owners(), 0, 3);
    require_corrupt("slot 3 is listed twice");
  }
  SECTION("a slot past the table") {
    set_number(block(section::free).owners(), 0, 0xFFFF'FFFF);
    require_corrupt("does not exist");
  }
  SECTION("bits that disagree") {
    block(section::slot_table).side().own()[0] ^= GENERATE(std::byte{0x04}, std::byte{0x80});
    require_corrupt("alive bits");
  }
  SECTION("too few generations") {
    block(section::slot_table).fixed().own().resize(12);
    require_corrupt("the entity slots", "sizes");
  }
  SECTION("another count in the manifest") {
    manifest.worlds[0].entities = 2;
    require_corrupt("the manifest's");
  }
  SECTION("more slots than the limit") {
    catalog.slot_count = sizeof(void*) == 8 ? 0xFFFF'FFFF : 0x3FFF'FFFF;
    require_refused(forged(), ErrorCode::limit, "Limits::entities");
  }
  SECTION("more slots than the file holds") {
    catalog.slot_count = 1'000'000;
    require_corrupt("out of place");
  }
}

TEST_CASE_METHOD(Forgery, "False rows are refused") {
  SECTION("an owner that is not alive") {
    set_number(block(label).owners(), 0, GENERATE(2U, 4U, 0xFFFF'FFFFU));
    require_corrupt("component 'game.label'", "not alive");
  }
  SECTION("two rows of one owner") {
    set_number(block(position).owners(), 1, 1);
    require_corrupt("component 'game.position'", "entity 1 has two rows");
  }
  SECTION("a lane with a byte too many") {
    block(GENERATE(health, label, position, sleeping)).lanes[GENERATE(0U, 2U, 3U, 4U)].own().push_back({});
    require_corrupt("component 'game.");
  }
  SECTION("a value that is cut short") {
    block(position).fixed().own().pop_back();
    require_corrupt("component 'game.position'", "does not match its schema");
  }
  SECTION("a bool that is neither") {
    block(inventory).side().own()[13] = std::byte{2};
    require_corrupt("entity 3: field 'items[1]", "a bool holds 2");
  }
  SECTION("a string longer than its block") {
    set_varints(block(label).shape(), {200'000'000});
    require_corrupt("component 'game.label'", "field 'text'");
  }
  SECTION("a list longer than its block") {
    set_varints(block(inventory).shape(), {100'000'000});
    require_corrupt("component 'game.inventory'", "field 'items'");
  }
  SECTION("a list whose size overflows") {
    set_varints(block(inventory).shape(), {UINT64_MAX / 7 + 1});
    require_refused(forged(), ErrorCode::limit, "Limits::elements");
  }
  SECTION("a record longer than its block") {
    set_varints(block(health).shape(), {UINT64_MAX, 0});
    require_corrupt("component 'game.health'", "entity 0");
  }
  SECTION("an entity that reaches past its record") {
    set_varints(block(health).shape(), {8, 1, 1});
    require_corrupt("component 'game.health'");
  }
  SECTION("more rows than the catalog counts") {
    catalog.pools[position - section::first_pool].rows = 1;
    require_corrupt("component 'game.position'", "out of place");
  }
  SECTION("a block of no rows") {
    block(sleeping).place.rows = 0;
    require_corrupt("component 'game.sleeping'", "out of place");
  }
  SECTION("a last pool with no block") {
    blocks.pop_back();
    require_corrupt("chunks are missing");
  }
}

TEST_CASE_METHOD(Forgery, "A false manifest, catalog or chunk header is refused") {
  std::vector<Piece> pieces = split(original);
  std::string& table = pieces[1].payload;
  const auto replace = [&](std::string_view old_text, std::string_view new_text) {
    table.replace(table.find(old_text), old_text.size(), new_text);
  };
  const auto require_fault = [&](std::string_view text) { require_refused(rebuild(pieces), ErrorCode::corrupt, text); };
  SECTION("a count larger than the manifest") {
    pieces[0].payload.replace(0, 1, "\xFF\xFF\xFF\xFF\x0F");
    require_fault("the manifest");
  }
  SECTION("a number with two encodings") {
    table.replace(0, 1, {'\x84', '\0'});
    require_fault("malformed");
  }
  SECTION("more entities than slots") {
    table[0] = 3;
    require_fault("more entities than slots");
  }
  SECTION("pools out of order") {
    replace("game.label", "game.aabel");
    require_fault("out of order");
  }
  SECTION("a pool twice") {
    replace("game.sleeping", "game.position");
    require_fault("repeated");
  }
  SECTION("an id with an instance in it") {
    replace("game.label", "game.la#el");
    require_fault("no valid id");
  }
  SECTION("a field twice") {
    replace("\x01y", "\x01x");
    require_fault("'x' is named twice");
  }
  SECTION("a field whose type does not exist") {
    replace("leader\x01", "leader\x09");
    require_fault("has no type");
  }
  SECTION("a type that holds itself") {
    replace("leader\x01", {"leader\0", 7});
    require_fault("nest too deeply");
  }
  SECTION("a chunk that would decode to gigabytes") {
    pieces[3].header.decoded_size = 0xFFFF'FFFF;
    require_fault("larger than a chunk can be");
  }
  SECTION("a chunk that decodes to less than it says") {
    ++pieces[3].header.decoded_size;
    require_fault("lanes are malformed");
  }
  SECTION("a block of a pool that does not exist") {
    pieces[5].header.section = 1000;
    require_fault("out of place");
  }
  SECTION("a record that never ends") {
    pieces[5].header.flags = detail::chunk_flag::continued;
    require_fault("out of place");
  }
  SECTION("a spare copy that differs") {
    pieces[pieces.size() - 3].payload.back() ^= 1;
    require_refused(reseal(pieces), ErrorCode::corrupt, "differs from its original");
  }
  SECTION("an index that lies") {
    pieces[pieces.size() - 2].payload.back() ^= 1;
    require_refused(reseal(pieces), ErrorCode::corrupt, "the index", "does not match");
  }
}

TEST_CASE("A file that is mutated and resealed is refused, or else is a whole world") {
  const Codec codec = GENERATE(Codec::none, Codec::lz4, Codec::zstd);
  Snapshotter snap = game_snapshotter();
  snap.limits().memory_bytes = 1 << 20;
  // Enough rows for some lanes to be stored by column.
  World saved = small_world();
  for (int i = 0; i < 36; ++i) saved.add(saved.create(), Position{static_cast<float>(i), 1, 0.1F});
  const std::vector<Piece> pieces = split(save_bytes(snap, saved, {.codec = codec, .metadata = {{"key", "value"}}}));

  Random random(static_cast<std::uint64_t>(codec));
  int refused = 0;
  for (int round = 0; round < 200; ++round) {
    std::vector<Piece> mutated = pieces;
    std::string& payload = mutated[random.one_in(4) ? 1 : random.below(pieces.size() - 5)].payload;
    const std::size_t at = random.below(payload.size());
    payload.replace(at, random.one_in(8) ? 0 : 1, 1, static_cast<char>(random.below(random.one_in(2) ? 8 : 256)));
    const std::string file = rebuild(mutated);

    CAPTURE(codec, round);
    World world;
    const Entity witness = world.create();
    world.add(witness, Mesh{5});
    if (const auto loaded = load_bytes(snap, world, file); !loaded) {
      ++refused;
      const ErrorCode code = loaded.error().code;
      CAPTURE(loaded.error().message());
      REQUIRE((code == ErrorCode::corrupt || code == ErrorCode::newer || code == ErrorCode::limit ||
               code == ErrorCode::incompatible || code == ErrorCode::formatter));
      REQUIRE((world.size() == 1 && world.has<Mesh>(witness)));
      continue;
    }
    REQUIRE_OK(snap.verify(MemoryBackend{as_bytes(file)}));
    World again;
    REQUIRE_OK(snap.restore(again, must(snap.capture(world))));
    REQUIRE(same_entities(world, again));
    REQUIRE(same_pool<Inventory>(world, again));
  }
  CHECK(refused > 100);
  CHECK(refused < 200);
}

}  // namespace ecsnap::test
