#include "ecsnap/core/detail/block.hpp"

#include <algorithm>

#include "ecsnap/core/detail/budget.hpp"
#include "ecsnap/core/detail/bytes.hpp"
#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

void Lane::copy_in() {
  Bytes joined = std::move(owned_);
  joined.reserve(size());
  each_piece([&](ByteSpan piece) { joined.append(piece); });
  clear();
  owned_ = std::move(joined);
}

void Lane::lend_piece(ByteSpan bytes) {
  constexpr std::size_t worth_a_piece = 2048;
  if (borrowed_.empty() || bytes.size() < worth_a_piece) return lend(bytes);
  more_.push_back(bytes);
  more_size_ += bytes.size();
}

void Lane::lend_numbers(std::span<const std::uint32_t> numbers) {
  const ByteSpan bytes = std::as_bytes(numbers);
  if constexpr (little_endian_host) {
    lend(bytes);
  } else {
    copy_numbers(own().extend(bytes.size()), bytes.data(), bytes.size(), 4);
  }
}

std::size_t Block::size() const noexcept {
  std::size_t total = 0;
  for (const Lane& lane : lanes) total += lane.size();
  return total;
}

void Block::reset(const BlockPlace& new_place) noexcept {
  place = new_place;
  hinted = false;
  for (Lane& lane : lanes) lane.clear();
}

std::uint32_t Catalog::rows(std::uint32_t section_number) const noexcept {
  if (const PoolInfo* info = pool(section_number)) return info->rows;
  return std::array{slot_count, live, free, 0U}[section_number];
}

const PoolInfo* Catalog::find(const PoolKey& key) const noexcept {
  const auto found = std::ranges::lower_bound(pools, key, {}, &PoolInfo::pool_key);
  return found != pools.end() && found->pool_key() == key ? &*found : nullptr;
}

std::string Catalog::name(std::uint32_t section_number) const {
  if (const PoolInfo* info = pool(section_number)) return name_of(*info);
  return std::array{"the entity slots", "the order of entities", "the free list", "the shared objects"}[section_number];
}

std::uint64_t provenance_cost(std::size_t worlds, const std::vector<PluginInfo>& plugins) noexcept {
  std::uint64_t each = 0;
  for (const PluginInfo& plugin : plugins)
    each += memory_cost::plugin_of_world + 2 * plugin.id.size() + plugin.version.size();
  return saturating_product(worlds, each);
}

std::string name_of(const PoolKey& key) { return (key.resource ? "resource " : "component ") + quote(key.text()); }

Result<void> in_world(Result<void> result, std::string_view name, std::size_t worlds) {
  if (result || worlds == 1) return result;
  return failure(result.error().within("world " + quote(name)));
}

}  // namespace ecsnap::detail
