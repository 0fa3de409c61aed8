// Keyed values, sorted into streams by the path of keys that leads to each. docs/format.md gives the bytes.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "ecsnap/core/detail/block.hpp"
#include "ecsnap/core/detail/bytes.hpp"

namespace ecsnap::detail {

/// A path has a group of streams for each of these that it meets. The numbers 1 to 13 are the scalars of those kinds.
namespace path_group {
inline constexpr std::size_t keys = 0;
inline constexpr std::size_t strings = 14;
inline constexpr std::size_t decimals = 15;
inline constexpr std::size_t count = 16;
}  // namespace path_group

inline constexpr std::size_t most_paths = 256;
inline constexpr std::size_t longest_path_key = 1024;
/// A group of texts has the most: two, and four for each of its four groups of decimals.
inline constexpr std::size_t most_path_streams = 1 + most_paths * (13 + 4 + 2 * 18);

/// The codes of a group of decimals: a part that was met before, or else a new one and its exponent.
namespace decimal_code {
inline constexpr std::uint8_t first_new = 192;
inline constexpr std::uint8_t other_exponent = 255;
}  // namespace decimal_code

/// The tokens of a group of texts. Later ones are the patterns that were met before.
namespace text_token {
inline constexpr std::uint64_t same = 0;
inline constexpr std::uint64_t new_pattern = 1;
inline constexpr std::uint64_t verbatim = 2;
inline constexpr std::uint64_t first_known = 3;
}  // namespace text_token

inline constexpr std::size_t most_patterns = 1024;
inline constexpr std::size_t most_number_groups = 4;
/// Where a pattern has a number.
inline constexpr char number_mark = '\1';
inline constexpr int most_places = 18;

inline constexpr auto powers_of_ten = [] {
  std::array<std::int64_t, most_places + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

/// `digits` times ten to the `exponent`.
struct DecimalParts {
  std::int64_t digits = 0;
  std::int64_t exponent = 0;

  /// Whether it can be split at its point.
  [[nodiscard]] bool has_places() const noexcept { return -most_places <= exponent && exponent <= 0; }
  [[nodiscard]] std::int64_t unit() const noexcept { return powers_of_ten[static_cast<std::size_t>(-exponent)]; }
  bool operator==(const DecimalParts&) const = default;
};

/// Numbers the paths of one chunk, and their groups, as they are met.
class PathTree {
 public:
  static constexpr std::uint16_t no_group = UINT16_MAX;

  void clear();
  /// Takes the block's next key.
  void add_key(std::string_view key);
  [[nodiscard]] std::size_t keys() const noexcept { return name_of_key_.size(); }
  /// `key` counts from 1.
  [[nodiscard]] std::size_t member(std::size_t path, std::uint64_t key) {
    const std::size_t name = name_of_key_[static_cast<std::size_t>(key - 1)];
    const std::size_t known = paths_[path].members[name];
    return known != 0 ? known : add_member(path, name);
  }
  /// For the caller to set. At first it is `no_group`.
  [[nodiscard]] std::uint16_t& group(std::size_t path, std::size_t which) noexcept {
    return paths_[path].groups[which];
  }

 private:
  static constexpr std::size_t most_names = 64;

  struct Path {
    std::array<std::uint16_t, path_group::count> groups;
    std::array<std::uint8_t, most_names + 1> members;
  };

  std::size_t add_member(std::size_t path, std::size_t name);
  void add_path();

  std::vector<Path> paths_;
  std::vector<std::uint8_t> name_of_key_;
  std::map<std::string, std::uint8_t, std::less<>> names_;
  std::string name_;
};

/// Sorts a block's keys, shape and side lanes into streams. One thread uses it.
class PathSplitter {
 public:
  struct Stream {
    ByteSpan bytes;
    Kind kind;  ///< Of its scalars, if it holds any; `scalar_size` is otherwise 0.
  };

  PathSplitter();
  ~PathSplitter();

  /// Gives the streams, which last until the next call. There are none unless the lanes are whole keyed values that
  /// use every key, in order.
  [[nodiscard]] std::span<const Stream> split(const Block& block);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The reverse. False unless the streams are used up, and fill the three lanes exactly.
[[nodiscard]] bool join_paths(std::span<Cursor> streams, std::span<std::byte> keys, std::span<std::byte> shape,
                              std::span<std::byte> side);

}  // namespace ecsnap::detail
