#pragma once

#include <map>

#include "ecsnap/core/adapter.hpp"
#include "ecsnap/core/detail/block_source.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"

namespace ecsnap::detail {

/// Says whether a row can hold a reference or a pointer.
[[nodiscard]] bool may_refer(const Schema& schema) noexcept;

/// Gives the blocks of one world with their references translated to the ids that its entities will have in another.
/// Owners stay as they are. It finds references by schema, so it needs nothing from a type.
class Translator final : public BlockFilter {
 public:
  /// Gives what a reference that leaves the source becomes. Nothing means a dead handle of its own.
  using OutsideRule = std::function<std::optional<Entity>(Entity)>;

  /// `own` has the entities of the source, and `targets` the id for each of its live slots. Dead handles start at the
  /// slot `first_dead`, and the budget pays for those. The numbers of shared objects rise by `shared_offset`.
  Translator(IBlockSource& source, const EntityTable& own, std::span<const Entity> targets, OutsideRule outside,
             std::uint64_t first_dead, std::uint32_t shared_offset, Budget& budget);

  /// How many slots after the targets are never to be used, because dead references name them.
  [[nodiscard]] std::uint32_t retired() const noexcept { return static_cast<std::uint32_t>(dead_.size()); }

  std::uint64_t dead_references = 0;

 private:
  Result<void> begin_world(const Catalog& catalog) override;
  Result<void> put(Block& block) override;
  Result<void> finish() override;
  Result<void> pass_on(Block& block);
  bool translate(const Scanner::Reference& reference);

  ValueStream paid_;
  const EntityTable& own_;
  std::span<const Entity> targets_;
  OutsideRule outside_;
  std::uint64_t first_dead_;
  std::uint32_t shared_offset_;
  std::map<Entity, std::uint32_t> dead_;
  const Catalog* catalog_ = nullptr;
  const Schema shared_schema_ = keyed_schema();
  Budget unlimited_{no_limits};  // The stager behind it counts.
  ValueReader in_{{unlimited_}};
  ValueWriter out_{{unlimited_}};
};

}  // namespace ecsnap::detail
