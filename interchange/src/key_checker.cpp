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
  const std::string_view side = text_of(out_.side);
  const std::string_view shape = text_of(out_.shape).substr(start.shape);
  Key key{concat(side.substr(start.fixed, start.fixed_size), side.substr(start.side), shape, " ", shape.size())};
  const auto offset_of = [&](const Place& place) {
    return place.offset < start.side ? place.offset - start.fixed : place.offset - start.side + start.fixed_size;
  };
  for (std::size_t i = start.zero_signs; i < zero_signs_.size(); ++i) key.stored[offset_of(zero_signs_[i])] = 0;
  for (std::size_t i = start.bare_places; i < bare_places_.size(); ++i)
    key.bare_ids.push_back(offset_of(bare_places_[i]));
  if (is_keyed_zero(given, shape)) key.stored = "0";
  keys.has_handles |= handles_ != start.handles;
  if (!out_.charge(Cost::work, 32 + key.stored.size() / 4)) return false;
  if (keys.all.insert(std::move(key)).second) return true;
  constexpr std::size_t longest = 200;
  const std::string text = json_text(unwrapped(given));
  return wrong(given,
               concat("the key ", printable(text.substr(0, longest)), text.size() > longest ? "..." : "", each_once));
}

bool RowParser::put_off(const Json& list, Keys keys) {
  if (entities_ != nullptr || std::ranges::all_of(keys.all, [](const Key& one) { return one.bare_ids.empty(); }))
    return true;
  keys.where = concat("line ", list.line, ": ", name_of(kept_->info));
  std::uint64_t bytes = sizeof(Keys) + keys.where.size();
  for (const Key& key : keys.all) bytes += 2 * sizeof(Key) + 2 * key.stored.size();
  if (!out_.charge(Cost::memory_bytes, bytes)) return false;
  unsettled_keys_.push_back(std::move(keys));
  return true;
}

Result<void> RowParser::check_keys(const std::function<std::uint32_t(std::uint32_t)>& generation_of) const {
  for (const Keys& keys : unsettled_keys_) {
    std::set<Key> settled;
    for (const Key& key : keys.all)
      if (key.bare_ids.empty()) settled.insert({key.stored});
    for (const Key& key : keys.all) {
      if (key.bare_ids.empty()) continue;
      std::string stored = key.stored;
      std::uint32_t id = 0;
      for (const std::size_t offset : key.bare_ids) {
        std::byte* const entity = reinterpret_cast<std::byte*>(stored.data()) + offset;
        id = load<std::uint32_t>(entity);
        store(entity + 4, generation_of(id));
      }
      if (settled.insert({std::move(stored)}).second) continue;
      return fail(ErrorCode::corrupt, keys.where, ": ", id, " and \"", id, "v", generation_of(id),
                  "\" are one entity, so a key", each_once);
    }
  }
  return {};
}

}  // namespace ecsnap::detail
