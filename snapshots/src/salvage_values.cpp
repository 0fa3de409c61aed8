#include <algorithm>
#include <deque>
#include <numeric>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/scanner.hpp"
#include "ecsnap/snapshots/detail/built_in_pools.hpp"
#include "salvage_world.hpp"
#include "snapshots/checker.hpp"

namespace ecsnap::detail {
namespace {

using SlotState = SalvagedSlots::State;

/// Tells which rows of the built-in parents would make an entity its own ancestor.
class ParentTrees {
 public:
  explicit ParentTrees(std::uint32_t slots) : above_(slots) { std::iota(above_.begin(), above_.end(), 0U); }

  /// `child` has no parent yet.
  bool join(std::uint32_t child, std::uint32_t parent) {
    for (; above_[parent] != parent; parent = above_[parent]) above_[parent] = above_[above_[parent]];
    above_[child] = parent;
    return parent != child;
  }

 private:
  std::vector<std::uint32_t> above_;  // Some ancestor of each slot, or the slot itself.
};

class ValueSalvage {
 public:
  ValueSalvage(const WorldSalvage& world, SalvagedSlots& slots) : world_(world), slots_(slots) {}

  Result<void> run() {
    LostRows lost_objects(world_.report.lost_shared_objects);
    ECSNAP_TRY(recover_shared(lost_objects));
    for (std::uint32_t i = 0; i < world_.old.pools.size(); ++i) ECSNAP_TRY(recover_pool(section::first_pool + i));
    lost_objects.end(objects_);
    return {};
  }

 private:
  struct Moved {
    BlockPlace from;
    std::uint32_t first_row;
  };

  // Every block is judged before any is copied, since an object may point to a later one.
  Result<void> recover_shared(LostRows& lost) {
    const Schema schema = keyed_schema();
    std::deque<Block> kept;
    std::uint32_t rows = 0;
    const auto take = [&](Block& block) -> Result<void> {
      ECSNAP_TRY_VALUE(mended, check_and_mend(block, schema, false));
      world_.report.bools_mended_in_shared_objects += mended;
      lost.keep(block.place.first_row, block.place.rows);
      objects_ = block.place.first_row + block.place.rows;
      moved_.push_back({block.place, std::exchange(rows, rows + block.place.rows)});
      kept.push_back(std::exchange(block, {}));
      return {};
    };
    ECSNAP_TRY(world_.each_block(section::shared, UINT32_MAX, take));
    for (const Moved& moved : moved_) {
      out_.begin({world_.catalog.world, section::shared, moved.first_row, 0});
      ECSNAP_TRY(
          copy(kept.front(), schema, world_.report.dangling_in_shared_objects, [](std::uint32_t) { return true; }));
      kept.pop_front();
    }
    return {};
  }

  Result<void> recover_pool(std::uint32_t section_number) {
    PoolInfo pool = *world_.old.pool(section_number);
    SalvageResult::Pool& report =
        world_.report.pools.emplace_back(SalvageResult::Pool{.key = pool.key(), .resource = pool.resource});
    LostRows lost(report.lost);
    const PoolInfo& parents = built_in_pool(BuiltIn::parent);
    std::optional<ParentTrees> trees;
    if (pool.pool_key() == parents.pool_key() && pool.schema == parents.schema) trees.emplace(world_.old.slot_count);

    const auto new_section = static_cast<std::uint32_t>(section::first_pool + world_.catalog.pools.size());
    const auto take = [&](Block& block) -> Result<void> {
      ECSNAP_TRY_VALUE(mended, check_and_mend(block, pool.schema, !pool.resource));
      if (!pool.resource) ECSNAP_TRY(slots_.claim_owners(block, SlotState::alive));
      report.bools_mended += mended;
      out_.begin({world_.catalog.world, new_section, report.kept, 0});
      return copy(block, pool.schema, report.dangling, [&](std::uint32_t row) {
        if (!pool.resource && !slots_.is(owner_in(block, row), SlotState::alive)) return false;
        if (trees && !link(*trees, block, row)) return false;
        lost.keep(block.place.first_row + row, 1);
        ++report.kept;
        return true;
      });
    };
    ECSNAP_TRY(world_.each_block(section_number, pool.rows, take));
    lost.end(pool.rows);

    // Holes are places among the rows, so they mean nothing once a row is gone.
    report.holes_lost = !report.lost.empty() && !pool.holes.empty();
    if (report.holes_lost) pool.holes.clear();
    pool.rows = report.kept;
    if (pool.rows != 0 || !pool.holes.empty()) world_.catalog.pools.push_back(std::move(pool));
    return {};
  }

