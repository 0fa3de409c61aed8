// The part of RowParser that refuses a repeated key of a map or a set.
#include <algorithm>

#include "ecsnap/core/detail/tags.hpp"
#include "json_fields.hpp"
#include "row_parser.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::string_view each_once = " is repeated; a map or a set holds each key once";

const Json& unwrapped(const Json& given) {
  return given.items.size() == 1 && given.items[0].key.starts_with('$') ? given.items[0] : given;
}

// A keyed 0 and a keyed -0.0 are stored as different kinds.
bool is_keyed_zero(const Json& given, std::string_view shape) {
  const Kind kind = shape.size() == 1 ? static_cast<Kind>(shape[0]) : tag::null;
  const std::string_view text = unwrapped(given).text;
  return (kind == tag::decimal || kind == Kind::f32 || kind == Kind::f64) &&
         text.find_first_not_of("-0.") >= text.find_first_of("eE");
}

}  // namespace

// Keys are compared as they are stored, so that 1 and 1.0 are one key, and so are an enumerator and its number.
bool RowParser::add_key(const Json& given, const KeyStart& start, Keys& keys) {
  // A NaN equals nothing, so a hashed container can hold any number of them.
  if (nans_ != start.nans) return true;
  const ByteSpan fixed = ByteSpan(out_.side).subspan(start.fixed, start.fixed_size);
  const ByteSpan side = ByteSpan(out_.side).subspan(start.side);
  const ByteSpan shape = ByteSpan(out_.shape).subspan(start.shape);
  keys.has_handles |= handles_ != start.handles;
  if (!out_.charge(Cost::work, 32 + (fixed.size() + side.size() + shape.size()) / 4)) return false;
  if (is_keyed_zero(given, text_of(shape))) {
    keys.all.add(keys.item, 0);
    return true;
  }
  // The shape comes first, and says where it ends, so two keys cannot run together into the same bytes.
  std::byte* const key = keys.all.add(keys.item, shape.size() + fixed.size() + side.size());
  std::byte* const fixed_copy = std::ranges::copy(shape, key).out;
  std::byte* const side_copy = std::ranges::copy(fixed, fixed_copy).out;
  std::ranges::copy(side, side_copy);
  const auto copy_of = [&](Place place) {
    return place < start.side ? fixed_copy + (place - start.fixed) : side_copy + (place - start.side);
  };
  for (std::size_t i = start.zero_signs; i < zero_signs_.size(); ++i) *copy_of(zero_signs_[i]) = std::byte{0};
  for (std::size_t i = start.bare_ids; i < bare_ids_.size(); ++i) keys.all.note_bare_id(copy_of(bare_ids_[i]));
  return true;
}

bool RowParser::end_keys(const Json& list, KeyPlace place, Keys& keys, bool parsed) {
  const std::optional<std::size_t> repeated = keys.all.first_repeated();
  if (!repeated) {
    const bool settled = entities_ != nullptr || !keys.has_handles || !keys.all.has_bare_ids();
    return parsed && (settled || put_off(list, std::move(keys)));
  }
  if (!parsed) (void)out_.take_error();
  return each_position(list, [&](const Json& one, std::size_t position) {
    if (position != *repeated) return true;
    constexpr std::size_t longest = 200;
    const Json& key = place == KeyPlace::whole_item ? one : one.items[0];
    const std::string text = json_text(unwrapped(key));
    wrong(key, concat("the key ", printable(text.substr(0, longest)), text.size() > longest ? "..." : "", each_once));
    return place == KeyPlace::first_of_keyed_pair && out_.within(std::size_t{0});
  });
}

bool RowParser::put_off(const Json& list, Keys keys) {
  keys.where = concat("line ", list.line, ": ", pool_ != nullptr ? name_of(*pool_) : "a value");
  if (!out_.charge(Cost::memory_bytes, 2 * (sizeof(Keys) + keys.all.cost()) + keys.where.size())) return false;
  unsettled_keys_.push_back(std::move(keys));
  return true;
}

Result<void> RowParser::check_keys(const std::function<std::uint32_t(std::uint32_t)>& generation_of) {
  for (Keys& keys : unsettled_keys_) {
    if (const std::optional<std::uint32_t> id = keys.all.settle(generation_of)) {
      return fail(ErrorCode::corrupt, keys.where, ": ", *id, " and \"", *id, "v", generation_of(*id),
                  "\" are one entity, so a key", each_once);
    }
  }
  return {};
}

}  // namespace ecsnap::detail
