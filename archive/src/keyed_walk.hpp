// The walk over keyed values that both of their layouts share, in both directions.
#pragma once

#include <algorithm>

#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/tags.hpp"

namespace ecsnap::detail {

inline constexpr std::size_t deepest_split = 256;

/// Takes one value from one form to the other. After an error `Mover` gives zeros, which end every loop.
template <class Mover>
bool move_value(Mover& mover, std::size_t context, std::size_t depth) {
  std::uint64_t number = mover.number();
  if (number == static_cast<std::uint64_t>(tag::hint)) {
    if (mover.key(context) == 0) return false;
    number = mover.number();
  }
  if (!mover.ok() || number > 0xFF || depth > deepest_split) return false;
  const auto kind = static_cast<Kind>(number);
  if (scalar_size(kind) != 0) return mover.scalars(context, kind, 1);
  if (kind == Kind::string) return mover.text(context);
  if (kind == tag::decimal) return mover.decimal(context);
  if (kind == tag::object) {
    while (const std::uint64_t key = mover.key(context))
      if (!move_value(mover, mover.member(context, key), depth + 1)) return false;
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

/// Appends signed numbers, each given as its zigzag, as they are or as steps. The first bytes of varints are like each
/// other, and not like the later ones, so those go apart.
void put_heads_and_tails(std::span<const std::uint64_t> values, Bytes& heads, Bytes& tails);

/// Reads what `put_heads_and_tails` wrote. Malformed data fails a cursor.
class HeadsAndTails {
 public:
  /// Gives the zigzag of the next number.
  std::uint64_t next(Cursor& heads, Cursor& tails) noexcept {
    if (!std::exchange(started_, true)) steps_ = heads.varint(1) == 1;
    std::uint64_t value = heads.get<std::uint8_t>();
    if (value >= 0x80) value = (value & 0x7F) | tails.varint(UINT64_MAX >> 7) << 7;
    return steps_ ? zigzag(static_cast<std::int64_t>(last_ += static_cast<std::uint64_t>(unzigzag(value)))) : value;
  }

 private:
  std::uint64_t last_ = 0;
  bool started_ = false;
  bool steps_ = false;
};

}  // namespace ecsnap::detail
