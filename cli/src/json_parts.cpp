#include "json_parts.hpp"

namespace ecsnap::cli {
namespace {

/// The length of the string at the front, with its quotes.
std::size_t string_length(std::string_view json) {
  std::size_t end = 1;
  while (json[end] != '"') end += json[end] == '\\' ? 2U : 1U;
  return end + 1;
}

}  // namespace

JsonObject& JsonObject::add(std::string_view name, std::string_view value) {
  if (!members_.empty()) members_ += ", ";
  members_.append(interchange::json_key(name)).append(": ").append(value);
  return *this;
}

JsonArray::JsonArray(std::initializer_list<std::string_view> items) {
  for (const std::string_view item : items) add(item);
}

JsonArray& JsonArray::add(std::string_view item) {
  if (!items_.empty()) items_ += ", ";
  items_ += item;
  return *this;
}

std::string indented(std::string_view json) {
  std::string text;
  std::size_t depth = 0;
  const auto new_line = [&] { text.append(1, '\n').append(2 * depth, ' '); };
  while (!json.empty()) {
    std::size_t taken = 1;
    if (json[0] == '"' || json.starts_with("{}") || json.starts_with("[]")) {
      taken = json[0] == '"' ? string_length(json) : 2;
      text += json.substr(0, taken);
    } else if (json[0] == '{' || json[0] == '[') {
      text += json[0];
      ++depth;
      new_line();
    } else if (json[0] == '}' || json[0] == ']') {
      --depth;
      new_line();
      text += json[0];
    } else if (json.starts_with(", ")) {
      taken = 2;
      text += ',';
      new_line();
    } else {
      text += json[0];
    }
    json.remove_prefix(taken);
  }
  return text;
}

std::string hex_of(std::span<const std::byte> bytes) {
  return interchange::to_hex({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace ecsnap::cli
