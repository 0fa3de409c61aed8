#pragma once

#include <memory>
#include <vector>

#include "ecsnap/core/backend.hpp"
#include "ecsnap/core/detail/budget.hpp"

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's own

namespace ecsnap::detail {

/// What the gzip members of another backend hold, up to `Limits::decoded_bytes`. The end is reached only once every
/// checksum and length has agreed. Zeros may follow the last member. It can seek if that backend can, by starting
/// again.
class GzipReader final : public ISnapshotBackend {
 public:
  GzipReader(ISnapshotBackend& in, const Limits& limits);
  ~GzipReader() override;

  /// Reads and drops up to `size` bytes.
  void skip(std::uint64_t size);

 private:
  Result<std::size_t> read_some(std::span<std::byte> bytes) override;
  Result<void> seek_to(std::uint64_t new_position) override;
  Result<std::size_t> inflate_some(std::span<std::byte> bytes);

  ISnapshotBackend& in_;
  std::uint64_t origin_;
  Budget budget_;
  std::vector<std::byte> input_;
  std::unique_ptr<z_stream_s> stream_;
  bool member_ended_ = false;
  bool padded_ = false;
};

}  // namespace ecsnap::detail
