#include "diff_values.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "diff_hints.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "field_path.hpp"
#include "json_wrappers.hpp"

namespace ecsnap::cli {
namespace {

using detail::Json;
using detail::JsonStyle;
using Type = Json::Type;

/// The one way to write a number, so that 1e3 and 1000.0 are the same. No digit is lost, nor the sign of a zero.
std::string canonical(std::string_view number) {
  long exponent = 0;
  const std::size_t mark = std::min(number.find_first_of("eE"), number.size());
  if (mark + 1 < number.size())
    std::from_chars(number.data() + mark + (number[mark + 1] == '+' ? 2 : 1), number.data() + number.size(), exponent);
  const std::string_view sign = number.starts_with('-') ? "-" : "";
  std::string digits(number.substr(sign.size(), mark - sign.size()));
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    exponent -= static_cast<long>(digits.size() - point);
  }
  digits.erase(0, digits.find_first_not_of('0'));
  for (; digits.ends_with('0'); ++exponent) digits.pop_back();
  return detail::concat(sign, digits, "e", digits.empty() ? 0 : exponent);
}

// With no entity alive, every reference shows its generation.
Result<Json> json_of(const detail::KeptData& kept, const detail::Record& record, JsonStyle style) {
  static const World nothing_alive;
  return row_to_json(nothing_alive, kept, record, style);
}

// A record holds the numbers of its keys, so equal bytes use only keys that both tables have.
bool keys_agree(const detail::KeptData& a, const detail::KeptData& b) {
  const auto ends = std::ranges::mismatch(a.keys.keys(), b.keys.keys());
  return ends.in1 == a.keys.keys().end() || ends.in2 == b.keys.keys().end();
}

std::optional<std::string> hand_written_bytes(const Json& value) {
  const Json* digits = value.type == Type::object ? value.find("$hex") : nullptr;
  return digits == nullptr ? std::nullopt : detail::from_hex(digits->text);
}

}  // namespace

void compare_bytes(Difference place, std::string_view a, std::string_view b, std::size_t most, DiffPrinter& out) {
  if (a == b) return;
  const auto start = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  a.remove_prefix(start);
  b.remove_prefix(start);
  for (; !a.empty() && !b.empty() && a.back() == b.back(); b.remove_suffix(1)) a.remove_suffix(1);
  const auto digits = [most](std::string_view bytes) {
    return Json::string(detail::to_hex(bytes.substr(0, most)) + (bytes.size() > most ? "..." : ""));
  };
  place.offset = start;
  place.a = digits(a);
  place.b = digits(b);
  out.print(place);
}

RowComparer::RowComparer(Side a, Side b, DiffPrinter& out)
    : a_(a),
      b_(b),
      out_(out),
      same_schema_(a.kept != nullptr && b.kept != nullptr && same_type(a.kept->info.schema, b.kept->info.schema)),
      same_encoding_(same_schema_ && keys_agree(*a.kept, *b.kept)) {}

Result<void> RowComparer::compare(const Difference& place, const detail::Record* a, const detail::Record* b) {
  place_ = place;
  if (a == nullptr || b == nullptr) {
    ECSNAP_TRY_VALUE(only,
                     a != nullptr ? json_of(*a_.kept, *a, JsonStyle::plain) : json_of(*b_.kept, *b, JsonStyle::plain));
    report({}, a != nullptr ? &only : nullptr, b != nullptr ? &only : nullptr);
    return {};
  }
  Json exact_a;
  Json exact_b;
  if (same_schema_) {
    ECSNAP_TRY_VALUE(first, json_of(*a_.kept, *a, JsonStyle::exact));
    ECSNAP_TRY_VALUE(second, json_of(*b_.kept, *b, JsonStyle::exact));
    if (same_stored(first, second)) return {};
    exact_a = std::move(first);
    exact_b = std::move(second);
  }
  ECSNAP_TRY_VALUE(plain_a, json_of(*a_.kept, *a, JsonStyle::plain));
  ECSNAP_TRY_VALUE(plain_b, json_of(*b_.kept, *b, JsonStyle::plain));
  const std::uint64_t before = out_.count();
  values({}, &plain_a, &plain_b);
  // Where the schemas differ, that has been said.
  if (same_schema_ && out_.count() == before) note_storage(exact_a, exact_b);
  return {};
}

