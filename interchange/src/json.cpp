#include "ecsnap/interchange/detail/json.hpp"

#include <algorithm>
#include <boost/locale/utf.hpp>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/interchange/json_text.hpp"
#include "json_fields.hpp"

namespace ecsnap::detail {
namespace {

namespace utf = boost::locale::utf;

constexpr std::string_view hex_digits = "0123456789abcdef";
constexpr std::string_view hex_key = "$hex:";

bool is_utf8(std::string_view bytes) {
  for (const char *next = bytes.data(), *const end = next + bytes.size(); next != end;)
    if (utf::utf_traits<char>::decode(next, end) >= utf::incomplete) return false;
  return true;
}

// Controls, line separators, and the marks that reorder the text around them.
bool acts_on_a_terminal(utf::code_point point) {
  return point < 0x20 || (point >= 0x7F && point <= 0x9F) || point == 0x61C || point == 0x200E || point == 0x200F ||
         (point >= 0x2028 && point <= 0x202E) || (point >= 0x2066 && point <= 0x2069);
}

void print_string(std::string_view text, std::string& out) {
  out += '"';
  for (const char *next = text.data(), *const end = next + text.size(); next != end;) {
    const char* const start = next;
    while (next != end && *next >= 0x20 && *next < 0x7F && *next != '"' && *next != '\\') ++next;
    out.append(start, next);
    if (next == end) break;
    const char* const first = next;
    const utf::code_point point = utf::utf_traits<char>::decode(next, end);
    if (const auto at = point < 0x80 ? std::string_view("\"\\\n\r\t").find(*first) : std::string_view::npos;
        at != std::string_view::npos) {
      out.append({'\\', "\"\\nrt"[at]});
    } else if (point >= utf::incomplete) {
      out += "\\ufffd";
    } else if (acts_on_a_terminal(point)) {
      out += "\\u";
      for (int shift = 12; shift >= 0; shift -= 4) out += hex_digits[point >> shift & 15];
    } else {
      out.append(first, next);
    }
  }
  out += '"';
}

char lower(char letter) { return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter; }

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

bool Json::same(const Json& other) const noexcept {
  return type == other.type && text == other.text &&
         std::ranges::equal(items, other.items,
                            [](const Json& a, const Json& b) { return a.key == b.key && a.same(b); });
}

void print_key(std::string_view key, std::string& out) {
  print_string(key, out);
  out += ": ";
}

void print_json(const Json& value, std::string& out) {
  if (value.type == Json::Type::string) return print_string(value.text, out);
  if (value.type < Json::Type::string)
    return void(out += value.type == Json::Type::null ? "null" : std::string_view(value.text));
  const bool object = value.type == Json::Type::object;
  out += object ? '{' : '[';
  for (const Json& item : value.items) {
    if (&item != value.items.data()) out += ", ";
    if (object) print_key(item.key, out);
    print_json(item, out);
  }
  out += object ? '}' : ']';
}

std::string json_text(const Json& value) {
  std::string text;
  print_json(value, text);
  return text;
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
    const char digit = lower(digits[i]);
    const bool letter = digit >= 'a' && digit <= 'f';
    if (!letter && (digit < '0' || digit > '9')) return std::nullopt;
    bytes[i / 2] = static_cast<char>((bytes[i / 2] & 15) << 4 | (letter ? digit - 'a' + 10 : digit - '0'));
  }
  return bytes;
}

bool same_letters(std::string_view a, std::string_view b) noexcept {
  return std::ranges::equal(a, b, {}, lower, lower);
}

}  // namespace ecsnap::detail

namespace ecsnap::interchange {

std::string json_string(std::string_view bytes) { return detail::json_text(detail::Json::string(bytes)); }

std::string json_key(std::string_view name) { return json_string(detail::escape_key(name)); }

std::string to_hex(std::string_view bytes) { return detail::to_hex(bytes); }

}  // namespace ecsnap::interchange
