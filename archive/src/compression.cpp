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
  bool planes = true;  // All since `start`.
  for (const auto [place, after_plane] : body.cuts) {
    planes &= after_plane;
    if (place - start < shortest_segment || all.size() - place < shortest_segment) continue;
    ECSNAP_TRY(add_segment(all.subspan(start, place - start), std::exchange(planes, true), out));
    start = place;
  }
  return start == all.size() ? Result<void>() : add_segment(all.subspan(start), planes && !body.cuts.empty(), out);
}

std::size_t Compressor::size_of(const Body& body) {
  trial_.clear();
  return compress(body, trial_) ? trial_.size() : SIZE_MAX / 2;
}

std::size_t Compressor::run_zstd(ByteSpan segment, bool planes, std::span<std::byte> room) {
  if (!zstd_) zstd_.reset(ZSTD_createCCtx());
  if (!zstd_) fail_allocation();
  if (!planes || level_ > ZSTD_CLEVEL_DEFAULT)
    return ZSTD_compressCCtx(zstd_.get(), room.data(), room.size(), segment.data(), segment.size(), level_);
  // In a plane short matches come by chance. The quick levels would take them, and they cost more than their bytes.
  ZSTD_CCtx_reset(zstd_.get(), ZSTD_reset_session_and_parameters);
  ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_minMatch, 7);
  ZSTD_CCtx_setParameter(zstd_.get(), ZSTD_c_hashLog, 10);
  return ZSTD_compress2(zstd_.get(), room.data(), room.size(), segment.data(), segment.size());
}

Result<void> Compressor::add_segment(ByteSpan segment, bool planes, Bytes& out) {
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
    size = run_zstd(segment, planes, {made, room});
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
