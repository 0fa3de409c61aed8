#include "keyed_streams.hpp"

#include "keyed_walk.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::size_t contexts = KeyedStreams::contexts;

// Classes 1 to 13 are the scalars of those kinds.
constexpr std::size_t token_stream = 0;
constexpr std::size_t text_class = 14;
constexpr std::size_t exponent_class = 15;
constexpr std::size_t head_class = 16;
constexpr std::size_t tail_class = 19;

// Whole numbers, tenths and the rest are each more like their own.
std::size_t digits_of(std::size_t context, std::uint64_t zigzag_exponent) {
  return static_cast<std::size_t>(std::min<std::uint64_t>(zigzag_exponent, 2)) * contexts + context;
}

struct ByKeyNumber {
  static std::size_t member(std::size_t /*context*/, std::uint64_t key) {
    return static_cast<std::size_t>(std::min<std::uint64_t>(key, contexts - 1));
  }
};

struct Splitter : ByKeyNumber {
  [[nodiscard]] bool ok() const { return shape.ok() && side.ok(); }
  std::uint64_t number() {
    const std::uint64_t value = shape.varint();
    put_varint(streams[token_stream], value);
    return value;
  }
  // Keys are numbered by first use, so a new one is known without its number.
  std::uint64_t key(std::size_t /*context*/) {
    const std::uint64_t value = shape.varint32();
    const bool next = value == highest + 1;
    put_varint(streams[token_stream], value == 0 ? 0 : next ? 1 : value + 1);
    highest += next ? 1 : 0;
    return value;
  }
  bool scalars(std::size_t context, Kind kind, std::uint64_t count) {
    streams[static_cast<std::size_t>(kind) * contexts + context].append(side.take(count * scalar_size(kind)));
    return ok();
  }
  bool text(std::size_t context) {
    const std::string_view bytes = text_of(side.take(shape.varint()));
    const bool again = std::exchange(last_text[context], bytes) == bytes;
    put_varint(streams[token_stream], again ? 0 : bytes.size() + 1);
    if (!again) streams[text_class * contexts + context].append(bytes_of(bytes));
    return ok();
  }
  bool decimal(std::size_t context) {
    const std::uint64_t value = side.varint();
    const std::uint64_t exponent = side.varint();
    put_varint(streams[exponent_class * contexts + context], exponent);
    digits[digits_of(context, exponent)].push_back(value);
    return ok();
  }

  Cursor shape;
  Cursor side;
  std::span<Bytes> streams;
  std::span<Buffer<std::uint64_t>> digits;
  std::uint64_t highest = 0;
  std::array<std::string_view, contexts> last_text = {};
};

struct Joiner : ByKeyNumber {
  [[nodiscard]] bool ok() const { return shape.ok && side.ok && streams[token_stream].ok(); }
  std::uint64_t number() {
    const std::uint64_t value = streams[token_stream].varint();
    shape.add(value);
    return value;
  }
  std::uint64_t key(std::size_t /*context*/) {
    const std::uint64_t token = streams[token_stream].varint();
    const std::uint64_t value = token == 0 ? 0 : token == 1 ? ++highest : token - 1;
    shape.add(value);
    return value;
  }
  bool scalars(std::size_t context, Kind kind, std::uint64_t count) {
    side.add(streams[static_cast<std::size_t>(kind) * contexts + context].take(count * scalar_size(kind)));
    return ok();
  }
  bool text(std::size_t context) {
    if (const std::uint64_t token = streams[token_stream].varint(); token != 0)
      last_text[context] = streams[text_class * contexts + context].take(token - 1);
    shape.add(last_text[context].size());
    side.add(last_text[context]);
    return ok();
  }
  bool decimal(std::size_t context) {
    const std::uint64_t exponent = streams[exponent_class * contexts + context].varint();
    const std::size_t which = digits_of(context, exponent);
    side.add(digits[which].next(streams[head_class * contexts + which], streams[tail_class * contexts + which]));
    side.add(exponent);
    return ok();
  }

  Filling shape;
  Filling side;
  std::array<Cursor, KeyedStreams::count> streams = {};
  std::uint64_t highest = 0;
  std::array<ByteSpan, contexts> last_text = {};
  std::array<HeadsAndTails, 3 * contexts> digits = {};
};

}  // namespace

bool KeyedStreams::split(ByteSpan shape, ByteSpan side) {
  for (Bytes& stream : streams) stream.clear();
  for (auto& values : digits_) values.clear();
  Splitter splitter{{}, Cursor(shape), Cursor(side), streams, digits_};
  while (splitter.shape.left() != 0)
    if (!move_value(splitter, 0, 0)) return false;
  for (std::size_t i = 0; i < digits_.size(); ++i)
    if (!digits_[i].empty())
      put_heads_and_tails(digits_[i], streams[head_class * contexts + i], streams[tail_class * contexts + i]);
  return splitter.side.finished();
}

bool KeyedStreams::join(std::span<const ByteSpan, count> from, std::span<std::byte> shape, std::span<std::byte> side) {
  Joiner joiner{{}, {shape}, {side}};
  std::ranges::transform(from, joiner.streams.begin(), [](ByteSpan bytes) { return Cursor(bytes); });
  // A stream of heads may have only its mode.
  for (Cursor& heads : std::span(joiner.streams).subspan(head_class * contexts, 3 * contexts))
    if (heads.left() == 1) (void)heads.varint(1);
  while (joiner.streams[token_stream].left() != 0)
    if (!move_value(joiner, 0, 0)) return false;
  return joiner.shape.rest.empty() && joiner.side.rest.empty() &&
         std::ranges::all_of(joiner.streams, &Cursor::finished);
}

}  // namespace ecsnap::detail
