#include "ecsnap/core/detail/budget.hpp"

#include <algorithm>
#include <cstddef>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::array<std::string_view, 5> cost_names = {"decoded_bytes", "memory_bytes", "entities", "pools",
                                                        "elements"};

// No size that passes the budget can then overflow a size_t or a pointer difference.
std::array<std::uint64_t, 5> allowances(const Limits& limits) {
  std::array<std::uint64_t, 5> all = {limits.decoded_bytes, limits.memory_bytes, limits.entities, limits.pools,
                                      limits.elements};
  for (auto& one : all) one = std::min<std::uint64_t>(one, std::numeric_limits<std::ptrdiff_t>::max() / 2);
  return all;
}

Error over_limit(std::string_view name, std::uint64_t needed, std::uint64_t limit) {
  return {ErrorCode::limit, concat("the limit on ", name, " is ", limit, " and this needs at least ", needed,
                                   "; raise Limits::", name, " to allow it")};
}

}  // namespace

Budget::Budget(const Limits& limits) noexcept : limits_(limits), left_(allowances(limits)) {}

Error Budget::refusal(Cost cost, std::uint64_t amount) const {
  const auto which = static_cast<std::size_t>(cost);
  const std::uint64_t limit = allowances(limits_)[which];
  const std::uint64_t used = limit - left_[which];
  return over_limit(cost_names[which], std::max(amount, used + amount), limit);
}

Result<void> Budget::charge(Cost cost, std::uint64_t amount) {
  if (take(cost, amount)) return {};
  return failure(refusal(cost, amount));
}

Error Budget::string_refusal(std::uint64_t size) const {
  return over_limit("string_bytes", size, limits_.string_bytes);
}

Error Budget::depth_refusal() const { return over_limit("depth", limits_.depth + 1, limits_.depth); }

}  // namespace ecsnap::detail
