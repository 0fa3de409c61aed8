// An older build that refuses to lose the fields of a newer one.
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

struct Newer {
  int gold = 1;
  int gems = 2;
};
ECSNAP_FIELDS(Newer, gold, gems);

struct Older {
  int gold = 0;
};
ECSNAP_FIELDS(Older, gold);

struct NewerKeyed {
  int gold = 1;
  int gems = 2;
  void serialize(Serializer& s) {
    s("gold", gold);
    s("gems", gems);
  }
};

struct OlderKeyed {
  int gold = 0;
  void serialize(Serializer& s) { s("gold", gold); }
};

template <class Inner>
struct Holder {
  Inner inner;
};
template <class Inner>
ECSNAP_FIELDS(Holder<Inner>, inner);

template <class Old, class New>
void require_refusal(New value) {
  Snapshotter newer;
  newer.components().add<New>("purse");
  World saved;
  saved.add(saved.create(), std::move(value));
  const Snapshot snapshot = must(newer.capture(saved));
  const LoadOptions strict{.allow_skipped_fields = false};
  REQUIRE_OK(newer.load(saved, snapshot, strict));

  Snapshotter older = game_snapshotter();
  older.components().add<Old>("purse");
  World world = small_world();
  REQUIRE_ERROR(older.load(world, snapshot, strict), ErrorCode::incompatible, "'purse'", "gems",
                "allow_skipped_fields");
  REQUIRE_ERROR(older.merge(world, snapshot, strict), ErrorCode::incompatible, "'purse'", "gems");
  CHECK(same_world(world, small_world()));
  CHECK(must(older.load(world, snapshot, {.allow_skipped_fields = true})).skipped_fields.size() == 1);
}

}  // namespace

TEST_CASE("A load that would skip a field can be refused") {
  SECTION("described") { require_refusal<Older>(Newer{}); }
  SECTION("keyed") { require_refusal<OlderKeyed>(NewerKeyed{}); }
  SECTION("in a list") { require_refusal<Holder<std::vector<Older>>>(Holder<std::vector<Newer>>{{Newer{}}}); }
  SECTION("in a shared object") {
    require_refusal<Holder<std::shared_ptr<Older>>>(Holder<std::shared_ptr<Newer>>{std::make_shared<Newer>()});
  }
  SECTION("in a shared object that is keyed") {
    require_refusal<Holder<std::shared_ptr<OlderKeyed>>>(
        Holder<std::shared_ptr<NewerKeyed>>{std::make_shared<NewerKeyed>()});
  }
}

}  // namespace ecsnap::test
