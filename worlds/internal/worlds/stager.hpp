#pragma once

#include <deque>
#include <list>

#include "ecsnap/core/detail/block_source.hpp"
#include "ecsnap/formatters/detail/shared_reader.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"
#include "ecsnap/migrations/detail/marks.hpp"
#include "snapshots/entity_reader.hpp"
#include "worlds/layers.hpp"
#include "worlds/registries.hpp"

namespace ecsnap::detail {

/// A world that has been built from blocks, and has yet to be committed.
struct StagedWorld {
  World world;
  std::uint32_t number = 0;  ///< In the file.
  /// The typed rows that have had other migrations than their entities, and have yet to join the world.
  std::vector<Layer> layers;
};

/// All that a stager has made of a source.
struct Staging {
  Manifest manifest;
  std::deque<StagedWorld> worlds;
  LoadResult result;
  bool stopped_at_class = false;  ///< It failed for a class that is not registered.
};

/// Chooses what a stager builds; by default, everything. It has no say in what is checked.
class StagePolicy {
 public:
  virtual ~StagePolicy() = default;

  /// Each of these two is shown its table before anything is built from it, and may refuse it.
  virtual Result<void> check(const Manifest& /*manifest*/) { return {}; }
  virtual Result<void> check(const Catalog& /*catalog*/) { return {}; }
  virtual bool takes_world(std::uint32_t /*world*/) { return true; }
  virtual bool takes_pool(std::uint32_t /*world*/, const PoolInfo& /*pool*/) { return true; }
  virtual bool takes_attachments() { return true; }

  UnknownPools unknown_classes = UnknownPools::keep;
  /// In a merge, the world whose kept pools the staged ones will join. They number their keys as it does.
  const World* joining = nullptr;
  /// In a merge, the store that shared objects are appended to, in place of a new one.
  std::shared_ptr<SharedStore> shared_store;
  /// References have become null, so items of a set or a map may have one key. The first stays, with a warning.
  bool drops_equal_items = false;
};

/// Builds new worlds from blocks, and checks all that the archive does not. It touches no live world.
class Stager final : private IBlockSink {
 public:
  /// With an empty registry, every pool is checked and kept by its schema, under the name that the file gives it.
  Stager(const ComponentRegistry& components, const Context& context, Budget& budget)
      : components_(table_of(components)), context_(context), budget_(budget) {}

  [[nodiscard]] const Context& context() const noexcept { return context_; }
  void set_context(const Context& context) noexcept { context_ = context; }

  /// Reads the source into `staging()`. Entities and owners are checked unless the source is trusted.
  [[nodiscard]] Result<void> stage(IBlockSource& source, StagePolicy& policy);
  [[nodiscard]] Staging& staging() noexcept { return staging_; }

  /// Readies it for another source, after a failure too. The first world is emptied and keeps its memory, as do its
  /// pools of registered types, so that a trusted source like the last allocates nothing.
  void recycle() noexcept;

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
    Current(const Catalog& its_catalog, StagedWorld& staged, std::shared_ptr<SharedStore> store,
            const CodecContext& around);

    const Catalog& catalog;
    World& world;
    std::vector<Layer>& layers;
    SharedReader shared;
    ValueReader in;
    std::list<Aside> asides;
  };

  Result<void> begin(const Manifest& manifest) override;
  Result<void> begin_world(const Catalog& catalog) override;
  [[nodiscard]] bool wants(std::uint32_t world, std::uint32_t section_number) const override;
  Result<void> put(Block& block) override;
  Result<void> finish() override;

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

  const ComponentTable& components_;
  Context context_;
  Budget& budget_;
  Staging staging_;
  // Set by each `stage`.
  StagePolicy* policy_ = nullptr;
  bool trusted_ = false;
  bool reuses_pools_ = false;  // They may still have the look-up tables of the source before.

  std::vector<std::vector<std::byte>*> attachments_;  // Null for one that is not taken.
  std::set<FieldName> skipped_;
  std::set<FieldName> rounded_;
  ValueReader::Notes classes_;
  std::uint64_t items_dropped_ = 0;
  std::size_t worlds_begun_ = 0;
  std::shared_ptr<SharedStore> unused_store_;
  std::vector<Destination> destinations_;
  EntityReader entity_reader_;
  std::optional<Current> current_;  // Empty for a world that is not taken.
};

}  // namespace ecsnap::detail
