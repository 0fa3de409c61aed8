#include "ecsnap/backends/stream_backend.hpp"

#include <istream>
#include <ostream>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap {
namespace {

const std::streampos nowhere = -1;

bool has_position(std::streambuf& buffer, std::ios::openmode side) {
  return buffer.pubseekoff(0, std::ios::cur, side) != nowhere;
}

// Uses the stream's buffer directly, because that reports short transfers and leaves the state of the stream alone.
template <class Use>
auto with_buffer(std::ios& stream, Use use) -> decltype(use(*stream.rdbuf())) {
  if (stream.fail()) return failure(ErrorCode::io, "the stream is not open, or has failed");
  auto result = detail::guarded([&] { return use(*stream.rdbuf()); });
  if (result) return result;
  (void)detail::guarded([&]() -> Result<void> {
    stream.setstate(std::ios::badbit);
    return {};
  });
  if (result.error().code == ErrorCode::exception) result.error().code = ErrorCode::io;
  return result;
}

}  // namespace

StreamBackend::StreamBackend(std::iostream& stream) noexcept : in_(&stream), out_(&stream) {}

Result<std::size_t> StreamBackend::read_some(std::span<std::byte> bytes) {
  if (in_ == nullptr) return failure(ErrorCode::io, "an output stream cannot be read");
  return with_buffer(*in_, [&](std::streambuf& buffer) -> Result<std::size_t> {
    turn(true);
    if (const auto& cause = error()) return failure(*cause);
    return static_cast<std::size_t>(
        buffer.sgetn(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(bytes.size())));
  });
}

Result<std::size_t> StreamBackend::write_some(std::span<const std::byte> bytes) {
  if (out_ == nullptr) return failure(ErrorCode::io, "an input stream cannot be written");
  return with_buffer(*out_, [&](std::streambuf& buffer) -> Result<std::size_t> {
    turn(false);
    if (const auto& cause = error()) return failure(*cause);
    const std::streamsize written =
        buffer.sputn(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
    if (written <= 0) return failure(ErrorCode::io, "the stream takes no more bytes");
    return static_cast<std::size_t>(written);
  });
}

std::ios& StreamBackend::stream() const { return in_ != nullptr ? static_cast<std::ios&>(*in_) : *out_; }

// A string stream has a position for each direction, and only the one that was used last is at `position()`.
std::optional<std::int64_t> StreamBackend::origin() {
  if (!origin_) {
    const bool reads = out_ == nullptr || (in_ != nullptr && reading_);
    const std::streampos here = stream().rdbuf()->pubseekoff(0, std::ios::cur, reads ? std::ios::in : std::ios::out);
    if (here != nowhere) origin_ = std::streamoff(here) - static_cast<std::int64_t>(position());
  }
  return origin_;
}

// Brings the other position along. A stream that cannot seek, such as a socket, has two ends and needs no such help.
void StreamBackend::turn(bool reading) {
  if (reading != reading_ && position() != 0 && origin()) {
    const std::streampos here = *origin_ + static_cast<std::int64_t>(position());
    std::streambuf& buffer = *stream().rdbuf();
    const std::ios::openmode next = reading ? std::ios::in : std::ios::out;
    const std::ios::openmode last = reading ? std::ios::out : std::ios::in;
    if (buffer.pubseekpos(here, next) == nowhere && has_position(buffer, next) &&
        buffer.pubseekpos(here, last) != nowhere)
      fail(Error(ErrorCode::io, "the stream cannot seek"));
  }
  reading_ = reading;
}

Result<void> StreamBackend::seek_to(std::uint64_t new_position) {
  Result<void> sought = with_buffer(stream(), [&](std::streambuf& buffer) -> Result<void> {
    if (const auto start = origin()) {
      const std::streampos target = *start + static_cast<std::int64_t>(new_position);
      const bool read_moved = in_ != nullptr && buffer.pubseekpos(target, std::ios::in) != nowhere;
      const bool write_moved = out_ != nullptr && buffer.pubseekpos(target, std::ios::out) != nowhere;
      // A stream may be open in one direction only, but a position that it has must not stay behind.
      const bool left_behind = (in_ != nullptr && !read_moved && has_position(buffer, std::ios::in)) ||
                               (out_ != nullptr && !write_moved && has_position(buffer, std::ios::out));
      if ((read_moved || write_moved) && !left_behind) return {};
    }
    return failure(ErrorCode::io, "the stream cannot seek");
  });
  // A caller that only asks whether it can seek drops the error, and the next read would not know the cause.
  if (!sought && origin_) fail(sought.error());
  return sought;
}

std::optional<std::uint64_t> StreamBackend::total_length() {
  using Length = std::optional<std::uint64_t>;
  if (stream().fail()) return std::nullopt;
  const Result<Length> length = with_buffer(stream(), [&](std::streambuf& buffer) -> Result<Length> {
    const auto start = origin();
    if (!start) return std::nullopt;
    for (const std::ios::openmode side : {std::ios::in, std::ios::out}) {
      const std::streampos here = buffer.pubseekoff(0, std::ios::cur, side);
      const std::streampos end = here == nowhere ? nowhere : buffer.pubseekoff(0, std::ios::end, side);
      if (end == nowhere) continue;
      if (buffer.pubseekpos(here, side) == nowhere) return failure(ErrorCode::io, "the stream cannot seek back");
      return static_cast<std::uint64_t>(std::streamoff(end) - *start);
    }
    return std::nullopt;
  });
  if (!length) fail(length.error());
  return length.value_or(std::nullopt);
}

Result<void> StreamBackend::commit() {
  if (out_ == nullptr) return {};
  return with_buffer(*out_, [&](std::streambuf& buffer) -> Result<void> {
    if (buffer.pubsync() == 0) return {};
    return failure(ErrorCode::io, "the stream could not be flushed");
  });
}

}  // namespace ecsnap
