#include "json_fields.hpp"

#include <algorithm>

#include "folded_list.hpp"
#include "json_numbers.hpp"

namespace ecsnap::detail {

std::string line_of(const Json& value) { return value.line == 0 ? "" : concat("line ", value.line, ": "); }

std::string sketch(const Json& value) {
  switch (value.type) {
    case Json::Type::null: return "null";
    case Json::Type::string: return "the text " + quote(value.text);
    case Json::Type::array: return concat("a list of ", item_count(value));
    case Json::Type::object: return "an object";
    default: return value.text.size() > 60 ? value.text.substr(0, 60) + "..." : value.text;
  }
}

tl::unexpected<Error> must_be(const Json& value, std::string_view wanted) {
  return refuse(value, value.key.empty() ? "an item" : quote(value.key), " must be ", wanted, ", and is ",
                sketch(value));
}

const Json* member(const Json& object, std::string_view name) noexcept {
  const auto found = std::ranges::find_if(object.items, [&](const Json& one) { return same_letters(one.key, name); });
  return found == object.items.end() || found->type == Json::Type::null ? nullptr : &*found;
}

Result<void> check_members(const Json& object, std::initializer_list<std::string_view> names) {
  if (object.type != Json::Type::object) return must_be(object, "an object");
  std::uint64_t seen = 0;
  for (const Json& one : object.items) {
    const auto* const name =
        std::ranges::find_if(names, [&](std::string_view own) { return same_letters(one.key, own); });
    if (name == names.end())
      return refuse(one, "there is no member ", quote(one.key), " here", suggestion(one.key, names));
    const std::uint64_t bit = std::uint64_t{1} << (name - names.begin());
    if ((seen & bit) != 0) return refuse(one, "the key ", quote(*name), " is repeated, in another letter case");
    seen |= bit;
  }
  return {};
}

std::optional<std::string> bytes_in(const Json& value) {
  if (value.type == Json::Type::string) return value.text;
  const Json* digits = value.items.size() == 1 ? member(value, "$hex") : nullptr;
  return digits != nullptr && digits->type == Json::Type::string ? from_hex(digits->text) : std::nullopt;
}

Result<std::string> text_in(const Json* value) {
  if (value == nullptr) return std::string();
  if (auto bytes = bytes_in(*value)) return std::move(*bytes);
  return must_be(*value, "text");
}

Result<bool> flag_in(const Json* value, bool otherwise) {
  if (value == nullptr) return otherwise;
  if (value->type != Json::Type::boolean) return must_be(*value, "true or false");
  return value->text == "true";
}

Result<std::uint64_t> count_in(const Json* value, std::uint64_t most) {
  if (value == nullptr) return 0;
  std::array<std::byte, 8> bytes{};
  if (number_from_json(*value, Kind::u64, bytes.data()) && load<std::uint64_t>(bytes.data()) <= most)
    return load<std::uint64_t>(bytes.data());
  return must_be(*value, concat("a whole number from 0 to ", most));
}

Result<std::span<const Json>> items_in(const Json* value, Json::Type type) {
  if (value == nullptr) return std::span<const Json>();
  if (value->type != type) return must_be(*value, type == Json::Type::array ? "a list" : "an object");
  return std::span(value->items);
}

}  // namespace ecsnap::detail
