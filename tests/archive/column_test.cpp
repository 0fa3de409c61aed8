#include "column.hpp"

#include <cfenv>

#include "lanes.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

using detail::Body;
using detail::ColumnScratch;
using detail::ColumnStyle;
using detail::Cursor;
using detail::Filter;
using detail::Recipe;
using enum Filter;

constexpr Recipe recipes[] = {{whole},
                              {planes},
                              {delta, planes},
                              {delta, common},
                              {common},
                              {run, planes},
                              {run, delta, whole},
                              {steps, planes},
                              {steps, common},
                              {grid, planes},
                              {grid, delta, common},
                              {delta, delta, delta, whole},
                              {decimal, planes},
                              {decimal, delta, planes}};

enum class Shape { noise, constant, narrow, few, counting, rising, interleaved, extremes, floats, count };

template <class U>
U float_bits(Random& random) {
  if constexpr (sizeof(U) < 4) {
    return static_cast<U>(random.next());
  } else {
    using Float = detail::FloatOf<U>;
    using Range = std::numeric_limits<Float>;
    // The whole numbers are those at the edges of what the grid filter takes.
    constexpr Float odd[] = {-Float{0},           Range::quiet_NaN(), Range::signaling_NaN(),
                             -Range::infinity(),  Range::max(),       Range::lowest(),
                             Range::denorm_min(), Float(0.1),         0x3F'FFFF,
                             -0x40'0000,          0x100'0000,         Float(0x1p31),
                             -Float(0x1p31),      Float(0x1p31 - 1)};
    if (random.one_in(4)) return std::bit_cast<U>(odd[random.below(std::size(odd))]);
    return std::bit_cast<U>((static_cast<Float>(random.below(2000)) - 1000) / 4);
  }
}

template <class U>
std::vector<U> make_column(Shape shape, std::size_t size, Random& random) {
  constexpr std::uint64_t top = std::uint64_t{1} << (8 * sizeof(U) - 1);
  const std::uint64_t base = random.one_in(2) ? random.next() : 0 - std::uint64_t{20};  // The second wraps round.
  const std::uint64_t range = std::uint64_t{2} << random.below(5);
  std::uint64_t levels[] = {base, base + top};
  std::vector<U> values(size);
  for (std::size_t i = 0; i < size; ++i) {
    std::uint64_t value = random.next();
    switch (shape) {
      case Shape::constant: value = base; break;
      case Shape::narrow: value = base + value % range; break;
      case Shape::few: value = random.one_in(9) ? value : base * (value % range); break;
      case Shape::counting: value = random.one_in(12) ? value : base + i; break;
      case Shape::rising: value = levels[0] += value % 131; break;
      case Shape::interleaved: value = levels[i % 2] += value % 131; break;
      case Shape::extremes: value = (value % 2) * top - random.below(2); break;
      case Shape::floats: value = float_bits<U>(random); break;
      default: break;
    }
    values[i] = static_cast<U>(value);
  }
  return values;
}

/// Decodes from memory of exactly the input's size, so that a sanitizer sees any read past it.
template <class U>
bool decode(detail::ByteSpan bytes, std::vector<U>& values, ColumnScratch& scratch) {
  const std::vector<std::byte> exact(bytes.begin(), bytes.end());
  Cursor in(exact);
  scratch.more_filters = true;
  detail::decode_column<U>(in, values, scratch);
  return in.finished();
}

template <class U>
bool decodes_to(const Body& body, const std::vector<U>& expected, ColumnScratch& scratch) {
  std::vector<U> values(expected.size(), U{0x5A});
  return decode(body.bytes, values, scratch) && values == expected;
}

std::string encoded(const std::vector<std::uint32_t>& values, const Recipe& recipe) {
  Body body;
  ColumnScratch scratch;
  return detail::encode_column<std::uint32_t>(values, recipe, body, scratch) ? hex(body.bytes) : "refused";
}

