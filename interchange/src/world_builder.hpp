#pragma once

#include <deque>
#include <map>

#include "draft.hpp"
#include "ecsnap/snapshots/detail/built_in_pools.hpp"
#include "json_kinds.hpp"
#include "row_parser.hpp"
#include "slot_builder.hpp"

namespace ecsnap::detail {

/// Builds one world from its JSON, an entity at a time.
class WorldBuilder {
 public:
  explicit WorldBuilder(Budget& budget) : budget_(budget), parser_(budget), slots_(budget) {}

  /// Takes the "schemas" of the world's object. Call it once, first.
  [[nodiscard]] Result<void> begin(const Json& world);
  [[nodiscard]] Result<void> add_entity(Json& entity);
  /// Takes the other members. A `foreign` file has no "ecsnap" member.
  [[nodiscard]] Result<std::unique_ptr<WorldDraft>> finish(Json& world, bool foreign);

  /// Whether `begin` saw any schemas.
  bool has_schemas = false;
  /// After `finish`: whether some pool was imported by its shape, whether anything had a hint, and what looks wrong.
  bool lacks_schemas = false;
  bool has_hints = false;
  std::vector<IdWarning> warnings;

 private:
  /// A pool's rows, in the order of the file.
  struct Rows {
    PoolDraft pool;
    bool by_shape = false;
    std::uint64_t line = 0;  ///< Where it first comes.
    UsualKinds kinds;
  };
  struct ParentLink {
    std::size_t row;
    std::uint32_t id;
    std::uint64_t line;
  };
  using Pools = std::map<std::string, Rows, std::less<>>;

  Result<void> add_schemas(const Json* schemas, bool resources);
  Result<Rows*> add_pool(const Json& named, PoolInfo info);
  Result<Rows*> add_pool_by_shape(const Json& value, PoolInfo info, bool literal);
  Result<Rows*> rows_for(const Json& value, bool resource, bool literal);
  Result<void> add_row(Json& value, std::uint32_t owner, bool resource, bool literal = false);
  Result<void> parse_row(const RowParser::Target& target, const Json& value, bool literal);
  void note_bare_ids(std::byte* side);
  Result<void> add_built_in(BuiltIn which, const Json& source, std::initializer_list<Json> fields, std::uint32_t owner);
  Result<void> add_parent(const Json& entity, const Json& parent, std::uint32_t id);
  Result<void> add_members(Json& entity, std::uint32_t id);
  Result<void> add_shared(Json& world);
  Result<void> add_shared_object(Json& object, const UsualKinds& kinds);
  Result<void> check_links(bool foreign);
  void find_near_misses();
  Result<void> check_parents() const;
  Result<void> put_in_order(PoolDraft& pool, const Json* order);
  Result<void> add_holes(PoolDraft& pool, const Json* holes);
  Result<void> take_pools(const Json& world);

  Budget& budget_;
  RowParser parser_;
  SlotBuilder slots_;
  std::unique_ptr<WorldDraft> world_ = std::make_unique<WorldDraft>();
  Pools components_;
  Pools resources_;
  std::deque<std::byte*> bare_ids_;  // The stored entities that were given by their id alone.
  std::deque<ParentLink> links_;
  std::vector<std::uint32_t> row_of_;  // By slot, while one pool is put in order; otherwise all absent.
};

}  // namespace ecsnap::detail
