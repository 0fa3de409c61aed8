// Keyed values have no columns, so they are sorted into streams by key and by kind, each of which compresses far better
// than the mixture. docs/format.md gives the bytes.
#pragma once

#include <array>
#include <span>

#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/schema.hpp"

namespace ecsnap::detail {

/// One thread uses it.
class KeyedStreams {
 public:
  /// Later keys share the last context.
  static constexpr std::size_t contexts = 17;
  static constexpr std::size_t classes = 22;
  static constexpr std::size_t count = classes * contexts;

  /// Fills `streams`. False unless the lanes are whole keyed values.
  [[nodiscard]] bool split(ByteSpan shape, ByteSpan side);
  /// The reverse, from streams that lie anywhere. False unless they give exactly these sizes.
  [[nodiscard]] static bool join(std::span<const ByteSpan, count> from, std::span<std::byte> shape,
                                 std::span<std::byte> side);

  /// The kind of scalar in a stream, if it holds any; `scalar_size` is otherwise 0.
  [[nodiscard]] static Kind kind_of(std::size_t stream) noexcept { return static_cast<Kind>(stream / contexts); }

  std::array<Bytes, count> streams;

 private:
  std::array<Buffer<std::uint64_t>, 3 * contexts> digits_;
};

}  // namespace ecsnap::detail
