// Takes a file apart and puts it together again with right checksums, so that a test reaches the checks behind them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "chunk.hpp"

namespace ecsnap::test {

struct Piece {
  detail::ChunkHeader header;
  std::string payload;  ///< Without its padding.
  std::size_t offset = 0;
};

std::vector<Piece> split(std::string_view file);

/// Each chunk gets the checksums for its payload and its place, and nothing else changes.
std::string reseal(const std::vector<Piece>& pieces);

/// Like `reseal`, but the spare copies, the index and the footer are made anew.
std::string rebuild(const std::vector<Piece>& pieces);

/// The file with a byte of its header changed, and the header's checksum right.
std::string with_header_byte(std::string file, std::size_t offset, char value);

}  // namespace ecsnap::test
