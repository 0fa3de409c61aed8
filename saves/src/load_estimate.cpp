#include "load_estimate.hpp"

#include <algorithm>
#include <set>

#include "costs.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"
#include "ecsnap/formatters/detail/shared.hpp"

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

/// Charges what the stager does for pools that it keeps by their schemas, but with the sizes that it is given.
class CountingSink final : public IBlockSink {
 public:
  CountingSink(const std::vector<std::vector<LoadEstimate::Sizes>>& sizes, Budget& budget)
      : sizes_(sizes), budget_(budget) {}

  Result<void> begin(const Manifest& manifest) override {
    for (const AttachmentInfo& one : manifest.attachments) ECSNAP_TRY(budget_.charge(Cost::memory_bytes, one.size));
    return {};
  }

  Result<void> begin_world(const Catalog& catalog) override {
    catalog_ = &catalog;
    ECSNAP_TRY(budget_.charge(Cost::memory_bytes, entity_table_cost(catalog)));
    for (std::size_t i = 0; i < catalog.pools.size(); ++i) {
      const PoolInfo& pool = catalog.pools[i];
      const auto paid = budget_.charge(Cost::memory_bytes, pool_cost(catalog, pool, sizes_[catalog.world][i].row));
      if (!paid) return failure(paid.error().within(name_of(pool)));
    }
    return {};
  }

  [[nodiscard]] bool wants(std::uint32_t world, std::uint32_t section_number) const override {
    return world < sizes_.size() && section_number >= section::shared;
  }

  Result<void> put(Block& block) override {
    const BlockPlace& place = block.place;
    if (place.section == section::shared) {
      ECSNAP_TRY(budget_.charge(Cost::memory_bytes, place.rows * object_cost));
      ECSNAP_TRY(budget_.charge(Cost::work, place.rows * object_work));
      return charge_rows(block, keyed_schema());
    }
    const std::uint64_t elements_before = budget_.used(Cost::elements);
    ECSNAP_TRY(charge_rows(block, catalog_->pool(place.section)->schema));
    const std::uint64_t item_size = sizes_[place.world][place.section - section::first_pool].item;
    const std::uint64_t items = budget_.used(Cost::elements) - elements_before;
    return budget_.charge(Cost::memory_bytes, saturating_product(items, item_size));
  }

  Result<void> finish() override { return {}; }

 private:
  Result<void> charge_rows(const Block& block, const Schema& schema) {
    ValueReader in({budget_});
    Scanner scanner(schema, in);
    KeyTable keys;
    ValueWriter row(in.around());
    row.keys = &keys;
    bool paid = in.begin(block, schema.layout().fixed_size) && in.charge(Cost::work, block.place.rows * record_work);
    for (std::uint32_t done = 0; paid && done < block.place.rows; ++done) {
      row.begin({});
      const std::size_t shape = in.shape.left();
      paid = scanner.copy_row(row) && in.charge(Cost::memory_bytes, record_cost(row.block.fixed().size() + shape -
                                                                                in.shape.left() + row.side.size()));
    }
    if (paid) return {};
    return failure(in.take_error());
  }

  const std::vector<std::vector<LoadEstimate::Sizes>>& sizes_;
  Budget& budget_;
  const Catalog* catalog_ = nullptr;
};

}  // namespace

LoadEstimate::LoadEstimate(const SnapshotData& data, const ComponentTable& components) {
  for (const Catalog& catalog : data.catalogs) {
    std::vector<Sizes>& pools = sizes_.emplace_back();
    for (const PoolInfo& pool : catalog.pools) {
      Sizes& sizes = pools.emplace_back(Sizes{.row = sizeof(Record)});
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
  CountingSink sink(sizes_, budget);
  ECSNAP_TRY(data.replay(sink));
  if (!data.spent) return {};
  // A capture has seen the values themselves, and what their formatters charge.
  for (const Cost cost : {Cost::memory_bytes, Cost::elements, Cost::work}) {
    const std::uint64_t counted = budget.used(cost);
    ECSNAP_TRY(budget.charge(cost, std::max(data.spent->used(cost), counted) - counted));
  }
  return {};
}

}  // namespace ecsnap::detail