  bool link(ParentTrees& trees, Block& block, std::uint32_t row) const {
    const Entity parent = entity_at(&block.fixed().view()[block.fixed().size() / block.place.rows * row]);
    const bool alive = slots_.is(parent.index, SlotState::alive) &&
                       (parent.generation == Entity::any_generation || parent == slots_.at(parent.index));
    return !alive || trees.join(owner_in(block, row), parent.index);
  }

  // Gives the number of bools that it made true.
  Result<std::uint64_t> check_and_mend(Block& block, const Schema& schema, bool owned) const {
    block.fixed().own();
    block.side().own();
    ValueReader in({world_.budget});
    std::uint64_t mended = 0;
    in.bools_mended = &mended;
    Scanner scanner(schema, in);
    const std::size_t fixed_size = schema.layout().fixed_size;
    bool whole = (owned || block.owners().size() == 0 || in.malformed()) && in.begin(block, fixed_size);
    for (std::uint32_t row = 0; whole && row < block.place.rows; ++row)
      whole = block.place.section == section::shared ? skip_shared_object(scanner, in)
                                                     : scanner.skip(0, in.fixed.take(fixed_size).data());
    if (whole && in.end()) return mended;
    return failure(in.take_error());
  }

  // Gives the sink those rows of a checked block that are to be kept, in the place that `out_` has been given.
  template <class Keep>
  Result<void> copy(Block& block, const Schema& schema, std::vector<SalvageResult::Dangling>& dangling, Keep keep) {
    ValueReader in({counted_});
    Scanner scanner(schema, in);
    const std::size_t fixed_size = schema.layout().fixed_size;
    const std::size_t listed = dangling.size();
    if (!in.begin(block, fixed_size)) return failure(in.take_error());
    for (std::uint32_t row = 0; row < block.place.rows; ++row) {
      const bool kept = keep(row);
      if (!(kept ? scanner.copy_row(out_) : scanner.skip(0, in.fixed.take(fixed_size).data())))
        return failure(in.take_error());
      if (!kept) continue;
      const Entity owner = block.owners().size() == 0 ? Entity{} : slots_.at(owner_in(block, row));
      if (owner) put(out_.block.owners().own(), owner.index);
      ++out_.block.place.rows;
      for (const auto [kind, at] : scanner.references()) {
        if (kind == Kind::shared ? renumber(at) : !slots_.is(entity_at(at).index, SlotState::lost)) continue;
        dangling.push_back({owner, kind == Kind::shared ? Entity{} : entity_at(at)});
      }
    }
    ECSNAP_TRY(world_.budget.charge(Cost::memory_bytes, (dangling.size() - listed) * 2 * sizeof dangling[0]));
    return out_.block.place.rows == 0 ? Result<void>() : world_.sink.put(out_.end());
  }

  // Makes a pointer to a lost object null, and gives false.
  bool renumber(std::byte* pointer) {
    const auto number = load<std::uint32_t>(pointer);
    if (number == 0) return true;
    objects_ = std::max(objects_, number);
    const auto moved = std::ranges::lower_bound(moved_, number, {},
                                                [](const Moved& one) { return one.from.first_row + one.from.rows; });
    const bool kept = moved != moved_.end() && number > moved->from.first_row;
    store<std::uint32_t>(pointer, kept ? number - moved->from.first_row + moved->first_row : 0);
    return kept;
  }

  static Entity entity_at(const std::byte* at) { return {load<std::uint32_t>(at), load<std::uint32_t>(at + 4)}; }

  const WorldSalvage& world_;
  SalvagedSlots& slots_;
  Budget counted_{no_limits};
  ValueWriter out_{CodecContext{counted_}};
  std::vector<Moved> moved_;   // The shared blocks that are kept.
  std::uint32_t objects_ = 0;  // How many shared objects there were, as far as blocks and pointers tell.
};

}  // namespace

Result<void> salvage_values(const WorldSalvage& world, SalvagedSlots& slots) {
  return ValueSalvage(world, slots).run();
}

}  // namespace ecsnap::detail
