#pragma once

#include <deque>
#include <functional>

#include "ecsnap/formatters/detail/shared_reader.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"
#include "state.hpp"

namespace ecsnap::detail {

/// Builds new worlds from blocks, and checks all that the archive does not. It touches no live world.
class Stager final : public IBlockSink {
 public:
  struct Staged {
    World world;
    std::uint32_t number = 0;  ///< In the file.
  };

  /// With an empty registry, every pool is checked and kept by its schema.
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
  std::function<bool(std::uint32_t world, const PoolInfo&)> takes_pool;
  std::function<bool(const AttachmentInfo&)> takes_attachment;
  /// In a merge, the world whose kept pools the staged ones will join. They number their keys as it does.
  const World* joining = nullptr;
  /// In a merge, the store that shared objects are appended to, in place of a new one.
  std::shared_ptr<SharedStore> shared_store;

  Manifest manifest;
  std::deque<Staged> worlds;
  LoadResult result;

 private:
  struct Destination {
    Pool* pool = nullptr;
    std::shared_ptr<const IRowDecoder> decoder;
    const IRowCodec* overwriter = nullptr;  ///< Set where the pool may have old values.
  };
  /// What lasts while one world's blocks come.
  struct Current {
    Current(const Catalog& its_catalog, World& its_world, std::shared_ptr<SharedStore> store, Surroundings around);

    const Catalog& catalog;
    World& world;
    SharedReader shared;
    ValueReader in;
    std::optional<EntityTable::Parts> parts;  // Until the entity sections end.
  };

  Result<Destination> prepare(Current& now, const PoolInfo& info);
  Result<void> put_rows(Current& now, Block& block);
  Result<void> put_attachment(Block& block);
  Result<void> end_world();
  Result<void> in_current_world(Result<void> outcome) const;
  void take_notes(ValueReader& in, const PoolInfo& info);
  Result<void> put_entities(Current& now, Block& block);
  Result<void> settle_entities(Current& now) const;

  const ComponentTable& components_;
  Context context_;
  Budget& budget_;
  std::vector<std::vector<std::byte>*> attachments_;  // Null for one that is not taken.
  std::set<FieldName> skipped_;
  std::set<FieldName> rounded_;
  bool recycled_ = false;
  std::size_t worlds_begun_ = 0;
  std::shared_ptr<SharedStore> unused_store_;
  std::vector<Destination> destinations_;
  Bytes alive_bits_;
  std::optional<Current> current_;  // Empty for a world that is not taken.
};

}  // namespace ecsnap::detail
