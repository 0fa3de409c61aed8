#include "items.hpp"

#include <algorithm>

#include "comparators.hpp"
#include "ecsnap/formatters/detail/shared.hpp"
#include "facts.hpp"
#include "keyed.hpp"

namespace ecsnap::detail {
namespace {

// A node is allocated, and then searched for among others that lie all over memory.
bool charge_nodes(const ListOps& ops, std::size_t count, ValueStream& stream) {
  return ops.node_size == 0 || stream.charge(Cost::work, saturating_product(count, work_cost::container_node));
}

// What a default item allocates is charged only as it is read, if it is keyed, so a long list is made in steps.
bool read_contiguous(const TypeInfo& list, void* value, std::size_t count, ValueReader& in, Visitor read) {
  constexpr std::size_t step = 1024;
  const ListOps& ops = list.data().list;
  const std::size_t stride = list.data().item.get().size();
  ops.reset(value, count <= step ? count : 0);
  for (std::size_t i = 0; i < count;) {
    const std::size_t end = std::min(count, i + step);
    if (count > step) ops.grow(value, end, count);
    for (auto* const items = static_cast<std::byte*>(ops.data(value)); i < end; ++i)
      if (!read(items + i * stride)) return in.within(i);
  }
  return true;
}

bool on_trial(const TypeInfo& list, const ValueReader& in) {
  return in.trial != nullptr && list.data().list.order.same_order != nullptr;
}

bool insert_item(const TypeInfo& list, void* value, void* item, ValueReader& in) {
  const Insertion done = list.data().list.insert(value, item);
  if (!done.whole) return in.fail(ErrorCode::incompatible, "it lacks a part that has no default value");
  if ((done.compared == 0 || !done.last) && on_trial(list, in)) return in.trial->refuse(in);
  if (done.compared == 0 && in.repeated_key != nullptr) {
    *in.repeated_key = true;
  } else if (done.compared == 0 && in.around().items_dropped != nullptr) {
    ++*in.around().items_dropped;
  } else if (done.compared == 0) {
    return in.fail(ErrorCode::incompatible, "two items have the same key");
  }
  // Keys can be chosen to share a bucket, which would make the time grow with the square of their number.
  const std::uint64_t compared = done.compared;
  return compared < 16 ||
         in.charge(Cost::work, compared * (compared < 1024 ? work_cost::near_collision : work_cost::far_collision));
}

bool read_inserted(const TypeInfo& list, void* value, std::size_t count, ValueReader& in, Visitor read) {
  const ListOps& ops = list.data().list;
  if (!charge_nodes(ops, count, in)) return false;
  ops.reset(value, count);
  const bool keys_point = ops.placing != Placing::as_given && (facts_of(key_type_of(list)) & fact::points) != 0;
  const bool outer = std::exchange(in.reads_keys, in.reads_keys || keys_point);
  const ScopeExit leave([&] { in.reads_keys = outer; });
  const auto read_and_insert = [&](void* item) {
    const std::uint64_t nulled = in.pointers_nulled;
    if (!read(item)) return false;
    const bool lost_key = keys_point && nulled != in.pointers_nulled;  // Its class was skipped.
    return in.pointers_only || lost_key || insert_item(list, value, item, in);
  };
  for (std::size_t i = 0; i < count; ++i)
    if (!with_default(list.data().item.get(), read_and_insert)) return in.within(i);
  return true;
}

}  // namespace

bool with_default(const TypeInfo& type, Visitor use) {
  alignas(std::max_align_t) std::byte small[128];
  const bool fits = type.size() <= sizeof small && type.id().alignment() <= alignof(std::max_align_t);
  const Allocation large(fits ? 0 : type.size(), type.id().alignment());
  void* value = fits ? small : large.data();
  type.data().construct(type, value, 1);
  const ScopeExit destroy([&] { type.data().value.destroy(value); });
  return use(value);
}

bool write_items(const TypeInfo& list, void* value, ValueWriter& out, Visitor write) {
  const ListOps& ops = list.data().list;
  std::size_t index = 0;
  const auto write_next = [&](void* item) {
    if (!write(item)) return out.within(index);
    ++index;
    return true;
  };
  if (ops.data == nullptr && !charge_nodes(ops, ops.size(value), out)) return false;
  if (ops.in_order != nullptr && !check_keys(list, value, out)) return false;
  if (ops.in_order != nullptr && out.scratch) out.around().shared_out->see_container(ops, value);
  if (ops.hashed || ops.placing == Placing::by_address) return write_sorted(list, value, out, write_next);
  if (ops.data == nullptr) return ops.each(value, write_next);
  auto* items = static_cast<std::byte*>(ops.data(value));
  const std::size_t stride = list.data().item.get().size();
  for (const std::size_t count = ops.size(value); index < count;)
    if (!write_next(items + index * stride)) return false;
  return true;
}

bool check_comparator(const TypeInfo& list, void* value, std::size_t count, ValueReader& in) {
  const OrderOps& order = list.data().list.order;
  if (order.make_callable == nullptr) return true;
  const bool callable = order.make_callable(value);
  if (count == 0) return true;
  if (in.trial != nullptr) return (callable && in.trial->has_addresses(list, value)) || in.trial->refuse(in);
  return callable || in.fail(ErrorCode::incompatible, concat("its comparator or hasher is null; ", comparator_advice));
}

bool finish_heap(const TypeInfo& list, void* value, ValueReader& in) {
  if (in.pointers_only || list.data().list.finish(value)) return true;
  return !on_trial(list, in) || in.trial->refuse(in);
}

bool read_items(const TypeInfo& list, void* value, std::size_t count, ValueReader& in, Visitor read) {
  const ListOps& ops = list.data().list;
  if (!check_comparator(list, value, count, in)) return false;
  if (!(ops.data != nullptr ? read_contiguous : read_inserted)(list, value, count, in, read)) return false;
  return ops.finish == nullptr || finish_heap(list, value, in);
}

bool write_stand_in(const TypeInfo& type, const void* value, ValueWriter& out, Visitor write) {
  const ProxyOps& ops = type.data().proxy;
  if (!out.charge(Cost::work, ops.work)) return false;
  const auto charge_and_write = [&](void* stand_in) {
    return out.charge(Cost::memory_bytes, ops.memory_for(stand_in)) && write(stand_in);
  };
  const Result<bool> written =
      ops.save(value, out.around().context, ops.memory_for == nullptr ? write : Visitor(charge_and_write));
  return written ? *written : out.fail(written.error());
}

bool read_stand_in(const TypeInfo& type, void* value, ValueReader& in, Visitor read) {
  const ProxyOps& ops = type.data().proxy;
  if (!in.charge(Cost::work, ops.work)) return false;
  return with_default(type.data().item.get(), [&](void* stand_in) {
    if (!read(stand_in)) return false;
    if (in.pointers_only) return true;
    if (ops.memory_for != nullptr && !in.charge(Cost::memory_bytes, ops.memory_for(stand_in))) return false;
    const Result<void> loaded = ops.load(value, stand_in, in.around().context);
    return loaded.has_value() || in.fail(loaded.error());
  });
}

}  // namespace ecsnap::detail
