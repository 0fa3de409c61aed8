// Salvage of files that an accident has cut or changed.
#include "salvaging.hpp"
#include "support/backends.hpp"

namespace ecsnap::test {
namespace {

using detail::ChunkType;

struct Node {
  int value = 0;
  std::shared_ptr<Node> next;
};
ECSNAP_FIELDS(Node, value, next);

/// Its sections are 4 for the leader and 5 for the labels.
World tiny_world() {
  World world;
  const Entity hero = world.create();
  const Entity ghost = world.create();
  const Entity dog = world.create();
  world.add(world.create(), Label{std::string(80, 'a')});
  world.destroy(ghost);
  world.add(hero, Label{"Ada"});
  world.add(dog, Follows{hero});
  return world;
}

/// Requires of `tiny_world()` that just these sections are lost, and that all else is as it was.
void require_loss(const SalvageResult& result, const World& world, const std::set<std::uint32_t>& lost) {
  const World original = tiny_world();
  const SalvageResult::WorldContents& report = result.worlds.at(0);
  REQUIRE(result.complete() == lost.empty());
  REQUIRE(result.components_lost == lost.count(4) + 2 * lost.count(5));
  REQUIRE(result.components_kept + result.components_lost == 3);
  REQUIRE((lost.contains(4) ? world.count<Follows>() == 0 : same_pool<Follows>(world, original).passed));
  REQUIRE((lost.contains(5) ? world.count<Label>() == 0 : same_pool<Label>(world, original).passed));
  REQUIRE(report.order_lost == lost.contains(1));
  REQUIRE(report.free_slots_retired == lost.count(2));
  REQUIRE(world.entities().free_slots().size() == 1 - lost.count(2));
  REQUIRE(std::ranges::equal(world.entities().generations(), original.entities().generations()));
  REQUIRE(std::ranges::equal(ecsnap::detail::alive_bits(world.entities()),
                             ecsnap::detail::alive_bits(original.entities())));
  REQUIRE(std::ranges::equal(world.entities().live(), original.entities().live()) == !lost.contains(1));
}

std::size_t end_of(const Piece& piece) { return piece.offset + 32 + detail::padded(piece.payload.size()); }

bool is_only_copy(const Piece& piece) { return piece.header.type == ChunkType::block && piece.header.section != 0; }

}  // namespace

TEST_CASE_METHOD(Salvaging, "An undamaged file loses nothing, and is written again byte for byte") {
  const Codec codec = GENERATE(Codec::none, Codec::lz4, Codec::zstd);
  snap.migrations().add("double-gold", 20, [](World&) {});
  World original = random_world(3, 300);
  original.set_resource(Label{"weather"});
  const std::string file = save_bytes(
      snap, original, {.codec = codec, .metadata = {{"a", "b"}}, .attachments = {{"empty", {}}, {"x", as_bytes("y")}}});
  result = must(salvage(file, {.codec = codec}));
  CHECK(result.complete());
  CHECK(contains(result.message(), "nothing was lost"));
  CHECK((out == file));
  CHECK(must(snap.hash(MemoryBackend(as_bytes(out)))) == must(snap.hash(original)));

  QueueBackend pipe;
  pipe.bytes = file;
  CHECK(must(bare.salvage(pipe, MemoryBackend())).complete());
}

TEST_CASE_METHOD(Salvaging, "Bytes after the footer are reported as left out") {
  for (const World& original : {tiny_world(), World()}) {
    const std::string file = save_bytes(snap, original, {.codec = Codec::none});
    recover(file + "and more");
    CHECK((!result.complete() && result.trailing_bytes == 8 && result.trailing_snapshots.empty()));
    CHECK(result.message().starts_with("left out 8 bytes after the end of the snapshot\nkept "));
    CHECK((out == file));
  }
}

TEST_CASE_METHOD(Salvaging, "Appended snapshots are listed, and each can be recovered from its offset") {
  const std::string third = save_bytes(snap, random_world(1, 50));
  // The snapshot inside the second is none of the file's own.
  const std::string second =
      save_bytes(snap, small_world(), {.codec = Codec::none, .attachments = {{"held", as_bytes(third)}}});
  std::string first = save_bytes(snap, tiny_world());
  SECTION("the first is whole") {}
  SECTION("its footer is damaged") { first[first.size() - 60] ^= 1; }
  SECTION("it is cut off") { first.resize(first.size() - GENERATE(1U, 80U, 131U)); }
  const std::string file = first + second + third;
  recover(file);
  CHECK(same_world(world, tiny_world()));
  CHECK((!result.complete() && result.trailing_bytes == second.size() + third.size()));
  const std::vector<std::uint64_t> offsets{first.size(), first.size() + second.size()};
  REQUIRE(result.trailing_snapshots == offsets);
  CHECK(contains(result.message(), "2 more snapshots at offsets " + std::to_string(offsets[0]) + ", " +
                                       std::to_string(offsets[1]) + "; to recover one, salvage the bytes from"));
  recover(file.substr(first.size()));
  CHECK((same_world(world, small_world()) && result.trailing_snapshots.size() == 1));
  recover(file.substr(first.size() + second.size()));
  CHECK((same_world(world, random_world(1, 50)) && result.complete()));
}

TEST_CASE_METHOD(Salvaging, "Where nothing is left of the first snapshot, the error names the next") {
  const std::string file = save_bytes(snap, tiny_world());
  REQUIRE_ERROR(salvage(file.substr(0, 70) + file), ErrorCode::corrupt, "nothing can be recovered of the first",
                "another snapshot at offset 70");
}

TEST_CASE_METHOD(Salvaging, "A damaged byte costs at most the block that it is in") {
  const Codec codec = GENERATE(Codec::none, Codec::lz4, Codec::zstd);
  std::string file = save_bytes(snap, tiny_world(), {.codec = codec, .parity = false});
  const std::vector<Piece> pieces = split(file);
  std::map<std::set<std::uint32_t>, std::string> checked;
  for (std::size_t at = 0; at < file.size(); ++at) {
    CAPTURE(codec, at);
    std::set<std::uint32_t> lost;
    for (const Piece& piece : pieces)
      if (at >= piece.offset && at < end_of(piece) && is_only_copy(piece)) lost.insert(piece.header.section);
    const char kept = std::exchange(file[at], static_cast<char>(file[at] ^ 1 << at % 7));
    if (checked.contains(lost)) {
      MemoryBackend again;
      const auto salvaged = must(bare.salvage(MemoryBackend(as_bytes(file)), again, {.codec = Codec::none}));
      REQUIRE((salvaged.message() + as_string(again.bytes()) == checked[lost]));
    } else {
      recover(file);
      require_loss(result, world, lost);
      checked[lost] = result.message() + out;
    }
    file[at] = kept;
  }
  CHECK(checked.size() == 5);
}

TEST_CASE_METHOD(Salvaging, "A cut costs only the blocks that end after it") {
  const Codec codec = GENERATE(Codec::none, Codec::lz4, Codec::zstd);
  const std::string file = save_bytes(snap, tiny_world(), {.codec = codec});
  const std::vector<Piece> pieces = split(file);
  std::map<std::set<std::uint32_t>, std::string> checked;
  for (std::size_t size = 0; size < file.size(); ++size) {
    CAPTURE(codec, size);
    std::set<std::uint32_t> lost;
    for (const Piece& piece : pieces)
      if (size < end_of(piece) && is_only_copy(piece)) lost.insert(piece.header.section);
    if (size < end_of(pieces[2])) {  // The slots.
      const ErrorCode code = size == 0 ? ErrorCode::empty : size < 32 ? ErrorCode::truncated : ErrorCode::corrupt;
      REQUIRE_ERROR(salvage(file.substr(0, size)), code, size < 32 ? "it is" : "nothing can be recovered");
    } else if (checked.contains(lost)) {
      MemoryBackend again;
      must(bare.salvage(MemoryBackend(as_bytes(file).first(size)), again, {.codec = Codec::none}));
      REQUIRE((as_string(again.bytes()) == checked[lost]));
    } else {
      recover(file.substr(0, size));
      require_loss(result, world, lost);
      checked[lost] = out;
    }
  }
  CHECK(checked.size() == 5);
}

TEST_CASE_METHOD(Salvaging, "Lost slots are retired, and the references to them are listed") {
  World original;
  for (int i = 0; i < 65'540; ++i) original.create();
  original.destroy({65'537, 0});
  original.destroy({3, 0});
  original.add(Entity{1, 0}, Follows{{65'536, 0}});
  original.add(Entity{65'538, 0}, Follows{{1, 0}});
  original.add(Entity{2, 0}, Follows{{3, 0}});
  std::string file = save_bytes(snap, original, {.codec = Codec::none});
  damage(file, ChunkType::block, 0, 1);
  damage(file, ChunkType::block, 0, 3);
  recover(file);
  CHECK(result.worlds[0].lost_slots == Rows{{65'536, 4}});
  CHECK((result.worlds[0].entities_lost == 3 && world.size() == 65'535));
  CHECK(pool("game.follows").lost == Rows{{1, 1}});
  CHECK(pool("game.follows").dangling == Dangling{{{1, 0}, {65'536, 0}}});
  CHECK(contains(result.message(), "from entity 1 to entity 65536"));
  CHECK(owners<Follows>(world) == "1 2");
  CHECK(world.create() == Entity{3, 1});
  CHECK(world.create() == Entity{65'540, 0});
}

TEST_CASE_METHOD(Salvaging, "Pointers to lost shared objects become null, and the others keep their objects") {
  snap.components().add<Node>("node");
  World original;
  const Entity entity = original.create();
  const auto early = std::make_shared<Node>(Node{1, nullptr});
  original.add(entity, Node{0, early}, "a");
  original.add(entity, Node{0, std::make_shared<Node>(Node{2, std::make_shared<Node>(Node{3, early})})}, "b");
  const std::string whole = save_bytes(snap, original, {.parity = false});

  std::string file = whole;
  damage(file, ChunkType::block, 3, 0);
  recover(file);
  CHECK(result.worlds[0].lost_shared_objects == Rows{{0, 1}});
  CHECK(pool("node#a").dangling == Dangling{{entity, {}}});
  CHECK(result.worlds[0].dangling_in_shared_objects.size() == 1);
  CHECK(world.get<Node>(entity, "a")->next == nullptr);
  const Node& second = *world.get<Node>(entity, "b")->next;
  CHECK((second.value == 2 && second.next->value == 3 && second.next->next == nullptr));

  damage(file = whole, ChunkType::block, 3, 1);
  recover(file);
  CHECK((!result.complete() && world.get<Node>(entity, "b")->next == nullptr));
  CHECK(world.get<Node>(entity, "a")->next->value == 1);

  // Nothing reaches the first object before the second pool does.
  damage(file = whole, ChunkType::block, 4);
  recover(file);
  CHECK(world.get<Node>(entity, "b")->next->next->next->value == 1);
  CHECK(must(snap.hash(MemoryBackend(as_bytes(out)))) == must(snap.hash(world)));
}

TEST_CASE_METHOD(Salvaging, "A record of several chunks is kept whole or not at all") {
  World original = tiny_world();
  original.add(Entity{2, 0}, Label{std::string(800'000, 'x')});
  const Metadata metadata{{"zeros", std::string(800'000, '\0')}};
  const std::string whole = save_bytes(snap, original, {.codec = Codec::lz4, .metadata = metadata, .parity = false});
  int parts = 0;
  for (const Piece& piece : split(whole)) {
    const bool label = piece.header.section == 5;
    if (!label && piece.header.type != ChunkType::manifest) continue;
    std::string file = whole;
    file[piece.offset] ^= 1;
    recover(file);
    CHECK(result.components_lost == (label ? 3 : 0));
    CHECK((label ? same_pool<Follows>(world, original) : same_world(world, original)));
    CHECK((must(snap.read_manifest(MemoryBackend(as_bytes(out)))).metadata == metadata));
    ++parts;
  }
  CHECK(parts >= 7);
}

TEST_CASE_METHOD(Salvaging, "Worlds and attachments are lost one by one, and the manifest loudly") {
  snap.migrations().add("double-gold", 20, [](World&) {});
  const World earth = tiny_world();
  const World moon = small_world();
  const std::string large(500'000, 'z');
  MemoryBackend saved;
  must(snap.save({{"earth", earth}, {"moon", moon}}, saved,
                 {.attachments = {{"assets", as_bytes(large)}, {"picture", as_bytes("png")}}}));
  std::string file = as_string(saved.bytes());
  damage(file, ChunkType::catalog, 0, 0);
  damage(file, ChunkType::attachment, 0, 1);
  CHECK(must(salvage(file)).message().starts_with("lost attachment 'assets'\nkept 10 of 10"));

  damage(file, ChunkType::catalog, 0, 1);
  result = must(salvage(file));
  CHECK((result.worlds.at(0).lost && result.worlds[0].entities_lost == 3 && !result.migrations_lost));
  LoadResult loaded = must(load_bytes(snap, world, out, {.world = "moon"}));
  CHECK(same_world(world, moon));
  CHECK((loaded.migrations.empty() && loaded.attachments.size() == 1));
  CHECK(as_string(loaded.attachments["picture"]) == "png");

  damage(file, ChunkType::manifest, 0, 0);
  damage(file, ChunkType::manifest, 0, 1);
  result = must(salvage(file));
  CHECK((result.migrations_lost && result.worlds.at(0).lost));
  CHECK(result.message().starts_with("WARNING: the record of migrations is lost"));
  CHECK(result.lost_attachments == std::vector<std::string>{"0"});
  loaded = must(load_bytes(snap, world, out, {.world = "1"}));
  CHECK(same_world(world, moon));
  CHECK((loaded.migrations.size() == 1 && as_string(loaded.attachments["1"]) == "png"));

  damage(file, ChunkType::catalog, 1, 0);
  damage(file, ChunkType::catalog, 1, 1);
  recover(file);
  CHECK((world.size() == 0 && as_string(must(snap.read_attachment(MemoryBackend(as_bytes(out)), "1"))) == "png"));
}

TEST_CASE_METHOD(Salvaging, "A snapshot inside a damaged chunk is not taken for the file's own") {
  const std::string inner = save_bytes(snap, small_world(), {.codec = Codec::none});
  for (std::size_t shift = 0; shift < 16; ++shift) {
    const std::string held = std::string(shift, ' ') + inner;
    std::string file = save_bytes(snap, tiny_world(), {.codec = Codec::none, .attachments = {{"a", as_bytes(held)}}});
    for (const Piece& piece : split(file))
      if (piece.header.type == ChunkType::attachment) file[piece.offset] ^= 1;
    recover(file);
    CHECK(same_world(world, tiny_world()));
    CHECK((result.lost_attachments.size() == 1 && !result.mixed));
  }
}

TEST_CASE_METHOD(Salvaging, "A blend of two saves is noticed, even where the file header is damaged too") {
  World later = tiny_world();
  later.get<Label>({0, 0})->text = "Eve";
  const std::string first = save_bytes(snap, tiny_world(), {.codec = Codec::none});
  const std::string second = save_bytes(snap, later, {.codec = Codec::none});
  const std::size_t footer = split(first).back().offset;
  for (const bool blended : {false, true}) {
    std::string file = (blended ? second : first).substr(0, footer) + first.substr(footer);
    file[3] ^= 1;
    recover(file);
    CHECK(result.mixed == blended);
  }
}

TEST_CASE_METHOD(Salvaging, "A lost resource is named as one") {
  World clock;
  clock.create();
  clock.set_resource(Label{"noon"});
  std::string file = save_bytes(snap, clock, {.codec = Codec::none});
  file[file.find("noon")] ^= 1;
  recover(file);
  CHECK(contains(result.message(), "'game.label': lost the resource"));
}

TEST_CASE_METHOD(Salvaging, "Salvage never writes over its input") {
  const TempFolder folder;
  const std::string file = save_bytes(snap, tiny_world()).substr(0, 600);
  const auto path = folder / "slot.snap";
  write_file(path, file);
#ifdef _WIN32
  std::filesystem::create_hard_link(path, folder / "soft");  // A symbolic one needs a privilege.
#else
  std::filesystem::create_symlink(path, folder / "soft");
#endif
#ifdef __EMSCRIPTEN__
  std::filesystem::create_symlink(path, folder / "hard");  // It has no hard links.
#else
  std::filesystem::create_hard_link(path, folder / "hard");
#endif
  for (const char* name : {"slot.snap", "./slot.snap", "soft", "hard"}) {
    REQUIRE_ERROR(bare.salvage(path, folder / name), ErrorCode::invalid_argument, "never writes over its input");
    REQUIRE_ERROR(bare.salvage(folder / name, path), ErrorCode::invalid_argument, "never writes over its input");
  }
  REQUIRE(!bare.salvage(path, folder / "new/../slot.snap"));
  CHECK(folder.listing() == "hard slot.snap soft");
  REQUIRE_OK(bare.salvage(path, folder / "saved.snap"));
  REQUIRE_OK(bare.verify(folder / "saved.snap"));
  CHECK((read_file(path) == file));

  MemoryBackend memory;
  memory.write_bytes(as_bytes(file));
  memory.rewind();
  REQUIRE_ERROR(bare.salvage(memory, memory), ErrorCode::invalid_argument, "its input");
  REQUIRE_ERROR(bare.salvage(MemoryBackend(memory.bytes()), memory), ErrorCode::invalid_argument, "its input");
}

TEST_CASE_METHOD(Salvaging, "Salvage fails for a limit, a read error or a foreign file, and strips nothing") {
  const std::string file = save_bytes(snap, small_world());
  REQUIRE_ERROR(salvage(file, {.limits = Limits{.decoded_bytes = 2000}}), ErrorCode::limit, "decoded_bytes");
  REQUIRE_ERROR(salvage(file, {.limits = Limits{.memory_bytes = 500}}), ErrorCode::limit, "memory_bytes");
  REQUIRE_ERROR(salvage(file, {.limits = Limits{.entities = 3}}), ErrorCode::limit, "entities");
  REQUIRE_ERROR(salvage(file, {.limits = Limits{.pools = 3}}), ErrorCode::limit, "pools");
  REQUIRE_ERROR(salvage(file, {.limits = Limits{.elements = 1}}), ErrorCode::limit, "game.inventory", "elements");
  REQUIRE_ERROR(salvage(file, {.limits = Limits{.string_bytes = 2}}), ErrorCode::limit, "string_bytes");
  REQUIRE_ERROR(salvage(file, {.level = 23}), ErrorCode::invalid_argument, "level");
  REQUIRE_ERROR(salvage(std::string(100, '{')), ErrorCode::foreign, "not an ecsnap snapshot");
  QueueBackend broken;
  broken.bytes = file;
  broken.allowance = 700;
  REQUIRE_ERROR(bare.salvage(broken, MemoryBackend()), ErrorCode::io, "the queue is broken");
}

}  // namespace ecsnap::test
