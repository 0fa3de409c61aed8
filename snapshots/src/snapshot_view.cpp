#include "ecsnap/snapshots/snapshot_view.hpp"

#include <algorithm>

#include "snapshots/attachments.hpp"
#include "snapshots/checker.hpp"
#include "snapshots/hasher.hpp"
#include "snapshots/view_source.hpp"
#include "view_state.hpp"

namespace ecsnap {

using detail::fail;
using detail::ViewAccess;

Result<SnapshotView> SnapshotView::open(const LoadSource& source, const ViewOptions& options) noexcept {
  return ViewAccess::open(source, options, options.map ? detail::FileUse::map : detail::FileUse::read);
}

Result<SnapshotView> detail::ViewAccess::open(const LoadSource& source, const ViewOptions& options,
                                              FileUse use) noexcept {
  return detail::public_call(source.path(), [&]() -> Result<SnapshotView> {
    detail::Budget budget(options.limits);
    ECSNAP_TRY_VALUE(store, open_store(source, use, budget));
    return SnapshotView(std::make_shared<detail::ViewState>(std::move(store), source.path(), options));
  });
}

Result<SnapshotView> SnapshotView::open(std::shared_ptr<ISnapshotBackend> backend,
                                        const ViewOptions& options) noexcept {
  return detail::guarded([&]() -> Result<SnapshotView> {
    detail::Budget budget(options.limits);
    ECSNAP_TRY_VALUE(store, open_store(std::move(backend), budget));
    return SnapshotView(std::make_shared<detail::ViewState>(std::move(store), std::filesystem::path(), options));
  });
}

const Manifest& SnapshotView::manifest() const noexcept { return state_->store().manifest(); }
const SnapshotInfo* SnapshotView::file_info() const noexcept { return state_->store().info(); }
const Limits& SnapshotView::limits() const noexcept { return state_->limits(); }

WorldView SnapshotView::world(std::size_t position) const noexcept {
  return ViewAccess::world(state_, static_cast<std::uint32_t>(position));
}

std::optional<WorldView> SnapshotView::find_world(std::string_view name) const noexcept {
  const std::vector<WorldInfo>& worlds = manifest().worlds;
  const auto found = std::ranges::find(worlds, name, &WorldInfo::name);
  if (found == worlds.end()) return std::nullopt;
  return world(static_cast<std::size_t>(found - worlds.begin()));
}

Result<std::vector<std::byte>> SnapshotView::attachment(std::string_view name) const noexcept {
  return state_->call([&]() -> Result<std::vector<std::byte>> {
    const std::vector<AttachmentInfo>& all = manifest().attachments;
    const auto found = std::ranges::find(all, name, &AttachmentInfo::name);
    if (found == all.end()) return fail(ErrorCode::not_found, "it has no attachment ", detail::quote(name));
    ECSNAP_TRY(detail::Budget(limits()).charge(detail::Cost::memory_bytes, found->size));
    const auto world = static_cast<std::uint32_t>(world_count());
    const auto section = static_cast<std::uint32_t>(found - all.begin());
    std::vector<std::byte> bytes;
    bytes.reserve(static_cast<std::size_t>(found->size));
    detail::Block block;
    for (const std::size_t position : state_->blocks_of(world, section)) {
      const Result<detail::ByteSpan> part = state_->store().read(position, detail::Lanes::all, block).and_then([&] {
        return attachment_part(*found, block);
      });
      if (!part) return state_->failure_in(world, section, part.error());
      bytes.insert(bytes.end(), part->begin(), part->end());
    }
    return bytes;
  });
}

Result<void> SnapshotView::verify(ParentCycles cycles) const noexcept {
  return state_->call([&] {
    detail::Budget budget(limits());
    detail::ViewSource source(*this);
    return detail::check_by_schema(source, budget, nullptr, cycles);
  });
}

Result<std::uint64_t> SnapshotView::hash(const std::optional<std::string>& world) const noexcept {
  return state_->call([&] {
    detail::Budget budget(limits());
    detail::Hasher hasher(budget, world);
    return detail::ViewSource(*this).send(hasher).map([&] { return hasher.value(); });
  });
}

const WorldInfo& WorldView::info() const noexcept { return state_->store().manifest().worlds[world_]; }
std::span<const PoolInfo> WorldView::pools() const noexcept { return state_->catalog(world_).pools; }

StoredPool WorldView::pool(std::size_t position) const noexcept {
  return ViewAccess::pool(state_, world_, detail::section::first_pool + static_cast<std::uint32_t>(position));
}

std::optional<StoredPool> WorldView::find(const PoolKey& key) const noexcept {
  const PoolInfo* found = state_->catalog(world_).find(key);
  if (found == nullptr) return std::nullopt;
  return pool(static_cast<std::size_t>(found - pools().data()));
}

std::optional<StoredPool> WorldView::find_pool(std::string_view id, std::string_view instance) const noexcept {
  return find({id, instance, false});
}

std::optional<StoredPool> WorldView::find_resource(std::string_view id, std::string_view instance) const noexcept {
  return find({id, instance, true});
}

Result<std::shared_ptr<const EntityTable>> WorldView::entities() const noexcept {
  return state_->call([&] { return state_->entities(world_); });
}

Result<Entity> WorldView::entity_at(std::uint32_t slot) const noexcept {
  return state_->call([&]() -> Result<Entity> {
    const std::optional<std::size_t> position = state_->block_with_row(world_, detail::section::slot_table, slot);
    if (!position) return Entity{};
    ECSNAP_TRY_VALUE(held, state_->block(*position, detail::Lanes::all));
    const auto& [owners, keys, shape, generations, alive_bits] = held->block.lanes;
    const std::size_t row = slot - held->block.place.first_row;
    if ((alive_bits.view()[row / 8] >> (row % 8) & std::byte{1}) == std::byte{0}) return Entity{};
    return Entity{slot, detail::load<std::uint32_t>(&generations.view()[4 * row])};
  });
}

Result<std::vector<WorldView::Component>> WorldView::components_of(Entity entity) const noexcept {
  ECSNAP_TRY_VALUE(living, entity_at(entity.index));
  return detail::guarded([&]() -> Result<std::vector<Component>> {
    if (!living || (entity.generation != Entity::any_generation && entity != living))
      return failure(detail::no_such_entity(entity, living));
    std::vector<Component> found;
    for (std::size_t position = 0; position < pools().size(); ++position) {
      StoredPool stored = pool(position);
      ECSNAP_TRY_VALUE(row, stored.find(entity.index));
      if (row) found.push_back({std::move(stored), std::move(*row)});
    }
    return found;
  });
}

Result<IndexedPool> WorldView::shared_objects() const noexcept {
  return state_->call([&] { return read_section(*state_, world_, detail::section::shared); });
}

Result<RowView> WorldView::shared_object(Value::Shared pointer) const noexcept {
  return state_->call([&]() -> Result<RowView> {
    if (pointer.number == 0) return fail(ErrorCode::not_found, "the pointer is null");
    const std::optional<std::size_t> position =
        state_->block_with_row(world_, detail::section::shared, pointer.number - 1);
    if (!position) return fail(ErrorCode::not_found, "there is no shared object ", pointer.number);
    ECSNAP_TRY_VALUE(held, state_->block(*position, detail::Lanes::all));
    return RowView(ViewAccess::batch(held), pointer.number - 1 - held->block.place.first_row);
  });
}

Error detail::no_such_entity(Entity wanted, Entity living) {
  const bool any = wanted.generation == Entity::any_generation;
  return {ErrorCode::not_found, concat("there is no entity ", wanted.index, any ? "" : concat("v", wanted.generation),
                                       living ? concat("; that id is at generation ", living.generation) : "")};
}

}  // namespace ecsnap
