#include "diff_printer.hpp"

#include <iostream>

#include "json_parts.hpp"
#include "terminal.hpp"

namespace ecsnap::cli {
namespace {

using interchange::JsonStyle;
using Subject = Difference::Subject;
using SomeBytes = std::span<const std::byte>;

constexpr std::size_t longest_in_line = 400;
constexpr std::size_t shown_attachment_bytes = 32;

/// A fact holds only bools, integers and strings, and lists and objects of those.
std::string fact_json(const Value& fact) {
  if (const auto text = fact.as<std::string>()) return json_string(*text);
  if (const Value::List* items = fact.list()) return json_array(*items, fact_json);
  if (fact.object() == nullptr) return fact.text();
  JsonObject object;
  for (const auto& [name, member] : *fact.object()) object.add(name, fact_json(member));
  return object.text();
}

/// A side that is no stored value, with no more than `most_bytes` of a record.
std::string plain_json(const Difference& difference, const Difference::Side& side, std::size_t most_bytes) {
  if (const auto* fact = std::get_if<Value>(&side)) return fact_json(*fact);
  const SomeBytes bytes = std::get<SomeBytes>(side);
  const std::size_t most = difference.subject == Subject::attachment ? shown_attachment_bytes : most_bytes;
  return concat("\"", hex_of(bytes.first(std::min(bytes.size(), most))), bytes.size() > most ? "...\"" : "\"");
}

/// The id that a reference is shown as, if it is one that has an id.
std::optional<std::uint32_t> bare_id(const Difference::Side& side, const interchange::JsonValueOptions& options) {
  const auto* value = std::get_if<ValueView>(&side);
  if (value == nullptr) return std::nullopt;
  if (const auto pointer = value->as<Value::Shared>()) return pointer->number;
  const auto entity = value->as<Entity>();
  return entity && options.alive && options.alive(*entity) ? std::optional(entity->index) : std::nullopt;
}

std::string_view change_of(const Difference& difference) {
  if (!difference.in_b()) return "removed";
  return difference.in_a() ? "changed" : "added";
}

std::string sign_of(const Difference& difference) {
  if (!difference.in_b()) return paint(Stream::out, Colour::red, "-");
  return difference.in_a() ? paint(Stream::out, Colour::yellow, "~") : paint(Stream::out, Colour::green, "+");
}

}  // namespace

DiffPrinter::DiffPrinter(const SnapshotView& a, const SnapshotView& b, bool as_json)
    : a_{a}, b_{b}, as_json_(as_json), printer_(a.limits()) {}

Result<void> DiffPrinter::print(const Difference& difference) {
  ECSNAP_TRY_VALUE(a, shown(difference, difference.a, a_));
  ECSNAP_TRY_VALUE(b, shown(difference, difference.b, b_));
  // References to two generations of one id would look the same.
  if (const auto id = bare_id(a.side, a.options); id && id == bare_id(b.side, b.options)) {
    a.options = {.style = JsonStyle::plain};
    b.options = a.options;
  }
  ECSNAP_TRY(as_json_ ? print_object(difference, a, b) : print_line(difference, a, b));
  ++count_;
  return {};
}

void DiffPrinter::finish(std::optional<Tick> tick) const {
  if (!as_json_) return;
  std::cout << (count_ == 0 ? "{\"differences\": [" : "\n") << "], \"count\": " << count_
            << (tick ? concat(", \"tick\": ", *tick) : "") << "}\n";
}

Result<DiffPrinter::Shown> DiffPrinter::shown(const Difference& difference, const Difference::Side& side, Save& save) {
  if (!std::holds_alternative<ValueView>(side)) return Shown{side, {}};
  if (difference.subject == Subject::storage) return Shown{side, {.style = JsonStyle::exact}};
  if (!save.entities || save.world != difference.world) {
    const WorldView world = difference.world ? *save.view.find_world(*difference.world) : save.view.world();
    ECSNAP_TRY_VALUE(entities, world.entities());
    save.world = difference.world;
    save.entities = std::move(entities);
  }
  return Shown{side, {.alive = [&table = *save.entities](Entity entity) { return table.alive(entity); }}};
}

Result<void> DiffPrinter::print_line(const Difference& difference, const Shown& a, const Shown& b) {
  const Subject subject = difference.subject;
  std::string line = sign_of(difference);
  if (difference.world) line += concat(" world ", quote(*difference.world));
  if (subject != Subject::entity && subject != Subject::component) line += concat(" ", to_string(subject));
  if (difference.entity) line += concat(" entity ", *difference.entity);
  if (difference.pool != nullptr) line += concat(" ", printable(difference.pool->key()));
  if (difference.name) line += concat(" ", quote(*difference.name));
  if (!difference.field.empty()) line += concat(" ", difference.field.text());
  if (difference.offset) line += concat(" at ", *difference.offset);
  line += ": ";
  if (difference.in_a()) {
    ECSNAP_TRY_VALUE(text, brief(difference, a));
    line += paint(Stream::out, Colour::red, text);
    if (difference.in_b()) line += " -> ";
  }
  if (difference.in_b()) {
    ECSNAP_TRY_VALUE(text, brief(difference, b));
    line += paint(Stream::out, Colour::green, text);
  }
  if (difference.count)
    line += concat(" (equal, but stored differently in ", counted(*difference.count, "row", "rows"), ")");
  std::cout << line << '\n';
  return {};
}

Result<std::string> DiffPrinter::brief(const Difference& difference, const Shown& value) {
  std::string text;
  if (const auto* stored = std::get_if<ValueView>(&value.side)) {
    interchange::JsonValueOptions options = value.options;
    options.longest = 2 * longest_in_line;
    ECSNAP_TRY(printer_.append(*stored, text, options));
  } else {
    text = plain_json(difference, value.side, longest_in_line);
  }
  if (text.size() <= longest_in_line) return text;
  std::size_t end = longest_in_line;
  while ((text[end] & 0xC0) == 0x80) --end;  // Not inside a character.
  return text.substr(0, end) + "...";
}

Result<void> DiffPrinter::print_object(const Difference& difference, const Shown& a, const Shown& b) {
  JsonObject place;
  place.add("kind", json_string(to_string(difference.subject))).add("change", json_string(change_of(difference)));
  if (difference.world) place.add("world", json_string(*difference.world));
  if (difference.entity) place.add("entity", json_number(*difference.entity));
  if (difference.pool != nullptr) place.add("component", json_string(difference.pool->key()));
  if (difference.name) place.add("name", json_string(*difference.name));
  if (!difference.field.empty()) place.add("field", json_string(difference.field.text()));
  if (difference.offset) place.add("offset", json_number(*difference.offset));
  if (difference.count) place.add("count", json_number(*difference.count));
  std::cout << (count_ == 0 ? "{\"differences\": [\n  {" : ",\n  {") << place.members();
  if (difference.in_a()) {
    std::cout << ", \"a\": ";
    ECSNAP_TRY(print_whole(difference, a));
  }
  if (difference.in_b()) {
    std::cout << ", \"b\": ";
    ECSNAP_TRY(print_whole(difference, b));
  }
  std::cout << '}';
  return {};
}

Result<void> DiffPrinter::print_whole(const Difference& difference, const Shown& value) {
  if (const auto* stored = std::get_if<ValueView>(&value.side)) {
    StreamBackend out(std::cout);
    ECSNAP_TRY(printer_.write(*stored, out, value.options));
  } else {
    std::cout << plain_json(difference, value.side, SIZE_MAX);
  }
  return {};
}

}  // namespace ecsnap::cli
