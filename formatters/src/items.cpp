#include "items.hpp"

#include "ecsnap/core/detail/failure.hpp"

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

}  // namespace

bool write_items(const TypeInfo& list, void* value, ValueWriter& out, Visitor write) {
  const ListOps& ops = list.data().list;
  std::size_t index = 0;
  const auto write_next = [&](void* item) { return write(item) ? (++index, true) : out.within(index); };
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
