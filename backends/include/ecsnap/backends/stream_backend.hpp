#pragma once

#include <iosfwd>

#include "ecsnap/core/backend.hpp"

namespace ecsnap {

/// A borrowed stream, opened in binary mode, that need not be able to seek. Position 0 is where the stream stood at
/// first. A load takes nothing past the snapshot's end. An error also sets the stream's `badbit`, and never throws.
/// On a stream that can seek, reads and writes share one position: `rewind` it between a save and a load.
class StreamBackend final : public ISnapshotBackend {
 public:
  explicit StreamBackend(std::istream& stream) noexcept : in_(&stream) {}
  explicit StreamBackend(std::ostream& stream) noexcept : out_(&stream) {}
  explicit StreamBackend(std::iostream& stream) noexcept;

 private:
  Result<std::size_t> read_some(std::span<std::byte> bytes) override;
  Result<std::size_t> write_some(std::span<const std::byte> bytes) override;
  Result<void> seek_to(std::uint64_t new_position) override;
  std::optional<std::uint64_t> total_length() override;
  Result<void> commit() override;

  [[nodiscard]] std::ios& stream() const;
  std::optional<std::int64_t> origin();
  void turn(bool reading);

  std::istream* in_ = nullptr;
  std::ostream* out_ = nullptr;
  bool reading_ = true;
  std::optional<std::int64_t> origin_;  // The stream's own position for our 0, once it is needed.
};

}  // namespace ecsnap
