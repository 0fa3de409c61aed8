#include "peers/compressor.hpp"

#include <lz4.h>
#include <lzma.h>
#include <zstd.h>

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <vector>

namespace bench {
namespace {

class Lz4Compressor final : public Compressor {
 public:
  std::size_t compress(std::string_view plain) override {
    if (plain.size() > LZ4_MAX_INPUT_SIZE) throw std::runtime_error("the archive is too large for LZ4");
    plain_size_ = static_cast<int>(plain.size());
    const int bound = LZ4_compressBound(plain_size_);
    packed_.resize(bound);
    packed_size_ = LZ4_compress_default(plain.data(), packed_.data(), plain_size_, bound);
    if (packed_size_ == 0) throw std::runtime_error("LZ4 could not compress the archive");
    return packed_size_;
  }

  std::span<char> decompress() override {
    plain_.resize(plain_size_);
    if (LZ4_decompress_safe(packed_.data(), plain_.data(), packed_size_, plain_size_) != plain_size_) {
      throw std::runtime_error("LZ4 could not decompress the archive");
    }
    return plain_;
  }

 private:
  std::vector<char> packed_, plain_;
  int packed_size_ = 0, plain_size_ = 0;
};

class ZstdCompressor final : public Compressor {
 public:
  explicit ZstdCompressor(int level) : level_(level) {}

  std::size_t compress(std::string_view plain) override {
    plain_size_ = plain.size();
    packed_.resize(ZSTD_compressBound(plain_size_));
    packed_size_ =
        checked(ZSTD_compressCCtx(encoder_.get(), packed_.data(), packed_.size(), plain.data(), plain_size_, level_));
    return packed_size_;
  }

  std::span<char> decompress() override {
    plain_.resize(plain_size_);
    checked(ZSTD_decompressDCtx(decoder_.get(), plain_.data(), plain_size_, packed_.data(), packed_size_));
    return plain_;
  }

 private:
  static std::size_t checked(std::size_t result) {
    if (ZSTD_isError(result)) throw std::runtime_error(ZSTD_getErrorName(result));
    return result;
  }

  int level_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> encoder_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> decoder_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::vector<char> packed_, plain_;
  std::size_t packed_size_ = 0, plain_size_ = 0;
};

}  // namespace

std::unique_ptr<Compressor> make_lz4_compressor() { return std::make_unique<Lz4Compressor>(); }
std::unique_ptr<Compressor> make_zstd_compressor(int level) { return std::make_unique<ZstdCompressor>(level); }

// The window has to reach the start of the base, and the command then turns on its search for long matches.
std::size_t zstd_patch_size(std::string_view before, std::string_view after) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), &ZSTD_freeCCtx);
  const int window_log = std::max(static_cast<int>(std::bit_width(std::max(before.size(), after.size()))), 10);
  constexpr int reach_of_level_3 = 16;
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 3);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_windowLog, window_log);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  if (window_log > reach_of_level_3) ZSTD_CCtx_setParameter(context.get(), ZSTD_c_enableLongDistanceMatching, 1);
  ZSTD_CCtx_refPrefix(context.get(), before.data(), before.size());
  std::string patch(ZSTD_compressBound(after.size()), '\0');
  const std::size_t size = ZSTD_compress2(context.get(), patch.data(), patch.size(), after.data(), after.size());
  if (ZSTD_isError(size) != 0) throw std::runtime_error("zstd failed");
  return size;
}

std::size_t xz_size(std::string_view plain) {
  std::vector<std::uint8_t> packed(lzma_stream_buffer_bound(plain.size()));
  std::size_t size = 0;
  if (lzma_easy_buffer_encode(6, LZMA_CHECK_CRC64, nullptr, reinterpret_cast<const std::uint8_t*>(plain.data()),
                              plain.size(), packed.data(), &size, packed.size()) != LZMA_OK) {
    throw std::runtime_error("xz could not compress the text");
  }
  return size;
}

}  // namespace bench
