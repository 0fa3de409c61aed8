#pragma once

#include <algorithm>
#include <cstring>
#include <ecsnap/ecsnap.hpp>
#include <streambuf>
#include <string>

namespace ecsnap::test {

/// A backend as a user writes one. It moves at most seven bytes at a time, and breaks after `allowance` bytes.
struct QueueBackend final : ISnapshotBackend {
  std::string bytes;
  std::size_t taken = 0;
  std::size_t allowance = SIZE_MAX;

  Result<std::size_t> write_some(std::span<const std::byte> from) override {
    const std::size_t size = std::min({from.size(), std::size_t{7}, allowance - bytes.size()});
    if (size == 0) return failure(ErrorCode::io, "the queue is full");
    bytes.append(reinterpret_cast<const char*>(from.data()), size);
    return size;
  }
  Result<std::size_t> read_some(std::span<std::byte> to) override {
    if (taken >= allowance) return failure(ErrorCode::io, "the queue is broken");
    const std::size_t size = bytes.copy(reinterpret_cast<char*>(to.data()), std::min<std::size_t>(to.size(), 7), taken);
    taken += size;
    return size;
  }
};

/// A stream buffer that cannot seek, and moves at most `most` bytes at a time.
struct PipeBuffer final : std::streambuf {
  std::string bytes;
  std::size_t taken = 0;
  std::streamsize most = 5;

  std::streamsize xsputn(const char* from, std::streamsize size) override {
    bytes.append(from, static_cast<std::size_t>(std::min(size, most)));
    return std::min(size, most);
  }
  std::streamsize xsgetn(char* to, std::streamsize size) override {
    const std::size_t done = bytes.copy(to, static_cast<std::size_t>(std::min(size, most)), taken);
    taken += done;
    return static_cast<std::streamsize>(done);
  }
};

}  // namespace ecsnap::test
