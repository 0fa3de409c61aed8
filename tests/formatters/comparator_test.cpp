// Comparators and hashers that have state, which is not saved.
#include <functional>
#include <map>
#include <queue>
#include <set>
#include <unordered_set>

#include "formatters/carry.hpp"

namespace ecsnap::test::comparators {

inline bool down(int a, int b) { return a > b; }
inline bool up(int a, int b) { return a < b; }
inline std::size_t spread(int a) { return static_cast<std::size_t>(a) * 7; }
using ByFunction = std::set<int, bool (*)(int, int)>;

struct Direction {
  bool reversed = false;
  bool operator()(int a, int b) const { return reversed ? b < a : a < b; }
};
using Heap = std::priority_queue<int, std::vector<int>, Direction>;

/// Looks into a table of the game's.
struct ByRank {
  const std::array<int, 4>* ranks = nullptr;
  bool operator()(int a, int b) const { return (*ranks)[a] < (*ranks)[b]; }
};

template <class T>
struct Bare {
  T due;
};
template <class T>
ECSNAP_FIELDS(Bare<T>, due);

struct Initialised {
  ByFunction due{down};
  Heap heap{Direction{true}};
  std::unordered_set<int, std::size_t (*)(int)> seen{0, spread};
};
ECSNAP_FIELDS(Initialised, due, heap, seen);

struct Made {
  std::map<int, int, std::function<bool(int, int)>> due;
};
ECSNAP_FIELDS(Made, due);

/// Its comparators look into the object itself.
struct Search {
  std::vector<int> cost;
  std::set<int, std::function<bool(int, int)>> open{[this](int a, int b) { return cost.at(a) < cost.at(b); }};
};
ECSNAP_FIELDS(Search, cost, open);

struct Ticket {
  int row = 0;
  int seat = 0;
  auto operator<=>(const Ticket&) const = default;
};
ECSNAP_FIELDS(Ticket, row, ECSNAP_SKIP(seat));
struct ByValue {
  bool operator()(const std::shared_ptr<int>& a, const std::shared_ptr<int>& b) const { return *a < *b; }
};

/// Saves its direction, and builds its set with that.
struct Turning {
  std::set<int, Direction> due;
  void serialize(Serializer& s) {
    bool reversed = due.key_comp().reversed;
    s("reversed", reversed);
    if (!s.is_writing()) due = std::set<int, Direction>(Direction{reversed});
    s("due", due);
  }
};

}  // namespace ecsnap::test::comparators

template <>
struct ecsnap::Factory<ecsnap::test::comparators::Made> {
  static test::comparators::Made make() { return {decltype(test::comparators::Made::due)(test::comparators::down)}; }
};

namespace ecsnap::test::comparators {
namespace {

Heap heap_of(Direction direction) { return Heap(direction, {1, 2, 3}); }

template <class T>
void check_refused(T value) {
  const auto saved = file_of(std::move(value));
  REQUIRE_ERROR(saved, ErrorCode::formatter, "'value'", "due", "member initialiser", "Factory");
}

}  // namespace

TEST_CASE("A comparator comes from a member initialiser, a factory or a serialize function") {
  Initialised given;
  for (const int item : {2, 1, 3}) {
    given.due.insert(item);
    given.heap.push(item);
    given.seen.insert(item);
  }
  const Initialised loaded = carried(std::vector{given})[0];
  CHECK(std::ranges::equal(loaded.due, std::array{3, 2, 1}));
  CHECK(loaded.heap.top() == 1);
  CHECK(loaded.seen.contains(3));
  CHECK(*carried(AsKeyed<Initialised>{given}).value.due.begin() == 3);

  Made made = Factory<Made>::make();
  made.due = {{1, 10}, {2, 20}};
  CHECK(carried(made).due.begin()->second == 20);
  CHECK(*carried(Turning{{{1, 2, 3}, Direction{true}}}).due.begin() == 3);
}

TEST_CASE("A save is refused where its load would call a null comparator, or give another order") {
  const ByFunction falling({1, 2, 3}, down);
  check_refused(Bare<ByFunction>{falling});
  check_refused(AsKeyed<Bare<ByFunction>>{{falling}});
  check_refused(Bare<std::vector<std::optional<ByFunction>>>{{falling}});
  check_refused(std::make_shared<Bare<ByFunction>>(Bare<ByFunction>{falling}));
  check_refused(Bare<Heap>{heap_of({true})});
  check_refused(Initialised{.due = ByFunction({1, 2}, up)});
  static constexpr std::array ranks{0, 1, 2, 3};
  check_refused(Bare<std::set<int, ByRank>>{{{1, 2}, ByRank{&ranks}}});
}

TEST_CASE("A comparator with state is no reason to refuse a save that loads rightly") {
  CHECK(carried(Bare<Heap>{heap_of({false})}).due.top() == 3);
  CHECK(carried(Bare<ByFunction>{ByFunction(down)}).due.empty());
  const auto search = std::make_shared<Search>();
  search->cost = {9, 8, 7};
  search->open = {0, 1, 2};
  CHECK(*carried(search)->open.begin() == 2);
}

TEST_CASE("A save is refused where two keys would load as one") {
  CHECK(carried(Bare<std::set<Ticket>>{{{1, 1}, {2, 1}}}).due.size() == 2);
  REQUIRE_ERROR(file_of(Bare<std::set<Ticket>>{{{1, 1}, {1, 2}}}), ErrorCode::formatter, "'due'", "same key");

  const auto changed = std::make_shared<int>(1);
  Bare<std::set<std::shared_ptr<int>, ByValue>> pointers{{changed, std::make_shared<int>(2)}};
  *changed = 3;
  CHECK(**carried(pointers).due.begin() == 2);
  *changed = 2;
  // libc++ copies a set by inserting, which would drop the repeated key.
  const auto saved = file_of(std::move(pointers));
  REQUIRE_ERROR(saved, ErrorCode::formatter, "'due'", "same key");
}

}  // namespace ecsnap::test::comparators