bool accepts(std::initializer_list<std::uint8_t> bytes, std::size_t count) {
  std::vector<std::uint32_t> values(count);
  ColumnScratch scratch;
  return decode(std::as_bytes(std::span(bytes)), values, scratch);
}

}  // namespace

#define ALL_WIDTHS std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t

TEMPLATE_TEST_CASE("Every filter gives back every column that it takes", "", ALL_WIDTHS) {
  Random random(sizeof(TestType));
  ColumnScratch scratch;
  Body body;
  std::array<int, std::size(recipes)> taken{};
  for (const std::size_t size : {0U, 1U, 2U, 3U, 7U, 9U, 33U, 64U, 255U, 517U}) {
    for (int shape = 0; shape < static_cast<int>(Shape::count); ++shape) {
      const auto values = make_column<TestType>(static_cast<Shape>(shape), size, random);
      for (std::size_t i = 0; i < std::size(recipes); ++i) {
        body.clear();
        const bool took = detail::encode_column<TestType>(values, recipes[i], body, scratch);
        taken[i] += took ? 1 : 0;
        if (took ? decodes_to(body, values, scratch) : body.bytes.empty()) continue;
        FAIL("recipe " << i << " on " << size << " values of shape " << shape);
      }
    }
  }
  for (std::size_t i = 0; i < std::size(recipes); ++i) {
    CAPTURE(i);
    CHECK((recipes[i][0] >= grid && sizeof(TestType) < 4 ? taken[i] == 0 : taken[i] >= 5));
  }
}

TEMPLATE_TEST_CASE("The chosen filter gives back its column, whatever was encoded before", "", ALL_WIDTHS) {
  Random random(sizeof(TestType));
  ColumnScratch used;
  for (int shape = 0; shape < static_cast<int>(Shape::count); ++shape) {
    for (const ColumnStyle style : {ColumnStyle::integers, ColumnStyle::floats, ColumnStyle::owners}) {
      const auto values = make_column<TestType>(static_cast<Shape>(shape), 1 + random.below(900), random);
      const Codec codec = all_codecs[random.one_in(8) ? 0 : 1 + random.below(2)];
      Body body;
      Body again;
      ColumnScratch fresh;
      fresh.more_filters = used.more_filters;
      detail::encode_best_column<TestType>(values, style, codec, body, used);
      detail::encode_best_column<TestType>(values, style, codec, again, fresh);
      CAPTURE(shape, style, codec, values.size());
      REQUIRE(decodes_to(body, values, used));
      REQUIRE((as_string(body.bytes) == as_string(again.bytes)));
    }
  }
}

TEMPLATE_TEST_CASE("Vector instructions and portable loops write and read the same bytes", "", ALL_WIDTHS) {
  if (detail::best_instructions() == detail::Instructions::portable) WARN("this processor has only the portable loops");
  Random random(sizeof(TestType));
  ColumnScratch best;
  ColumnScratch portable;
  portable.instructions = detail::Instructions::portable;
  for (const std::size_t size : {8U, 31U, 72U, 1100U}) {
    for (int shape = 0; shape < static_cast<int>(Shape::count); ++shape) {
      const auto values = make_column<TestType>(static_cast<Shape>(shape), size, random);
      for (const Recipe& recipe : recipes) {
        Body first;
        Body second;
        const bool took = detail::encode_column<TestType>(values, recipe, first, best);
        detail::encode_column<TestType>(values, recipe, second, portable);
        if (as_string(first.bytes) != as_string(second.bytes) ||
            (took && !(decodes_to(first, values, best) && decodes_to(first, values, portable)))) {
          FAIL("recipe " << &recipe - recipes << " on " << size << " values of shape " << shape);
        }
      }
    }
  }
  SUCCEED();
}

