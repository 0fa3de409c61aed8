#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "ecsnap/core/detail/pool.hpp"
#include "ecsnap/core/detail/row_index.hpp"

namespace ecsnap::detail {

/// The pools of a world, found by type and instance name. A pool keeps its address until it is taken out.
class PoolSet {
 public:
  [[nodiscard]] Pool* find(TypeId type, std::string_view instance, bool resource) const noexcept {
    if (table_.empty()) return missed(type);
    for (std::size_t i = start(type, instance);; ++i) {
      Pool* pool = table_[i & (table_.size() - 1)];
      if (pool == nullptr) return missed(type);
      if (pool->id() == type && pool->resource() == resource && pool->instance() == instance) return pool;
    }
  }
  /// Finds the pool or makes it.
  Pool& assure(const ValueType& type, std::string_view instance, bool resource);
  /// The pool that keeps the rows of a type that this program does not know.
  [[nodiscard]] Pool* find_kept(const PoolKey& key, std::uint32_t twin = 0) const;
  Pool& assure_kept(const PoolInfo& info, std::uint32_t twin = 0);

  /// Makes room, so that this many calls of `insert` cannot fail.
  void reserve(std::size_t more);
  /// There must be no pool of the same type and name yet.
  Pool& insert(std::unique_ptr<Pool> pool);
  /// Offers each pool to `take`, which may move it away or reset it.
  template <class Take>
  void offer(Take take) noexcept {
    if (row_index_) row_index_->clear();
    for (std::unique_ptr<Pool>& pool : pools_) take(pool);
    reindex();
  }
  template <class Unwanted>
  void erase_if(Unwanted unwanted) noexcept {
    offer([&](std::unique_ptr<Pool>& pool) {
      if (unwanted(std::as_const(*pool))) pool.reset();
    });
  }

  /// Erases the rows of one slot, in the order of the pools. It takes time for those pools, and hardly any for others.
  /// If an assignment throws, the rows before that one are gone.
  void erase_rows(std::uint32_t slot, std::uint32_t slot_count);
  /// Likewise, but only where the assignment can throw. After it, `erase_rows` cannot fail.
  void erase_throwing_rows(std::uint32_t slot, std::uint32_t slot_count);

  [[nodiscard]] const std::vector<std::unique_ptr<Pool>>& all() const noexcept { return pools_; }
  /// Gives the index that `erase_rows` uses, or null while there has been no need of one.
  [[nodiscard]] const RowIndex* row_index() const noexcept { return row_index_.get(); }
  /// The `moment` of its first pool, or 0.
  [[nodiscard]] std::int64_t begun() const noexcept { return begun_; }

  /// Is told of each type that is looked for and has no pool.
  class IWatcher {
   public:
    virtual void missed(TypeId type) noexcept = 0;

   protected:
    ~IWatcher() = default;
  };
  IWatcher* watcher = nullptr;

 private:
  [[nodiscard]] Pool* missed(TypeId type) const noexcept {
    if (watcher != nullptr) watcher->missed(type);
    return nullptr;
  }
  [[nodiscard]] std::size_t start(TypeId type, std::string_view instance) const noexcept {
    return static_cast<std::size_t>(type.hash()) ^ (instance.empty() ? 0 : hash_of(instance));
  }
  [[nodiscard]] std::size_t hash_of(std::string_view instance) const noexcept;
  void index(Pool& pool) noexcept;
  void reindex() noexcept;
  template <class Visit>
  void each_holder(std::uint32_t slot, std::uint32_t slot_count, Visit visit);

  std::vector<std::unique_ptr<Pool>> pools_;
  std::vector<Pool*> table_;             // Open addressing, a power of two long, and at most half full.
  std::unique_ptr<RowIndex> row_index_;  // On the heap, since pools point to it.
  std::vector<std::uint32_t> positions_room_;
  bool erase_can_throw_ = false;
  std::int64_t begun_ = 0;
};

/// The time on a clock that never goes back. It is above 0.
[[nodiscard]] std::int64_t moment() noexcept;

}  // namespace ecsnap::detail
