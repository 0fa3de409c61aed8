#include "world_encoder.hpp"

#include <algorithm>

#include "costs.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/kept_rows.hpp"

namespace ecsnap::detail {
namespace {

// Half of what the format allows, which keeps a block's columns in the cache while they are filtered.
constexpr std::uint32_t rows_per_block = most_block_rows / 2;

}  // namespace

Result<void> WorldEncoder::survey(Manifest& manifest, std::vector<std::string>& dropped, Budget& budget) {
  ECSNAP_TRY_VALUE(table, world_.entities());
  entities_ = table;
  std::vector<PoolView> views;
  ECSNAP_TRY(world_.pools(state_.components, views));
  for (PoolView& view : views) ECSNAP_TRY(add_pool(std::move(view), dropped));
  std::ranges::sort(sources_, {}, [](const Source& source) { return pool_order(source.info); });

  catalog_ = {.world = static_cast<std::uint32_t>(manifest.worlds.size()),
              .slots = entities_->slots(),
              .live = static_cast<std::uint32_t>(entities_->live().size()),
              .free = static_cast<std::uint32_t>(entities_->free().size()),
              .unused = entities_->unused(),
              .pools = {}};
  ECSNAP_TRY(budget.charge(Cost::memory_bytes, entity_table_cost(catalog_)));
  for (Source& source : sources_) {
    if (!catalog_.pools.empty() && pool_order(catalog_.pools.back()) == pool_order(source.info)) {
      return fail(ErrorCode::conflict, name_of(source.info),
                  " is in the world twice: as a type, and as data that was kept before that type was registered");
    }
    const PoolInfo& pool = catalog_.pools.emplace_back(std::move(source.info));
    const auto paid = budget.charge(Cost::memory_bytes, pool_cost(catalog_, pool, source.codec->value_cost()));
    if (!paid) return failure(paid.error().within(name_of(pool)));
  }
  describe_history(manifest.worlds.emplace_back(WorldInfo{.name = {}, .entities = catalog_.live}));
  return {};
}

Result<void> WorldEncoder::add_pool(PoolView view, std::vector<std::string>& dropped) {
  if (view.size == 0 && view.holes.empty()) return {};
  const Component* component = view.type ? table_of(state_.components).find(*view.type) : nullptr;
  Source source;
  if (view.kept != nullptr) {
    source.info = view.kept->info;
    source.codec = make_kept_codec(*view.kept);
  } else if (component != nullptr && component->codec) {
    source.info = {.id = component->id.value_or(""),
                   .instance = std::string(view.instance),
                   .resource = view.resource,
                   .owner = component->owner,
                   .version = component->formatter->version(),
                   .schema = component->codec->schema()};
    source.codec = component->codec;
  } else {
    if (view.size == 0 || (component != nullptr && component->transient)) return {};
    std::string name = view.type ? view.type->name() : std::string(view.name);
    dropped.push_back(view.instance.empty() ? std::move(name) : concat(name, "#", view.instance));
    return {};
  }
  source.info.rows = static_cast<std::uint32_t>(view.size);
  source.info.holes.assign(view.holes.begin(), view.holes.end());
  source.view = std::move(view);
  sources_.push_back(std::move(source));
  return {};
}

void WorldEncoder::describe_history(WorldInfo& info) const {
  const World* annex = world_.annex();
  const bool loaded = annex != nullptr && state_of(*annex).provenance.loaded;
  info.migrations = loaded ? state_of(*annex).provenance.migrations : state_.migrations.list();
  std::ranges::sort(info.migrations, {},
                    [](const MigrationInfo& one) { return std::tie(one.order, one.id, one.owner); });
}

Result<void> WorldEncoder::encode(IBlockSink& sink, Budget& budget) {
  ECSNAP_TRY(sink.begin_world(catalog_));
  ValueWriter out({budget, &table_of(state_.components), options_.context});
  ECSNAP_TRY(encode_entities(sink, out));
  for (std::uint32_t i = 0; i < sources_.size(); ++i) ECSNAP_TRY(encode_pool(section::first_pool + i, sink, out));
  return {};
}

Result<void> WorldEncoder::encode_entities(IBlockSink& sink, ValueWriter& out) const {
  Block& block = out.block;
  for (const std::uint32_t part : {section::slots, section::live, section::free}) {
    const std::uint32_t total = catalog_.rows(part);
    for (std::uint32_t first = 0; first < total;) {
      const std::uint32_t rows = std::min(total - first, most_block_rows);
      out.begin({catalog_.world, part, first, rows});
      if (part == section::slots) {
        block.fixed().lend_numbers(entities_->generations().subspan(first, rows));
        out.side.append(std::as_bytes(entities_->alive_bits().subspan(first / 8, (rows + 7) / 8)));
      } else if (part == section::live) {
        block.owners().lend_numbers(entities_->live().subspan(first, rows));
      } else {
        for (std::uint32_t i = 0; i < rows; ++i) put(block.owners().own(), entities_->free()[total - 1 - first - i]);
      }
      ECSNAP_TRY(sink.put(block));
      first += rows;
    }
  }
  return {};
}

Result<void> WorldEncoder::encode_pool(std::uint32_t section_number, IBlockSink& sink, ValueWriter& out) const {
  const Source& source = sources_[section_number - section::first_pool];
  const PoolInfo& pool = *catalog_.pool(section_number);
  const std::size_t fixed_size = std::max<std::size_t>(pool.schema.layout().fixed_size, 1);
  const std::size_t most_rows = std::clamp<std::size_t>(block_bytes / fixed_size, 1, rows_per_block);
  out.version = pool.version;
  for (std::uint32_t next = 0; next < pool.rows;) {
    out.begin({catalog_.world, section_number, next, 0});
    BlockPlace& place = out.block.place;
    while (next < pool.rows && place.rows < most_rows && !out.full()) {
      const RowSpan span = source.view.rows(next);
      const std::size_t offered = std::min({span.owners.size(), most_rows - place.rows, std::size_t{pool.rows - next}});
      if (offered == 0)
        return fail(ErrorCode::invalid_argument, name_of(pool), " has fewer rows than its adapter said");
      out.row = 0;
      const auto written = guarded([&]() -> Result<std::size_t> {
        const std::size_t rows = source.codec->write(out, span.values, offered, true);
        if (out.ok()) return rows;
        return failure(out.take_error());
      });
      if (!written) {
        const Error& error = written.error();
        if (pool.resource) return failure(error.within(name_of(pool)));
        const Entity entity = entities_->at(span.owners[std::min(out.row, offered - 1)]);
        return failure(error.within(concat(name_of(pool), ": entity ", to_string(entity))));
      }
      if (!pool.resource) out.block.owners().lend_numbers(span.owners.first(*written));
      if (!span.owners_last) out.block.owners().own();
      place.rows += static_cast<std::uint32_t>(*written);
      next += static_cast<std::uint32_t>(*written);
    }
    ECSNAP_TRY(sink.put(out.end()));
  }
  return {};
}

}  // namespace ecsnap::detail
