#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ecsnap::detail {

/// Numbers the keys of keyed values in the order of their first use.
class KeyTable {
 public:
  KeyTable() = default;
  KeyTable(KeyTable&&) = default;
  KeyTable& operator=(KeyTable&&) = default;

  /// The number of `key`, which is added if it is new.
  std::uint32_t intern(std::string_view key) {
    const std::uint32_t number = guess(key);
    return number != unknown ? number : guesses_[place_of(key)] = find_or_add(key);
  }
  /// The same for a key that has the number `source` in another table, which saves the search when it comes again.
  std::uint32_t intern(std::string_view key, std::size_t source) {
    const std::uint32_t number = source < by_source_.size() ? by_source_[source] : unknown;
    return number < keys_.size() && same(keys_[number], key) ? number : find_for_source(key, source);
  }
  /// The number of a key that `intern` was last given at this address, or else `unknown`. Keys are mostly literals.
  [[nodiscard]] std::uint32_t guess(std::string_view key) const noexcept {
    const std::uint32_t number = guesses_[place_of(key)];
    return number < keys_.size() && same(keys_[number], key) ? number : unknown;
  }
  static constexpr std::uint32_t unknown = 0xFFFF'FFFF;

  [[nodiscard]] const std::vector<std::string_view>& keys() const noexcept { return keys_; }
  void clear() noexcept;

  /// Quicker than a call of `memcmp` for keys of a few letters.
  [[nodiscard]] static bool same(std::string_view a, std::string_view b) noexcept {
    if (a.size() != b.size()) return false;
    if (a.size() > 8) return a == b;
    for (std::size_t i = 0; i < a.size(); ++i)
      if (a[i] != b[i]) return false;
    return true;
  }

 private:
  static std::size_t place_of(std::string_view key) noexcept {
    const auto address = reinterpret_cast<std::uintptr_t>(key.data());
    return (address ^ address >> 6) % 64;
  }
  std::uint32_t find_or_add(std::string_view key);
  std::uint32_t find_for_source(std::string_view key, std::size_t source);

  std::map<std::string, std::uint32_t, std::less<>> numbers_;  // A tree, so that no choice of keys makes it slow.
  std::vector<std::string_view> keys_;                         // Views of the map's keys.
  std::array<std::uint32_t, 64> guesses_{};
  std::vector<std::uint32_t> by_source_;  // Guesses too.
  std::uint64_t searches_ = 0;
};

}  // namespace ecsnap::detail
