#include <algorithm>

#include "ecsnap/archive/detail/damaged_file.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/saves/salvage.hpp"

namespace ecsnap {
namespace {

using detail::concat;

template <class Item, class Text>
std::string first_few(const std::vector<Item>& items, Text text) {
  constexpr std::size_t most = 8;
  std::string out;
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i) out += concat(i == 0 ? "" : ", ", text(items[i]));
  return items.size() > most ? concat(out, " and ", items.size() - most, " more") : out;
}

std::string rows_text(const std::vector<SalvageResult::Rows>& all) {
  return first_few(all, [](SalvageResult::Rows rows) {
    return rows.count == 1 ? concat(rows.first) : concat(rows.first, " to ", rows.first + (rows.count - 1));
  });
}

std::string dangling_text(const std::vector<SalvageResult::Dangling>& all) {
  return "references now dangle: " + first_few(all, [](SalvageResult::Dangling one) {
           return concat(one.owner ? concat("from entity ", to_string(one.owner), " ") : "", "to ",
                         one.target ? "entity " + to_string(one.target) : "a shared object");
         });
}

std::string mended_text(std::uint64_t count) {
  return concat("mended ", count, count == 1 ? " bool" : " bools", " that held neither 0 nor 1, and ",
                count == 1 ? "is" : "are", " now true");
}

std::string trailing_text(const SalvageResult& result) {
  const std::string left_out =
      concat("left out ", result.trailing_bytes, result.trailing_bytes == 1 ? " byte" : " bytes",
             " after the end of the snapshot");
  if (result.trailing_snapshots.empty()) return left_out + "\n";
  return concat("WARNING: ", left_out, ", with ", detail::describe_snapshots_at(result.trailing_snapshots), "\n");
}

void describe_losses(const SalvageResult::WorldContents& world, std::string_view prefix, std::string& out) {
  const auto line = [&](const auto&... parts) { out += concat(prefix, parts..., "\n"); };
  if (world.lost) line("lost the whole world, since its catalog of pools is gone");
  if (!world.lost_slots.empty())
    line("lost ", world.entities_lost, " entities, with slots ", rows_text(world.lost_slots));
  if (world.order_lost) line("lost the order of some entities");
  if (world.free_slots_retired != 0) line("retired ", world.free_slots_retired, " slots that were free");
  if (!world.lost_shared_objects.empty()) line("lost shared objects ", rows_text(world.lost_shared_objects));
  if (!world.dangling_in_shared_objects.empty())
    line("shared objects: ", dangling_text(world.dangling_in_shared_objects));
  if (world.bools_mended_in_shared_objects != 0)
    line("shared objects: ", mended_text(world.bools_mended_in_shared_objects));
  for (const SalvageResult::Pool& pool : world.pools) {
    const std::string key = detail::quote(pool.key);
    std::uint64_t lost = 0;
    for (const SalvageResult::Rows rows : pool.lost) lost += rows.count;
    if (lost != 0 && pool.resource) line(key, ": lost the resource");
    if (lost != 0 && !pool.resource) {
      line(key, ": lost ", lost, " of ", lost + pool.kept, " rows (", lost == 1 ? "row " : "rows ",
           rows_text(pool.lost), ")", pool.holes_lost ? ", and its holes" : "");
    }
    if (!pool.dangling.empty()) line(key, ": ", dangling_text(pool.dangling));
    if (pool.bools_mended != 0) line(key, ": ", mended_text(pool.bools_mended));
  }
}

}  // namespace

bool SalvageResult::complete() const noexcept {
  return !migrations_lost && !mixed && components_lost == 0 && lost_attachments.empty() && trailing_bytes == 0 &&
         std::ranges::all_of(worlds, [](const WorldContents& world) {
           return !world.lost && world.lost_slots.empty() && !world.order_lost && world.free_slots_retired == 0 &&
                  world.lost_shared_objects.empty();
         });
}

std::string SalvageResult::message() const {
  std::string out;
  if (migrations_lost) {
    out +=
        "WARNING: the record of migrations is lost, so a load will run every migration again\n"
        "lost the metadata, the list of plugins, and the names of worlds and attachments\n";
  }
  if (repaired) out += "repaired the damage with the file's parity\n";
  if (mixed) out += "WARNING: its chunks are not all of one save, so some values may be those of another\n";
  if (trailing_bytes != 0) out += trailing_text(*this);
  for (const WorldContents& world : worlds)
    describe_losses(world, worlds.size() == 1 ? "" : concat("world ", detail::quote(world.name), ": "), out);
  for (const std::string& name : lost_attachments) out += concat("lost attachment ", detail::quote(name), "\n");
  return concat(out, "kept ", components_kept, " of ", components_kept + components_lost, " components",
                complete() ? "; nothing was lost" : "");
}

}  // namespace ecsnap
