#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

namespace bench {

// Compresses a whole archive in one call. Contexts and buffers are kept from one call to the next.
class Compressor {
 public:
  virtual ~Compressor() = default;

  // Keeps the result and returns its size.
  virtual std::size_t compress(std::string_view plain) = 0;
  // The bytes last compressed, valid until the next call.
  virtual std::span<char> decompress() = 0;
};

std::unique_ptr<Compressor> make_lz4_compressor();
std::unique_ptr<Compressor> make_zstd_compressor(int level);

// The size of the file that `zstd -3 --patch-from` makes.
std::size_t zstd_patch_size(std::string_view before, std::string_view after);

// The size of the file that `xz -6` makes.
std::size_t xz_size(std::string_view plain);

}  // namespace bench
