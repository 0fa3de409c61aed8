#include "diff_printer.hpp"

#include <iostream>

#include "ecsnap/core/detail/failure.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {
namespace {

using detail::concat;
using detail::Json;

std::string brief(const Json& value, Colour colour) {
  std::size_t longest = 400;
  std::string text = json_text(value);
  if (text.size() > longest) {
    while ((text[longest] & 0xC0) == 0x80) --longest;  // Not inside a character.
    text.replace(longest, std::string::npos, "...");
  }
  return paint(Stream::out, colour, text);
}

}  // namespace

void DiffPrinter::print(const Difference& difference) {
  if (as_json_) {
    std::cout << (count_ == 0 ? "{\"differences\": [\n  " : ",\n  ") << json_text(as_object(difference));
  } else {
    std::cout << as_line(difference) << '\n';
  }
  ++count_;
}

void DiffPrinter::compare(Difference place, std::optional<Json> a, std::optional<Json> b) {
  if (a && b ? a->same(*b) : !a && !b) return;
  place.a = std::move(a);
  place.b = std::move(b);
  print(place);
}

void DiffPrinter::finish() const {
  if (as_json_) std::cout << (count_ == 0 ? "{\"differences\": [" : "\n") << "], \"count\": " << count_ << "}\n";
}

std::string DiffPrinter::as_line(const Difference& difference) const {
  const auto& [kind, entity, component, name, field, offset, count, a, b] = difference;
  std::string line = a && b ? paint(Stream::out, Colour::yellow, "~")
                     : a    ? paint(Stream::out, Colour::red, "-")
                            : paint(Stream::out, Colour::green, "+");
  if (world) line += concat(" world ", detail::quote(*world));
  if (!entity || (kind != "entity" && kind != "component")) line += concat(" ", kind);
  if (entity) line += concat(" entity ", *entity);
  if (component) line += concat(" ", detail::printable(*component));
  if (name) line += concat(" ", detail::quote(*name));
  if (!field.empty()) line += concat(" ", field);
  if (offset) line += concat(" at ", *offset);
  line += ": ";
  if (a) line += brief(*a, Colour::red) + (b ? " -> " : "");
  if (b) line += brief(*b, Colour::green);
  if (count) line += concat(" (equal, but stored differently in ", counted(*count, "row", "rows"), ")");
  return line;
}

Json DiffPrinter::as_object(const Difference& difference) const {
  const auto& [kind, entity, component, name, field, offset, count, a, b] = difference;
  Json object = Json::object();
  object.add("kind", Json::string(kind));
  object.add("change", Json::string(a && b ? "changed" : a ? "removed" : "added"));
  if (world) object.add("world", Json::string(*world));
  if (entity) object.add("entity", Json::number(*entity));
  if (component) object.add("component", Json::string(*component));
  if (name) object.add("name", Json::string(*name));
  if (!field.empty()) object.add("field", Json::string(field));
  if (offset) object.add("offset", Json::number(*offset));
  if (count) object.add("count", Json::number(*count));
  if (a) object.add("a", *a);
  if (b) object.add("b", *b);
  return object;
}

}  // namespace ecsnap::cli
