#include <ecsnap/formatters/value_view.hpp>

namespace ecsnap::test {
namespace {

using detail::ValueAccess;

using Octets = std::vector<std::uint8_t>;

Result<StoredValue> stored(const std::vector<Schema::Node>& nodes, const Octets& fixed, const Octets& shape,
                           const Octets& side, const std::vector<std::string_view>& keys = {},
                           const Limits& limits = {}) {
  const auto bytes = [](const Octets& lane) { return std::as_bytes(std::span(lane)); };
  return ValueAccess::store(must(Schema::make(nodes)), 0, {bytes(fixed), bytes(shape), bytes(side), keys}, limits);
}

Octets octets(std::span<const std::byte> bytes) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(bytes.data());
  return {first, first + bytes.size()};
}

// Every way of reaching a part must find the same bytes.
std::size_t count_parts(ValueCursor& at) {
  const ValueView whole = at.value();
  const ValueBytes scanned = ValueAccess::extent(whole);
  std::size_t direct = 0;
  std::size_t all = 0;
  for (ValueCursor part = at.parts(); part.next(); ++direct) {
    const ValueBytes found = ValueAccess::extent(whole.part(part.index()).value());
    all += 1 + count_parts(part);
    const ValueBytes visited = ValueAccess::extent(part);
    REQUIRE((octets(found.fixed) == octets(visited.fixed) && found.shape.data() == visited.shape.data() &&
             found.side.data() == visited.side.data()));
  }
  REQUIRE((direct == whole.size() && !whole.part(direct) && !whole.part(SIZE_MAX)));
  REQUIRE((ValueAccess::extent(at).shape.size() == scanned.shape.size() &&
           ValueAccess::extent(at).side.size() == scanned.side.size()));
  return all;
}

std::size_t count_parts(const ValueView& value) {
  ValueCursor whole(value);
  return count_parts(whole);
}

TEST_CASE("a field path is read in each of its spellings, and printed so that it reads back") {
  const auto text = [](std::string_view path) { return must(FieldPath::parse(path)).text(); };
  CHECK(must(FieldPath::parse("items.2.count")) == must(FieldPath::parse("items[2].count")));
  CHECK(text(".items[2]count") == "items[2].count");
  CHECK(text("flags[a.b]") == R"(flags["a.b"])");
  CHECK(text(R"(["\ud83d\ude00\/"]["$$x"])") == "\xF0\x9F\x98\x80/.$x");
  CHECK((text("").empty() && text(".").empty()));
  for (const char* bad : {"a[2", "a[", "a[]", "a..b", "a.", R"(a["b])", R"(a["b")", R"(a["b"c])", R"(["\)", R"(["\q"])",
                          R"(["\u12"])", R"(["\ud83d"])"}) {
    REQUIRE_ERROR(FieldPath::parse(bad), ErrorCode::invalid_argument, "is not a field");
  }

  for (const char* name : {"", ".", "a.b", "a]b", "[a]", "\"", "\"a.", "a b", "$.", "$$", "$hex:61 ", "\xFF.]",
                           "\n\x1B", "\\ ", "7", "\xE2\x80\xAE"}) {
    FieldPath path;
    path.push_name(name);
    path.push_item(3);
    path.push_name(name);
    CHECK(must(FieldPath::parse(path.text())) == path);
    CHECK(must(FieldPath::parse(detail::barely_quoted(path))) == path);
    CHECK(std::ranges::all_of(path.text(), [](char letter) { return letter >= ' ' && letter < 0x7F; }));
  }
}

TEST_CASE("a view reads a described value where it lies") {
  const std::vector<Schema::Node> nodes = {
      {Kind::structure, {{"id", 1, true}, {"bag", 2}, {"mood", 6}, {"goal", 7}, {"pair", 9}, {"wait", 10}, {"no", 8}}},
      {Kind::u16},
      {Kind::list, {{"", 3}}},
      {Kind::structure, {{"n", 4}, {"tag", 5}}},
      {Kind::u8},
      {Kind::string},
      {Kind::enumeration, {{"", 4}}, {{"calm", 0}, {"cross", 2}}},
      {Kind::variant, {{"u8", 4}, {"maybe", 8}}},
      {Kind::optional, {{"", 3}}},
      {Kind::array, {{"", 1}}, {}, 2},
      {Kind::duration, {{"ms", 4}}}};
  const Octets fixed = {1, 1, 2, 5, 0, 6, 0, 9};
  const Octets shape = {2, 1, 0, 1, 1, 2, 0};
  const Octets side = {7, 'x', 8, 3, 'h', 'i'};
  const StoredValue row = must(stored(nodes, fixed, shape, side));
  const ValueView value = row.view();

  CHECK(must(value.to_value()).text() == R"({id: 257, bag: [{n: 7, tag: "x"}, {n: 8, tag: ""}], mood: "cross", )"
                                         R"(goal: {maybe: {n: 3, tag: "hi"}}, pair: [5, 6], wait: {ms: 9}, no: null})");
  CHECK(count_parts(value) == 20);
  CHECK((must(value.at("id")).as<int>() == 257 && !must(value.at("id")).as<std::uint8_t>()));
  CHECK((!must(value.at("id")).as<bool>() && !must(value.at("pair")).as<int>()));
  CHECK(must(value.at("goal.maybe.tag")).as<std::string_view>() == "hi");
  CHECK(must(value.at("goal")).alternative()->name == "maybe");
  CHECK(must(value.at("mood")).enumerator()->name == "cross");
  CHECK(must(value.at("wait")).as<double>() == 9);
  CHECK(must(value.at("no")).is_null());
  CHECK(octets(must(value.at("pair")).bytes()) == Octets{5, 0, 6, 0});
  ValueCursor first = value.parts();
  CHECK((first.next() && first.name() == "id" && first.member()->read_only));

  const ValueBytes item = ValueAccess::extent(must(value.at("bag[0]")));
  CHECK((octets(item.fixed) == Octets{7} && octets(item.shape) == Octets{1} && octets(item.side) == Octets{'x'}));
  REQUIRE_ERROR(value.at("bag[2]"), ErrorCode::invalid_argument, "'bag' is a list of 2");
  REQUIRE_ERROR(value.at("bag.1.tga"), ErrorCode::invalid_argument, "in 'bag[1]'", "did you mean 'tag'");
  REQUIRE_ERROR(value.at("no.n"), ErrorCode::invalid_argument, "'no' is null");
  REQUIRE_ERROR(value.at("id.x"), ErrorCode::invalid_argument, "single value");

  REQUIRE_ERROR(stored(nodes, {1}, shape, side), ErrorCode::corrupt, "schema");
  REQUIRE_ERROR(stored(nodes, fixed, shape, {7, 'x', 8, 3, 'h', 'i', 0}), ErrorCode::corrupt, "schema");
  REQUIRE_ERROR(stored(nodes, fixed, {2, 1, 0, 2, 1, 2, 0}, side), ErrorCode::corrupt, "goal");
  REQUIRE_ERROR(stored(nodes, fixed, shape, side, {}, {.depth = 1}), ErrorCode::limit, "depth");
  REQUIRE_ERROR(ValueAccess::store(Schema(), 1, {}), ErrorCode::invalid_argument, "no node 1");
}

TEST_CASE("a view of a keyed value gives what was stored") {
  // {a: text of two u16, b: [null, 15e-1, true, {}]}
  const StoredValue row = must(stored({{Kind::keyed}}, {}, {16, 1, 33, 3, 19, 2, 5, 2, 20, 4, 0, 32, 1, 16, 0, 0},
                                      {'o', 0, 'k', 0, 30, 1, 1}, {"a", "b", "text"}));
  const ValueView value = row.view();
  CHECK(must(value.to_value()).text() == R"({a: "ok", b: [null, 1.5, true, {}]})");
  CHECK(count_parts(value) == 8);
  const ValueView text = must(value.at("a"));
  CHECK((text.kind() == Kind::array && text.hint() == "text" && text.scalar_kind() == Kind::u16));
  CHECK(octets(ValueAccess::extent(text).shape) == Octets{33, 3, 19, 2, 5});
  const ValueView unit = must(value.at("a[1]"));
  CHECK((ValueAccess::is_packed_item(unit) && unit.as<char>() == 'k' &&
         octets(ValueAccess::extent(unit).fixed) == Octets{'k', 0}));
  const ValueView number = must(value.at("b[1]"));
  CHECK((number.decimal() == ValueView::Decimal{15, -1} && number.as<float>() == 1.5F && !number.as<int>()));
  CHECK((must(value.at("b[0]")).is_null() && !number.is_null() && must(value.at("b[2]")).as<bool>() == true));
  CHECK((ValueView().is_null() && count_parts(ValueView()) == 0));
}

TEST_CASE("the parts of an opaque record are its entities") {
  const StoredValue row =
      must(stored({{Kind::opaque}}, {}, {18, 2, 1, 1}, {9, 1, 0, 0, 0, 2, 0, 0, 0, 9, 3, 0, 0, 0, 4, 0, 0, 0}));
  CHECK((row.view().bytes().size() == 18 && count_parts(row.view()) == 2));
  ValueCursor entity = row.view().parts();
  CHECK((entity.next() && entity.offset() == 1 && entity.value().as<Entity>() == Entity{1, 2}));
  CHECK((entity.next() && entity.offset() == 10 && entity.value().as<Entity>() == Entity{3, 4}));
}

TEST_CASE("a view reaches any of 2^28 empty items at once, and refuses to make a tree of them") {
  const StoredValue row = must(stored({{Kind::list, {{"", 1}}}, {}}, {}, {0x80, 0x80, 0x80, 0x80, 1}, {}));
  CHECK(row.view().size() == 1U << 28);
  CHECK(must(row.view().at("[268435455]")).kind() == Kind::structure);
  REQUIRE_ERROR(row.view().to_value(Limits::tight()), ErrorCode::limit, "elements");
}

}  // namespace
}  // namespace ecsnap::test