TEST_CASE("Both kinds of loop split any table into the same columns, and join them again") {
  Random random(4);
  for (int round = 0; round < 60; ++round) {
    detail::LanePlan plan;
    for (std::size_t count = 1 + random.below(9); count != 0; --count)
      plan.fixed.push_back({static_cast<std::uint8_t>(random.one_in(4) ? 1U << random.below(4) : 4)});
    const std::uint32_t rows = 32 + random.below(20);
    const std::string text = random.text(rows * detail::stride_of(plan.fixed));
    const std::vector<std::byte> table(as_bytes(text).begin(), as_bytes(text).end());  // Of exactly its size.
    detail::Block block;
    block.reset({0, 4, 0, rows});
    block.fixed().lend(table);
    std::vector<std::string> bodies;
    for (const auto use : {detail::Instructions::portable, detail::best_instructions()}) {
      detail::LaneCoder coder(use);
      Body body;
      std::vector<detail::Insert> inserts;
      coder.encode(block, plan, Codec::lz4, body, inserts);
      bodies.push_back(as_string(body.bytes));
      detail::Block back;
      REQUIRE_OK(coder.decode(Cursor(body.bytes), table.size(), back));
      REQUIRE((as_string(back.fixed().view()) == text));
    }
    REQUIRE((bodies[0] == bodies[1]));
    if (plan.fixed.size() > 1) REQUIRE(bodies[0].find(text) == std::string::npos);
  }
}

TEST_CASE("The special copies move every byte and no other") {
  const std::string from = Random(6).text(1200);
  for (std::size_t size = 0; size < from.size(); size += size < 70 ? 1 : 113) {
    const std::size_t offset = size % 61;
    const std::string expected = std::string(offset, '.') + from.substr(0, size) + "..";
    std::string first(expected.size(), '.');
    std::string second = first;
    detail::copy_short(&first[offset], from.data(), size);
    detail::copy_streaming(reinterpret_cast<std::byte*>(&second[offset]), as_bytes(from).first(size));
    detail::end_streaming();
    REQUIRE((first == expected && second == expected));
  }
}

TEMPLATE_TEST_CASE("A cut column is refused, and a mutated one depends on its bytes alone", "", ALL_WIDTHS) {
  Random random(sizeof(TestType));
  ColumnScratch used;
  for (const Recipe& recipe : recipes) {
    for (int shape = 0; shape < static_cast<int>(Shape::count); ++shape) {
      const auto values = make_column<TestType>(static_cast<Shape>(shape), 21, random);
      Body body;
      if (!detail::encode_column<TestType>(values, recipe, body, used)) continue;
      for (int round = 0; round < 8; ++round) {
        std::vector<TestType> first(values.size(), 1);
        if (decode(detail::ByteSpan(body.bytes).first(random.below(body.bytes.size())), first, used)) {
          FAIL("a cut column of shape " << shape << " is taken");
        }
        // Filters, counts and widths are small numbers, and most are near the start.
        detail::Bytes mutated = body.bytes;
        mutated[random.below(1 + random.below(mutated.size()))] =
            static_cast<std::byte>(random.below(round % 2 == 0 ? 9 : 256));
        std::vector<TestType> second(values.size(), 2);
        ColumnScratch fresh;
        fresh.instructions = detail::Instructions::portable;
        const bool took = decode(mutated, first, used);
        REQUIRE((took == decode(mutated, second, fresh) && (!took || first == second)));
      }
    }
  }
}

TEST_CASE("Filters write the bytes of the format") {
  CHECK(encoded({1, 0x0203}, {whole}) == "000100000003020000");
  CHECK(encoded({0x0710, 0x0790, 0x0720}, {planes}) == "0108109020000700000000");
  CHECK(encoded({5, 6, 6}, {planes}) == "01010506000000000000");
  CHECK(encoded({10, 9, 11}, {delta, whole}) == "020a000000000100000004000000");
  CHECK(encoded({7, 7, 9, 7}, {common}) == "03010700000001000b010009000000000000");
  CHECK(encoded({4, 5, 6, 7}, {run, whole}) == "0404000000000100");
  CHECK(encoded({1, 2, 5, 9}, {steps, whole}) == "0504003040000100000002000000");
  CHECK(encoded({0x3F00'0000, 0xBF80'0000}, {grid, whole}) == "060100010100000000000000000001000000feffffff");
  CHECK(encoded({9, 1, 500, 2}, {run}) == "refused");
}

