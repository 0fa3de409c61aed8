#include "items.hpp"

#include <algorithm>

#include "ecsnap/formatters/detail/shared.hpp"
#include "keyed.hpp"

namespace ecsnap::detail {
namespace {

// Shows `use` a default value that lasts for the call.
bool with_default(const TypeInfo& type, Visitor use) {
  alignas(std::max_align_t) std::byte small[128];
  const bool fits = type.size() <= sizeof small && type.id().alignment() <= alignof(std::max_align_t);
  const Allocation large(fits ? 0 : type.size(), type.id().alignment());
  void* value = fits ? small : large.data();
  type.data().construct(type, value, 1);
  const Rollback destroy([&] { type.data().value.destroy(value); });
  return use(value);
}

/// Gives pointers no order: their addresses differ between runs, and their numbers depend on this very order.
class UnnumberedPointers final : public ISharedWriter {
 public:
  bool number(const TypeInfo& /*type*/, const void* /*pointer*/, ValueWriter& /*out*/,
              std::uint32_t& /*result*/) override {
    return true;
  }
  bool renumber(std::uint32_t& /*number*/, ValueWriter& /*out*/) override { return true; }
};

struct Sorted {
  std::string key;
  void* item;
};

// Sorts by the stored bytes of the part of each item that starts at `offset`.
bool sort_by_bytes(std::span<Sorted> items, const TypeInfo& type, std::size_t offset, ValueWriter& out) {
  // These bytes are written again, so only their work counts. That doubles at each level of tables within keys.
  Budget budget = out.around().budget;
  UnnumberedPointers pointers;
  ValueWriter bytes({budget, out.around().components, out.around().context, &pointers});
  bytes.hints = false;
  for (Sorted& one : items) {
    bytes.begin({});
    if (!write_keyed(type, static_cast<std::byte*>(one.item) + offset, bytes)) return out.fail(bytes.take_error());
    if (is_integer(type.kind())) std::reverse(bytes.side.begin(), bytes.side.end());
    one.key = concat(text_of(bytes.side), std::string(1, '\0'), text_of(bytes.shape));
    for (const std::string_view name : bytes.own_keys.keys()) one.key += name;
  }
  std::uint64_t work = out.around().budget.left(Cost::work) - budget.left(Cost::work);
  for (const Sorted& one : items) work += 64 + one.key.size() / 4;
  if (!out.charge(Cost::work, work)) return false;
  std::ranges::stable_sort(items, {}, &Sorted::key);
  return true;
}

bool write_hashed(const TypeInfo& list, void* value, ValueWriter& out, Visitor write) {
  const ListOps& ops = list.data().list;
  const TypeInfo& item = list.data().item.get();
  std::vector<Sorted> items;
  items.reserve(ops.size(value));
  ops.each(value, [&](void* one) { return items.push_back({{}, one}), true; });
  const Field* key = ops.map ? item.fields().data() : nullptr;
  if (!sort_by_bytes(items, key != nullptr ? key->type() : item, key != nullptr ? key->offset : 0, out)) return false;
  for (auto first = items.begin(); first != items.end();) {
    const auto last = std::find_if(first, items.end(), [&](const Sorted& one) { return one.key != first->key; });
    if (key != nullptr && last - first > 1 && !sort_by_bytes({first, last}, item, 0, out)) return false;
    first = last;
  }
  return std::ranges::all_of(items, [&](const Sorted& one) { return write(one.item); });
}

// A node is allocated, and then searched for among others that lie all over memory.
bool charge_nodes(const ListOps& ops, std::size_t count, ValueStream& stream) {
  return ops.node_size == 0 || stream.charge(Cost::work, saturating_product(count, 128));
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

bool read_inserted(const TypeInfo& list, void* value, std::size_t count, ValueReader& in, Visitor read) {
  const ListOps& ops = list.data().list;
  if (!charge_nodes(ops, count, in)) return false;
  ops.reset(value, count);
  const auto read_and_insert = [&](void* item) {
    if (!read(item)) return false;
    const std::uint64_t compared = ops.insert(value, item);
    if (compared == 0) return in.fail(ErrorCode::incompatible, "two items have the same key");
    // Keys can be chosen to share a bucket, which would make the time grow with the square of their number.
    return compared < 16 || in.charge(Cost::work, compared * (compared < 1024 ? 4 : 512));
  };
  for (std::size_t i = 0; i < count; ++i)
    if (!with_default(list.data().item.get(), read_and_insert)) return in.within(i);
  return true;
}

}  // namespace

bool write_items(const TypeInfo& list, void* value, ValueWriter& out, Visitor write) {
  const ListOps& ops = list.data().list;
  std::size_t index = 0;
  const auto write_next = [&](void* item) { return write(item) ? (++index, true) : out.within(index); };
  if (ops.data == nullptr && !charge_nodes(ops, ops.size(value), out)) return false;
  if (ops.hashed) return write_hashed(list, value, out, write_next);
  if (ops.data == nullptr) return ops.each(value, write_next);
  auto* items = static_cast<std::byte*>(ops.data(value));
  const std::size_t stride = list.data().item.get().size();
  for (const std::size_t count = ops.size(value); index < count;)
    if (!write_next(items + index * stride)) return false;
  return true;
}

bool read_items(const TypeInfo& list, void* value, std::size_t count, ValueReader& in, Visitor read) {
  const ListOps& ops = list.data().list;
  if (!(ops.data != nullptr ? read_contiguous : read_inserted)(list, value, count, in, read)) return false;
  if (ops.finish != nullptr) ops.finish(value);
  return true;
}

bool read_stand_in(const TypeInfo& type, void* value, ValueReader& in, Visitor read) {
  if (!in.charge(Cost::work, type.data().proxy.work)) return false;
  return with_default(type.data().item.get(), [&](void* stand_in) {
    if (!read(stand_in)) return false;
    const Result<void> loaded = type.data().proxy.load(value, stand_in);
    return loaded.has_value() || in.fail(loaded.error());
  });
}

}  // namespace ecsnap::detail
