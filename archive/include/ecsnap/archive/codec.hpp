#pragma once

#include <cstdint>
#include <string_view>

namespace ecsnap {

/// How a file is compressed. The numbers are those of the file.
enum class Codec : std::uint8_t { none, lz4, zstd };

[[nodiscard]] std::string_view to_string(Codec codec) noexcept;

}  // namespace ecsnap
