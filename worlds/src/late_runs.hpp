// A migration that runs late sees a part of its world. This keeps it from changing the rest, and reports what it could
// not see or could not keep.
#pragma once

#include <mutex>

#include "ecsnap/formatters/detail/object_guard.hpp"
#include "row_marks.hpp"
#include "worlds/stager.hpp"

namespace ecsnap::detail {

/// Lists the types that a migration asks for and finds no pool of.
class TypeWatcher final : public PoolSet::IWatcher {
 public:
  void missed(TypeId type) noexcept override;
  [[nodiscard]] std::span<const TypeId> types() const noexcept { return types_; }
  /// False if there was no memory to list a type.
  [[nodiscard]] bool whole() const noexcept { return whole_; }

 private:
  std::mutex mutex_;  // A migration may read on many threads.
  std::vector<TypeId> types_;
  bool whole_ = true;
};

/// Rows that a migration cannot see, and the table that their slots belong to.
struct Hidden {
  const Pool* pool;
  const EntityTable* owners;
};
void add_hidden(const PoolSet& pools, const EntityTable& owners, std::vector<Hidden>& hidden);

class LateRuns {
 public:
  LateRuns(const Registries& registries, StagedWorld& staged, Budget& budget, const Context& context,
           std::vector<std::string>& warnings);

  /// Has `migrate` run a migration on `part`. Undoes its changes to the shared objects that have had it through other
  /// rows, and warns of those and of the hidden values that it looked for.
  [[nodiscard]] Result<void> run(const MigrationInfo& migration, World& part, std::span<const Hidden> hidden,
                                 const std::function<Result<void>(TypeWatcher&)>& migrate);

  [[nodiscard]] static std::vector<Hidden> held_in(const World& world);
  /// The typed rows of `seen` whose entities have a hidden row of the same pool.
  [[nodiscard]] Result<std::set<RowName>> overlaps(World& seen, std::span<const Hidden> hidden);
  /// Removes such rows, but for the `old` ones, and gives each value in a warning that starts with `maker`.
  [[nodiscard]] Result<void> drop_overlaps(World& seen, std::span<const Hidden> hidden, const std::set<RowName>& old,
                                           std::string_view maker);

 private:
  [[nodiscard]] std::optional<TypeId> type_of(const Pool& pool) const;
  Result<void> each_overlap(World& seen, std::span<const Hidden> hidden,
                            const std::function<Result<void>(Pool&, std::vector<std::uint32_t>&)>& visit);
  Result<void> warn_of_unseen(const MigrationInfo& migration, const World& part, std::span<const Hidden> hidden,
                              std::span<const TypeId> asked);
  Result<void> undo_repeats(const MigrationInfo& migration, ObjectGuard& guard, std::vector<TypeId> asked);
  Result<void> warn(std::string text);

  const Registries& registries_;
  StagedWorld& staged_;
  CodecContext around_;
  std::shared_ptr<SharedStore> store_;
  std::shared_ptr<SharedGraph> graph_;
  std::vector<std::string>& warnings_;
};

}  // namespace ecsnap::detail
