// The values that changed types load as, and former names.
#include <bitset>
#include <map>
#include <memory_resource>
#include <variant>

#include "formatters/carry.hpp"

namespace ecsnap::test::conversion {

namespace walk {
struct State {
  int speed = 0;
};
ECSNAP_FIELDS(State, speed);
}  // namespace walk
namespace swim {
struct State {
  int speed = 0;
};
ECSNAP_FIELDS(State, speed);
}  // namespace swim

struct Stroll {
  int speed = 0;
};
ECSNAP_FIELDS(Stroll, speed);
struct Amble : Stroll {};
ECSNAP_FIELDS(Amble, speed);
ECSNAP_FORMERLY(Amble, "Stroll");

enum class Before : std::uint8_t { idle, stroll };
ECSNAP_ENUM(Before, idle, stroll);
enum class After : std::uint8_t { amble, idle };
ECSNAP_ENUM(After, ECSNAP_FIELD(amble, .formerly = {"stroll"}), idle);
enum class Forgetful : std::uint8_t { amble, idle };
ECSNAP_ENUM(Forgetful, amble, idle);

enum class Flags : std::uint8_t { none = 0, cloaked = 1, docked = 2, burning = 4, unlisted = 64, all = 255 };
ECSNAP_ENUM(Flags, none, cloaked, docked, burning, all);
enum class MoreFlags : std::int16_t { none = 0, shielded = 1, cloaked = 2, moored = 4, burning = -32768, all = -1 };
ECSNAP_ENUM(MoreFlags, none, shielded, cloaked, ECSNAP_FIELD(moored, .formerly = {"docked"}), burning, all);
enum class FewerFlags : std::uint8_t { none = 0, cloaked = 1, burning = 4, all = 255 };
ECSNAP_ENUM(FewerFlags, none, cloaked, burning, all);

// Most of its values have no name, and none is a combination.
enum class Item : std::uint8_t { none, sword, shield, last = 200 };
ECSNAP_ENUM(Item, none, sword, shield, last);
enum class SwappedItem : std::uint8_t { none, shield, sword, last = 200 };
ECSNAP_ENUM(SwappedItem, none, shield, sword, last);

struct Effect {
  virtual ~Effect() = default;
};
struct Burn final : Effect {
  int heat = 0;
};
ECSNAP_FIELDS(Burn, heat);

template <class T>
struct Chain {
  std::vector<Chain> next;
  T last{};
};
template <class T>
ECSNAP_FIELDS(Chain<T>, next, last);

namespace {

template <class New, class Old>
Result<New> load_as(const Old& value, Format format, bool keyed) {
  Snapshotter before;
  before.components().add<Old>("value").template add<AsKeyed<Old>>("keyed");
  Snapshotter after;
  after.components().add<New>("value").template add<AsKeyed<New>>("keyed");
  World world;
  if (keyed) world.set_resource(AsKeyed<Old>{value});
  if (!keyed) world.set_resource(value);
  const auto loaded = load_bytes(after, world, save_bytes(before, world, {.format = format}));
  if (!loaded) return failure(loaded.error());
  return std::move(keyed ? world.resource<AsKeyed<New>>()->value : *world.resource<New>());
}

/// Runs the test case for the described form and the keyed one.
struct EachForm {
  bool keyed = GENERATE(false, true);
  Format format = Format::v1_1;

