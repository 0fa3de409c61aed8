#include <mutex>

#include "formatters/carry.hpp"

namespace {

// Types of another library, which are taught from outside.
namespace vendor {
struct Vec {
  float x, y;
};
class Percent {
 public:
  explicit Percent(int value) : value_(value) {}
  [[nodiscard]] int value() const { return value_; }

 private:
  int value_;
};
enum class ActorId : std::uint32_t {};
}  // namespace vendor

struct Weapon {
  explicit Weapon(std::string first_name) : name(std::move(first_name)) {}
  std::string name;
};
ECSNAP_FIELDS(Weapon, name);

}  // namespace

namespace ecsnap {

ECSNAP_FIELDS(vendor::Vec, x, y);
template <>
struct SaveAs<vendor::Percent> {
  static int save(const vendor::Percent& percent) { return percent.value(); }
  static Result<vendor::Percent> load(int value) {
    if (value > 100) return failure(ErrorCode::formatter, "above 100");
    return vendor::Percent(value);
  }
};
template <>
struct Factory<vendor::Percent> {
  static vendor::Percent make() { return vendor::Percent(0); }
};
template <>
struct EntityTraits<vendor::ActorId> {
  static Entity to_entity(vendor::ActorId id) { return {static_cast<std::uint32_t>(id), 0}; }
  static vendor::ActorId from_entity(Entity entity) { return vendor::ActorId{entity.index}; }
};
template <>
struct Factory<Weapon> {
  static Weapon make() { return Weapon("unnamed"); }
};

}  // namespace ecsnap

namespace ecsnap::test {
namespace {

template <class Key, class Held>
struct Slot {
  Key key;
  Held held;
};
template <class Key, class Held>
ECSNAP_FIELDS((Slot<Key, Held>), key, held);

struct Tree {
  int value = 0;
  std::vector<Tree> children;
  std::unique_ptr<Tree> next;
};
ECSNAP_FIELDS(Tree, value, children, next);

class Account : private Label {
 public:
  Account() = default;
  Account(std::string name, int gold) : Label{std::move(name)}, gold_(gold), cache_(1) {}
  [[nodiscard]] std::string summary() const { return text + std::to_string(gold_) + std::to_string(cache_); }

