#include "lane_plan.hpp"

#include <algorithm>

namespace ecsnap::detail {
namespace {

// Stops once there are too many.
void add_columns(const Schema& schema, std::uint32_t index, std::vector<Column>& out) {
  const Schema::Node& node = schema.node(index);
  if (scalar_size(node.kind) != 0) {
    add_scalar_columns(node.kind, out);
  } else if (schema.layout(index).fixed_size != 0) {
    for (std::uint32_t i = 0; i < std::max(node.count, 1U) && out.size() <= most_columns; ++i)
      for (const Schema::Member& member : node.members)
        if (out.size() <= most_columns) add_columns(schema, member.node, out);
  }
}

}  // namespace

std::vector<Column> columns_of(const Schema& schema, std::uint32_t node) {
  std::vector<Column> columns;
  add_columns(schema, node, columns);
  // A row this wide is mostly one long array, which is best seen as a column of its own.
  if (columns.size() > most_columns) columns = {columns.back()};
  return columns;
}

void add_scalar_columns(Kind kind, std::vector<Column>& out) {
  const std::uint32_t width = number_width(kind);
  const bool real = kind == Kind::f32 || kind == Kind::f64;
  if (width == 0) return;
  out.insert(out.end(), scalar_size(kind) / width,
             {static_cast<std::uint8_t>(width), real ? ColumnStyle::floats : ColumnStyle::integers});
}

LanePlan LanePlan::of(const Catalog& catalog, std::uint32_t section_number) {
  LanePlan plan;
  if (section_number == section::slot_table) {
    plan.fixed = {{4}};
    plan.side = {{1}};
    plan.always_filter = true;
  }
  const PoolInfo* pool = catalog.pool(section_number);
  plan.keyed = pool == nullptr ? section_number == section::shared : pool->schema.node().kind == Kind::keyed;
  if (pool == nullptr) return plan;
  const Schema& schema = pool->schema;
  plan.fixed = columns_of(schema, 0);
  plan.guess_side = schema.node().kind == Kind::opaque;
  // Where one container alone fills the side lane, that lane is a table of its items.
  std::size_t sources = 0;
  for (const Schema::Node& node : schema.nodes()) {
    if (node.kind == Kind::string || node.kind >= Kind::variant) sources += 2;
    if (node.kind != Kind::list && node.kind != Kind::optional) continue;
    if (schema.layout(node.members[0].node).fixed_size == 0) continue;
    if (++sources == 1) plan.side = columns_of(schema, node.members[0].node);
  }
  if (sources != 1) plan.side.clear();
  return plan;
}

std::size_t stride_of(std::span<const Column> columns) noexcept {
  std::size_t stride = 0;
  for (const Column& column : columns) stride += column.width;
  return stride;
}

}  // namespace ecsnap::detail