  template <class New, class Old>
  Result<New> as(const Old& value) const {
    return load_as<New>(value, format, keyed);
  }
};

}  // namespace

TEST_CASE("Alternatives with one last name match by their namespaces") {
  EachForm form;
  using Old = std::variant<walk::State, swim::State>;
  CHECK(std::get<swim::State>(must(form.as<std::variant<swim::State, walk::State>>(Old(swim::State{4})))).speed == 4);
  REQUIRE_ERROR((form.as<std::variant<walk::State, int>>(Old(swim::State{4}))), ErrorCode::incompatible, "swim::State");
  form.format = Format::v1_0;
  CHECK(must(form.as<Old>(Old(swim::State{4}))).index() == 1);
}

TEST_CASE("An alternative of format 1.0 is not given to a namesake that has come before it") {
  using Old = std::variant<int, swim::State>;
  using Inserted = std::variant<walk::State, int, swim::State>;
  const Old old = swim::State{4};
  CHECK(must(load_as<Inserted>(old, Format::v1_1, false)).index() == 2);
  CHECK(must(load_as<std::variant<int, swim::State, walk::State>>(old, Format::v1_0, false)).index() == 1);
  REQUIRE_ERROR(load_as<Inserted>(old, Format::v1_0, false), ErrorCode::incompatible, "'State'", "ECSNAP_FORMERLY");
}

TEST_CASE("An array of characters becomes a string without its padding") {
  CHECK(must(load_as<std::string>(std::array<char, 8>{"bob"}, Format::v1_0, false)) == "bob");
}

TEST_CASE("An alternative and an enumerator load from a former name") {
  EachForm form;
  form.format = GENERATE(Format::v1_0, Format::v1_1);
  const std::variant<int, Stroll> stroll = Stroll{3};
  REQUIRE_ERROR((form.as<std::variant<walk::State, int>>(stroll)), ErrorCode::incompatible, "Stroll",
                "ECSNAP_FORMERLY");
  CHECK(std::get<Amble>(must(form.as<std::variant<Amble, int>>(stroll))).speed == 3);
  REQUIRE_ERROR(form.as<Forgetful>(Before::stroll), ErrorCode::incompatible, "'stroll'", ".formerly");
  CHECK(must(form.as<After>(Before::stroll)) == After::amble);
}

TEST_CASE("A combination of flags follows their names, or is refused") {
  const Format format = GENERATE(Format::v1_0, Format::v1_1);
  const auto more = [&](Flags flags) { return load_as<MoreFlags>(flags, format, false); };
  const auto fewer = [&](Flags flags) { return load_as<FewerFlags>(flags, format, false); };
  CHECK(must(more(Flags{1 | 2})) == MoreFlags{2 | 4});
  CHECK(must(more(Flags{1 | 4})) == MoreFlags{2 - 32768});
  CHECK(must(more(Flags::all)) == MoreFlags::all);
  REQUIRE_ERROR(more(Flags{1 | 64}), ErrorCode::incompatible, "stored as 65", "only some of its bits");
  CHECK(must(fewer(Flags{1 | 4 | 64})) == FewerFlags{1 | 4 | 64});
  REQUIRE_ERROR(fewer(Flags{1 | 2}), ErrorCode::incompatible, "stored as 3", "'docked'");
  CHECK(must(load_as<int>(Flags{1 | 2}, format, false)) == 3);
  CHECK(must(load_as<SwappedItem>(Item{17}, format, false)) == SwappedItem{17});
}

TEST_CASE("The guard lists flags that have moved where a combination is stored as its number") {
  Snapshotter before;
  before.components().add<Flags>("value").add<std::shared_ptr<Flags>>("shared");
  Snapshotter after;
  after.components().add<MoreFlags>("value").add<std::shared_ptr<MoreFlags>>("shared");
  const std::vector<std::string> changes = must(after.breaking_changes(must(before.schema_text())));
  REQUIRE(changes.size() == 1);
  CHECK((contains(changes[0], "'shared'") && contains(changes[0], "flags that have moved")));
}

TEST_CASE("A class loads from a former id, and the guard knows it") {
  using Held = std::pair<std::unique_ptr<Effect>, std::shared_ptr<Effect>>;
  Snapshotter before;
  before.components().add<Held>("value").add_derived<Burn, Effect>("fx.fire");
  Snapshotter after;
  after.components().add<Held>("value").add_derived<Burn, Effect>("fx.burn", {.formerly = {"fx.fire"}});
  Burn burn;
  burn.heat = 6;
  World world;
  world.set_resource(Held(std::make_unique<Burn>(burn), std::make_shared<Burn>(burn)));
  REQUIRE_OK(after.load(world, must(before.capture(world))));
  CHECK(static_cast<Burn&>(*world.resource<Held>()->first).heat == 6);
  CHECK(static_cast<Burn&>(*world.resource<Held>()->second).heat == 6);
  CHECK_FALSE(contains(save_bytes(after, world, {.codec = Codec::none}), "fx.fire"));
  CHECK(must(after.breaking_changes(must(before.schema_text()))).empty());
}

TEST_CASE("Changes that lose nothing load at any depth, from either format") {
  EachForm form;
  form.format = GENERATE(Format::v1_0, Format::v1_1);
  using Old = std::tuple<std::array<int, 2>, std::array<int, 2>, int, bool, std::bitset<5>, std::u16string, std::string,
                         std::variant<std::int32_t, std::string>, Stroll>;
  using New =
      std::tuple<std::array<int, 3>, std::vector<int>, std::optional<int>, int, std::bitset<100>, std::u32string,
                 std::pmr::string, std::variant<std::string, std::int64_t>, std::variant<int, Stroll>>;
  const std::map<int, Old> old{{1, {{1, 2}, {3, 4}, 5, true, 17, u"a\U0001F600", "name", -6, {7}}}};
  const auto loaded = must(form.as<std::map<int, New>>(old));
  const auto& [grown, listed, maybe, number, bits, wide, pooled, chosen, wrapped] = loaded.at(1);
  CHECK(grown == std::array{1, 2, 0});
  CHECK(listed == std::vector{3, 4});
  CHECK((maybe == 5 && number == 1 && bits == 17));
  CHECK((wide == U"a\U0001F600" && pooled == "name"));
  CHECK(std::get<std::int64_t>(chosen) == -6);
  CHECK(std::get<Stroll>(wrapped).speed == 7);

  const Old back = must(form.as<std::map<int, Old>>(loaded)).at(1);
  CHECK((std::get<0>(back) == std::array{1, 2} && std::get<2>(back) == 5 && std::get<5>(back) == u"a\U0001F600"));
  auto larger = loaded;
  std::get<0>(larger.at(1))[2] = 9;
  REQUIRE_ERROR((form.as<std::map<int, Old>>(larger)), ErrorCode::incompatible, "[2]", "holds 9", "no place");
}

TEST_CASE("The guard sees behind shared pointers, and reads the text of release 1.0") {
  Snapshotter before;
  before.components().add<std::shared_ptr<Chain<int>>>("value");
  const std::string text = must(before.schema_text());
  CHECK(contains(text, "version 0 shared to \"ecsnap::test::conversion::Chain<int>\"\nobject "));
  Snapshotter after;
  after.components().add<std::shared_ptr<Chain<bool>>>("value");
  CHECK(must(after.breaking_changes(text)) ==
        std::vector<std::string>{"component 'value': field 'last' is stored as i32, and not every value fits bool"});
  REQUIRE_ERROR(after.breaking_changes(text.substr(0, text.find("\nobject"))), ErrorCode::invalid_argument,
                "no object");

  Snapshotter same;
  same.components().add<std::tuple<std::map<int, int>, std::bitset<5>, std::shared_ptr<int>>>("value");
  CHECK(must(same.breaking_changes(R"(ecsnap schemas 1
component "value" version 0 tuple
  "0" list
    "" tuple
      "0" i32
      "1" i32
  "1" u64
  "2" shared
)"))
            .empty());
}

TEST_CASE("A long path in an error keeps both of its ends") {
  Chain<int> chain{{}, 2};
  for (int level = 0; level < 100; ++level) chain = {{std::move(chain)}, 0};
  const auto loaded = value_of<Chain<bool>>(must(file_of(std::move(chain))));
  REQUIRE_ERROR(loaded, ErrorCode::incompatible, "field 'next[0].next[0]", " ... ", "next[0].last'", "2");
  CHECK(loaded.error().message().size() < 600);
}

}  // namespace ecsnap::test::conversion
