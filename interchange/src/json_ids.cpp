#include "json_ids.hpp"

#include "json_fields.hpp"
#include "json_numbers.hpp"

namespace ecsnap::detail {

Json ids_to_json(std::span<const std::uint32_t> ids, std::span<const std::uint32_t> generations) {
  const auto generation = [&](std::size_t i) { return generations.empty() ? 0 : generations[ids[i]]; };
  Json lines = Json::array();
  bool line_open = false;
  for (std::size_t first = 0, last = 0; first < ids.size(); first = ++last) {
    while (last + 1 < ids.size() && ids[last + 1] == ids[last] + 1 && generation(last + 1) == generation(first)) ++last;
    std::string& line = line_open ? lines.items.back().text += ' ' : lines.add(Json::string("")).text;
    line += std::to_string(ids[first]);
    if (last != first) line += concat("-", ids[last]);
    if (generation(first) != 0) line += concat("v", generation(first));
    // The ids choose where lines end, so that one change does not move all the later breaks.
    line_open = line.size() < 400 && ids[last] * 0x9E37'79B1U >> 28 != 15;
  }
  return lines;
}

Result<std::vector<Entity>> ids_from_json(const Json* lines, Budget& budget) {
  ECSNAP_TRY_VALUE(items, items_in(lines, Json::Type::array));
  std::vector<Entity> ids;
  for (const Json& line : items) {
    std::string whole;
    if (line.type != Json::Type::string) {
      ECSNAP_TRY_VALUE(id, count_in(&line, Entity::null_index - 1));
      whole = std::to_string(id);
    }
    for (std::string_view rest = whole.empty() ? line.text : whole; !rest.empty();) {
      const std::string_view word = rest.substr(0, rest.find(' '));
      rest.remove_prefix(std::min(word.size() + 1, rest.size()));
      if (word.empty()) continue;
      const std::string_view run = word.substr(0, word.find('v'));
      const std::size_t dash = run.find('-');
      const auto first = parse_u32(run.substr(0, dash));
      const auto last = dash == std::string_view::npos ? first : parse_u32(run.substr(dash + 1));
      const auto generation = run.size() == word.size() ? 0 : parse_u32(word.substr(run.size() + 1));
      if (!first || !last || !generation || *last < *first || *last == Entity::null_index)
        return refuse(line, quote(word), " is not an id such as 7 or 7v2, or a run such as 7-12");
      const std::uint64_t count = std::uint64_t{*last} - *first + 1;
      ECSNAP_TRY(budget.charge(Cost::elements, count));
      ECSNAP_TRY(budget.charge(Cost::memory_bytes, count * 2 * sizeof(Entity)));
      for (std::uint32_t id = *first; id <= *last; ++id) ids.push_back({id, *generation});
    }
  }
  return ids;
}

}  // namespace ecsnap::detail
