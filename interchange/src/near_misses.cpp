#include "near_misses.hpp"

#include <algorithm>

#include "json_fields.hpp"

namespace ecsnap::detail {
namespace {

// Each is compared with every other pool, and a file can have very many.
constexpr std::size_t most_suspects = 64;
// Shorter ids are all near to each other.
constexpr std::size_t shortest_id = 4;

/// What is left of two ids without their common start and end, in any letter case.
struct Slip {
  Slip(std::string_view first, std::string_view second) : a(first), b(second) {
    while (!a.empty() && same_letters(a.substr(0, 1), b.substr(0, 1))) {
      a.remove_prefix(1);
      b.remove_prefix(1);
    }
    while (!a.empty() && !b.empty() && same_letters(a.substr(a.size() - 1), b.substr(b.size() - 1))) {
      a.remove_suffix(1);
      b.remove_suffix(1);
      at_end = false;
    }
  }

  [[nodiscard]] std::size_t size() const { return std::max(a.size(), b.size()); }
  [[nodiscard]] bool is_one_key() const {
    return size() <= 1 || (a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0]);
  }
  /// As in "Slot1" and "Slot2", or "ScaleX" and "ScaleY".
  [[nodiscard]] bool makes_a_series() const {
    const auto digits = [](std::string_view part) { return part.find_first_not_of("0123456789") == part.npos; };
    return size() != 0 && ((digits(a) && digits(b)) || (at_end && a.size() == b.size() && size() == 1));
  }

  std::string_view a;
  std::string_view b;
  bool at_end = true;
};

// Such as "health" or "game.health" of "game.health.v1".
bool is_dotted_part(std::string_view part, std::string_view id) {
  const auto version = id.rfind(".v");
  const std::string_view stem = id.substr(0, version);
  const auto ends = [&](std::string_view whole) {
    if (part.size() > whole.size()) return false;
    const std::size_t start = whole.size() - part.size();
    return (start == 0 || whole[start - 1] == '.') && same_letters(whole.substr(start), part);
  };
  return ends(id) || ends(stem);
}

}  // namespace

std::string_view nearly_known(std::string_view id, std::span<const std::string_view> known) {
  if (id.size() < shortest_id || std::ranges::find(known, id) != known.end()) return {};
  std::string_view second_best;
  for (const std::string_view one : known) {
    const Slip slip(id, one);
    if (slip.is_one_key()) return one;
    if ((slip.size() <= 2 && id.size() >= 10) || is_dotted_part(id, one)) second_best = one;
  }
  return second_best;
}

std::vector<IdWarning> near_misses(std::vector<IdUse> pools) {
  // The least trusted come first: of two that have as many rows, the later one.
  std::ranges::stable_sort(pools, [](const IdUse& a, const IdUse& b) {
    return std::tie(a.has_schema, a.rows, b.line) < std::tie(b.has_schema, b.rows, a.line);
  });
  std::vector<std::string_view> with_schemas;
  for (const IdUse& pool : pools)
    if (pool.has_schema) with_schemas.push_back(pool.id);
  const auto without_schemas = std::span(pools).first(pools.size() - with_schemas.size());

  std::vector<IdWarning> warnings;
  for (std::size_t i = 0; i < std::min(without_schemas.size(), most_suspects); ++i) {
    const IdUse& suspect = without_schemas[i];
    std::string_view meant = nearly_known(suspect.id, with_schemas);
    for (const IdUse& other : without_schemas.subspan(i + 1)) {
      if (!meant.empty() || suspect.id.size() < shortest_id) break;
      const Slip slip(suspect.id, other.id);
      if (other.id != suspect.id && slip.is_one_key() && !slip.makes_a_series()) meant = other.id;
    }
    if (meant.empty()) continue;
    std::string text = concat("line ", suspect.line, ": ", quote(suspect.id),
                              " has no schema, and is taken for a new type; did you mean ", quote(meant), "?");
    warnings.push_back({std::string(suspect.id), std::move(text)});
  }
  return warnings;
}

}  // namespace ecsnap::detail
