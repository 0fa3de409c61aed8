#include "worlds/world_encoder.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "snapshots/block_cuts.hpp"

namespace ecsnap::detail {

Result<void> WorldEncoder::encode(IBlockSink& sink, Budget& budget) {
  ECSNAP_TRY(sink.begin_world(catalog_));
  CodecContext around{budget, &table_of(registries_->components),
                      ContextAccess::with_world(options_->context, world_->native())};
  SharedWriter shared(around, state_of(world_->annex()).shared.get(), catalog_.world, sink);
  around.shared_out = &shared;
  ValueWriter out(around);
  out.swap_memory(memory_);
  const ScopeExit keep_memory([&] { out.swap_memory(memory_); });
  marks_.clear();
  ECSNAP_TRY(send_entity_blocks(*entities_, catalog_, out.block, sink));
  for (Source& source : sources_) source.next = 0;
  std::span<const Stretch> stretches = stretches_;
  for (std::uint32_t i = 0; i < catalog_.pools.size(); ++i)
    ECSNAP_TRY(encode_pool(section::first_pool + i, stretches, sink, out, shared));
  return {};
}

void WorldEncoder::release() noexcept {
  views_.clear();
  sources_.clear();
  member_rows_.clear();
  for (Lane& lane : memory_.lanes) lane.clear();
}

void WorldEncoder::trim() noexcept {
  for (Lane& lane : memory_.lanes)
    if (lane.own().capacity() > 8 * block_bytes) lane = {};
}

// Takes the pool's own stretches from the front of `stretches`.
Result<void> WorldEncoder::encode_pool(std::uint32_t section_number, std::span<const Stretch>& stretches,
                                       IBlockSink& sink, ValueWriter& out, SharedWriter& shared) {
  const PoolInfo& pool = *catalog_.pool(section_number);
  const std::size_t most_rows = most_rows_in_block(pool.schema);
  if (++mark_ == 0) marks_.clear();
  out.version = pool.version;
  Stretch left{0, 0};
  for (std::uint32_t done = 0; done < pool.rows;) {
    out.begin({catalog_.world, section_number, done, 0});
    BlockPlace& place = out.block.place;
    // Room that is never written costs nothing, where growing step by step would copy and touch twice the pages.
    const std::size_t expected = std::min<std::size_t>(most_rows, pool.rows - done);
    out.block.owners().own().reserve(expected * 4);
    out.block.fixed().own().reserve(expected * pool.schema.layout().fixed_size);
    if (pool.schema.layout().variable) out.side.reserve(std::min(expected * 64, block_bytes + block_bytes / 8));
    while (done < pool.rows && place.rows < most_rows && !out.full()) {
      if (left.rows == 0) {
        left = stretches.front();
        stretches = stretches.subspan(1);
      }
      Source& source = sources_[left.source];
      std::size_t& next = source.next;
      RowSpan run = next < source.view.size ? source.view.rows(next) : RowSpan{};
      if (run.owners.empty())
        return fail(ErrorCode::invalid_argument, name_of(pool), " has fewer rows than its adapter said");
      run.owners = run.owners.first(std::min({run.owners.size(), most_rows - place.rows, left.rows}));
      if (source.owners != nullptr || !source.replaced.empty()) {
        const bool taken = takes(source, run.owners[0]);
        run.owners = {run.owners.begin(), std::ranges::find_if(run.owners, [&](std::uint32_t owner) {
                        return takes(source, owner) != taken;
                      })};
        next += taken ? 0 : run.owners.size();
        if (!taken) continue;
      }
      auto written = write_run(source, run, out);
      if (written && !pool.resource && !run.owners_checked)
        written = check_owners(run.owners.first(*written)).map([&] { return *written; });
      if (!written) return failure(written.error().within(name_of(pool)));
      if (!pool.resource) out.block.owners().lend_numbers(run.owners.first(*written));
      if (!run.owners_lasting) out.block.owners().own();
      place.rows += static_cast<std::uint32_t>(*written);
      done += static_cast<std::uint32_t>(*written);
      next += *written;
      left.rows -= *written;
    }
    ECSNAP_TRY(shared.flush());
    if (!sink.takes_pieces()) out.block.fixed().join();
    ECSNAP_TRY(sink.put(out.end()));
  }
  return {};
}

Result<std::size_t> WorldEncoder::write_run(const Source& source, const RowSpan& run, ValueWriter& out) {
  out.row = 0;
  auto written = guarded([&]() -> Result<std::size_t> {
    std::size_t rows = 0;
    if (source.live == nullptr || !source.live->stand_in) {
      rows = source.codec->write(out, run.values, run.owners.size(), true);
    } else {
      source.live->stand_in->save(run.values, options_->context, [&](void* stand_in) {
        return (rows = source.codec->write(out, stand_in, 1, false)) != 0;
      });
    }
    if (out.ok()) return rows;
    return failure(out.take_error());
  });
  if (written) return written;
  const std::uint32_t owner = run.owners[std::min(out.row, run.owners.size() - 1)];
  if (source.view.resource || !entity_at(owner)) return written;
  return failure(written.error().within("entity " + to_string(entity_at(owner))));
}

// A file with such rows would not load.
Result<void> WorldEncoder::check_owners(std::span<const std::uint32_t> owners) {
  if (marks_.empty()) {
    marks_.resize(entities_->slot_count());
    for (std::uint32_t index = 0; index < marks_.size(); ++index) marks_[index] = entities_->occupied(index) ? 1 : 0;
    mark_ = 2;
  }
  const std::span<std::uint8_t> marks = marks_;
  const std::uint8_t mark = mark_;
  for (const std::uint32_t owner : owners) {
    const std::uint8_t before = owner < marks.size() ? std::exchange(marks[owner], mark) : 0;
    if (before == 0 || before == mark) [[unlikely]]
      return fail(ErrorCode::invalid_argument, "entity ", owner,
                  before == 0 ? " has a row and is not alive" : " has two rows");
  }
  return {};
}

}  // namespace ecsnap::detail
