#include "ecsnap/core/messages.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "ecsnap/core/detail/message.hpp"

namespace ecsnap::errors {
namespace {

char lower(char letter) { return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter; }

// Swapping two neighbours counts as one edit, and case as none.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> before(b.size() + 1);
  std::vector<std::size_t> last(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (std::size_t i = 1; i <= a.size(); ++i) {
    before.swap(last);
    last.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (lower(a[i - 1]) == lower(b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], before[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string suggestion(std::string_view typed, std::span<const std::string_view> names) {
  constexpr std::size_t longest = 256;
  const std::string_view* best = nullptr;
  std::size_t nearest = std::min<std::size_t>(typed.size() / 3, 4) + 1;
  std::size_t cells = 0;  // A file can have any number of names, and this is only a courtesy.
  for (const std::string_view& name : names) {
    if (typed.size() > longest || name.size() > longest) continue;
    if (cells += (typed.size() + 8) * (name.size() + 8); cells > 10'000'000) break;
    // A part of a dotted id, such as "health", is nearly as good as a slip of one key.
    const bool part =
        typed.size() > 2 && std::search(name.begin(), name.end(), typed.begin(), typed.end(),
                                        [](char a, char b) { return lower(a) == lower(b); }) != name.end();
    const std::size_t distance =
        std::min(edit_distance(typed, name), part ? std::min<std::size_t>(typed.size() / 3, 2) : SIZE_MAX);
    if (distance >= nearest) continue;
    nearest = distance;
    best = &name;
  }
  return best == nullptr ? "" : detail::concat("; did you mean ", detail::quote(*best), "?");
}

// People also type only the telling part of a long id, such as "position".
std::string advice(std::string_view typed, std::span<const std::string_view> names) {
  if (std::string close = suggestion(typed, names); !close.empty() || names.empty()) return close;
  const auto holds = [&](std::string_view one) { return one.find(typed) != std::string_view::npos; };
  if (std::ranges::count_if(names, holds) == 1)
    return detail::concat("; did you mean ", detail::quote(*std::ranges::find_if(names, holds)), "?");
  return "; it has " + listed(names);
}

std::string listed(std::span<const std::string_view> names) {
  constexpr std::size_t most = 12;
  std::string text;
  for (const std::string_view name : names.first(std::min(most, names.size())))
    text += detail::concat(text.empty() ? "" : ", ", detail::quote(name));
  return names.size() > most ? detail::concat(text, " and ", names.size() - most, " more") : text;
}

}  // namespace ecsnap::errors
