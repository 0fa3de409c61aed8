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
  Budget budget(out.around().budget.limits());
  UnnumberedPointers pointers;
  ValueWriter bytes({budget, out.around().components, out.around().context, &pointers});
  for (Sorted& one : items) {
    bytes.begin({});
    if (!write_keyed(type, static_cast<std::byte*>(one.item) + offset, bytes)) return out.fail(bytes.take_error());
    if (is_integer(type.kind())) std::reverse(bytes.side.begin(), bytes.side.end());
    one.key = concat(text_of(bytes.side), std::string(1, '\0'), text_of(bytes.shape));
    for (const std::string_view name : bytes.own_keys.keys()) one.key += name;
  }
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

}  // namespace

bool write_items(const TypeInfo& list, void* value, ValueWriter& out, Visitor write) {
  const ListOps& ops = list.data().list;
  std::size_t index = 0;
  const auto write_next = [&](void* item) { return write(item) ? (++index, true) : out.within(index); };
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
  const TypeInfo& item_type = list.data().item.get();
  ops.reset(value, count);
  auto* items = static_cast<std::byte*>(ops.data == nullptr ? nullptr : ops.data(value));
  const auto read_and_insert = [&](void* item) {
    if (!read(item)) return false;
    const std::size_t compared = ops.insert(value, item);
    if (compared == 0) return in.fail(ErrorCode::incompatible, "two items have the same key");
    // Keys can be chosen to share a bucket, which would make the time grow with the square of their number.
    constexpr std::size_t long_chain = 1024;
    return compared < long_chain || in.charge(Cost::elements, compared * 16);
  };
  for (std::size_t i = 0; i < count; ++i) {
    const bool done = items != nullptr ? read(items + i * item_type.size()) : with_default(item_type, read_and_insert);
    if (!done) return in.within(i);
  }
  if (ops.finish != nullptr) ops.finish(value);
  return true;
}

bool read_stand_in(const TypeInfo& type, void* value, ValueReader& in, Visitor read) {
  return with_default(type.data().item.get(), [&](void* stand_in) {
    if (!read(stand_in)) return false;
    const Result<void> loaded = type.data().proxy.load(value, stand_in);
    return loaded.has_value() || in.fail(loaded.error());
  });
}

}  // namespace ecsnap::detail
