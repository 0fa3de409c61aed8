#include "forge.hpp"

#include <algorithm>

#include "ecsnap/archive/detail/archive.hpp"

namespace ecsnap::crafted {
namespace {

using detail::Block;
using detail::bytes_of;
namespace section = detail::section;

void must_write(const Result<void>& result) {
  if (!result) throw std::runtime_error(result.error().message());
}

// Has `add` put each row in its block.
void put_section(detail::IBlockSink& sink, detail::BlockPlace place, std::size_t rows, std::string_view keys,
                 const std::function<void(Block&, std::uint32_t)>& add) {
  for (; place.first_row < rows; place.first_row += place.rows) {
    place.rows = static_cast<std::uint32_t>(std::min<std::size_t>(rows - place.first_row, detail::most_block_rows));
    Block block{place, {}};
    block.keys().own().append(bytes_of(keys));
    for (std::uint32_t row = 0; row < place.rows; ++row) add(block, place.first_row + row);
    must_write(sink.put(block));
  }
}

void add_row(Block& block, const Lanes& row) {
  block.shape().own().append(bytes_of(row.shape));
  block.fixed().own().append(bytes_of(row.fixed));
  block.side().own().append(bytes_of(row.side));
}

void put_world(detail::IBlockSink& sink, const Forge& forge, std::uint32_t world) {
  const std::uint32_t entities = forge.entities;
  detail::Catalog catalog{.world = world, .slot_count = entities, .live = entities, .pools = {}};
  for (const Forge::Pool& pool : forge.pools) catalog.pools.push_back(pool.info);
  must_write(sink.begin_world(catalog));
  put_section(sink, {world, section::slot_table}, entities, {}, [&](Block& block, std::uint32_t slot) {
    detail::put<std::uint32_t>(block.fixed().own(), 0);
    if (slot % 8 == 0) block.side().own().push_back(static_cast<std::byte>((1U << std::min(entities - slot, 8U)) - 1));
  });
  put_section(sink, {world, section::live}, entities, {},
              [](Block& block, std::uint32_t slot) { detail::put(block.owners().own(), slot); });
  put_section(sink, {world, section::shared}, forge.shared.size(), forge.shared.empty() ? "" : forge.shared[0].keys,
              [&](Block& block, std::uint32_t row) { add_row(block, forge.shared[row]); });
  for (std::uint32_t number = section::first_pool; const Forge::Pool& pool : forge.pools) {
    put_section(sink, {world, number++}, pool.info.rows, pool.row.keys, [&](Block& block, std::uint32_t row) {
      detail::put(block.owners().own(), row * pool.spacing);
      add_row(block, pool.row);
    });
  }
}

}  // namespace

std::string Forge::bytes() const {
  MemoryBackend out;
  detail::Budget budget(detail::no_limits);
  const auto sink = detail::make_archive_writer(out, {.level = 1, .threads = 1}, budget);
  Manifest counted = manifest;
  for (WorldInfo& world : counted.worlds) world.entities = entities;
  must_write(sink->begin(counted));
  const auto worlds = static_cast<std::uint32_t>(manifest.worlds.size());
  for (std::uint32_t world = 0; world < worlds; ++world) put_world(*sink, *this, world);
  for (std::uint32_t number = 0; const AttachmentInfo& attachment : manifest.attachments) {
    put_section(*sink, {worlds, number++}, static_cast<std::size_t>(detail::attachment_rows(attachment.size)), {},
                [&](Block& block, auto row) {
                  constexpr std::size_t whole = detail::attachment_row_bytes;
                  block.side().own().extend_zeroed(
                      static_cast<std::size_t>(std::min<std::uint64_t>(whole, attachment.size - row * whole)));
                });
  }
  must_write(sink->finish());
  return std::string(detail::text_of(out.bytes()));
}

Schema schema_of(std::vector<Schema::Node> nodes) { return Schema::make(std::move(nodes)).value(); }

Schema::Node holding(Kind kind, std::uint32_t item, std::uint32_t count) { return {kind, {{"", item}}, {}, count}; }

std::string one_row(std::string id, std::vector<Schema::Node> nodes, Lanes row) {
  return Forge{.pools = {{{.id = std::move(id), .schema = schema_of(std::move(nodes)), .rows = 1}, std::move(row)}}}
      .bytes();
}

std::string varints(std::initializer_list<std::uint64_t> numbers) {
  detail::Bytes out;
  for (const std::uint64_t number : numbers) detail::put_varint(out, number);
  return std::string(detail::text_of(out));
}

std::string u32(std::size_t number) {
  std::string out(4, '\0');
  detail::store(reinterpret_cast<std::byte*>(out.data()), static_cast<std::uint32_t>(number));
  return out;
}

std::string sized(std::string_view text) { return varints({text.size()}).append(text); }

std::string times(std::size_t count, std::string_view part) {
  std::string out(count == 0 ? "" : part);
  while (out.size() < count * part.size()) out.append(out, 0, count * part.size() - out.size());
  return out;
}

std::string joined(std::size_t count, const std::function<std::string(std::size_t)>& part) {
  std::string out;
  for (std::size_t i = 0; i < count; ++i) out += part(i);
  return out;
}

std::string numbered(std::size_t number) { return std::to_string(10'000'000 + number).substr(1); }

std::vector<Recipe> all_recipes() {
  std::vector<Recipe> all;
  for (const auto recipes : {value_recipes, table_recipes, foreign_recipes})
    std::ranges::move(recipes(), std::back_inserter(all));
  return all;
}

}  // namespace ecsnap::crafted
