#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "ecsnap/core/error.hpp"
#include "ecsnap/core/limits.hpp"
#include "ecsnap/saves/snapshot.hpp"

namespace ecsnap {

/// Gives the id of all that a snapshot holds. Unlike the hash, it covers the order of entities, holes, schemas,
/// metadata, attachments and the record of migrations. It is worked out once for each snapshot. Fails for one that
/// holds no world, or that is malformed or past `limits`.
[[nodiscard]] Result<std::uint64_t> state_id(const Snapshot& snapshot, const Limits& limits = {}) noexcept;

/// What turns one snapshot into another, exactly. It needs no registered types. It is immutable, cheap to copy, and
/// safe to share between threads.
class Delta {
 public:
  /// Finds what has changed between any two snapshots. Fails as `state_id` does. `limits` are those of `patch` too.
  [[nodiscard]] static Result<Delta> between(const Snapshot& before, const Snapshot& after,
                                             const Limits& limits = {}) noexcept;
  /// Copies and checks what `bytes` gave. Fails with `empty`, `foreign`, `truncated`, `corrupt`, `newer` or `limit`.
  /// `limits` also bound the result of `patch`.
  [[nodiscard]] static Result<Delta> read(std::span<const std::byte> bytes, const Limits& limits = {}) noexcept;

  /// Gives the second snapshot. Fails with `wrong_base` unless `before` has the state of the first, and with `corrupt`
  /// or `limit`. A load checks the result as it checks a file.
  [[nodiscard]] Result<Snapshot> patch(const Snapshot& before) const noexcept;

  /// Gives the bytes to store or to send. They last as long as any copy of the delta.
  [[nodiscard]] std::span<const std::byte> bytes() const noexcept;
  /// Give the `state_id` of the first snapshot, and that of the second.
  [[nodiscard]] std::uint64_t base_id() const noexcept;
  [[nodiscard]] std::uint64_t result_id() const noexcept;
  /// Says whether the two have the same state.
  [[nodiscard]] bool empty() const noexcept { return base_id() == result_id(); }

 private:
  struct Data;
  explicit Delta(std::shared_ptr<const Data> data) noexcept : data_(std::move(data)) {}

  std::shared_ptr<const Data> data_;
};

}  // namespace ecsnap
