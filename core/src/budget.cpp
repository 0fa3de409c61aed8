#include "ecsnap/core/detail/budget.hpp"

#include <algorithm>
#include <cstddef>

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::array<std::string_view, 5> cost_names = {"decoded_bytes", "memory_bytes", "entities", "pools",
                                                        "elements"};

// So that a low limit on elements does not refuse a small file that has none.
constexpr std::uint64_t free_steps = 1 << 18;

// No size that passes the budget can then overflow a size_t or a pointer difference.
constexpr std::uint64_t highest_allowance = std::numeric_limits<std::ptrdiff_t>::max() / 2;

std::array<std::uint64_t, 6> allowances(const Limits& limits) {
  std::array<std::uint64_t, 6> all = {limits.decoded_bytes, limits.memory_bytes, limits.entities, limits.pools,
                                      limits.elements};
  for (auto& one : all) one = std::min(one, highest_allowance);
  all.back() =
      free_steps + std::min(saturating_product(limits.elements, work_cost::allowed_per_element), UINT64_MAX / 2);
  return all;
}

Error over_limit(std::string_view name, std::uint64_t needed, std::uint64_t limit) {
  return {ErrorCode::limit,
          concat("the limit on ", name, " is ", limit, " and this needs at least ", needed,
                 limit == highest_allowance ? concat("; Limits::", name, " can be no higher on this platform")
                                            : concat("; raise Limits::", name, " to allow it"))};
}

}  // namespace

Budget::Budget(const Limits& limits) noexcept : limits_(limits), left_(allowances(limits)) {}

std::uint64_t Budget::used(Cost cost) const noexcept {
  return allowances(limits_)[static_cast<std::size_t>(cost)] - left(cost);
}

Error Budget::refusal(Cost cost, std::uint64_t amount) const {
  const auto which = static_cast<std::size_t>(cost);
  const std::uint64_t needed = std::max(amount, used(cost) + amount);
  if (cost != Cost::work) return over_limit(cost_names[which], needed, allowances(limits_)[which]);
  return over_limit("elements", (needed - free_steps - 1) / work_cost::allowed_per_element + 1, limits_.elements)
      .within("it takes too much work");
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
