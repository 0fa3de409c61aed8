#include "column_estimates.hpp"

#include <lz4.h>

#include <algorithm>
#include <bitset>

namespace ecsnap::detail {
namespace {

// 256 * log2(n), close enough, by drawing a parabola through each power of two.
constexpr std::size_t scaled_log(std::size_t n) {
  const auto power = static_cast<std::size_t>(std::bit_width(n)) - 1;
  const std::size_t part = (n << 8 >> power) - 256;
  return power * 256 + part + part * (256 - part) * 88 / 65536;
}

// What one more of a value takes off the cost of a plane that has this many. The first brings an entry in the table.
constexpr auto savings = [] {
  std::array<std::int32_t, 2 * largest_sample> all{-256};
  for (std::size_t n = 1; n < all.size(); ++n)
    all[n] = static_cast<std::int32_t>((n + 1) * scaled_log(n + 1) - n * scaled_log(n));
  return all;
}();

std::size_t entropy_bytes(ByteSpan bytes) {
  if (bytes.empty() || bytes.size() > savings.size()) return bytes.size();
  std::array<std::uint16_t, 256> counts{};
  auto bits = static_cast<std::int32_t>(bytes.size() * scaled_log(bytes.size()));
  for (const std::byte one : bytes) bits -= savings[counts[static_cast<std::size_t>(one)]++];
  // A Huffman code is at least one bit long.
  return std::max(static_cast<std::size_t>(bits) / 256 / 8, bytes.size() / 8);
}

std::size_t matched_bytes(ByteSpan bytes) {
  std::array<char, largest_sample * 10> room;  // NOLINT(cppcoreguidelines-pro-type-member-init): only written
  const int size = LZ4_compress_default(text_of(bytes).data(), room.data(), static_cast<int>(bytes.size()),
                                        static_cast<int>(room.size()));
  return size == 0 ? bytes.size() : static_cast<std::size_t>(size);
}

constexpr std::size_t run_values = 4;

template <class U>
std::uint32_t count_equal(const U* values, std::size_t count, U wanted) {
  std::uint32_t found = 0;
  for (std::size_t i = 0; i < count; ++i) found += values[i] == wanted ? 1 : 0;
  return found;
}

template <class U>
std::uint32_t count_runs(const U* values, std::size_t count, const U* run) {
  const U first = run[0];
  const U second = run[1];
  const U third = run[2];
  const U fourth = run[3];
  std::uint32_t found = 0;
  for (std::size_t i = 0; i + run_values <= count; ++i) {
    found += ((values[i] ^ first) | (values[i + 1] ^ second) | (values[i + 2] ^ third) | (values[i + 3] ^ fourth)) == 0
                 ? 1
                 : 0;
  }
  return found;
}

}  // namespace

std::size_t estimate_compressed(const Body& body, std::size_t values, Codec codec) {
  if (codec == Codec::lz4) return matched_bytes(body.bytes);
  std::size_t coded = 0;
  std::size_t start = 0;
  for (const Body::Cut& cut : body.cuts) {
    coded += entropy_bytes(ByteSpan(body.bytes).subspan(start, cut.place - start));
    start = cut.place;
  }
  coded += body.bytes.size() - start;
  // Setting up the search for matches takes longer than all the rest, and a short sample has few.
  return values < largest_sample / 2 ? coded : std::min(matched_bytes(body.bytes), coded);
}

bool has_near_repeats(ByteSpan sample, std::size_t best_size) {
  return matched_bytes(sample) < std::clamp(best_size + best_size / 2, sample.size() / 6, sample.size() * 3 / 4);
}

// Whole values compress by repeating ones from further back than a sample reaches.
template <class U>
std::size_t estimate_whole(std::span<const U> values, std::size_t measured, Codec codec) {
  values = values.first(std::min(values.size(), 4 * measured));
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
bool has_far_repeats(Instructions use, std::span<const U> values, std::size_t bits) {
  constexpr std::size_t probes = 12;
  std::size_t scaled_bits = 0;
  std::size_t repeated = 0;
  std::size_t alone = 0;
  std::size_t runs = 0;
  std::array<U, probes> probed{};
  std::array<std::size_t, probes> counts{};
  for (std::size_t i = 0; i < probes && alone <= probes / 2; ++i) {
    const U* const probe = &values[(2 * i + 1) * (values.size() - run_values) / (2 * probes)];
    probed[i] = *probe;
    const auto same = static_cast<std::size_t>(std::ranges::find(probed, *probe) - probed.begin());
    const std::size_t count = counts[i] =
        same < i ? counts[same] : vectorised<&count_equal<U>>(use, values.data(), values.size(), *probe);
    // Its code, and its share of its entry in the table, which is dearer than the average value.
    scaled_bits += scaled_log(values.size()) - scaled_log(count) + 256 * (bits + bits / 2) / count;
    alone += count == 1 ? 1 : 0;
    // The few most frequent values have a filter of their own, and come in runs by chance.
    if (count == 1 || count > values.size() / 16) continue;
    ++repeated;
    runs += vectorised<&count_runs<U>>(use, values.data(), values.size(), probe) > 1 ? 1 : 0;
  }
  // A match takes about this many bits, so any repeat of a dearer value may pay.
  constexpr std::size_t bits_of_match = 16;
  if (bits >= bits_of_match && alone <= probes / 2 && repeated > alone / 2) return true;
  if (alone > probes / 2 || repeated <= 2 * alone) return false;
  return scaled_bits / probes < 256 * (bits - bits / 8) || 2 * runs > repeated;
}

template std::size_t estimate_whole(std::span<const std::uint32_t>, std::size_t, Codec);
template std::size_t estimate_whole(std::span<const std::uint64_t>, std::size_t, Codec);
template bool has_far_repeats(Instructions, std::span<const std::uint16_t>, std::size_t);
template bool has_far_repeats(Instructions, std::span<const std::uint32_t>, std::size_t);
template bool has_far_repeats(Instructions, std::span<const std::uint64_t>, std::size_t);

}  // namespace ecsnap::detail
