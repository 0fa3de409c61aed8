// Every old type by every new type: the guard predicts the loader, and what loads has lost nothing.
#include <bitset>
#include <chrono>
#include <functional>
#include <map>
#include <memory_resource>
#include <set>
#include <variant>

#include "support/test.hpp"

namespace ecsnap::test::matrix {

template <class T>
struct Field {
  T value;
};
template <class T>
ECSNAP_FIELDS(Field<T>, value);

/// The same field in the keyed form, where the guard still sees it.
template <class T>
struct Behind {
  std::shared_ptr<Field<T>> object;
};
template <class T>
ECSNAP_FIELDS(Behind<T>, object);

struct Point {
  std::int32_t x = 0, y = 0;
};
ECSNAP_FIELDS(Point, x, y);

enum class Mode : std::uint8_t { idle, walk, fly };
ECSNAP_ENUM(Mode, idle, walk, fly);
enum class Gait : std::uint8_t { walk, idle = 7 };
ECSNAP_ENUM(Gait, walk, idle);

namespace {

enum Form : std::uint8_t { packed, keyed };

struct Subject {
  std::string name;
  std::array<Snapshotter, 2> snap = {};
  std::array<std::vector<Snapshot>, 2> samples = {};
};

template <class T>
void add_sample(Subject& subject, T value) {
  const auto object = std::make_shared<Field<T>>();
  object->value = std::move(value);
  World behind;
  behind.set_resource(Behind<T>{object});
  subject.samples[keyed].push_back(must(subject.snap[keyed].capture(behind)));
  World plain;
  plain.set_resource(std::move(*object));
  subject.samples[packed].push_back(must(subject.snap[packed].capture(plain)));
}

// Each type has a sample for each way in which one of its values may not fit another type.
template <class T, class... Values>
void add(std::vector<Subject>& all, std::string name, Values... values) {
  Subject& subject = all.emplace_back();
  subject.name = std::move(name);
  subject.snap[packed].components().add<Field<T>>("c");
  subject.snap[keyed].components().add<Behind<T>>("c");
  (add_sample(subject, T(std::move(values))), ...);
}

std::vector<Subject> subjects() {
  using I32 = std::int32_t;
  using I64 = std::int64_t;
  using U8 = std::uint8_t;
  constexpr I32 least = INT32_MIN + 1;
  constexpr I64 huge = INT64_MIN + 1;
  const std::string text = "gr\xC3\xBC\xC3\x9F \xF0\x9F\x98\x80 aa";
  std::vector<Subject> all;
  all.reserve(64);
  add<bool>(all, "bool", false, true);
  add<U8>(all, "u8", 0, 255);
  add<I32>(all, "i32", 1, least);
  add<I64>(all, "i64", 1, huge);
  add<std::uint64_t>(all, "u64", 1U, UINT64_MAX);
  add<float>(all, "f32", 1.0F, -0.5F);
  add<double>(all, "f64", 1.0, -0.1);
  add<Entity>(all, "entity", Entity{}, Entity{3, 1});
  add<Mode>(all, "Mode", Mode::idle, Mode::walk, Mode::fly);
  add<Gait>(all, "Gait", Gait::idle, Gait::walk);
  add<std::string>(all, "string", "", text);
  add<std::pmr::string>(all, "pmr::string", "", text.c_str());
  add<std::u16string>(all, "u16string", u"", u"gr\u00FC\u00DF \U0001F600 aa");
  add<std::u32string>(all, "u32string", U"", U"gr\u00FC\u00DF \U0001F600 aa");
  add<Point>(all, "Point", Point{}, Point{least, 2});
  add<std::chrono::seconds>(all, "seconds", 1, huge);
  add<std::chrono::duration<I32, std::milli>>(all, "milliseconds", 1000, least);
  add<std::array<I32, 2>>(all, "array<i32, 2>", std::array{1, 1}, std::array{2, least});
  add<std::array<I64, 3>>(all, "array<i64, 3>", std::array<I64, 3>{1, 1, 0}, std::array<I64, 3>{2, huge, 5});
  add<std::pair<I32, I32>>(all, "pair", std::pair(1, 1), std::pair(2, least));
  add<std::vector<I32>>(all, "vector<i32>", std::vector<I32>{}, std::vector{1, 1}, std::vector{least, 2, 3, 4});
  add<std::vector<U8>>(all, "vector<u8>", std::vector<U8>{}, std::vector<U8>{1, 1}, std::vector<U8>{255, 2, 3, 4});
  add<std::set<I32>>(all, "set<i32>", std::set<I32>{}, std::set{least, 2, 3, 4});
  using Pairs = std::vector<std::pair<I32, I32>>;
  add<Pairs>(all, "vector<pair>", Pairs{}, Pairs{{1, 2}, {1, 2}, {least, 3}, {4, 4}});
  using Map = std::map<I32, I32>;
  add<Map>(all, "map", Map{}, Map{{1, 2}, {2, 2}, {least, 3}, {4, 4}});
  add<std::bitset<10>>(all, "bitset<10>", 1U, 1023U);
  add<std::bitset<70>>(all, "bitset<70>", 1U, ~std::bitset<70>());
  add<std::bitset<130>>(all, "bitset<130>", 1U, ~std::bitset<130>());
  add<std::optional<I32>>(all, "optional<i32>", std::nullopt, least);
  add<std::optional<I64>>(all, "optional<i64>", std::nullopt, huge);
  add<std::optional<Point>>(all, "optional<Point>", std::nullopt, Point{least, 2});
  add<std::unique_ptr<Point>>(all, "unique_ptr<Point>", nullptr, std::make_unique<Point>(Point{least, 2}));
  add<std::variant<I32, std::string>>(all, "variant<i32, string>", least, text);
  add<std::variant<std::string, I64, Point>>(all, "variant<string, i64, Point>", huge, text, Point{least, 2});
  add<std::variant<std::monostate, Point>>(all, "variant<monostate, Point>", std::monostate{}, Point{least, 2});
  add<std::shared_ptr<Point>>(all, "shared_ptr<Point>", nullptr, std::make_shared<Point>(Point{least, 2}));
  return all;
}

// Empty where the value does not load, or loads with a loss that the result lists.
std::optional<Snapshot> carried(const Snapshotter& snap, const Snapshot& saved) {
  World world;
  const auto loaded = snap.load(world, saved);
  if (!loaded) REQUIRE_ERROR(loaded, ErrorCode::incompatible, "'c'", "value");
  if (!loaded || !loaded->rounded_fields.empty() || !loaded->skipped_fields.empty()) return std::nullopt;
  return must(snap.capture(world));
}

// A name has lost its number, and a long bitset is no number.
bool is_one_way(const Subject& old, const Subject& now) {
  const auto is_enum = [](const Subject& one) { return one.name == "Mode" || one.name == "Gait"; };
  return is_enum(old) != is_enum(now) || (now.name.starts_with("bitset") && !old.name.starts_with("bitset"));
}

}  // namespace

TEST_CASE("The guard predicts the loader for every old type and every new one") {
  const std::vector<Subject> all = subjects();
  std::string wrong;
  std::size_t safe = 0;
  for (const Form form : {packed, keyed}) {
    for (const Subject& old : all) {
      const std::string release = must(old.snap[form].schema_text());
      for (const Subject& now : all) {
        const std::string cell = old.name + " to " + now.name + (form == keyed ? ", keyed: " : ": ");
        CAPTURE(cell);
        const std::vector<std::string> risks = must(now.snap[form].breaking_changes(release));
        bool all_load = true;
        for (const Snapshot& sample : old.samples[form]) {
          const std::optional<Snapshot> converted = carried(now.snap[form], sample);
          all_load &= converted.has_value();
          if (!risks.empty()) continue;
          const auto back = converted ? carried(old.snap[form], *converted) : std::nullopt;
          if (converted && !back && !is_one_way(old, now)) wrong += cell + "a value does not load back\n";
          if (back && must(old.snap[form].hash(*back)) != must(old.snap[form].hash(sample)))
            wrong += cell + "a value has changed\n";
        }
        // No sample has an object with two owners, or a character past 2^31.
        const bool may_share = !risks.empty() && contains(risks[0], "shares nothing");
        const bool not_unicode = old.name == "u32string" && now.name == "vector<i32>";
        if (all_load != risks.empty() && !may_share && !not_unicode)
          wrong += cell + (all_load ? "all load, but " + risks[0] : "a value fails, and the guard is silent") + "\n";
        safe += risks.empty() ? 1U : 0U;
      }
    }
  }
  CHECK(wrong == "");
  CHECK(safe > 6 * all.size());
}

}  // namespace ecsnap::test::matrix
