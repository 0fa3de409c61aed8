// Files whose manifest, catalog or layouts ask for much.
#include <numeric>

#include "archive/pieces.hpp"
#include "forge.hpp"

namespace ecsnap::crafted {
namespace {

std::uint32_t narrow(std::size_t number) { return static_cast<std::uint32_t>(number); }

std::string pools(std::size_t count, std::size_t entities, const Forge::Pool& like) {
  Forge forge{.entities = narrow(entities)};
  for (std::size_t i = 0; i < count; ++i) forge.pools.emplace_back(like).info.instance = numbered(i);
  return forge.bytes();
}

std::string tags(std::size_t count) { return pools(4, count / 4, {{.id = "unknown", .rows = narrow(count / 4)}}); }

// Each row takes a page of its pool's look-up table.
std::string sparse_pools(std::size_t count) {
  const std::size_t rows = std::min<std::size_t>(count, 230);
  return pools(count / rows, rows * 1024, {{.id = "unknown", .rows = narrow(rows)}, {}, 1024});
}

std::string named_parents(std::size_t count) {
  const Schema schema = type_info<SceneParent>().schema().value();
  const std::string null(schema.layout().fixed_size, '\xFF');
  return pools(count, count * 240, {{.id = "ecsnap.parent", .schema = schema, .rows = 1}, {.fixed = null}});
}

std::string long_names(std::size_t count) {
  Forge forge;
  for (std::size_t i = 0; i < count; ++i)
    forge.pools.push_back({{.id = "unknown", .instance = std::string(2800, 'n') + numbered(i), .rows = 1}});
  return forge.bytes();
}

std::string holes(std::size_t count) {
  Forge forge{.pools = {{{.id = "unknown", .rows = 1}}}};
  std::vector<std::uint32_t>& places = forge.pools[0].info.holes;
  places.resize(count);
  std::iota(places.rbegin(), places.rend(), 0);
  return forge.bytes();
}

std::string nodes(std::size_t count) { return one_row("unknown", std::vector<Schema::Node>(count), {}); }

std::string members(std::size_t count) {
  std::vector<Schema::Node> all(2);
  for (std::size_t i = 0; i < count; ++i) all[0].members.push_back({numbered(i), 1});
  return one_row("branch", all, {});
}

std::string worlds(std::size_t count, std::size_t plugins) {
  Forge forge{.entities = 0};
  for (std::size_t i = 1; i < count; ++i) forge.manifest.worlds.push_back({numbered(i)});
  for (std::size_t i = 0; i < plugins; ++i) forge.manifest.plugins.push_back({numbered(i), {}});
  return forge.bytes();
}

// A merge compares the history of each owner of a pool.
std::string migrations(std::size_t count) {
  Forge forge;
  for (std::size_t i = 0; i < count; ++i) {
    forge.pools.push_back({{.id = "unknown", .instance = numbered(i), .owner = numbered(i), .rows = 1}});
    for (const char* id : {"a->", "b->", "c->", "d->", "e->", "f->"})
      forge.manifest.worlds[0].migrations.push_back({numbered(i), id});
  }
  return forge.bytes();
}

std::string attachments(std::size_t count) {
  Forge forge;
  for (std::size_t i = 0; i < count; ++i) forge.manifest.attachments.push_back({numbered(i), 2800});
  return forge.bytes();
}

// An attachment whose chunks are `columns` columns of this width, each of them this filter.
std::string filtered(std::size_t size, std::size_t columns, const std::string& filter, std::size_t width = 1) {
  Forge forge;
  forge.manifest.attachments.push_back({"filtered", size});
  std::vector<test::Piece> pieces = test::split(forge.bytes());
  for (test::Piece& piece : pieces) {
    if (piece.header.type != detail::ChunkType::attachment) continue;
    const std::size_t lane = piece.header.decoded_size;
    piece.header.codec = Codec::none;
    piece.payload = varints({1, 0, (size + 65'535) / 65'536, 0, 0, 0, 0, lane, 5, columns}) +
                    times(columns, varints({width})) + times(columns, filter) +
                    std::string(lane % (columns * width), '\0');
  }
  return test::rebuild(pieces);
}

// One list of objects, each with a key of its own that is made of numbers, under the longest of names.
std::string numbered_keys(std::size_t count) {
  const std::string name(40, 'n');
  return one_row(
      "paths", {{Kind::keyed}},
      {.keys =
           joined(count, [&](std::size_t i) { return sized(name + std::to_string(i % 97) + "," + std::to_string(i)); }),
       .shape = varints({20, count}) + joined(count, [](std::size_t i) {
                  return varints({16, i + 1, 0, 0});
                })});
}

}  // namespace

std::vector<Recipe> table_recipes() {
  // Steps whose values are all strays, three deep, and then a constant plane.
  const std::string steps = times(3, varints({5, 0, 0})) + varints({1, 0, 7});
  // A table of one value, whose places are the strays of decimal floats, and decimal floats themselves.
  const std::string zeros = varints({1}) + times(4, varints({0, 0}));
  const std::string decimals = varints({7, 18, 0, 0, 7, 18, 0, 1}) + times(3, zeros);
  const std::string dictionary = varints({8, 1}) + zeros + decimals;
  return {
      {"entities", 1'000'000, [](std::size_t count) { return Forge{.entities = narrow(count)}.bytes(); }},
      {"tags", 3'000'000, tags},
      {"sparse-pools", 64'000, sparse_pools},
      {"named-parents", 4000, named_parents},
      {"long-names", 4000, long_names},
      {"holes", 4'000'000, holes},
      {"nodes", 660'000, nodes},
      {"members", 600'000, members},
      {"worlds", 4096, [](std::size_t count) { return worlds(count, 0); }},
      {"worlds-and-plugins", 2000, [](std::size_t count) { return worlds(count, 10 * count); }},
      {"migrations", 4000, migrations},
      {"attachments", 4000, attachments},
      {"narrow-columns", 11'900'000, [=](std::size_t size) { return filtered(size, 1, steps); }},
      {"wide-columns", 11'900'000, [=](std::size_t size) { return filtered(size, 256, steps); }},
      {"dictionaries", 11'900'000, [=](std::size_t size) { return filtered(size, 256, dictionary, 4); }},
      {"numbered-keys", 15'000, numbered_keys},
  };
}

}  // namespace ecsnap::crafted
