// What the choice of filters must achieve on whole columns.
#include <cfenv>
#include <cmath>

#include "column.hpp"
#include "support/test.hpp"

namespace ecsnap::test {
namespace {

using namespace detail;

struct Coded {
  Filter filter;
  std::size_t size;
  std::size_t plain_size;
  std::string bytes;
};

template <class Float>
Coded code_and_check(const std::vector<Float>& floats) {
  using U = UnsignedOfSize<sizeof(Float)>;
  std::vector<U> values(floats.size());
  std::memcpy(values.data(), floats.data(), floats.size() * sizeof(U));
  Compressor zstd(Codec::zstd, 3);
  ColumnScratch scratch;
  scratch.more_filters = true;
  scratch.judge = &zstd;
  Body body;
  const Filter filter = encode_best_column<U>(values, ColumnStyle::floats, Codec::zstd, body, scratch);
  std::vector<U> back(values.size());
  Cursor in(body.bytes);
  decode_column<U>(in, back, scratch);
  REQUIRE((in.finished() && back == values));
  Body plain;
  for (const U value : values) put(plain.bytes, value);
  return {filter, zstd.size_of(body), zstd.size_of(plain), as_string(body.bytes)};
}

template <class Float, class Make>
std::vector<Float> column_of(const Make& make) {
  std::vector<Float> values(12'000);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Float>(make(i));
  return values;
}

double noise_of(std::uint64_t seed) { return static_cast<double>(Random(seed).next() >> 11) * 0x1p-40; }

TEMPLATE_TEST_CASE("Decimals and repeated values get their filters, whatever the rounding mode", "", float, double) {
  Random random(1);
  auto prices = column_of<TestType>([&](std::size_t) { return (random.below(200'000) - 1e5) / 100; });
  prices[7] = std::numeric_limits<TestType>::quiet_NaN();
  prices[8] = static_cast<TestType>(-0.0);
  prices[9] = static_cast<TestType>(-21'474'836.48);
  const Coded coded = code_and_check(prices);
  CHECK(coded.filter == Filter::decimal);
#ifndef __EMSCRIPTEN__  // WebAssembly has one rounding mode.
  std::fesetround(FE_UPWARD);
  const Coded upward = code_and_check(prices);
  CHECK(std::fegetround() == FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  CHECK((upward.bytes == coded.bytes));
#endif

  const Coded few = code_and_check(column_of<TestType>([&](std::size_t) { return noise_of(random.below(200)); }));
  CHECK(few.filter == Filter::dictionary);
  CHECK(few.size < few.plain_size * 3 / 4);
}

TEMPLATE_TEST_CASE("A column is no larger than under plain zstd", "", float, double) {
  Random random(2);
  const std::size_t period = GENERATE(3U, 40U, 700U, 2500U, 5000U, 9000U);
  const std::function<double(std::size_t)> shapes[] = {
      [&](std::size_t i) { return noise_of(i % period); },
      [&](std::size_t i) { return noise_of(i / (1 + period % 37)); },
      [&](std::size_t) { return noise_of(random.below(period)); },
      [&](std::size_t i) { return static_cast<double>(i % period) / 10; },
      [&](std::size_t i) { return std::floor(noise_of(i % period)) / 100; },
      [&](std::size_t i) { return std::sin(static_cast<double>(i % period) / 50); },
      [&](std::size_t i) { return random.one_in(10) ? noise_of(random.next()) : noise_of(i % period); },
      [&](std::size_t i) { return i < period ? 0 : noise_of(i); },
  };
  for (const auto& shape : shapes) {
    const Coded coded = code_and_check(column_of<TestType>(shape));
    CAPTURE(period, &shape - shapes, static_cast<int>(coded.filter));
    // Whole values follow their filter's number, and that byte moves zstd's own result a little.
    CHECK(coded.size <= coded.plain_size + 8 + (coded.filter == Filter::whole ? coded.size / 100 : 0));
  }
}

}  // namespace
}  // namespace ecsnap::test
