#pragma once

#include <deque>
#include <functional>
#include <list>

#include "ecsnap/formatters/detail/shared_reader.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"
#include "ecsnap/migrations/detail/marks.hpp"
#include "layers.hpp"
#include "state.hpp"

namespace ecsnap::detail {

/// Builds new worlds from blocks, and checks all that the archive does not. It touches no live world.
class Stager final : public IBlockSink {
 public:
  struct Staged {
    World world;
    std::uint32_t number = 0;  ///< In the file.
    /// The typed rows that have had other migrations than their entities, and have yet to join the world.
    std::vector<Layer> layers;
  };

  /// With an empty registry, every pool is checked and kept by its schema, under the name that the file gives it.
  Stager(const ComponentRegistry& components, const Context& context, Budget& budget)
      : components_(table_of(components)), context_(context), budget_(budget) {}

  /// Readies it for another source, after a failure too. The first world is emptied and keeps its memory, as do its
  /// pools of registered types, so that a source like the last allocates nothing. From then on every source must be a
  /// capture, whose entities and owners are not checked again.
  void recycle() noexcept;

  Result<void> begin(const Manifest& file_manifest) override;
  Result<void> begin_world(const Catalog& catalog) override;
  [[nodiscard]] bool wants(std::uint32_t world, std::uint32_t section_number) const override;
  Result<void> put(Block& block) override;
  Result<void> finish() override;

  // What to build. Each that is unset means everything.
  std::function<Result<void>(const Manifest&)> on_manifest;
  std::function<bool(std::uint32_t world)> takes_world;
  std::function<Result<void>(const Catalog&)> on_catalog;
  std::function<bool(std::uint32_t world, const PoolInfo&)> takes_pool;
  std::function<bool(const AttachmentInfo&)> takes_attachment;
  UnknownPools unknown_classes = UnknownPools::keep;
  /// In a merge, the world whose kept pools the staged ones will join. They number their keys as it does.
  const World* joining = nullptr;
  /// In a merge, the store that shared objects are appended to, in place of a new one.
  std::shared_ptr<SharedStore> shared_store;

  Manifest manifest;
  std::deque<Staged> worlds;
  LoadResult result;
  bool stopped_at_class = false;  ///< It failed for a class that is not registered.

 private:
  struct Destination {
    const PoolInfo* info = nullptr;  ///< For rows that the file has set aside, that of the pool they belong to.
    const OwnPast* past = nullptr;   ///< Null unless they were set aside.
    Pool* pool = nullptr;
    std::shared_ptr<const IRowDecoder> decoder;
    const IRowCodec* overwriter = nullptr;  ///< Set where the pool may have old values.
    Pool* held = nullptr;                   ///< Made for the first row that points to an unknown class.
  };
  /// What lasts while one world's blocks come.
  struct Current {
    Current(const Catalog& its_catalog, Staged& staged, std::shared_ptr<SharedStore> store, const Surroundings& around);

    const Catalog& catalog;
    World& world;
    std::vector<Layer>& layers;
    SharedReader shared;
    ValueReader in;
    std::optional<EntityTable::Parts> parts;  // Until the entity sections end.
    std::list<Aside> asides;
  };

  // In stager_pools.cpp.
  Result<void> add_destination(Current& now, const PoolInfo& stored);
  Result<void> prepare(Current& now, Destination& destination);
  Result<PoolSet*> home_of(Current& now, const Destination& destination, const Component& component);
  Result<Pool*> add_kept_pool(Current& now, const Destination& destination, bool held);
  Result<void> put_rows(Current& now, Block& block);
  Result<void> decode_rows(Current& now, const Destination& destination, ByteSpan owners) const;
  Result<void> sort_out_rows(Current& now, Destination& destination, const Block& block, ByteSpan owners);
  Result<void> hold_row(Current& now, Destination& destination, ByteSpan owner, std::uint32_t place);
  void take_notes(ValueReader& in, const PoolInfo& info);

  Result<void> put_attachment(Block& block);
  Result<void> end_world();
  Result<void> in_current_world(Result<void> outcome) const;
  Result<void> put_entities(Current& now, Block& block);
  Result<void> settle_entities(Current& now) const;

  const ComponentTable& components_;
  Context context_;
  Budget& budget_;
  std::vector<std::vector<std::byte>*> attachments_;  // Null for one that is not taken.
  std::set<FieldName> skipped_;
  std::set<FieldName> rounded_;
  ValueReader::Notes classes_;
  bool recycled_ = false;
  std::size_t worlds_begun_ = 0;
  std::shared_ptr<SharedStore> unused_store_;
  std::vector<Destination> destinations_;
  Bytes alive_bits_;
  std::optional<Current> current_;  // Empty for a world that is not taken.
};

[[nodiscard]] tl::unexpected<Error> wrong_lanes();

}  // namespace ecsnap::detail
