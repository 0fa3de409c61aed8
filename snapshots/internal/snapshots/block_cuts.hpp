// Where a writer cuts a world into blocks. Every writer cuts alike, so that one state always gives one file.
#pragma once

#include "ecsnap/core/detail/block.hpp"
#include "ecsnap/core/entity_table.hpp"

namespace ecsnap::detail {

/// Sets the catalog's numbers of slots.
void count_entities(const EntityTable& entities, Catalog& catalog) noexcept;
/// Gives the sink the first three sections, by way of `block`. Their lanes borrow from the table.
[[nodiscard]] Result<void> send_entity_blocks(const EntityTable& entities, const Catalog& catalog, Block& block,
                                              IBlockSink& sink);
/// A block of a pool ends at this many rows, or once its other lanes are full.
[[nodiscard]] std::size_t most_rows_in_block(const Schema& schema) noexcept;

}  // namespace ecsnap::detail
