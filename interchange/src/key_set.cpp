#include "key_set.hpp"

#include <algorithm>

#include "ecsnap/core/detail/bytes.hpp"

namespace ecsnap::detail {

std::byte* KeySet::add(std::size_t item, std::size_t size) {
  starts_.push_back(bytes_.size());
  put_varint(bytes_, size);
  const std::size_t first = bytes_.size();
  bytes_.extend(size);
  put_varint(bytes_, item);
  return bytes_.data() + first;
}

std::string_view KeySet::bytes_at(std::size_t start) const noexcept {
  return Cursor(ByteSpan(bytes_).subspan(start)).text();
}

KeySet::Key KeySet::key_at(std::size_t start) const noexcept {
  Cursor in(ByteSpan(bytes_).subspan(start));
  const std::string_view bytes = in.text();
  return {bytes, static_cast<std::size_t>(in.varint())};
}

std::optional<KeySet::Repeat> KeySet::find_repeat() {
  std::sort(starts_.begin(), starts_.end(), [&](std::size_t a, std::size_t b) {
    const int order = bytes_at(a).compare(bytes_at(b));
    return order != 0 ? order < 0 : a < b;
  });
  std::optional<Repeat> first;
  for (std::size_t i = 1; i < starts_.size(); ++i) {
    const Repeat pair{key_at(starts_[i - 1]), key_at(starts_[i])};
    if (pair.earlier.bytes == pair.later.bytes && (!first || pair.later.item < first->later.item)) first = pair;
  }
  return first;
}

std::optional<std::size_t> KeySet::first_repeated() {
  const std::optional<Repeat> repeat = find_repeat();
  return repeat ? std::optional(repeat->later.item) : std::nullopt;
}

std::optional<std::uint32_t> KeySet::settle(const std::function<std::uint32_t(std::uint32_t)>& generation_of) {
  for (const std::size_t at : bare_ids_) store(&bytes_[at + 4], generation_of(load<std::uint32_t>(&bytes_[at])));
  const std::optional<Repeat> repeat = find_repeat();
  if (!repeat) return std::nullopt;
  std::optional<std::uint32_t> id;
  for (const std::size_t at : bare_ids_) {
    for (const ByteSpan key : {bytes_of(repeat->earlier.bytes), bytes_of(repeat->later.bytes)})
      if (&bytes_[at] >= key.data() && &bytes_[at] < key.data() + key.size()) id = load<std::uint32_t>(&bytes_[at]);
  }
  return id;
}

}  // namespace ecsnap::detail
