#include "ecsnap/core/detail/key_table.hpp"

namespace ecsnap::detail {

std::uint32_t KeyTable::find_or_add(std::string_view key) {
  if (const auto found = numbers_.find(key); found != numbers_.end()) return found->second;
  if (keys_.size() == keys_.capacity()) keys_.reserve(keys_.size() * 2 + 8);
  const auto added = numbers_.emplace(key, static_cast<std::uint32_t>(keys_.size())).first;
  keys_.emplace_back(added->first);
  return added->second;
}

std::uint32_t KeyTable::find_for_source(std::string_view key, std::size_t source) {
  const std::uint32_t number = find_or_add(key);
  // It grows only as searches pay for that, since a table may serve one row of a pool that has very many keys.
  if (source / 64 <= ++searches_ && source >= by_source_.size()) by_source_.resize(source + 1);
  if (source < by_source_.size()) by_source_[source] = number;
  return number;
}

void KeyTable::clear() noexcept {
  keys_.clear();
  numbers_.clear();
}

}  // namespace ecsnap::detail