TEST_CASE("A column that breaks a rule is refused") {
  CHECK(accepts({1, 0, 5, 0, 0, 0, 0, 0, 0}, 3));
  CHECK_FALSE(accepts({7, 0, 5, 0, 0, 0, 0, 0, 0}, 3));        // No such filter.
  CHECK_FALSE(accepts({1, 3, 5, 0, 0, 0, 0, 0, 0, 0, 0}, 3));  // No such plane width.
  CHECK(accepts({3, 1, 9, 0, 0, 0, 0, 1, 0}, 3));
  CHECK_FALSE(accepts({3, 1, 9, 0, 0, 0, 0, 2, 0}, 3));  // A code past the table.
  CHECK_FALSE(accepts({2, 1, 0, 0, 0, 0}, 0));           // A first value of nothing.
  CHECK(accepts({5, 0, 1, 5, 0, 1, 5, 0, 1, 0}, 3));
  CHECK_FALSE(accepts({5, 0, 1, 5, 0, 1, 5, 0, 1, 5, 0, 1, 0}, 3));  // Too deep.
  CHECK(accepts({6, 30, 0, 1, 0, 0, 0xFF, 0xFF, 0xFF, 0}, 1));
  CHECK_FALSE(accepts({6, 31, 0, 1, 0, 0, 0xFF, 0xFF, 0xFF, 0}, 1));  // Too fine a grid.
  CHECK_FALSE(accepts({6, 30, 0, 1, 0, 0, 1, 0, 0, 1}, 1));           // More than a float holds.
}

TEST_CASE("Filtering floats neither depends on the caller's floating-point state nor changes it") {
  Random random(1);
  const auto values = make_column<std::uint32_t>(Shape::floats, 600, random);
  std::string first;
  for (const int mode : {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD}) {
    Body body;
    ColumnScratch scratch;
    std::fesetround(mode);
    std::feclearexcept(FE_ALL_EXCEPT);
    detail::encode_best_column<std::uint32_t>(values, ColumnStyle::floats, Codec::zstd, body, scratch);
    const bool same = decodes_to(body, values, scratch);
    const int raised = std::fetestexcept(FE_ALL_EXCEPT);
    std::fesetround(FE_TONEAREST);
    CHECK(same);
    CHECK(raised == 0);
    CHECK(static_cast<Filter>(body.bytes[0]) == grid);
    if (first.empty()) first = as_string(body.bytes);
    CHECK((as_string(body.bytes) == first));
  }
}

TEST_CASE("Segments come back, and never as more than the reader allows") {
  const Codec codec = GENERATE(Codec::lz4, Codec::zstd);
  Body body;
  for (const std::string& part : {std::string(3000, 'a'), Random(1).text(2000), std::string(5, 'b')}) {
    body.bytes.append(as_bytes(part));
    body.cut();
  }
  detail::Bytes packed;
  REQUIRE_OK(detail::Compressor(codec, 3).compress(body, packed));
  CHECK(packed.size() < 2100);
  detail::Decompressor decompressor;
  detail::Bytes out;
  REQUIRE(decompressor.decompress(codec, packed, 5005, out));
  CHECK((as_string(out) == as_string(body.bytes)));
  CHECK_FALSE(decompressor.decompress(codec, packed, 5004, out));
  CHECK_FALSE(decompressor.decompress(codec, detail::ByteSpan(packed).first(packed.size() - 1), 5005, out));
  packed[0] ^= std::byte{1};
  CHECK_FALSE(decompressor.decompress(codec, packed, 9000, out));
}

}  // namespace ecsnap::test
