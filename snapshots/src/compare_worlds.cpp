// Compares two worlds in the order in which a person reads them: schemas, then entity by entity, then resources and
// shared objects, and last what is only order.
#include <algorithm>
#include <array>
#include <deque>

#include "comparison.hpp"
#include "ecsnap/core/detail/block.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "row_comparer.hpp"

namespace ecsnap::detail {
namespace {

using Subject = Difference::Subject;
using SlotList = std::span<const std::uint32_t>;

/// One save's pool of a key. It has no info and no rows where the save lacks the pool.
struct PoolSide {
  const PoolInfo* info = nullptr;
  IndexedPool rows = {};

  [[nodiscard]] const Schema* schema() const noexcept { return info == nullptr ? nullptr : &info->schema; }
  [[nodiscard]] SlotList holes() const noexcept { return info == nullptr ? SlotList() : SlotList(info->holes); }
  [[nodiscard]] bool has(std::uint32_t owner) const noexcept { return rows.row_of(owner).has_value(); }
};

struct PoolPair {
  PoolSide a;
  PoolSide b;
  RowComparer rows;

  [[nodiscard]] const PoolInfo& info() const noexcept { return a.info != nullptr ? *a.info : *b.info; }
};

Result<PoolSide> read_side(const std::optional<StoredPool>& pool) {
  if (!pool) return PoolSide{};
  ECSNAP_TRY_VALUE(rows, pool->read_all());
  return PoolSide{&pool->info(), std::move(rows)};
}

std::optional<StoredPool> twin_in(const WorldView& world, const PoolInfo& pool) {
  return pool.resource ? world.find_resource(pool.id, pool.instance) : world.find_pool(pool.id, pool.instance);
}

std::optional<std::size_t> row_within(const IndexedPool& rows, std::size_t row) {
  return row < rows.size() ? std::optional(row) : std::nullopt;
}

template <class Keep>
std::vector<std::uint32_t> slots_where(SlotList slots, Keep keep) {
  std::vector<std::uint32_t> kept;
  std::copy_if(slots.begin(), slots.end(), std::back_inserter(kept), keep);
  return kept;
}

Value role_fact(SceneRole role) {
  constexpr std::array<const char*, 4> names = {"none", "parent", "name", "key"};
  const auto number = static_cast<std::size_t>(role);
  return number < names.size() ? Value(names[number]) : Value(number);
}

class WorldComparer {
 public:
  WorldComparer(const EntityTable& a, const EntityTable& b, Comparison& run) noexcept : a_(a), b_(b), run_(run) {}

  Result<void> compare(const WorldView& a, const WorldView& b) {
    for (std::size_t i = 0; i < a.pools().size(); ++i) ECSNAP_TRY(add_pair(a.pool(i), twin_in(b, a.pools()[i])));
    for (std::size_t i = 0; i < b.pools().size(); ++i)
      if (!twin_in(a, b.pools()[i])) ECSNAP_TRY(add_pair(std::nullopt, b.pool(i)));
    ECSNAP_TRY_VALUE(shared_a, a.shared_objects());
    ECSNAP_TRY_VALUE(shared_b, b.shared_objects());

    for (const PoolPair& pair : pairs_)
      if (pair.a.info != nullptr && pair.b.info != nullptr) compare_schemas(*pair.a.info, *pair.b.info);
    compare_entities();
    for (PoolPair& pair : pairs_) {
      if (pair.info().resource) compare_resource(pair);
      pair.rows.finish();
    }
    compare_shared_objects(shared_a, shared_b);
    compare_orders();
    compare_slots();
    return {};
  }

 private:
  Result<void> add_pair(const std::optional<StoredPool>& a, const std::optional<StoredPool>& b) {
    ECSNAP_TRY_VALUE(first, read_side(a));
    ECSNAP_TRY_VALUE(second, read_side(b));
    pairs_.push_back(
        {first, second, RowComparer({a_, first.schema(), first.rows}, {b_, second.schema(), second.rows}, run_)});
    return {};
  }

  void compare_schemas(const PoolInfo& a, const PoolInfo& b) {
    const auto place = [&](const char* name) {
      return Difference{.subject = Subject::schema, .pool = &a, .field = property_path(name)};
    };
    if (!same_type(a.schema, b.schema)) {
      const std::string first = a.schema.text();
      const std::string second = b.schema.text();
      // The text leaves out enumerators, read-only marks, hints and the end of a very large type.
      Difference type = place(first == second ? "details" : "type");
      type.a = Value(first);
      type.b = Value(second);
      run_.report(type);
    }
    run_.report_facts(place("version"), a.version, b.version);
    run_.report_facts(place("owner"), a.owner, b.owner);
    run_.report_facts(place("role"), role_fact(a.role), role_fact(b.role));
    run_.report_facts(place("roleField"), a.role_field, b.role_field);
    run_.report_facts(place("referencesUnknown"), a.references_unknown, b.references_unknown);
  }

