#include "json_tree.hpp"

#include <algorithm>
#include <boost/locale/utf.hpp>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/interchange/json_text.hpp"
#include "json_fields.hpp"
#include "text_output.hpp"

bool ecsnap::interchange::is_utf8(std::string_view bytes) noexcept {
  namespace utf = boost::locale::utf;
  for (const char *next = bytes.data(), *const end = next + bytes.size(); next != end;)
    if (utf::utf_traits<char>::decode(next, end) >= utf::incomplete) return false;
  return true;
}

namespace ecsnap::detail {
namespace {

constexpr std::string_view hex_key = "$hex:";

}  // namespace

Json Json::string(std::string_view bytes) {
  if (is_utf8(bytes)) return {Type::string, std::string(bytes)};
  Json wrapped = object();
  wrapped.add("$hex", {Type::string, to_hex(bytes)});
  return wrapped;
}

Json& Json::add(std::string name, Json value) {
  value.key = std::move(name);
  return items.emplace_back(std::move(value));
}

const Json* Json::find(std::string_view name) const noexcept {
  const auto found = std::ranges::find(items, name, &Json::key);
  return type != Type::object || found == items.end() ? nullptr : &*found;
}

void print_json(const Json& value, TextOutput& out) {
  if (value.type == Json::Type::null) return out.put("null");
  if (value.type == Json::Type::string) return out.put_string(value.text);
  if (value.type < Json::Type::string) return out.put(value.text);
  const bool object = value.type == Json::Type::object;
  out.put(object ? '{' : '[');
  for (const Json& item : value.items) {
    if (&item != value.items.data()) out.put(", ");
    if (object) out.put_key(item.key);
    print_json(item, out);
  }
  out.put(object ? '}' : ']');
}

std::string json_text(const Json& value) {
  std::string text;
  StringBackend backend(text);
  TextOutput out(backend);
  print_json(value, out);
  out.flush();
  if (!backend.ok()) fail_allocation();
  return text;
}

bool is_marked(const Json& value) noexcept {
  if (value.items.empty()) return false;
  const std::string& key = value.items[0].key;
  return key.starts_with('$') && !key.starts_with("$$") && !key.starts_with(hex_key);
}

std::string escape_key(std::string_view name) {
  if (!is_utf8(name)) return concat(hex_key, to_hex(name));
  return name.starts_with('$') ? concat("$", name) : std::string(name);
}

std::string unescape_key(std::string_view key) {
  if (key.starts_with("$$")) return std::string(key.substr(1));
  const auto bytes = key.starts_with(hex_key) ? from_hex(key.substr(hex_key.size())) : std::nullopt;
  return bytes ? *bytes : std::string(key);
}

std::string to_hex(std::string_view bytes) {
  std::string digits;
  digits.reserve(2 * bytes.size());
  for (const char byte : bytes) digits.append({hex_digits[byte >> 4 & 15], hex_digits[byte & 15]});
  return digits;
}

std::optional<std::string> from_hex(std::string_view digits) {
  if (digits.size() % 2 != 0) return std::nullopt;
  std::string bytes(digits.size() / 2, '\0');
  for (std::size_t i = 0; i < digits.size(); ++i) {
    const std::optional<unsigned> digit = hex_value(digits[i]);
    if (!digit) return std::nullopt;
    bytes[i / 2] = static_cast<char>((bytes[i / 2] & 15) << 4 | *digit);
  }
  return bytes;
}

}  // namespace ecsnap::detail

namespace ecsnap::interchange {

std::string json_string(std::string_view bytes) { return detail::json_text(detail::Json::string(bytes)); }

std::string json_key(std::string_view name) { return json_string(detail::escape_key(name)); }

std::string to_hex(std::string_view bytes) { return detail::to_hex(bytes); }

}  // namespace ecsnap::interchange
