#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "ecsnap/core/detail/buffer.hpp"

namespace ecsnap::detail {

/// The keys of one map or set, as bytes, to find one that is repeated. They lie in one buffer and are sorted once, so a
/// key costs about a dozen bytes beyond its own, and no choice of keys makes it slow.
class KeySet {
 public:
  /// Adds the key of an item, and gives its `size` bytes to fill before the next call.
  std::byte* add(std::size_t item, std::size_t size);
  /// Notes an entity in the last key that was given by its id alone.
  void note_bare_id(const std::byte* entity) { bare_ids_.push_back(static_cast<std::size_t>(entity - bytes_.data())); }
  [[nodiscard]] bool has_bare_ids() const noexcept { return !bare_ids_.empty(); }
  /// The memory that it takes.
  [[nodiscard]] std::size_t cost() const noexcept {
    return bytes_.size() + (starts_.size() + bare_ids_.size()) * sizeof(std::size_t);
  }

  /// Finds the first item whose key an earlier item has too.
  [[nodiscard]] std::optional<std::size_t> first_repeated();
  /// Gives each bare id its generation. If two keys are then the same, it gives a bare id of one of them.
  [[nodiscard]] std::optional<std::uint32_t> settle(const std::function<std::uint32_t(std::uint32_t)>& generation_of);

 private:
  struct Key {
    std::string_view bytes;
    std::size_t item;
  };
  struct Repeat {
    Key earlier;
    Key later;
  };

  [[nodiscard]] std::string_view bytes_at(std::size_t start) const noexcept;
  [[nodiscard]] Key key_at(std::size_t start) const noexcept;
  std::optional<Repeat> find_repeat();

  Bytes bytes_;  // For each key: its size, its bytes and its item.
  Buffer<std::size_t> starts_;
  Buffer<std::size_t> bare_ids_;
};

}  // namespace ecsnap::detail
