#pragma once

#include <cstdint>

namespace ecsnap {

/// The most that one load may use. A save counts the same costs, and fails where its load would.
struct Limits {
  std::uint64_t decoded_bytes = std::uint64_t{2} << 30;   ///< The size of all data after decompression.
  std::uint64_t memory_bytes = std::uint64_t{4} << 30;    ///< The size of the worlds that are built from it.
  std::uint64_t entities = 50'000'000;                    ///< Slots, alive or not, in all worlds.
  std::uint64_t pools = 65'536;                           ///< Pools, resources, worlds and attachments.
  std::uint64_t elements = 1'000'000'000;                 ///< Items of all containers, and work beyond reading.
  std::uint64_t string_bytes = std::uint64_t{256} << 20;  ///< The length of one string.
  std::uint64_t depth = 256;                              ///< How deeply one value nests.

  /// For files from strangers: 128 MB of memory.
  [[nodiscard]] static constexpr Limits tight() noexcept {
    return {.decoded_bytes = 12'000'000,
            .memory_bytes = 128'000'000,
            .entities = 1'000'000,
            .pools = 4'096,
            .elements = 2'000'000,
            .string_bytes = 8'000'000,
            .depth = 64};
  }

  bool operator==(const Limits&) const = default;
};

}  // namespace ecsnap
