// A name in quotes is a JSON string, with the two escapes that ecsnap's JSON has for keys: a leading `$` is doubled,
// and a name that is not UTF-8 is `$hex:` and its bytes.
#include "ecsnap/core/field_path.hpp"

#include <boost/locale/utf.hpp>
#include <iterator>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/parse.hpp"

namespace ecsnap {
namespace {

namespace utf = boost::locale::utf;
using detail::parse_whole;

constexpr auto nowhere = std::string_view::npos;
constexpr std::string_view hex_prefix = "$hex:";
// Each letter may follow a backslash, and means the character below it. Only the first five are written.
constexpr std::string_view escape_letters = "\"\\nrtbf/";
constexpr std::string_view escaped_characters = "\"\\\n\r\t\b\f/";
constexpr std::size_t written_escapes = 5;

void append_hex(std::string& out, std::uint32_t number, unsigned digits) {
  while (digits-- != 0) out += "0123456789abcdef"[number >> (4 * digits) & 15];
}

std::optional<std::uint16_t> take_hex(std::string_view& rest, std::size_t digits) {
  if (rest.size() < digits) return std::nullopt;
  const auto number = parse_whole<std::uint16_t>(rest.substr(0, digits), 16);
  rest.remove_prefix(digits);
  return number;
}

std::string in_hex(std::string_view name) {
  std::string out(hex_prefix);
  for (const char byte : name) append_hex(out, static_cast<unsigned char>(byte), 2);
  return out;
}

/// What goes between the quotes.
std::string escaped(std::string_view name) {
  std::string out = name.starts_with('$') ? "$" : "";
  for (const char *next = name.data(), *const end = next + name.size(); next != end;) {
    const char* const first = next;
    const utf::code_point point = utf::utf_traits<char>::decode(next, end);
    if (point >= utf::incomplete) return in_hex(name);
    const std::string_view character(first, static_cast<std::size_t>(next - first));
    if (const std::size_t escape = escaped_characters.find(character); escape < written_escapes) {
      out += {'\\', escape_letters[escape]};
    } else if (detail::printable(character) != character) {
      out += "\\u";
      append_hex(out, point, 4);
    } else {
      out += character;
    }
  }
  return out;
}

/// Takes the digits after `\u`, and the second half of a surrogate pair.
bool take_code_point(std::string_view& rest, std::string& out) {
  const auto first = take_hex(rest, 4);
  if (!first) return false;
  std::u16string units(1, *first);
  if (*first >= 0xD800 && *first < 0xDC00 && rest.starts_with("\\u")) {
    rest.remove_prefix(2);
    units += static_cast<char16_t>(take_hex(rest, 4).value_or(0));
  }
  auto next = units.cbegin();
  const utf::code_point point = utf::utf_traits<char16_t>::decode(next, units.cend());
  if (point >= utf::incomplete) return false;
  utf::utf_traits<char>::encode(point, std::back_inserter(out));
  return true;
}

std::string name_of_key(std::string_view key) {
  if (key.starts_with("$$")) return std::string(key.substr(1));
  if (!key.starts_with(hex_prefix)) return std::string(key);
  std::string bytes;
  for (std::string_view rest = key.substr(hex_prefix.size()); !rest.empty();) {
    const auto byte = take_hex(rest, 2);
    if (!byte) return std::string(key);
    bytes += static_cast<char>(*byte);
  }
  return bytes;
}

/// Takes what follows `["`.
std::optional<FieldPath::Step> take_quoted(std::string_view& rest) {
  std::string key;
  while (rest.size() >= 2 && rest[0] != '"') {
    const char letter = rest[0] == '\\' ? rest[1] : '\0';
    const std::size_t escape = escape_letters.find(letter);
    if (rest[0] != '\\') {
      key += rest[0];
      rest.remove_prefix(1);
    } else if (escape != nowhere) {
      key += escaped_characters[escape];
      rest.remove_prefix(2);
    } else {
      rest.remove_prefix(2);
      if (letter != 'u' || !take_code_point(rest, key)) return std::nullopt;
    }
  }
  if (!rest.starts_with("\"]")) return std::nullopt;
  rest.remove_prefix(2);
  return FieldPath::Step{name_of_key(key)};
}

std::optional<FieldPath::Step> take_step(std::string_view& rest) {
  if (rest.starts_with("[\"")) {
    rest.remove_prefix(2);
    return take_quoted(rest);
  }
  if (rest.starts_with('[')) {
    const std::size_t end = rest.find(']');
    if (end == nowhere || end == 1) return std::nullopt;
    FieldPath::Step step{std::string(rest.substr(1, end - 1))};
    step.is_item = step.index().has_value();
    rest.remove_prefix(end + 1);
    return step;
  }
  if (rest.starts_with('.')) rest.remove_prefix(1);
  const std::string_view name = rest.substr(0, rest.find_first_of(".["));
  if (name.empty()) return std::nullopt;
  rest.remove_prefix(name.size());
  return FieldPath::Step{std::string(name)};
}

enum class Quoting : std::uint8_t { printable, minimal };

bool can_be_bare(std::string_view name, Quoting quoting) {
  if (name.empty()) return false;
  if (quoting == Quoting::minimal) return name.find_first_of(".[") == nowhere;
  return name.find_first_of(".[] \"") == nowhere && detail::printable(name) == name;
}

bool can_be_bracketed(std::string_view name, Quoting quoting) {
  return quoting == Quoting::minimal && !name.empty() && name[0] != '"' && name.find(']') == nowhere;
}

std::string path_as_text(const FieldPath& path, Quoting quoting) {
  std::string out;
  for (const FieldPath::Step& step : path.steps()) {
    if (!step.is_item && can_be_bare(step.name, quoting)) {
      out.append(out.empty() ? "" : ".").append(step.name);
    } else if (step.is_item || can_be_bracketed(step.name, quoting)) {
      out.append("[").append(step.name).append("]");
    } else {
      out.append("[\"").append(escaped(step.name)).append("\"]");
    }
  }
  return out;
}

}  // namespace

std::optional<std::size_t> FieldPath::Step::index() const noexcept { return parse_whole<std::size_t>(name); }

Result<FieldPath> FieldPath::parse(std::string_view text) noexcept {
  return detail::guarded([&]() -> Result<FieldPath> {
    FieldPath path;
    for (std::string_view rest = text == "." ? std::string_view() : text; !rest.empty();) {
      std::optional<Step> step = take_step(rest);
      if (!step) {
        return detail::fail(ErrorCode::invalid_argument, detail::quote(text),
                            " is not a field, which is a path such as items[2].count or flags[\"a.b\"]");
      }
      path.steps_.push_back(std::move(*step));
    }
    return path;
  });
}

std::string FieldPath::text() const { return path_as_text(*this, Quoting::printable); }

std::string detail::barely_quoted(const FieldPath& path) { return path_as_text(path, Quoting::minimal); }

void FieldPath::push_name(std::string_view name) { steps_.push_back({std::string(name)}); }

void FieldPath::push_item(std::size_t position) { steps_.push_back({std::to_string(position), true}); }

}  // namespace ecsnap
