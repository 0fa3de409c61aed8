#pragma once

#include <map>

#include "ecsnap/core/adapter.hpp"
#include "ecsnap/core/detail/block_source.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"

namespace ecsnap::detail {

/// Gives the blocks of one world with their references translated to the ids that its entities will have in another.
/// Owners stay as they are. It finds references by schema, so it needs nothing from a type.
class Translator final : public BlockFilter {
 public:
  /// `own` has the entities of the source, which get the `given` ids. The numbers of shared objects rise by
  /// `shared_offset`. The budget pays for the slots that dead references take.
  Translator(IBlockSource& source, const EntityTable& own, const NextIds& given, std::uint32_t shared_offset,
             Budget& budget);

  /// How many slots after the targets are never to be used, because dead references name them.
  [[nodiscard]] std::uint32_t retired() const noexcept { return static_cast<std::uint32_t>(dead_.size()); }

  std::vector<Entity> targets;  ///< For each live slot of the source.
  std::uint64_t dead_references = 0;

 private:
  Result<void> begin_world(const Catalog& catalog) override;
  Result<void> put(Block& block) override;
  Result<void> finish() override;
  Result<void> pass_on(Block& block);
  bool translate(const Scanner::Reference& reference);

  ValueStream paid_;
  const EntityTable& own_;
  std::uint32_t shared_offset_;
  std::uint64_t first_dead_ = 0;
  std::map<Entity, std::uint32_t> dead_;
  const Catalog* catalog_ = nullptr;
  const Schema shared_schema_ = keyed_schema();
  Budget unlimited_{no_limits};  // The stager behind it counts.
  ValueReader in_{{unlimited_}};
  ValueWriter out_{{unlimited_}};
};

}  // namespace ecsnap::detail
