// How each crafted file ends, at a small size and under limits that are as much smaller.
#include "crafted/crafted.hpp"

#include <ecsnap/interchange.hpp>

#include "support/test.hpp"

namespace ecsnap::test {
namespace {

constexpr Limits small{.decoded_bytes = 200'000,
                       .memory_bytes = 2'000'000,
                       .entities = 10'000,
                       .pools = 200,
                       .elements = 10'000,
                       .string_bytes = 10'000,
                       .depth = 64};

/// A part of the error, which is about a limit unless it says otherwise; empty for success.
struct Ending {
  std::string_view part = {};
  ErrorCode code = ErrorCode::limit;
};
constexpr Ending ok;
constexpr Ending decoded{"raise Limits::decoded_bytes"};
constexpr Ending memory{"raise Limits::memory_bytes"};
constexpr Ending elements{"the limit on elements is 10000"};
constexpr Ending work{"too much work: the limit on elements is 10000"};
constexpr Ending depth{"the limit on depth is 64"};

struct Case {
  std::string_view name;
  std::size_t size;
  Ending typed;
  Ending by_schema = ok;
  Ending merged = typed;
};

// clang-format off
const Case cases[] = {
    {"empty-items", SIZE_MAX / 16 + 1, {"cannot become string", ErrorCode::incompatible}, elements},
    {"empty-arrays", 1, elements},
    {"deques", 9000, memory},
    {"deques", 1000, ok},
    {"optional-deques", 4000, memory},
    {"keyed-deques", 4000, memory},
    {"keyed-deques", 1500, ok},
    {"hand-written", 1000, memory},
    {"strings", 10'001, elements, elements},
    {"unique-chain", 100'000, depth, depth},
    {"shared-chain", 5000, memory, memory},
    {"shared-ring", 5000, memory, memory},
    {"wrappers", 50'000, ok},
    {"bool-trees", 250'000, decoded, decoded},
    {"wide-plans", 500, memory},
    {"enumerators", 5000, work},
    {"long-keys", 20'000, work, work},
    {"many-keys", 3000, work, work},
    {"nulls", 250'000, decoded, decoded},
    {"empty-objects", 10'000, ok},
    {"repeated-fields", 20'000, work},
    {"rescans", 10'000, work},
    {"decimals", 7000, work},
    {"hash-set", 5000, work},
    {"long-buckets", 2000, ok},
    {"one-bucket", 1000, work},
    {"engines", 1000, work},
    {"dead-references", 3000, ok, ok, work},
    {"entities", 10'001, {"Limits::entities"}, {"Limits::entities"}},
    {"tags", 4000, ok},
    {"sparse-pools", 8, ok},
    {"named-parents", 20, ok},
    {"long-names", 80, decoded, decoded},
    {"holes", 65'000, memory, memory},
    {"nodes", 11'000, memory, memory},
    {"members", 5000, memory},
    {"worlds", 201, {"Limits::pools"}, {"Limits::pools"}},
    {"worlds-and-plugins", 30, memory, memory},
    {"migrations", 50, ok},
    {"attachments", 80, decoded, decoded},
    {"narrow-columns", 70'000, ok},
    {"wide-columns", 70'000, ok},
    {"dictionaries", 70'000, ok},
    {"numbered-keys", 200, ok},
    {"json-entities", 3000, work, work},
    {"json-numbers", 10'000, work, work},
    {"json-keys", 10'000, work, work},
    {"json-late-schemas", 2000, ok},
    {"json-absent-fields", 10, work, work},
    {"json-misspelt-field", 200, {"there is no field", ErrorCode::corrupt}, {"there is no field", ErrorCode::corrupt}},
    {"json-worlds", 2, {"name one", ErrorCode::invalid_argument}, {"name one", ErrorCode::invalid_argument}},
    {"json-line-breaks", 300'000, decoded, decoded},
    {"zenecs-records", 30'000, decoded, decoded},
};
// clang-format on

template <class T>
Verdict ends(const Result<T>& result, const Ending& ending) {
  return ending.part.empty() ? succeeded(error_of(result)) : failed_with(error_of(result), ending.code, {ending.part});
}

}  // namespace

TEST_CASE("Each crafted file gives a world, or is refused by the limit that it strains") {
  Snapshotter typed;
  Snapshotter bare;
  typed.limits() = bare.limits() = small;
  crafted::register_targets(typed);
  for (const crafted::Recipe& recipe : crafted::all_recipes()) {
    CAPTURE(recipe.name);
    CHECK(std::ranges::count(cases, recipe.name, &Case::name) != 0);
    for (const Case& one : cases) {
      if (one.name != recipe.name) continue;
      const std::string file = recipe.make(one.size);
      const auto in = [&] { return MemoryBackend{as_bytes(file)}; };
      World world;
      if (recipe.foreign) {
        CHECK(ends(interchange::load(typed, world, in()), one.typed));
        CHECK(ends(interchange::load(bare, world, in()), one.by_schema));
        continue;
      }
      CHECK(ends(typed.merge(world, in(), {.world = ""}), one.merged));
      CHECK(ends(typed.load(world, in(), {.world = ""}), one.typed));
      CHECK(ends(bare.load(world, in(), {.world = ""}), one.by_schema));
      CHECK(ends(bare.verify(in()), one.by_schema));
      if (one.by_schema.part.empty()) CHECK(ends(bare.hash(in()), ok));
    }
  }
}

TEST_CASE("The tight limits refuse a tiny file that asks for a million deques, and name the place") {
  Snapshotter snap;
  crafted::register_targets(snap);
  const auto recipes = crafted::value_recipes();
  const std::string file = std::ranges::find(recipes, "deques", &crafted::Recipe::name)->make(1'000'000);
  CHECK(file.size() < 1500);
  World world;
  REQUIRE_ERROR(snap.load(world, MemoryBackend{as_bytes(file)}, {.limits = Limits::tight()}), ErrorCode::limit,
                "component 'deques'", "at offset ", "entity 0", "field 'v'", "the limit on memory_bytes is 128000000",
                "this needs at least ", "raise Limits::memory_bytes");
}

}  // namespace ecsnap::test
