#pragma once

#include <deque>
#include <map>

#include "ecsnap/interchange/detail/formats.hpp"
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
  [[nodiscard]] Result<Document::Part> finish(Json& world, bool foreign);

  /// Whether `begin` saw any schemas.
  bool has_schemas = false;
  /// After `finish`: whether some pool was imported by its shape, whether anything had a hint, and what looks wrong.
  bool lacks_schemas = false;
  bool has_hints = false;
  std::vector<Document::Warning> warnings;

 private:
  /// A pool's rows, in the order of the file.
  struct Rows {
    Pool* pool = nullptr;
    bool by_shape = false;
    std::uint64_t line = 0;  ///< Where it first comes.
    UsualKinds kinds;
    std::vector<std::uint32_t> owners;
    std::deque<Record> records;
  };
  /// An entity that was given by its id alone.
  struct BareId {
    Record* record;
    std::size_t offset;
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
  Result<void> parse_into(Record& record, KeptData& kept, const Json& value, bool literal);
  Result<void> add_members(Json& entity, std::uint32_t id);
  Result<void> add_shared(Json& world);
  Result<void> check_links(bool foreign);
  void find_near_misses();
  Result<void> fill_pool(Rows& rows, const Json* order, const Json* holes);

  Budget& budget_;
  RowParser parser_;
  SlotBuilder slots_;
  World world_;
  Pools components_;
  Pools resources_;
  std::deque<BareId> bare_ids_;
  std::deque<ParentLink> links_;
  std::vector<std::uint32_t> row_of_;  // By slot, while one pool is put in order; otherwise all absent.
};

}  // namespace ecsnap::detail
