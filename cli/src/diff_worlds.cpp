#include "diff_worlds.hpp"

#include <algorithm>
#include <iostream>

#include "diff_hints.hpp"
#include "diff_values.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/shared_store.hpp"
#include "ecsnap/saves/detail/document.hpp"

namespace ecsnap::cli {
namespace {

using detail::Json;
using detail::Pool;
using detail::Record;
using Ids = std::span<const std::uint32_t>;

/// The pools of one name, either of which may be missing.
struct PoolPair {
  const Pool* a;
  const Pool* b;
  RowComparer rows;

  [[nodiscard]] const PoolInfo& info() const { return (a != nullptr ? a : b)->kept->info; }
};

const Record* record_of(const Pool* pool, std::uint32_t owner) {
  return pool == nullptr ? nullptr : static_cast<const Record*>(pool->find(owner));
}

Ids owners_of(const Pool* pool) { return pool == nullptr ? Ids() : pool->owners(); }

template <class Keep>
std::vector<std::uint32_t> filtered(Ids ids, Keep keep) {
  std::vector<std::uint32_t> kept;
  std::copy_if(ids.begin(), ids.end(), std::back_inserter(kept), keep);
  return kept;
}

class WorldComparer {
 public:
  WorldComparer(const World& a, const World& b, DiffPrinter& out) : a_(a), b_(b), out_(out) {
    const auto twin = [](const World& world, const Pool* pool) {
      const PoolInfo& info = pool->kept->info;
      return detail::state_of(world).pools.find_kept(info.pool_key());
    };
    for (const Pool* pool : detail::kept_pools(a)) add_pair(pool, twin(b, pool));
    for (const Pool* pool : detail::kept_pools(b))
      if (twin(a, pool) == nullptr) add_pair(nullptr, pool);
  }

  Result<void> compare() {
    for (const PoolPair& pair : pairs_)
      if (pair.a != nullptr && pair.b != nullptr) schemas(pair.a->kept->info, pair.b->kept->info);
    ECSNAP_TRY(entities());
    for (PoolPair& pair : pairs_) {
      if (pair.info().resource) ECSNAP_TRY(resource(pair));
      pair.rows.finish();
    }
    ECSNAP_TRY(shared_objects());
    orders();
    slots();
    return {};
  }

 private:
  void add_pair(const Pool* a, const Pool* b) {
    pairs_.push_back({a, b,
                      RowComparer({a_, a == nullptr ? nullptr : a->kept.get()},
                                  {b_, b == nullptr ? nullptr : b->kept.get()}, out_)});
  }

  void schemas(const PoolInfo& a, const PoolInfo& b) {
    const auto property = [&](const char* name, Json first, Json second) {
      out_.compare({.kind = "schema", .component = a.key(), .field = name}, std::move(first), std::move(second));
    };
    if (!same_type(a.schema, b.schema)) {
      const std::string first = a.schema.text();
      const std::string second = b.schema.text();
      // The text leaves out enumerators, read-only marks, hints and the end of a very large type.
      out_.print({.kind = "schema",
                  .component = a.key(),
                  .field = first == second ? "details" : "type",
                  .a = Json::string(first),
                  .b = Json::string(second)});
    }
    constexpr std::array<std::string_view, 3> roles = {"none", "parent", "name"};
    const auto role = [&](const PoolInfo& pool) {
      const auto number = static_cast<std::size_t>(pool.role);
      return number < roles.size() ? Json::string(roles[number]) : Json::number(number);
    };
    property("version", Json::number(a.version), Json::number(b.version));
    property("owner", Json::string(a.owner), Json::string(b.owner));
    property("role", role(a), role(b));
    property("roleField", Json::string(a.role_field), Json::string(b.role_field));
    property("referencesUnknown", Json::boolean(a.references_unknown), Json::boolean(b.references_unknown));
  }

  /// Each entity and pool whose bytes do not settle it, in order. Asking every pool about every entity would take
  /// their product.
  [[nodiscard]] std::vector<std::pair<std::uint32_t, std::uint32_t>> suspects() const {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> found;
    for (std::uint32_t i = 0; i < pairs_.size(); ++i) {
      const PoolPair& pair = pairs_[i];
      if (pair.info().resource) continue;
      for (const std::uint32_t id : owners_of(pair.a))
        if (!pair.rows.identical(record_of(pair.a, id), record_of(pair.b, id))) found.emplace_back(id, i);
      for (const std::uint32_t id : owners_of(pair.b))
        if (record_of(pair.a, id) == nullptr) found.emplace_back(id, i);
    }
    std::ranges::sort(found);
    return found;
  }