void RowComparer::note_storage(const Json& a, const Json& b) {
  if (storage_) {
    storage_->count = storage_->count.value_or(0) + 1;
    return;
  }
  Difference& first = storage_.emplace(place_);
  first.kind = "storage";
  first.count = 1;
  const Json* left = &a;
  const Json* right = &b;
  while (left->type == right->type && wrapped(*left) == nullptr && !left->items.empty() &&
         std::ranges::equal(left->items, right->items, {}, &Json::key, &Json::key)) {
    const auto ends = std::ranges::mismatch(left->items, right->items, same_stored);
    first.field = left->type == Type::object
                      ? path_to_member(first.field, detail::unescape_key(ends.in1->key))
                      : path_to_item(first.field, static_cast<std::size_t>(ends.in1 - left->items.begin()));
    left = &*ends.in1;
    right = &*ends.in2;
  }
  first.a = *left;
  first.b = *right;
}

void RowComparer::finish() {
  if (storage_) out_.print(*storage_);
}

void RowComparer::values(const std::string& path, const Json* a, const Json* b) {
  if (a == nullptr || b == nullptr) return report(path, a, b);
  const auto bytes_a = path.empty() ? hand_written_bytes(*a) : std::nullopt;
  const auto bytes_b = bytes_a ? hand_written_bytes(*b) : std::nullopt;
  if (bytes_a && bytes_b) {
    Difference place = place_;
    place.field = "$hex";
    compare_bytes(std::move(place), *bytes_a, *bytes_b, SIZE_MAX, out_);
    const Json* first = a->find("$entities");
    const Json* second = b->find("$entities");
    if (first != nullptr && second != nullptr ? !first->same(*second) : first != second)
      report("$entities", first, second);
  } else if (wrapped(*a) != nullptr || wrapped(*b) != nullptr) {
    // JSON with no schemas has a reference as a plain number.
    const bool both = wrapped(*a) != nullptr && wrapped(*b) != nullptr;
    if (both ? !a->same(*b) : !as_dumped(*a, a_.world).same(as_dumped(*b, b_.world))) report(path, a, b);
  } else if (a->type == b->type && a->type >= Type::array) {
    if (a->type == Type::object) return members(path, *a, *b);
    items(path, *a, *b);
  } else if (a->type != b->type) {
    if (!same_text(*a, *b)) report(path, a, b);
  } else if (a->text != b->text && (a->type != Type::number || canonical(a->text) != canonical(b->text))) {
    report(path, a, b);
  }
}

void RowComparer::members(const std::string& path, const Json& a, const Json& b) {
  const auto path_to = [&](const Json& member) { return path_to_member(path, detail::unescape_key(member.key)); };
  std::multimap<std::string_view, const Json*> unmatched;
  for (const Json& member : b.items) unmatched.emplace(member.key, &member);
  for (const Json& member : a.items) {
    const auto found = unmatched.lower_bound(member.key);
    const Json* other = found != unmatched.end() && found->first == member.key ? found->second : nullptr;
    if (other != nullptr) unmatched.erase(found);
    if (other == nullptr || !member.same(*other)) values(path_to(member), &member, other);
  }
  for (const auto& entry : unmatched) report(path_to(*entry.second), nullptr, entry.second);
}

void RowComparer::items(const std::string& path, const Json& a, const Json& b) {
  // Without the common start and end, one item more is one difference, and does not shift all that follow it.
  const auto start =
      static_cast<std::size_t>(std::ranges::mismatch(a.items, b.items, same_stored).in1 - a.items.begin());
  std::size_t end_a = a.items.size();
  std::size_t end_b = b.items.size();
  for (; end_a > start && end_b > start && same_stored(a.items[end_a - 1], b.items[end_b - 1]); --end_b) --end_a;
  for (std::size_t i = start; i < std::max(end_a, end_b); ++i)
    values(path_to_item(path, i), i < end_a ? &a.items[i] : nullptr, i < end_b ? &b.items[i] : nullptr);
}

void RowComparer::report(const std::string& path, const Json* a, const Json* b) {
  Difference found = place_;
  found.field = path;
  if (a != nullptr) found.a = as_dumped(*a, a_.world);
  if (b != nullptr) found.b = as_dumped(*b, b_.world);
  // References to two generations of one id.
  if (a != nullptr && b != nullptr && found.a && found.b && found.a->same(*found.b)) {
    found.a = *a;
    found.b = *b;
  }
  out_.print(found);
}

}  // namespace ecsnap::cli
