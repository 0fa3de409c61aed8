#include "keyed_streams.hpp"

#include <algorithm>

#include "ecsnap/core/detail/tags.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::size_t contexts = KeyedStreams::contexts;
constexpr std::size_t deepest_split = 256;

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

/// Takes one value from one form to the other. After an error `Mover` gives zeros, which end every loop.
template <class Mover>
bool move_value(Mover& mover, std::size_t context, std::size_t depth) {
  std::uint64_t number = mover.number();
  if (number == static_cast<std::uint64_t>(tag::hint)) {
    if (mover.key() == 0) return false;
    number = mover.number();
  }
  if (!mover.ok() || number > 0xFF || depth > deepest_split) return false;
  const auto kind = static_cast<Kind>(number);
  if (scalar_size(kind) != 0) return mover.scalars(context, kind, 1);
  if (kind == Kind::string) return mover.text(context);
  if (kind == tag::decimal) return mover.decimal(context);
  if (kind == tag::object) {
    while (const std::uint64_t key = mover.key())
      if (!move_value(mover, static_cast<std::size_t>(std::min<std::uint64_t>(key, contexts - 1)), depth + 1))
        return false;
    return mover.ok();
  }
  if (kind != tag::list && kind != tag::packed) return kind == tag::null;
  const std::uint64_t count = mover.number();
  if (kind == tag::packed) {
    const auto item = static_cast<Kind>(std::min<std::uint64_t>(mover.number(), 0xFF));
    return scalar_size(item) != 0 && count <= UINT32_MAX && mover.scalars(context, item, count);
  }
  for (std::uint64_t i = 0; i < count; ++i)
    if (!move_value(mover, context, depth + 1)) return false;
  return mover.ok();
}

struct Splitter {
  [[nodiscard]] bool ok() const { return shape.ok() && side.ok(); }
  std::uint64_t number() {
    const std::uint64_t value = shape.varint();
    put_varint(streams[token_stream], value);
    return value;
  }
  // Keys are numbered by first use, so a new one is known without its number.
  std::uint64_t key() {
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

std::uint64_t step_between(std::uint64_t before, std::uint64_t value) {
  return zigzag(static_cast<std::int64_t>(static_cast<std::uint64_t>(unzigzag(value)) -
                                          static_cast<std::uint64_t>(unzigzag(before))));
}

// The first bytes of varints are like each other, and not like the later ones.
void put_digits(std::span<const std::uint64_t> values, Bytes& heads, Bytes& tails) {
  std::size_t whole_bits = 0;
  std::size_t step_bits = 0;
  for (std::uint64_t before = 0; const std::uint64_t value : values) {
    whole_bits += static_cast<std::size_t>(std::bit_width(value));
    step_bits += static_cast<std::size_t>(std::bit_width(step_between(std::exchange(before, value), value)));
  }
  const bool steps = step_bits < whole_bits - whole_bits / 8;
  put<std::uint8_t>(heads, steps ? 1 : 0);
  for (std::uint64_t before = 0; const std::uint64_t value : values) {
    const std::uint64_t stored = steps ? step_between(std::exchange(before, value), value) : value;
    put(heads, static_cast<std::uint8_t>(stored < 0x80 ? stored : stored | 0x80));
    if (stored >= 0x80) put_varint(tails, stored >> 7);
  }
}

/// Fills a lane, and fails where that is too short.
struct Filling {
  void add(ByteSpan bytes) {
    ok &= bytes.size() <= rest.size();
    if (!ok) return;
    std::ranges::copy(bytes, rest.begin());
    rest = rest.subspan(bytes.size());
  }
  void add(std::uint64_t varint) {
    for (bool more = true; more && (ok &= !rest.empty()); rest = rest.subspan(1), varint >>= 7) {
      more = varint >= 0x80;
      rest[0] = static_cast<std::byte>(more ? varint | 0x80 : varint);
    }
  }

  std::span<std::byte> rest;
  bool ok = true;
};

struct Joiner {
  [[nodiscard]] bool ok() const { return shape.ok && side.ok && streams[token_stream].ok(); }
  std::uint64_t number() {
    const std::uint64_t value = streams[token_stream].varint();
    shape.add(value);
    return value;
  }
  std::uint64_t key() {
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
    std::uint64_t value = streams[head_class * contexts + which].get<std::uint8_t>();
    if (value >= 0x80) value = (value & 0x7F) | streams[tail_class * contexts + which].varint(UINT64_MAX >> 7) << 7;
    if (steps[which])
      value = zigzag(static_cast<std::int64_t>(last_digits[which] += static_cast<std::uint64_t>(unzigzag(value))));
    side.add(value);
    side.add(exponent);
    return ok();
  }

  Filling shape;
  Filling side;
  std::array<Cursor, KeyedStreams::count> streams = {};
  std::uint64_t highest = 0;
  std::array<ByteSpan, contexts> last_text = {};
  std::array<bool, 3 * contexts> steps = {};
  std::array<std::uint64_t, 3 * contexts> last_digits = {};
};

}  // namespace

bool KeyedStreams::split(ByteSpan shape, ByteSpan side) {
  for (Bytes& stream : streams) stream.clear();
  for (auto& values : digits_) values.clear();
  Splitter splitter{Cursor(shape), Cursor(side), streams, digits_};
  while (splitter.shape.left() != 0)
    if (!move_value(splitter, 0, 0)) return false;
  for (std::size_t i = 0; i < digits_.size(); ++i)
    if (!digits_[i].empty())
      put_digits(digits_[i], streams[head_class * contexts + i], streams[tail_class * contexts + i]);
  return splitter.side.finished();
}

bool KeyedStreams::join(std::span<const ByteSpan, count> from, std::span<std::byte> shape, std::span<std::byte> side) {
  Joiner joiner{{shape}, {side}};
  std::ranges::transform(from, joiner.streams.begin(), [](ByteSpan bytes) { return Cursor(bytes); });
  for (std::size_t i = 0; i < joiner.steps.size(); ++i) {
    Cursor& heads = joiner.streams[head_class * contexts + i];
    joiner.steps[i] = heads.left() != 0 && heads.varint(1) == 1;
  }
  while (joiner.streams[token_stream].left() != 0)
    if (!move_value(joiner, 0, 0)) return false;
  return joiner.shape.rest.empty() && joiner.side.rest.empty() &&
         std::ranges::all_of(joiner.streams, &Cursor::finished);
}

}  // namespace ecsnap::detail
