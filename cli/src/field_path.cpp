#include "field_path.hpp"

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/interchange/detail/json.hpp"

namespace ecsnap::cli {
namespace {

using detail::concat;
using detail::Json;

/// Takes a step in brackets from the front.
std::optional<std::string> take_bracketed(std::string_view& rest) {
  const bool quoted = rest.starts_with("[\"");
  std::size_t end = quoted ? 2 : rest.find(']');
  if (quoted) {
    while (end < rest.size() && rest[end] != '"') end += rest[end] == '\\' ? 2U : 1U;
    ++end;
  }
  if (end >= rest.size() || rest[end] != ']' || end == 1) return {};
  const std::string_view inside = rest.substr(1, end - 1);
  rest.remove_prefix(end + 1);
  if (!quoted) return std::string(inside);
  const Result<Json> key = detail::parse_json(inside, {});
  if (!key) return {};
  return detail::unescape_key(key->text);
}

/// The same for a bare one, with the dot before it.
std::optional<std::string> take_bare(std::string_view& rest, bool first) {
  if (!first && rest[0] != '.') return {};
  rest.remove_prefix(rest[0] == '.' ? 1 : 0);
  const std::string_view name = rest.substr(0, rest.find_first_of(".["));
  rest.remove_prefix(name.size());
  if (name.empty()) return {};
  return std::string(name);
}

}  // namespace

Result<std::vector<std::string>> parse_path(std::string_view path) {
  std::vector<std::string> steps;
  for (std::string_view rest = path == "." ? std::string_view() : path; !rest.empty();) {
    std::optional<std::string> step = rest[0] == '[' ? take_bracketed(rest) : take_bare(rest, steps.empty());
    if (!step) {
      return detail::fail(ErrorCode::invalid_argument, detail::quote(path),
                          " is not a field, which is a path such as items[2].count or flags[\"a.b\"]");
    }
    steps.push_back(std::move(*step));
  }
  return steps;
}

std::string path_to_member(std::string_view path, std::string_view name) {
  const bool bare =
      !name.empty() && name.find_first_of(".[] \"") == std::string_view::npos && detail::printable(name) == name;
  if (bare) return concat(path, path.empty() ? "" : ".", name);
  return concat(path, "[", json_text(Json::string(detail::escape_key(name))), "]");
}

std::string path_to_item(std::string_view path, std::size_t position) { return concat(path, "[", position, "]"); }

}  // namespace ecsnap::cli
