// The order of tables, and the names in it.
#include <algorithm>

#include "ecsnap/adapters/detail/table_rows.hpp"
#include "ecsnap/core/adapter_support.hpp"

namespace ecsnap::tables {

std::uint32_t TableOrderWriter::part_of(Entity entity) {
  const auto [known, added] = parts_.try_emplace(entity, static_cast<std::uint32_t>(order.parts.size()));
  if (!added) return known->second;
  std::string name = namer_(entity);
  const Entity unnamed = name.empty() ? entity : Entity();
  order.parts.push_back({std::move(name), unnamed});
  return known->second;
}

std::uint32_t TableOrderWriter::add(const Column& column) {
  const std::uint32_t first = part_of(column.first);
  const auto second = column.second ? std::optional(part_of(column.second)) : std::nullopt;
  order.columns.push_back({first, second, column.role, column.number});
  return static_cast<std::uint32_t>(order.columns.size() - 1);
}

std::size_t TableOrderWriter::add_table(std::vector<std::uint32_t> columns) {
  std::ranges::sort(columns);
  std::uint64_t hash = 0;
  for (const std::uint32_t column : columns) hash = (hash + column + 1) * 0x9E37'79B9'7F4A'7C15;
  for (auto [same, end] = tables_.equal_range(hash); same != end; ++same)
    if (order.tables[same->second] == columns) return same->second;
  tables_.emplace(hash, order.tables.size());
  order.tables.push_back(std::move(columns));
  return order.tables.size() - 1;
}

std::vector<std::uint32_t> merge_orders(std::span<const std::vector<std::uint32_t>> lists) {
  // For each number, in how many lists another still comes before it.
  std::vector<std::uint8_t> waiting;
  for (const auto& list : lists) {
    for (std::size_t i = 0; i < list.size(); ++i) {
      if (list[i] >= waiting.size()) waiting.resize(std::size_t{list[i]} * 2 + 1);
      if (i != 0) ++waiting[list[i]];
    }
  }
  std::vector<std::span<const std::uint32_t>> left(lists.begin(), lists.end());
  const auto is_ready = [&](std::span<const std::uint32_t> list) { return !list.empty() && waiting[list[0]] == 0; };
  std::vector<std::uint32_t> merged;
  for (auto ready = std::ranges::find_if(left, is_ready); ready != left.end();
       ready = std::ranges::find_if(left, is_ready)) {
    merged.push_back(ready->front());
    for (std::span<const std::uint32_t>& list : left) {
      if (list.empty() || list[0] != merged.back()) continue;
      list = list.subspan(1);
      if (!list.empty()) --waiting[list[0]];
    }
  }
  return merged;
}

void append_escaped(std::string& path, std::string_view name) {
  for (const char one : name) {
    if (one == '.' || one == '/' || one == '\\') path += '\\';
    path += one;
  }
}

std::vector<std::string> split_path(std::string_view path) {
  std::vector<std::string> names(1);
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (path[i] == '.') {
      names.emplace_back();
      continue;
    }
    if (path[i] == '\\' && i + 1 < path.size()) ++i;
    names.back() += path[i];
  }
  return names;
}

bool same_but_for_version(std::string_view a, std::string_view b) noexcept {
  return adapter_support::split_version(a).first == adapter_support::split_version(b).first;
}

}  // namespace ecsnap::tables
