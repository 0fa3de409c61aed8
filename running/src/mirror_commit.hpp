// Stages the rows that a packet has changed, as a load would, and commits them as a merge with edits.
#pragma once

#include <map>

#include "mirror_edits.hpp"
#include "worlds/load.hpp"

namespace ecsnap::detail {

/// A pool of the server's, as this build has it. It lasts until the registry changes.
struct MirroredPool {
  /// Fails unless this build has the component, with the same schema.
  [[nodiscard]] static Result<MirroredPool> of(const PoolDeclaration& declared, const ComponentRegistry& components);
  [[nodiscard]] PoolRef live() const noexcept;
  [[nodiscard]] bool is_of_parents() const noexcept;

  const PoolDeclaration* declared;
  const Component* component;
  RowForm form;
};

/// It borrows all that it is given.
class MirrorCommit final : private IBlockSource {
 public:
  /// Gives the local entity for a reference of the server's, or null.
  using Translate = std::function<Entity(Entity)>;

  MirrorCommit(const Registries& registries, Budget& budget, Translate translate)
      : registries_(registries), budget_(budget), translate_(std::move(translate)) {}

  /// The rows that follow are for this local entity, or for a null one, the resources. `objects` are those that they
  /// may point to.
  [[nodiscard]] Result<void> begin_entity(Entity local, ByteSpan objects);
  /// Unless `refers`, the row's references become null.
  void put(const MirroredPool& pool, ByteSpan row, bool refers);
  void remove(const MirroredPool& pool);
  void destroy(Entity local) { destroyed_.push_back(local); }

  /// `next` has the ids of the entities that are new.
  [[nodiscard]] Result<void> commit(IWorldAdapter& world, const NextIds& next, const Context& context);

 private:
  struct Row {
    ByteSpan bytes;
    std::uint32_t owner;
    /// Its entity's objects are those after the first number, up to the second.
    std::pair<std::uint32_t, std::uint32_t> objects;
    bool refers = true;
  };
  struct Rows {
    const MirroredPool* pool = nullptr;
    std::vector<Row> all;
  };

  Result<void> send(IBlockSink& sink) override;
  Result<void> send_rows(std::span<const Row> rows, const Schema& schema, std::uint32_t number, IBlockSink& sink);

  const Registries& registries_;
  Budget& budget_;
  Translate translate_;
  Entity local_;
  Row place_{};  // That of the entity's rows.
  std::vector<Entity> targets_;
  std::vector<Row> objects_;
  std::map<PoolKey, Rows> pools_;
  std::vector<RemovedRow> removed_;
  std::vector<Entity> destroyed_;
  Catalog catalog_;
};

}  // namespace ecsnap::detail
