// The limits, as the command line names them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "ecsnap/core/error.hpp"
#include "ecsnap/core/limits.hpp"

namespace ecsnap::cli {

struct LimitFlag {
  const char* flag;
  std::string_view member_name;
  std::uint64_t Limits::*member;
  bool bytes;  ///< Its K, M, G and T are powers of 1024, and not of 1000.
  const char* purpose;
};

inline constexpr std::array<LimitFlag, 7> limit_flags = {{
    {"--max-memory", "memory_bytes", &Limits::memory_bytes, true, "The size of the worlds in memory"},
    {"--max-decoded", "decoded_bytes", &Limits::decoded_bytes, true, "The size of the data after decompression"},
    {"--max-entities", "entities", &Limits::entities, false, "Slots, alive or not, in all worlds"},
    {"--max-pools", "pools", &Limits::pools, false, "Pools, resources, worlds and attachments"},
    {"--max-elements", "elements", &Limits::elements, false, "Items of all containers"},
    {"--max-string", "string_bytes", &Limits::string_bytes, true, "The length of one string"},
    {"--max-depth", "depth", &Limits::depth, false, "How deeply one value nests"},
}};

/// What was typed for each of `limit_flags`.
using TypedLimits = std::array<std::optional<std::string>, limit_flags.size()>;

/// `base`, with each limit that was typed in place of its own.
[[nodiscard]] Result<Limits> apply_limits(Limits base, const TypedLimits& typed);
/// As it could be typed, such as "256M".
[[nodiscard]] std::string limit_text(const LimitFlag& limit, const Limits& limits);
/// The library's message, with flags in place of the members of `Limits` that it says to raise.
[[nodiscard]] std::string with_flag_names(std::string message);

}  // namespace ecsnap::cli