  Result<void> entities() {
    const auto rows = suspects();
    auto next = rows.begin();
    const std::uint32_t slot_count = std::max(a_.entities().slot_count(), b_.entities().slot_count());
    for (std::uint32_t id = 0; id < slot_count && std::cout; ++id) {
      slot(id);
      for (; next != rows.end() && next->first == id; ++next) {
        PoolPair& pair = pairs_[next->second];
        const Result<void> done = pair.rows.compare({.kind = "component", .entity = id, .component = pair.info().key()},
                                                    record_of(pair.a, id), record_of(pair.b, id));
        if (!done) return failure(done.error().within(detail::concat("entity ", id)));
      }
    }
    return {};
  }

  void slot(std::uint32_t id) {
    const auto generation = [id](const World& world) {
      return id < world.entities().slot_count() ? world.entities().at(id).generation : 0;
    };
    const bool in_a = a_.entities().occupied(id);
    if (in_a != b_.entities().occupied(id)) {
      Difference lone{.kind = "entity", .entity = id};
      (in_a ? lone.a : lone.b).emplace(Json::object()).add("generation", Json::number(generation(in_a ? a_ : b_)));
      out_.print(lone);
    } else if (generation(a_) != generation(b_)) {
      out_.compare({.kind = in_a ? "entity" : "slots", .entity = id, .field = "generation"},
                   Json::number(generation(a_)), Json::number(generation(b_)));
    }
  }

  static Result<void> resource(PoolPair& pair) {
    const Record* a = record_of(pair.a, 0);
    const Record* b = record_of(pair.b, 0);
    if (a == b || pair.rows.identical(a, b)) return {};
    return pair.rows.compare({.kind = "resource", .component = pair.info().key()}, a, b);
  }

  Result<void> shared_objects() {
    const detail::SharedStore* a = detail::state_of(a_).shared.get();
    const detail::SharedStore* b = detail::state_of(b_).shared.get();
    const auto object = [](const detail::SharedStore* store, std::size_t i) {
      return store != nullptr && i < store->objects.size() ? &store->objects[i].record : nullptr;
    };
    RowComparer rows({a_, a == nullptr ? nullptr : &a->rows}, {b_, b == nullptr ? nullptr : &b->rows}, out_);
    for (std::size_t i = 0; object(a, i) != nullptr || object(b, i) != nullptr; ++i) {
      if (rows.identical(object(a, i), object(b, i))) continue;
      ECSNAP_TRY(rows.compare({.kind = "shared", .name = std::to_string(i + 1)}, object(a, i), object(b, i)));
    }
    rows.finish();
    return {};
  }

  /// Shows a few of each from where they part.
  void lists(Difference place, Ids a, Ids b) {
    const auto start = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
    const auto excerpt = [start](Ids ids) {
      Json some = Json::array();
      for (std::size_t i = start; i < std::min(ids.size(), start + 8); ++i) some.add(Json::number(ids[i]));
      return some;
    };
    place.offset = start;
    out_.compare(std::move(place), excerpt(a), excerpt(b));
  }

  // Among those that both sides have, since the others have been reported.
  void orders() {
    lists({.kind = "order", .field = "entities"},
          filtered(a_.entities().live(), [&](std::uint32_t id) { return b_.entities().occupied(id); }),
          filtered(b_.entities().live(), [&](std::uint32_t id) { return a_.entities().occupied(id); }));
    const auto holes_of = [](const Pool* pool) { return pool == nullptr ? Ids() : Ids(pool->holes); };
    for (const PoolPair& pair : pairs_) {
      lists({.kind = "order", .component = pair.info().key()},
            filtered(owners_of(pair.a), [&](std::uint32_t id) { return record_of(pair.b, id) != nullptr; }),
            filtered(owners_of(pair.b), [&](std::uint32_t id) { return record_of(pair.a, id) != nullptr; }));
      lists({.kind = "holes", .component = pair.info().key()}, holes_of(pair.a), holes_of(pair.b));
    }
  }

  void slots() {
    const EntityTable& a = a_.entities();
    const EntityTable& b = b_.entities();
    const auto in_reuse_order = [](Ids ids) { return std::vector<std::uint32_t>(ids.rbegin(), ids.rend()); };
    lists({.kind = "slots", .field = "free"}, in_reuse_order(a.free_slots()), in_reuse_order(b.free_slots()));
    out_.compare({.kind = "slots", .field = "count"}, Json::number(a.slot_count()), Json::number(b.slot_count()));
    out_.compare({.kind = "slots", .field = "neverUsed"}, Json::number(a.unused()), Json::number(b.unused()));
  }

  const World& a_;
  const World& b_;
  DiffPrinter& out_;
  std::vector<PoolPair> pairs_;
};

}  // namespace

Result<void> compare_worlds(const World& a, const World& b, DiffPrinter& out) {
  return WorldComparer(a, b, out).compare();
}

}  // namespace ecsnap::cli
