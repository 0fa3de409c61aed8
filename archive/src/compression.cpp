#include "compression.hpp"

#include <lz4.h>
#include <zstd_errors.h>

#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

// Below this, a segment's own header and tables cost more than they gain.
constexpr std::size_t shortest_segment = 768;

}  // namespace

Result<void> Compressor::compress(const Body& body, Bytes& out) {
  const ByteSpan all = body.bytes;
  std::size_t start = 0;
  for (const std::size_t cut : body.cuts) {
    if (cut - start < shortest_segment || all.size() - cut < shortest_segment) continue;
    ECSNAP_TRY(add_segment(all.subspan(start, cut - start), out));
    start = cut;
  }
  return start == all.size() ? Result<void>() : add_segment(all.subspan(start), out);
}

std::size_t Compressor::size_of(const Body& body) {
  trial_.clear();
  return compress(body, trial_) ? trial_.size() : SIZE_MAX / 2;
}

Result<void> Compressor::add_segment(ByteSpan segment, Bytes& out) {
  // The stored size goes before bytes that are not made yet, so they are made further on and moved down.
  constexpr std::size_t size_room = 5;
  put_varint(out, segment.size());
  const std::size_t start = out.size();
  const std::size_t room = std::max<std::size_t>(ZSTD_compressBound(segment.size()), LZ4_COMPRESSBOUND(segment.size()));
  std::byte* const made = out.extend(size_room + room) + size_room;
  std::size_t size = 0;
  if (codec_ == Codec::lz4) {
    size = static_cast<std::size_t>(LZ4_compress_default(text_of(segment).data(), reinterpret_cast<char*>(made),
                                                         static_cast<int>(segment.size()), static_cast<int>(room)));
  } else {
    if (!zstd_) zstd_.reset(ZSTD_createCCtx());
    if (!zstd_) fail_allocation();
    size = ZSTD_compressCCtx(zstd_.get(), made, room, segment.data(), segment.size(), level_);
    if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation) fail_allocation();
    if (ZSTD_isError(size) != 0) return fail(ErrorCode::io, "zstd failed: ", ZSTD_getErrorName(size));
  }
  out.resize(start);
  // A gain too small to pay for decoding is not taken.
  const bool worthwhile = size != 0 && size < segment.size() - segment.size() / 128;
  put_varint(out, worthwhile ? size : 0);
  if (worthwhile) {
    std::memmove(out.extend(size), made, size);
  } else {
    out.append(segment);
  }
  return {};
}

std::size_t stored_size_of_start(ByteSpan segments, std::size_t size) noexcept {
  for (Cursor in(segments); in.left() != 0;) {
    const std::size_t before = in.left();
    const std::uint64_t decoded = in.varint();
    const std::uint64_t stored = in.varint();
    in.take(stored == 0 ? decoded : stored);
    if (size < decoded)
      return segments.size() - before + static_cast<std::size_t>(std::uint64_t{before - in.left()} * size / decoded);
    size -= static_cast<std::size_t>(decoded);
  }
  return segments.size();
}

bool Decompressor::decompress(Codec codec, ByteSpan segments, std::size_t most, Bytes& out) {
  out.clear();
  Cursor in(segments);
  return decompress_more(codec, in, SIZE_MAX, most, out);
}

bool Decompressor::decompress_more(Codec codec, Cursor& in, std::size_t enough, std::size_t most, Bytes& out) {
  while (in.left() != 0 && out.size() < enough) {
    const auto size = static_cast<std::size_t>(in.varint(most - out.size()));
    const std::uint64_t stored_size = in.varint(size);
    const ByteSpan stored = in.take(stored_size == 0 ? size : stored_size);
    if (!in.ok() || size == 0) return false;
    if (stored_size == 0) {
      out.append(stored);
    } else if (!expand(codec, stored, {out.extend(size), size})) {
      return false;
    }
  }
  return true;
}

bool Decompressor::expand(Codec codec, ByteSpan stored, std::span<std::byte> out) {
  if (codec == Codec::lz4) {
    const int size = static_cast<int>(out.size());
    return LZ4_decompress_safe(text_of(stored).data(), reinterpret_cast<char*>(out.data()),
                               static_cast<int>(stored.size()), size) == size;
  }
  // zstd would also take several frames, skippable ones, and those of its own older formats.
  if (Cursor(stored).get<std::uint32_t>() != ZSTD_MAGICNUMBER ||
      ZSTD_findFrameCompressedSize(stored.data(), stored.size()) != stored.size()) {
    return false;
  }
  if (!zstd_) zstd_.reset(ZSTD_createDCtx());
  if (!zstd_) fail_allocation();
  return ZSTD_decompressDCtx(zstd_.get(), out.data(), out.size(), stored.data(), stored.size()) == out.size();
}

}  // namespace ecsnap::detail
