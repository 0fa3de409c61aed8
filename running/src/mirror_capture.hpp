// Turns the blocks of a client's view into the rows of each entity.
#pragma once

#include <map>

#include "mirror_edits.hpp"
#include "worlds/world_source.hpp"

namespace ecsnap::detail {

/// It keeps its memory from call to call, and gives a pool the same number each time.
class ViewCapture {
 public:
  /// One entity, or the resources.
  struct Captured {
    std::string rows;
    std::uint32_t highest_pool = 0;
    std::vector<std::uint32_t> objects;  ///< The capture's numbers of those that it reaches, in order.
    std::map<std::uint32_t, std::uint32_t> own_numbers;
  };

  /// The subset of the options must be compact.
  [[nodiscard]] Result<void> capture(WorldSource& source, const ConstWorldRef& world, const SaveOptions& options,
                                     const ComponentRegistry& components);

  std::vector<Entity> members;  ///< In the order of their slots.
  /// That of the resources, and then that of each member. More may follow, which mean nothing.
  std::vector<Captured> captured;
  std::vector<PoolDeclaration> pools;  ///< By number, from 1.
  std::vector<RowForm> forms{1};       ///< By number, from 0.

 private:
  struct Object {
    std::string row;
    std::vector<std::size_t> pointers;  ///< Their offsets.
  };
  struct Found {
    std::uint32_t pool;
    const SnapshotData::Entry* entry;
    Cursor bytes;
  };

  std::optional<std::uint32_t> number_of(const PoolInfo& stored, const ComponentRegistry& components);
  Result<void> read_objects(const Block& block);
  Result<void> read_rows(const Block& block, const Schema& schema, std::uint32_t pool);
  static void renumber(std::byte* pointer, Captured& one);
  void add_objects(Captured& one);

  SnapshotData data_;
  std::vector<Schema> schemas_;  // Of `pools`.
  std::vector<Object> objects_;
  Budget uncounted_{no_limits};
  ValueReader in_{{uncounted_}};
  ValueWriter out_{{uncounted_}};
  Bytes row_;
};

}  // namespace ecsnap::detail
