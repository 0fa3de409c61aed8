// Chooses a column's filters by trying them on a sample. Only integers enter the choice, so every platform agrees.
#include <lz4.h>

#include <algorithm>
#include <bitset>
#include <cfenv>
#include <optional>

#include "column.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::size_t sample_runs = 16;
constexpr std::size_t run_length = 32;
constexpr std::size_t sample_size = sample_runs * run_length;

using enum Filter;
constexpr Recipe as_whole = {whole};
constexpr Recipe as_planes = {planes};
constexpr Recipe for_owners[] = {{run, planes}, {steps, planes}, {planes}};
// The cheaper to decode comes first, and the last two are for floats only.
constexpr Recipe for_values[] = {
    {planes}, {common}, {delta, planes}, {delta, common}, {grid, planes}, {grid, delta, common},
};

// 256 * log2(n), close enough, by drawing a parabola through each power of two.
constexpr std::size_t scaled_log(std::size_t n) {
  const auto power = static_cast<std::size_t>(std::bit_width(n)) - 1;
  const std::size_t part = (n << 8 >> power) - 256;
  return power * 256 + part + part * (256 - part) * 88 / 65536;
}

// A plane of a sample has no count above this.
constexpr auto scaled_logs = [] {
  std::array<std::uint16_t, sample_size + 1> logs{};
  for (std::size_t n = 1; n < logs.size(); ++n) logs[n] = static_cast<std::uint16_t>(scaled_log(n));
  return logs;
}();

std::size_t entropy_bytes(ByteSpan bytes) {
  if (bytes.empty()) return 0;
  // Two tables, so that a run of one value does not wait on one counter.
  std::array<std::array<std::uint16_t, 256>, 2> counts{};
  for (std::size_t i = 0; i < bytes.size(); ++i) ++counts[i % 2][static_cast<std::size_t>(bytes[i])];
  std::size_t bits = bytes.size() * scaled_log(bytes.size());
  for (std::size_t value = 0; value < 256; ++value) {
    const std::size_t count = std::size_t{counts[0][value]} + counts[1][value];
    bits += (count != 0 ? 256 : 0) - count * (count <= sample_size ? scaled_logs[count] : scaled_log(count));
  }
  return std::max(bits / 256 / 8, bytes.size() / 8);  // A Huffman code is at least one bit long.
}

std::size_t compressed_size(const Body& body, Codec codec) {
  std::array<char, sample_size * 10> room;  // NOLINT(cppcoreguidelines-pro-type-member-init): only written
  const int matched = LZ4_compress_default(text_of(body.bytes).data(), room.data(), static_cast<int>(body.bytes.size()),
                                           static_cast<int>(room.size()));
  const std::size_t size = matched == 0 ? body.bytes.size() : static_cast<std::size_t>(matched);
  if (codec == Codec::lz4) return size;
  std::size_t coded = 0;
  std::size_t start = 0;
  for (const std::size_t cut : body.cuts) {
    coded += entropy_bytes(ByteSpan(body.bytes).subspan(start, cut - start));
    start = cut;
  }
  return std::min(size, coded + body.bytes.size() - start);
}

// Whole values compress by repeating ones from further back than a sample reaches, so this looks at the column itself.
template <class U>
std::size_t whole_size(std::span<const U> values, std::size_t measured, Codec codec) {
  values = values.first(std::min<std::size_t>(values.size(), 2048));
  std::bitset<1 << 16> seen;
  const auto test_and_set = [&](std::uint64_t key) {
    const auto slot = static_cast<std::size_t>(key * 0x9E37'79B9'7F4A'7C15ULL >> 48);
    const bool was = seen[slot];
    seen[slot] = true;
    return was;
  };
  const std::size_t match_cost = codec == Codec::lz4 ? 24 : 16;
  std::size_t bits = 0;
  std::uint64_t recent = 0;  // Depends on the last four values alone.
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::uint64_t mixed = (values[i] + 1ULL) * 0xD6E8'FEB8'6659'FD93ULL;
    recent = (recent << 16) + (mixed ^ mixed >> 32);
    const bool repeated = test_and_set(values[i]);
    const bool continues = test_and_set(recent) && repeated;
    if (i + measured >= values.size()) bits += continues ? 3 : repeated ? match_cost : 8 * sizeof(U);
  }
  return bits / 8;
}

template <class U>
std::span<const U> take_sample(std::span<const U> values, Bytes& room) {
  if (values.size() <= sample_size) return values;
  U* sample = numbers_in<U>(room, sample_size);
  const std::size_t gap = (values.size() - run_length) / (sample_runs - 1);
  for (std::size_t i = 0; i < sample_runs; ++i) std::copy_n(&values[i * gap], run_length, sample + i * run_length);
  return {sample, sample_size};
}

template <class U>
const Recipe& choose(std::span<const U> values, ColumnStyle style, Codec codec, ColumnScratch& scratch) {
  const std::span<const U> sample = take_sample(values, scratch.sample);
  const Recipe* best = &as_planes;
  std::size_t smallest = SIZE_MAX;
  const auto consider = [&](const Recipe& recipe, std::size_t size) {
    if (size + size / 32 >= smallest) return;
    smallest = size;
    best = &recipe;
  };
  for (const Recipe& recipe : for_values) {
    if (smallest < sample.size() / 16) return *best;
    if (recipe[0] == grid && style != ColumnStyle::floats) break;
    scratch.trial.clear();
    if (encode_column(sample, recipe, scratch.trial, scratch)) consider(recipe, compressed_size(scratch.trial, codec));
  }
  // No value that is stored whole costs less than three bits.
  if (sizeof(U) >= 4 && smallest > sample.size() * 3 / 8) consider(as_whole, whole_size(values, sample.size(), codec));
  return *best;
}

// Trying floats on a grid must neither trap on the caller's NaNs nor leave exception flags behind.
class QuietFloats {
 public:
  QuietFloats() noexcept { std::feholdexcept(&saved_); }
  QuietFloats(const QuietFloats&) = delete;
  QuietFloats& operator=(const QuietFloats&) = delete;
  ~QuietFloats() {
    std::fesetenv(&saved_);
    // MinGW's leaves the flags of the vector unit as they are.
    if (const int added = std::fetestexcept(FE_ALL_EXCEPT) & ~raised_; added != 0) std::feclearexcept(added);
  }

 private:
  int raised_ = std::fetestexcept(FE_ALL_EXCEPT);
  std::fenv_t saved_{};
};

}  // namespace

template <class U>
void encode_best_column(std::span<const U> values, ColumnStyle style, Codec codec, Body& out, ColumnScratch& scratch) {
  if (style == ColumnStyle::owners) {
    for (const Recipe& recipe : for_owners)
      if (encode_column(values, recipe, out, scratch)) return;
  }
  if (codec == Codec::none) return void(encode_column(values, as_planes, out, scratch));
  std::optional<QuietFloats> quiet;
  if (style == ColumnStyle::floats) quiet.emplace();
  const Recipe& recipe = choose(values, style, codec, scratch);
  if (!encode_column(values, recipe, out, scratch)) encode_column(values, as_planes, out, scratch);
}

template void encode_best_column(std::span<const std::uint8_t>, ColumnStyle, Codec, Body&, ColumnScratch&);
template void encode_best_column(std::span<const std::uint16_t>, ColumnStyle, Codec, Body&, ColumnScratch&);
template void encode_best_column(std::span<const std::uint32_t>, ColumnStyle, Codec, Body&, ColumnScratch&);
template void encode_best_column(std::span<const std::uint64_t>, ColumnStyle, Codec, Body&, ColumnScratch&);

}  // namespace ecsnap::detail
