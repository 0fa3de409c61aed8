#include "ecsnap/core/detail/tags.hpp"
#include "lanes.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

using namespace detail;

/// Writes random keyed values.
struct Values {
  void scalars(Kind kind, std::uint64_t count) {
    for (std::uint64_t i = 0; i < count * scalar_size(kind); ++i) put(side, static_cast<std::uint8_t>(random.below(3)));
  }

  // Few patterns, with numbers at the edges of what prints the same again.
  std::string text() {
    constexpr std::string_view numbers[] = {"0",
                                            "-0",
                                            "007",
                                            "-0.0",
                                            "-0.50",
                                            "1.",
                                            "1.2.3",
                                            "--4",
                                            "9223372036854775808",
                                            "0.0000000000000000001",
                                            "123456789012345678.5"};
    const auto number = [&] {
      return random.one_in(40) ? std::string(numbers[random.below(std::size(numbers))])
                               : std::to_string(static_cast<int>(random.below(3000)) - 1500);
    };
    if (random.one_in(30)) return random.text(random.below(3)) + std::string(1, static_cast<char>(random.below(2)));
    std::string made = "at " + number();
    for (int more = random.one_in(9) ? 5 : 0; more != 0; --more) made += "," + number();
    return made;
  }

  void string(std::uint64_t count) {
    const std::string made = key_texts != nullptr ? text() : std::string(static_cast<std::size_t>(count * 40), 'a');
    put_varint(shape, made.size());
    side.append(bytes_of(made));
  }

  std::uint64_t key() {
    if (key_texts == nullptr) return random.one_in(9) ? ++keys : 1 + random.below(keys + 2);
    if (keys != 0 && !random.one_in(9)) return 1 + random.below(keys);
    put_text(*key_texts, random.one_in(names) ? random.text(2) : text());
    return ++keys;
  }

  void value(int depth) {
    const auto scalar = static_cast<Kind>(1 + random.below(13));
    const std::uint64_t count = random.below(5);
    switch (random.below(depth < 4 ? 8 : 5)) {
      case 0: return put(shape, tag::null);
      case 1: put(shape, scalar); return scalars(scalar, 1);
      case 2:
        put(shape, tag::packed);
        put_varint(shape, count);
        put(shape, scalar);
        return scalars(scalar, count);
      case 3: put(shape, Kind::string); return string(count);
      case 4:
        put(shape, tag::decimal);
        put_varint(side, random.one_in(20) ? UINT64_MAX - count : digits += count * 2);
        return put_varint(side, random.one_in(9) ? random.below(80) : random.below(4));
      case 5:
        put(shape, tag::list);
        put_varint(shape, count);
        for (std::uint64_t i = 0; i < count; ++i) value(depth + 1);
        return;
      default:
        put(shape, tag::object);
        for (std::uint64_t i = 0; i < count; ++i) {
          put_varint(shape, key());
          value(depth + 1);
        }
        put_varint(shape, 0);
    }
  }

  Random& random;
  Bytes& shape;
  Bytes& side;
  Bytes* key_texts = nullptr;
  std::uint64_t names = 1;  ///< One key in this many has a name of its own.
  std::uint64_t keys = 0;
  std::uint64_t digits = 1'000'000;
};

void check_decoding(LaneCoder& coder, const Block& block, const Body& body, Random& random) {
  Block back;
  REQUIRE_OK(coder.decode(Cursor(body.bytes), block.size(), back));
  for (std::size_t i = 0; i < Block::lane_count; ++i)
    REQUIRE(text_of(back.lanes[i].view()) == text_of(block.lanes[i].view()));
  for (int i = 0; i < 20; ++i) {
    Bytes damaged = body.bytes;
    damaged[random.below(damaged.size())] = static_cast<std::byte>(random.next());
    back.reset({});
    REQUIRE((!coder.decode(Cursor(damaged), block.size(), back) || back.size() == block.size()));
  }
}

TEST_CASE("keyed values come back from their streams, and damaged streams give an error or lanes of the right size") {
  const LanePlan plan{.fixed = {}, .side = {}, .keyed = true};
  LaneCoder coder;
  int streamed = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Random random(seed);
    Block block;
    block.place.rows = 400;
    Values values{random, block.shape().own(), block.side().own()};
    for (std::uint32_t row = 0; row < block.place.rows; ++row) values.value(0);
    const bool whole = seed % 10 != 0;
    if (!whole) block.side().own().pop_back();

    Body body;
    std::vector<Insert> inserts;
    coder.encode(block, plan, Codec::zstd, body, inserts);
    Cursor start(ByteSpan(body.bytes).subspan(2));
    REQUIRE(start.varint() == block.shape().size());
    const bool in_streams = start.get<std::uint8_t>() == 3;
    REQUIRE((whole || !in_streams));
    streamed += in_streams ? 1 : 0;

    check_decoding(coder, block, body, random);
  }
  REQUIRE(streamed == 27);
}

TEST_CASE("keyed values come back from their paths, and damaged paths give an error or lanes of the right size") {
  const LanePlan plan{.fixed = {}, .side = {}, .keyed = true};
  Compressor judge(Codec::zstd, 1);
  LaneCoder coder;
  coder.write_for(Format::v1_1, judge);
  int in_paths = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Random random(seed);
    Block block;
    block.place.rows = 600;
    Values values{random, block.shape().own(), block.side().own(), &block.keys().own(), 1 + seed * seed};
    for (std::uint32_t row = 0; row < block.place.rows; ++row) values.value(0);
    const bool all_keys_used = seed % 10 != 0;
    if (!all_keys_used) put_text(block.keys().own(), "unused");

    Body body;
    std::vector<Insert> inserts;
    coder.encode(block, plan, Codec::zstd, body, inserts);
    Cursor start(ByteSpan(body.bytes).subspan(1));
    REQUIRE(start.varint() == block.keys().size());
    in_paths += start.get<LaneLayout>() == LaneLayout::paths ? 1 : 0;
    check_decoding(coder, block, body, random);
  }
  REQUIRE(in_paths == 27);
}

}  // namespace
}  // namespace ecsnap::test
