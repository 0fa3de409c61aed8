// The small game with one more type of each sort that a delta or a commit in place treats apart.
#pragma once

#include <map>
#include <set>

#include "support/test.hpp"

namespace ecsnap::test::rich {

struct Node {
  int value = 0;
  std::shared_ptr<Node> next;
  std::weak_ptr<Node> back;
};
ECSNAP_FIELDS(Node, value, next, back);

struct Holder {
  int own = 0;
  std::shared_ptr<Node> node;
};
ECSNAP_FIELDS(Holder, own, node);

/// Keyed, with keys that come and go, and with a hint.
struct Notes {
  std::map<std::string, int> counts;
  std::set<int> seen;
  std::vector<std::shared_ptr<Node>> nodes;
  void serialize(Serializer& s) {
    if (!s.is_writing() || !seen.empty()) s("seen", seen);
    s("counts", counts);
    s("nodes", nodes);
  }
};

/// Its fixed part is too wide for columns.
struct Tiles {
  std::array<std::uint16_t, 300> cells{};
};
ECSNAP_FIELDS(Tiles, cells);

struct Terrain {
  std::vector<std::uint8_t> heights;
};
ECSNAP_FIELDS(Terrain, heights);

struct Texture {
  std::string path;
};
struct TextureFile {
  std::string path;
};
ECSNAP_FIELDS(TextureFile, path);

/// `uploads` counts the textures that loads build.
inline Snapshotter snapshotter(int& uploads) {
  Snapshotter snap = game_snapshotter();
  snap.components().add<Holder, Notes, Tiles, Terrain>("rich.holder", "rich.notes", "rich.tiles", "rich.terrain");
  snap.components()
      .add<TextureFile>("rich.texture")
      .stands_for<Texture>([](const Texture& texture, const Context&) { return TextureFile{texture.path}; },
                           [&uploads](TextureFile& file, const HookCall&) -> Result<Texture> {
                             ++uploads;
                             return Texture{file.path};
                           });
  return snap;
}

inline void play_once(World& world, Random& random) {
  test::play(world, random, 1);
  if (world.size() == 0) return;
  const auto any = [&] { return world.entities().at(world.entities().live()[random.below(world.size())]); };
  const auto some_node = [&] {
    const Holder* other = world.get<Holder>(any());
    return other != nullptr && other->node ? other->node
                                           : std::make_shared<Node>(Node{static_cast<int>(random.below(3)), {}, {}});
  };
  const Entity one = any();
  Holder* const holder = world.get<Holder>(one);
  Notes* const notes = world.get<Notes>(one);
  switch (random.below(16)) {
    case 0:
    case 1: world.add(one, Holder{static_cast<int>(random.below(9)), some_node()}); break;
    case 2: world.remove<Holder>(one); break;
    case 3:
      if (holder != nullptr && holder->node) holder->node->next = std::make_shared<Node>(Node{7, {}, holder->node});
      break;
    case 4:
      if (holder != nullptr && holder->node) ++holder->node->value;
      break;
    case 5: world.add(one, Notes{{{"k" + std::to_string(random.below(5)), 1}}, {}, {some_node()}}); break;
    case 6:
      if (notes != nullptr) notes->seen.insert(static_cast<int>(random.below(4)));
      break;
    case 7: world.remove<Notes>(one); break;
    case 8: (world.has<Tiles>(one) ? world.get<Tiles>(one) : world.add<Tiles>(one))->cells[random.below(300)]++; break;
    case 9: world.add(one, Texture{"t" + std::to_string(random.below(4))}); break;
    case 10: world.remove<Texture>(one); break;
    case 11: world.set_resource(Terrain{std::vector<std::uint8_t>(random.below(600), 3)}); break;
    case 12: world.remove_resource<Terrain>(); break;
    default: break;
  }
}

inline void play(World& world, Random& random, std::uint32_t steps) {
  for (; steps != 0; --steps) play_once(world, random);
}

/// The uncompressed file, which says all that there is to a state.
template <class State>
std::string bytes_of(const Snapshotter& snap, const State& state) {
  MemoryBackend file;
  REQUIRE_OK(snap.save(state, file, {.codec = Codec::none, .threads = 1}));
  return as_string(file.bytes());
}

}  // namespace ecsnap::test::rich
