// Writes the items of a container in an order that is the same in every run. docs/format.md gives the order.
#include <algorithm>

#include "facts.hpp"
#include "items.hpp"
#include "keyed.hpp"
#include "mixing.hpp"
#include "scratch_writer.hpp"

namespace ecsnap::detail {
namespace {

struct Sorted {
  void* item;
  std::string key = {};
  ISharedWriter::Rank rank = {};
  bool ties = false;  ///< Its bytes are those of the item before, but for its pointers.
};

class ItemSorter {
 public:
  // These bytes are written again, so only their work counts. That doubles at each level of tables within keys.
  ItemSorter(const TypeInfo& list, ValueWriter& out)
      : list_(list), out_(out), budget_(out.around().budget), scratch_(out.around(), budget_) {}

  bool sort(std::span<Sorted> items) {
    const ListOps& ops = list_.data().list;
    const TypeInfo& item = list_.data().item.get();
    const std::uint64_t work_before = budget_.left(Cost::work);
    if (!find_keys(items, key_type_of(list_), ops.map ? item.fields()[0].offset : 0)) return false;
    if (ops.hashed) std::ranges::stable_sort(items, {}, &Sorted::key);
    const bool sorted = each_tie(items, [&](std::span<Sorted> same_key) {
      if (!ops.map) return sort_by_pointees(same_key);
      if (!find_keys(same_key, item, 0)) return false;
      std::ranges::stable_sort(same_key, {}, &Sorted::key);
      return each_tie(same_key, [&](std::span<Sorted> same_item) { return sort_by_pointees(same_item); });
    });
    return sorted && out_.charge(Cost::work, work_ + work_before - budget_.left(Cost::work));
  }

 private:
  // The stored bytes of the part of each item that starts at `offset`.
  bool find_keys(std::span<Sorted> items, const TypeInfo& type, std::size_t offset) {
    for (Sorted& one : items) {
      if (!scratch_.write(type, static_cast<std::byte*>(one.item) + offset)) return out_.take_error_of(scratch_.bytes);
      if (is_integer(type.kind())) std::reverse(scratch_.bytes.side.begin(), scratch_.bytes.side.end());
      one.key = scratch_.text();
      work_ += 64 + one.key.size() / 4;
    }
    return true;
  }

  template <class Visit>
  static bool each_tie(std::span<Sorted> items, Visit visit) {
    for (auto first = items.begin(); first != items.end();) {
      const auto last = std::find_if(first, items.end(), [&](const Sorted& one) { return one.key != first->key; });
      if (last - first > 1 && !visit({first, last})) return false;
      first = last;
    }
    return true;
  }

  bool sort_by_pointees(std::span<Sorted> items) {
    const TypeInfo& item = list_.data().item.get();
    ISharedWriter* const shared = out_.around().shared_out;
    if (shared == nullptr || (facts_of(item) & fact::points) == 0) return true;
    for (std::size_t i = 0; i < items.size() && !out_.scratch; ++i) {
      if (!scratch_.write(item, items[i].item)) return out_.take_error_of(scratch_.bytes);
      for (const ScratchWriter::Pointer& pointer : scratch_.pointers) {
        const ISharedWriter::Rank rank = shared->rank(pointer.owner, pointer.pointee);
        for (std::size_t part = 0; part < rank.size(); ++part) items[i].rank[part] += mixed(pointer.place, rank[part]);
      }
    }
    std::ranges::stable_sort(items, {}, &Sorted::rank);
    for (Sorted& one : items.subspan(1)) one.ties = true;
    return true;
  }

  const TypeInfo& list_;
  ValueWriter& out_;
  Budget budget_;
  ScratchWriter scratch_;
  std::uint64_t work_ = 0;
};

}  // namespace

bool write_sorted(const TypeInfo& list, void* value, ValueWriter& out, Visitor write) {
  const ListOps& ops = list.data().list;
  std::vector<Sorted> items;
  items.reserve(ops.size(value));
  ops.each(value, [&](void* one) {
    items.push_back({one});
    return true;
  });
  // The sorter is large, and containers nest.
  if (items.size() > 1 && !std::make_unique<ItemSorter>(list, out)->sort(items)) return false;
  std::size_t last_size = 0;
  for (const Sorted& one : items) {
    if (one.ties) out.around().shared_out->item_ties(last_size);
    const std::size_t start = out.side.size();
    if (!write(one.item)) return false;
    last_size = out.side.size() - start;
  }
  return true;
}

}  // namespace ecsnap::detail
