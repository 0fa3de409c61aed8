#include "worlds/load_estimate.hpp"

#include <algorithm>
#include <set>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/pool.hpp"
#include "ecsnap/core/type_info.hpp"

namespace ecsnap::detail {
namespace {

// 0 for a type that has no container.
std::uint64_t least_item_size(const TypeInfo& root) {
  std::optional<std::uint64_t> least;
  std::set<const TypeInfo*> seen;
  for (std::vector<const TypeInfo*> left{&root}; !left.empty();) {
    const TypeInfo* type = left.back();
    left.pop_back();
    if (type == nullptr || !seen.insert(type).second || type->kind() == Kind::shared) continue;
    const TypeInfo* item = type->item();
    if (type->kind() == Kind::list && item != nullptr)
      least = std::min<std::uint64_t>(least.value_or(UINT64_MAX), item->size() + type->data().list.node_size);
    left.push_back(item);
    for (const Field& field : type->fields()) left.push_back(&field.type());
  }
  return least.value_or(0);
}

}  // namespace

LoadEstimate::LoadEstimate(const SnapshotData& data, const ComponentTable& components) {
  for (const Catalog& catalog : data.catalogs) {
    std::vector<LoadedSizes>& pools = sizes_.emplace_back();
    for (const PoolInfo& pool : catalog.pools) {
      LoadedSizes& sizes = pools.emplace_back(LoadedSizes{.row = sizeof(Record)});
      const Component* component = components.find(pool.id);
      if (component == nullptr || !component->codec) continue;
      exact_ = false;
      sizes.row = component->codec->value_cost();
      // Under another schema, the items may be those of a field that the load skips.
      const TypeInfo* type = component->formatter->type_info();
      if (type != nullptr && pool.schema == component->schema) sizes.item = least_item_size(*type);
    }
  }
}

Result<void> LoadEstimate::charge(const SnapshotData& data, Budget& budget) const {
  SnapshotSource source(data);
  ECSNAP_TRY(check_by_schema(source, budget, &sizes_));
  if (!data.spent) return {};
  // A capture has seen the values themselves, and what their formatters charge.
  for (const Cost cost : {Cost::memory_bytes, Cost::elements, Cost::work}) {
    const std::uint64_t counted = budget.used(cost);
    ECSNAP_TRY(budget.charge(cost, std::max(data.spent->used(cost), counted) - counted));
  }
  return {};
}

}  // namespace ecsnap::detail
