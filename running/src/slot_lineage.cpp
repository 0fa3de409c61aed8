#include "slot_lineage.hpp"

#include <algorithm>
#include <array>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/core/detail/parse.hpp"

namespace ecsnap::detail {
namespace {

constexpr int id_base = 16;

std::string id_text(std::uint64_t id) {
  std::array<char, 16> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), id, id_base).ptr};
}

// Takes the text up to the separator, and that too.
std::optional<std::uint64_t> take_number(std::string_view& text, char separator, int base) {
  const std::string_view word = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return parse_whole<std::uint64_t>(word, base);
}

}  // namespace

std::optional<Lineage> Lineage::parse(std::string_view text) {
  const auto own_number = take_number(text, ' ', 10);
  const auto own_line = take_number(text, ' ', id_base);
  const auto own_place = take_number(text, ' ', id_base);
  if (!own_number || !own_line || !own_place) return std::nullopt;
  Lineage lineage{*own_number, *own_line, *own_place};
  while (!text.empty()) {
    const auto other_line = take_number(text, ':', id_base);
    const auto last = take_number(text, ' ', 10);
    if (!other_line || !last) return std::nullopt;
    lineage.earlier[*other_line] = *last;
  }
  return lineage;
}

std::string Lineage::text() const {
  std::string all = concat(number, " ", id_text(line), " ", id_text(place));
  for (const auto& [other_line, last] : earlier) all += concat(" ", id_text(other_line), ":", last);
  return all;
}

bool Lineage::follows(const Lineage& other) const noexcept {
  if (other.line == line) return other.number <= number;
  const auto found = earlier.find(other.line);
  return found != earlier.end() && other.number <= found->second;
}

void Lineage::follow(const Lineage& other) {
  const auto add = [this](std::uint64_t other_line, std::uint64_t last) {
    if (other_line == line) return;
    std::uint64_t& known = earlier[other_line];
    known = std::max(known, last);
  };
  add(other.line, other.number);
  for (const auto& [other_line, last] : other.earlier) add(other_line, last);
}

}  // namespace ecsnap::detail
