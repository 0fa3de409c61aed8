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
      case 3:
        put(shape, Kind::string);
        put_varint(shape, count * 40);
        return side.append(bytes_of(std::string(static_cast<std::size_t>(count * 40), 'a')));
      case 4:
        put(shape, tag::decimal);
        put_varint(side, random.one_in(20) ? UINT64_MAX - count : digits += count * 2);
        return put_varint(side, random.below(4));
      case 5:
        put(shape, tag::list);
        put_varint(shape, count);
        for (std::uint64_t i = 0; i < count; ++i) value(depth + 1);
        return;
      default:
        put(shape, tag::object);
        for (std::uint64_t i = 0; i < count; ++i) {
          put_varint(shape, random.one_in(9) ? ++keys : 1 + random.below(keys + 2));
          value(depth + 1);
        }
        put_varint(shape, 0);
    }
  }

  Random& random;
  Bytes& shape;
  Bytes& side;
  std::uint64_t keys = 0;
  std::uint64_t digits = 1'000'000;
};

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
  REQUIRE(streamed == 27);
}

}  // namespace
}  // namespace ecsnap::test
