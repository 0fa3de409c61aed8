// The figures of docs/security.md, which are for an optimised library.
#include <pthread.h>

#include <map>

#include "support/test.hpp"

namespace ecsnap::test {
namespace {

struct Branch {
  std::map<int, Branch> next;
  Branch& grow() { return next[0]; }
};
ECSNAP_FIELDS(Branch, next);

struct KeyedBranch {
  std::vector<KeyedBranch> next;
  KeyedBranch& grow() { return next.emplace_back(); }
  void serialize(Serializer& fields) { fields("next", next); }
};

void run_with_stack(std::size_t bytes, std::function<void()> work) {
  pthread_attr_t attributes;
  REQUIRE(pthread_attr_init(&attributes) == 0);
  REQUIRE(pthread_attr_setstacksize(&attributes, bytes) == 0);
  const auto start = [](void* job) -> void* {
    (*static_cast<std::function<void()>*>(job))();
    return nullptr;
  };
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &attributes, start, &work) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEMPLATE_TEST_CASE("The stated stack holds the deepest value that the limits allow", "", Branch, KeyedBranch) {
  const auto [depth, stack_kib] = GENERATE(table<std::uint64_t, std::size_t>({{256, 384}, {64, 128}}));
  Snapshotter snap;
  snap.limits().depth = depth;
  snap.components().add<TestType>("branch");
  World world;
  TestType* last = world.add(world.create(), TestType());
  TestType* fitting = last;
  while (snap.capture(world)) fitting = std::exchange(last, &last->grow());
  fitting->next.clear();

  const TempFolder folder;
  const std::filesystem::path path = folder / "deep.snap";
  World loaded;
  bool done = false;
  run_with_stack(stack_kib * 1024, [&] {
    done = snap.save(world, path) && snap.verify(path) && snap.load(loaded, path) && snap.merge(loaded, path) &&
           snap.hash(loaded);
  });
  CHECK(done);
  CHECK(loaded.count<TestType>() == 2);
}

}  // namespace
}  // namespace ecsnap::test