 private:
  int gold_ = 0;
  int cache_ = 9;
  friend ECSNAP_FIELDS(Account, ECSNAP_BASE(Label), ECSNAP_FIELD(gold_, .name = "gold"), ECSNAP_SKIP(cache_));
};

struct Path : std::vector<int> {};
struct Loop : std::vector<int> {
  bool closed = false;
};
ECSNAP_FIELDS(Loop, ECSNAP_BASE(std::vector<int>), closed);

struct Guarded : Sleeping {
  std::mutex lock;
  int* scratch = nullptr;
  int count = 0;
};
ECSNAP_FIELDS(Guarded, ECSNAP_SKIP(lock), ECSNAP_SKIP(scratch), count);

struct Own {
  Slot<char, vendor::Vec> slot;
  Tree tree;
  Account account;
  Path path;
  Loop loop;
  std::unique_ptr<Guarded> guarded;
  std::vector<std::array<Weapon, 1>> racks;
  std::map<int, std::variant<Weapon, vendor::Percent>> loot;
};
ECSNAP_FIELDS(Own, slot, tree, account, path, loop, guarded, racks, loot);

TEST_CASE("users' types are saved as they are") {
  Own own;
  own.slot = {'k', {1, 2}};
  own.tree.children.emplace_back().next = std::make_unique<Tree>();
  own.tree.children[0].next->value = 5;
  own.account = Account("ann", 30);
  own.path = {{1, 2}};
  own.loop = {{3}, true};
  own.guarded = std::make_unique<Guarded>();
  own.guarded->count = 4;
  own.racks.push_back({Weapon("axe")});
  own.loot.emplace(1, Weapon("bow"));
  own.loot.emplace(2, vendor::Percent(40));

  const bool keyed = GENERATE(false, true);
  const Own loaded = keyed ? carried(AsKeyed<Own>{std::move(own)}).value : carried(std::move(own));
  REQUIRE((loaded.slot.key == 'k' && loaded.slot.held.y == 2));
  REQUIRE(loaded.tree.children.at(0).next->value == 5);
  REQUIRE(loaded.account.summary() == "ann309");
  REQUIRE(loaded.path.at(1) == 2);
  REQUIRE((loaded.loop.at(0) == 3 && loaded.loop.closed));
  REQUIRE(loaded.guarded->count == 4);
  REQUIRE(loaded.racks.at(0)[0].name == "axe");
  REQUIRE(std::get<Weapon>(loaded.loot.at(1)).name == "bow");
  REQUIRE(std::get<vendor::Percent>(loaded.loot.at(2)).value() == 40);
  REQUIRE(schema_of<Account>() == "{text: string, gold: i32}");
  REQUIRE(schema_of<Loop>() == "{base: list<i32>, closed: bool}");
}

TEST_CASE("a type that is saved as another can refuse a value") {
  REQUIRE(carried(vendor::Percent(100)).value() == 100);
  REQUIRE_ERROR(value_of<vendor::Percent>(must(file_of(101))), ErrorCode::formatter, "above 100");
}

struct Handles {
  std::uint64_t wide;
  std::uint32_t narrow;
  std::int16_t none;
  vendor::ActorId actor;
};
ECSNAP_FIELDS(Handles, ECSNAP_ENTITY(wide), ECSNAP_ENTITY(narrow), ECSNAP_ENTITY(none), actor);

TEST_CASE("marked integers and taught ids are entities") {
  REQUIRE(schema_of<Handles>() == "{wide: entity, narrow: entity, none: entity, actor: entity}");
  Snapshotter snap;
  snap.components().add<Handles>("handles");
  World world;
  const Entity owner = world.create();
  const Entity target = world.create();
  world.add(owner, Handles{1, 1, -1, vendor::ActorId{1}});
  const auto merged = must(snap.merge(world, must(snap.capture(world))));
  REQUIRE(merged.translate(target).index == 3);
  const Handles& copy = *world.get<Handles>(merged.translate(owner));
  REQUIRE((copy.wide == 3 && copy.narrow == 3 && copy.none == -1 && copy.actor == vendor::ActorId{3}));
}

struct Link {
  int value = 0;
  std::shared_ptr<Link> next;
  std::weak_ptr<Link> back;
};
ECSNAP_FIELDS(Link, value, next, back);

TEST_CASE("shared pointers keep their identity across a world") {
  using Keyed = AsKeyed<std::shared_ptr<const Link>>;
  Snapshotter snap;
  snap.components().add<Link, Keyed>("link", "keyed");
  const auto first = std::make_shared<Link>(Link{1, std::make_shared<Link>(), {}});
  first->next->back = first;
  const auto outside = std::make_shared<Link>();
  World world;
  const Entity a = world.create();
  const Entity b = world.create();
  world.add(a, Link{0, first, outside});
  world.add(b, Link{0, nullptr, first});
  world.add(b, Keyed{first});

  World loaded;
  REQUIRE_OK(snap.load(loaded, must(snap.capture(world))));
  const std::shared_ptr<Link>& copy = loaded.get<Link>(a)->next;
  REQUIRE((copy != first && copy->value == 1 && copy.use_count() == 2));
  REQUIRE(copy->next->back.lock() == copy);
  REQUIRE(loaded.get<Link>(b)->back.lock() == copy);
  REQUIRE(loaded.get<Keyed>(b)->value == copy);
  REQUIRE(loaded.get<Link>(a)->back.expired());
}

TEST_CASE("a long chain of shared pointers takes no stack") {
  Link head;
  for (int i = 0; i < 5000; ++i) head.next = std::make_shared<Link>(Link{i, head.next, {}});
  Link loaded = carried(head);
  int length = 0;
  for (; loaded.next && loaded.next->value == head.next->value; ++length) {
    loaded.next = loaded.next->next;
    head.next = head.next->next;
  }
  REQUIRE(length == 5000);
}

struct Shape {
  virtual ~Shape() = default;
  virtual void serialize(Serializer& s) { s("layer", layer); }
  int layer = 0;
};
struct Named {
  virtual ~Named() = default;
  std::string name;
};
struct Circle : Named, Shape {
  void serialize(Serializer& s) override {
    Shape::serialize(s);
    s("name", name);
  }
};
struct Ring final : Circle {};

struct Drawing {
  std::vector<std::unique_ptr<Shape>> owned;
  std::shared_ptr<Shape> shape;
  std::shared_ptr<Named> named;
};
ECSNAP_FIELDS(Drawing, owned, shape, named);

Snapshotter with_shapes() {
  Snapshotter snap;
  snap.components().add_derived<Circle, Shape, Named>("circle").add_derived<Shape>("shape");
  return snap;
}

TEST_CASE("a pointer to a base keeps its derived class") {
  const auto circle = std::make_shared<Circle>();
  circle->layer = 2;
  circle->name = "sun";
  Drawing drawing{{}, circle, circle};
  drawing.owned.push_back(std::make_unique<Circle>(*circle));
  drawing.owned.push_back(std::make_unique<Shape>());
  drawing.owned.emplace_back();
  const auto file = must(file_of(std::move(drawing), with_shapes()));

  const Drawing loaded = must(value_of<Drawing>(file, with_shapes()));
  REQUIRE(dynamic_cast<Circle&>(*loaded.owned.at(0)).name == "sun");
  REQUIRE((loaded.owned.at(1) && !dynamic_cast<Circle*>(loaded.owned[1].get()) && !loaded.owned.at(2)));
  REQUIRE(loaded.shape->layer == 2);
  REQUIRE(dynamic_cast<Named*>(loaded.shape.get()) == loaded.named.get());

  REQUIRE_ERROR(value_of<Drawing>(file), ErrorCode::unknown_component, "circle");
  REQUIRE_ERROR(file_of(Drawing{{}, std::make_shared<Ring>(), {}}, with_shapes()), ErrorCode::no_formatter, "shape",
                "add_derived");
}

}  // namespace
}  // namespace ecsnap::test
