#include "gzip_reader.hpp"

#include <zlib.h>

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::size_t gzip_piece_size = std::size_t{64} << 10;

}  // namespace

GzipReader::GzipReader(ISnapshotBackend& in, const Limits& limits)
    : in_(in), origin_(in.position()), budget_(limits), input_(gzip_piece_size), stream_(std::make_unique<z_stream>()) {
  constexpr int gzip_only = 16;
  if (inflateInit2(stream_.get(), MAX_WBITS + gzip_only) != Z_OK)
    fail(Error(ErrorCode::out_of_memory, "zlib could not start"));
}

GzipReader::~GzipReader() { inflateEnd(stream_.get()); }

void GzipReader::skip(std::uint64_t size) {
  std::vector<std::byte> dropped(gzip_piece_size);
  for (std::size_t done = 1; size != 0 && done != 0; size -= done) {
    const auto wanted = static_cast<std::size_t>(std::min<std::uint64_t>(size, dropped.size()));
    done = BackendAccess::read_up_to(*this, std::span(dropped).first(wanted));
  }
}

Result<std::size_t> GzipReader::read_some(std::span<std::byte> bytes) {
  const Result<std::size_t> size = inflate_some(bytes.first(std::min(bytes.size(), 16 * gzip_piece_size)));
  // Latched and not returned, which would add an offset that is not one in the file.
  if (!size) fail(size.error());
  return size.value_or(0);
}

Result<std::size_t> GzipReader::inflate_some(std::span<std::byte> bytes) {
  z_stream& stream = *stream_;
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = static_cast<uInt>(bytes.size());
  const auto offset = [&] { return in_.position() - origin_ - stream.avail_in; };
  while (stream.avail_out == bytes.size()) {
    if (stream.avail_in == 0) {
      stream.next_in = reinterpret_cast<Bytef*>(input_.data());
      stream.avail_in = static_cast<uInt>(BackendAccess::read_up_to(in_, input_));
      if (const auto& cause = in_.error()) return failure(*cause);
    }
    if (member_ended_) {
      if (stream.avail_in == 0) return 0;
      // Tapes and block devices pad a file with zeros, which gzip ignores too.
      const Bytef* const end = stream.next_in + stream.avail_in;
      const Bytef* const other = std::find_if<const Bytef*>(stream.next_in, end, [](Bytef one) { return one != 0; });
      if (const auto zeros = static_cast<uInt>(other - stream.next_in); zeros != 0) {
        if (!budget_.take(Cost::decoded_bytes, zeros))
          return failure(budget_.refusal(Cost::decoded_bytes, zeros).within("the zeros after the gzip data"));
        stream.next_in += zeros;
        stream.avail_in -= zeros;
        padded_ = true;
        continue;
      }
      if (padded_ || *stream.next_in != 0x1F)
        return detail::fail(ErrorCode::corrupt, "more bytes follow the end of the gzip data, at offset ", offset());
      inflateReset(&stream);
    }
    const int status = inflate(&stream, Z_NO_FLUSH);
    member_ended_ = status == Z_STREAM_END;
    if (status == Z_BUF_ERROR)
      return detail::fail(ErrorCode::truncated, "it is cut off at offset ", offset(), ", inside the gzip data");
    if (status == Z_MEM_ERROR) return detail::fail(ErrorCode::out_of_memory, "zlib is out of memory");
    if (status != Z_OK && !member_ended_) {
      return detail::fail(ErrorCode::corrupt, "the gzip data is damaged before offset ", offset(), ": ",
                          stream.msg == nullptr ? "it is malformed" : stream.msg);
    }
  }
  const std::size_t size = bytes.size() - stream.avail_out;
  if (budget_.take(Cost::decoded_bytes, size)) return size;
  return failure(budget_.refusal(Cost::decoded_bytes, size).within("the gzip data"));
}

Result<void> GzipReader::seek_to(std::uint64_t new_position) {
  (void)in_.seek(origin_);
  if (const auto& cause = in_.error()) return failure(*cause);
  inflateReset(stream_.get());
  stream_->avail_in = 0;
  member_ended_ = false;
  padded_ = false;
  budget_ = Budget(budget_.limits());
  reset();
  skip(new_position);
  if (const auto& cause = error()) return failure(*cause);
  if (position() == new_position) return {};
  return detail::fail(ErrorCode::truncated, "cannot seek to ", new_position, " in ", position(), " bytes");
}

}  // namespace ecsnap::detail
