// Long chains and cycles need no more stack than short ones.
#include <pthread.h>

#include <functional>

#include "graphs/graph.hpp"

namespace ecsnap::test::graphs {

struct Room {
  std::set<std::shared_ptr<Room>, ById> exits;
  int id = 0;
};
ECSNAP_FIELDS(Room, exits, id);

struct KeyedRoom {
  std::set<std::shared_ptr<KeyedRoom>, ById> exits;
  int id = 0;
  void serialize(Serializer& s) {
    s("id", id);
    s("exits", exits);
  }
};

template <class T>
struct Entrance {
  std::shared_ptr<T> first;
};
template <class T>
ECSNAP_FIELDS(Entrance<T>, first);

namespace {

// An instrumented frame is several times as large.
#if defined(__SANITIZE_ADDRESS__) || !defined(NDEBUG)
constexpr std::size_t stack_size = std::size_t{2} << 20;
#else
constexpr std::size_t stack_size = std::size_t{256} << 10;
#endif

void on_small_stack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  REQUIRE(pthread_attr_setstacksize(&attributes, stack_size) == 0);
  pthread_t thread{};
  const auto run = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  REQUIRE(pthread_create(&thread, &attributes, run, &work) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

// Each room leads to the next two. Counts those that do, and takes the rooms apart.
template <class T>
int count_whole_rooms(std::shared_ptr<T> room, int count, bool cycle) {
  int whole = 0;
  for (int id = 1; room && room->id == id; ++id) {
    std::shared_ptr<T> next;
    std::size_t found = 0;
    for (const auto& exit : room->exits) {
      if (exit->id == id % count + 1) next = exit;
      found += room->exits.count(exit);
    }
    whole += found == static_cast<std::size_t>(cycle ? 2 : std::min(2, count - id)) ? 1 : 0;
    room->exits.clear();
    room = next;
  }
  return whole;
}

template <class T>
void check_rooms(int count, bool cycle) {
  CAPTURE(count, cycle);
  Snapshotter snap;
  snap.components().add<Entrance<T>>("entrance");
  std::vector<std::shared_ptr<T>> rooms;
  for (int id = 1; id <= count; ++id) rooms.emplace_back(std::make_shared<T>())->id = id;
  for (int i = 0; i < count; ++i)
    for (int to = i + 1; to <= i + 2 && (cycle || to < count); ++to) rooms[i]->exits.insert(rooms[to % count]);
  World world;
  world.set_resource(Entrance<T>{rooms[0]});
  World copy;
  Result<LoadResult> loaded;
  on_small_stack(
      [&] { loaded = snap.capture(world).and_then([&](const Snapshot& saved) { return snap.load(copy, saved); }); });
  for (const auto& room : rooms) room->exits.clear();
  REQUIRE_OK(loaded);
  CHECK(count_whole_rooms(copy.resource<Entrance<T>>()->first, count, cycle) == count);
}

}  // namespace

TEST_CASE("A long chain and a long cycle load whole on a small stack") {
  const bool cycle = GENERATE(false, true);
  check_rooms<Room>(5'000, cycle);
  check_rooms<KeyedRoom>(5'000, cycle);
}

TEST_CASE("A million objects in a chain, and in one cycle, load whole on a small stack", "[.slow]") {
  check_rooms<Room>(1'000'000, GENERATE(false, true));
}

}  // namespace ecsnap::test::graphs
