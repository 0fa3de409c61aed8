#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "ecsnap/core/detail/costs.hpp"
#include "ecsnap/core/error.hpp"
#include "ecsnap/core/limits.hpp"

namespace ecsnap::detail {

/// The limits that add up over a load.
///
/// `work` is the time that a file can ask for beyond one pass over its bytes, in steps of about the time that passing
/// over one stored value takes. `Limits::elements` sets its allowance, and is what a refusal names.
enum class Cost : std::uint8_t { decoded_bytes, memory_bytes, entities, pools, elements, work };

/// `count * each`, or the largest number where that overflows.
[[nodiscard]] constexpr std::uint64_t saturating_product(std::uint64_t count, std::uint64_t each) noexcept {
  constexpr std::uint64_t most = (std::numeric_limits<std::uint64_t>::max)();
  if (((count | each) >> 32) == 0) return count * each;
  return each != 0 && count > most / each ? most : count * each;
}

/// For data that another budget has counted, or will.
inline constexpr Limits no_limits{UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT32_MAX};

/// What one save or load has used of its limits. It belongs to the calling thread.
class Budget {
 public:
  explicit Budget(const Limits& limits) noexcept;

  /// False, with nothing taken, where `amount` is more than is left.
  [[nodiscard]] bool take(Cost cost, std::uint64_t amount) noexcept {
    std::uint64_t& left = left_[static_cast<std::size_t>(cost)];
    if (amount > left) return false;
    left -= amount;
    return true;
  }
  [[nodiscard]] std::uint64_t left(Cost cost) const noexcept { return left_[static_cast<std::size_t>(cost)]; }
  [[nodiscard]] std::uint64_t used(Cost cost) const noexcept;
  /// The error for a `take` that failed.
  [[nodiscard]] Error refusal(Cost cost, std::uint64_t amount) const;
  [[nodiscard]] Result<void> charge(Cost cost, std::uint64_t amount);

  [[nodiscard]] Error string_refusal(std::uint64_t size) const;
  [[nodiscard]] Error depth_refusal() const;
  [[nodiscard]] const Limits& limits() const noexcept { return limits_; }

 private:
  Limits limits_;
  std::array<std::uint64_t, 6> left_;
};

}  // namespace ecsnap::detail
