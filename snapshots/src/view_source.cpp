#include "snapshots/view_source.hpp"

#include "view_state.hpp"

namespace ecsnap::detail {

Result<void> ViewSource::send(IBlockSink& sink) {
  const ViewState& state = ViewAccess::state(view_);
  const IBlockStore& store = state.store();
  const std::span<const BlockPlace> places = store.places();
  ECSNAP_TRY(sink.begin(store.manifest()));
  Block block;
  std::size_t position = 0;
  for (std::uint32_t world = 0; world <= store.catalogs().size(); ++world) {
    if (world < store.catalogs().size()) ECSNAP_TRY(sink.begin_world(state.catalog(world)));
    for (; position < places.size() && places[position].world == world; ++position) {
      const std::uint32_t part = places[position].section;
      if (!sink.wants(world, part)) continue;
      if (const Result<void> read = store.read(position, Lanes::all, block); !read)
        return state.failure_in(world, part, read.error());
      const Result<void> taken = sink.put(block);
      if (taken) continue;
      return world == store.catalogs().size() ? taken : failure(taken.error().within(state.catalog(world).name(part)));
    }
  }
  return sink.finish();
}

std::string ViewSource::file() const { return ViewAccess::state(view_).store().file(); }

CaptureNotes ViewSource::notes() const noexcept { return ViewAccess::state(view_).store().notes(); }

const Block& block_of(const BatchView& batch) noexcept { return ViewAccess::block(batch).block; }

}  // namespace ecsnap::detail