  /// Each owner and pool whose bytes do not settle it, in order. Asking every pool about every entity would take their
  /// product.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> unsettled_rows() {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> found;
    for (std::uint32_t number = 0; number < pairs_.size() && run_.running(); ++number) {
      PoolPair& pair = pairs_[number];
      const SlotList owners = pair.a.rows.owners();
      const SlotList others = pair.b.rows.owners();
      const bool same_order = std::ranges::equal(owners, others);
      for (std::size_t row = 0; row < owners.size(); ++row) {
        if (!pair.rows.same_bytes(row, same_order ? row : pair.b.rows.row_of(owners[row])))
          found.emplace_back(owners[row], number);
      }
      if (same_order) continue;
      for (const std::uint32_t owner : others)
        if (!pair.a.has(owner)) found.emplace_back(owner, number);
    }
    std::ranges::sort(found);
    return found;
  }

  void compare_entities() {
    const auto rows = unsettled_rows();
    auto next = rows.begin();
    const std::uint32_t slot_count = std::max(a_.slot_count(), b_.slot_count());
    for (std::uint32_t slot = 0; slot < slot_count && run_.running(); ++slot) {
      compare_slot(slot);
      for (; next != rows.end() && next->first == slot; ++next) {
        PoolPair& pair = pairs_[next->second];
        pair.rows.compare({.subject = Subject::component, .entity = slot, .pool = &pair.info()},
                          pair.a.rows.row_of(slot), pair.b.rows.row_of(slot));
      }
    }
  }

  void compare_slot(std::uint32_t slot) {
    const auto generation = [slot](const EntityTable& entities) {
      return slot < entities.slot_count() ? entities.at(slot).generation : 0;
    };
    const auto if_alive = [&](const EntityTable& entities) {
      return entities.occupied(slot) ? Value(Value::Object{{"generation", generation(entities)}}) : Value();
    };
    if (a_.occupied(slot) != b_.occupied(slot)) {
      run_.report_facts({.subject = Subject::entity, .entity = slot}, if_alive(a_), if_alive(b_));
    } else if (generation(a_) != generation(b_)) {
      const Subject subject = a_.occupied(slot) ? Subject::entity : Subject::slot_table;
      run_.report_facts({.subject = subject, .entity = slot, .field = property_path("generation")}, generation(a_),
                        generation(b_));
    }
  }

  static void compare_resource(PoolPair& pair) {
    const auto a = row_within(pair.a.rows, 0);
    const auto b = row_within(pair.b.rows, 0);
    if (!pair.rows.same_bytes(a, b)) pair.rows.compare({.subject = Subject::resource, .pool = &pair.info()}, a, b);
  }

  void compare_shared_objects(const IndexedPool& a, const IndexedPool& b) {
    const Schema keyed = keyed_schema();
    RowComparer rows({a_, &keyed, a}, {b_, &keyed, b}, run_);
    for (std::size_t row = 0; row < std::max(a.size(), b.size()) && run_.running(); ++row) {
      if (rows.same_bytes(row_within(a, row), row_within(b, row))) continue;
      const std::string number = std::to_string(row + 1);
      rows.compare({.subject = Subject::shared, .name = number}, row_within(a, row), row_within(b, row));
    }
    rows.finish();
  }

  /// Shows a few of each list from where they part.
  void compare_lists(Difference place, SlotList a, SlotList b) {
    static constexpr std::size_t shown = 8;
    const auto start = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
    const auto excerpt = [start](SlotList slots) {
      const SlotList some = slots.subspan(start, std::min(shown, slots.size() - start));
      return Value::List(some.begin(), some.end());
    };
    place.offset = start;
    run_.report_facts(std::move(place), excerpt(a), excerpt(b));
  }

  // Among those that both sides have, since the others have been reported.
  void compare_orders() {
    compare_lists({.subject = Subject::order, .field = property_path("entities")},
                  slots_where(a_.live(), [&](std::uint32_t slot) { return b_.occupied(slot); }),
                  slots_where(b_.live(), [&](std::uint32_t slot) { return a_.occupied(slot); }));
    for (const PoolPair& pair : pairs_) {
      if (!run_.running()) return;
      if (!std::ranges::equal(pair.a.rows.owners(), pair.b.rows.owners())) {
        compare_lists({.subject = Subject::order, .pool = &pair.info()},
                      slots_where(pair.a.rows.owners(), [&](std::uint32_t owner) { return pair.b.has(owner); }),
                      slots_where(pair.b.rows.owners(), [&](std::uint32_t owner) { return pair.a.has(owner); }));
      }
      compare_lists({.subject = Subject::holes, .pool = &pair.info()}, pair.a.holes(), pair.b.holes());
    }
  }

  void compare_slots() {
    const auto place = [](const char* name) {
      return Difference{.subject = Subject::slot_table, .field = property_path(name)};
    };
    const auto in_reuse_order = [](const EntityTable& entities) {
      return std::vector<std::uint32_t>(entities.free_slots().rbegin(), entities.free_slots().rend());
    };
    compare_lists(place("free"), in_reuse_order(a_), in_reuse_order(b_));
    run_.report_facts(place("count"), a_.slot_count(), b_.slot_count());
    run_.report_facts(place("neverUsed"), a_.unused(), b_.unused());
  }

  const EntityTable& a_;
  const EntityTable& b_;
  Comparison& run_;
  std::deque<PoolPair> pairs_;
};

}  // namespace

Result<void> compare_worlds(const WorldView& a, const WorldView& b, Comparison& run) {
  ECSNAP_TRY_VALUE(first, a.entities());
  ECSNAP_TRY_VALUE(second, b.entities());
  return WorldComparer(*first, *second, run).compare(a, b);
}

}  // namespace ecsnap::detail
