#pragma once

#include <zstd.h>

#include <cstdint>
#include <memory>

#include "ecsnap/archive/codec.hpp"
#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/error.hpp"

namespace ecsnap::detail {

/// The bytes of a chunk before compression, and the places where their statistics change.
struct Body {
  struct Cut {
    std::size_t place;
    bool after_plane;
  };

  Bytes bytes;
  Buffer<Cut> cuts;

  void cut() { cuts.push_back({bytes.size(), false}); }
  void cut_after_plane() { cuts.push_back({bytes.size(), true}); }
  /// Drops the bytes from this place on.
  void cut_back(std::size_t size) {
    while (!cuts.empty() && cuts.back().place > size) cuts.pop_back();
    bytes.resize(size);
  }
  void append(const Body& other) {
    for (const Cut& one : other.cuts) cuts.push_back({bytes.size() + one.place, one.after_plane});
    bytes.append(other.bytes);
  }
  void clear() noexcept {
    bytes.clear();
    cuts.clear();
  }
};

/// Compresses a body as segments, each alone, so that each has its own entropy tables. One thread uses it.
class Compressor {
 public:
  Compressor(Codec codec, int level) noexcept : codec_(codec), level_(level) {}
  [[nodiscard]] Result<void> compress(const Body& body, Bytes& out);
  /// What `compress` would append, or `SIZE_MAX / 2` if it would fail.
  [[nodiscard]] std::size_t size_of(const Body& body);

 private:
  Result<void> add_segment(ByteSpan segment, bool planes, Bytes& out);
  std::size_t run_zstd(ByteSpan segment, bool planes, std::span<std::byte> room);

  Codec codec_;
  int level_;
  Bytes trial_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd_{nullptr, &ZSTD_freeCCtx};
};

/// How many bytes of well-formed segments hold the first `size` bytes of their body. A part of a segment has its share.
[[nodiscard]] std::size_t stored_size_of_start(ByteSpan segments, std::size_t size) noexcept;

class Decompressor {
 public:
  /// False unless the segments are whole and give at most `most` bytes.
  [[nodiscard]] bool decompress(Codec codec, ByteSpan segments, std::size_t most, Bytes& out);
  /// Appends segments until `out` has `enough` bytes, or none is left. It fails alike.
  [[nodiscard]] bool decompress_more(Codec codec, Cursor& in, std::size_t enough, std::size_t most, Bytes& out);

 private:
  bool expand(Codec codec, ByteSpan stored, std::span<std::byte> out);

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> zstd_{nullptr, &ZSTD_freeDCtx};
};

}  // namespace ecsnap::detail
