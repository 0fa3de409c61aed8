#include "snapshots/outside_table.hpp"

#include <algorithm>

#include "ecsnap/core/component_registry.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/described_formatter.hpp"

namespace ecsnap::detail {
namespace {

const Component& outside_component() {
  static const ComponentRegistry registry = [] {
    ComponentRegistry own;
    own.add<OutsideTable>(outside_id);
    return own;
  }();
  return *table_of(registry).all().front();
}

}  // namespace

const OutsideEntity* OutsideTable::find(Entity reference) const noexcept {
  const auto found = std::ranges::lower_bound(entities, reference, {}, &OutsideEntity::reference);
  return found != entities.end() && found->reference == reference ? &*found : nullptr;
}

void OutsideTable::sort() {
  if (!std::ranges::is_sorted(entities, {}, &OutsideEntity::reference))
    std::ranges::sort(entities, {}, &OutsideEntity::reference);
}

const PoolInfo& outside_pool() {
  static const PoolInfo info{
      .id = std::string(outside_id), .resource = true, .schema = outside_component().schema, .rows = 1};
  return info;
}

Result<void> write_outside(const OutsideTable& table, ValueWriter& out) {
  outside_component().codec->write(out, &table, 1, false);
  return out.ok() ? Result<void>() : failure(out.take_error().within(name_of(outside_pool())));
}

Result<OutsideTable> read_outside(const PoolInfo& stored, ValueReader& in) {
  const auto decoder = outside_component().codec->decoder(stored.schema, in);
  const Allocation room(sizeof(OutsideTable), alignof(OutsideTable));
  if (!decoder || !decoder->read(in, room.data(), 1)) return failure(in.take_error().within(name_of(stored)));
  auto* const read = std::launder(reinterpret_cast<OutsideTable*>(room.data()));
  OutsideTable table = std::move(*read);
  std::destroy_at(read);
  table.sort();
  return table;
}

}  // namespace ecsnap::detail
