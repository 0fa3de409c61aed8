// Two keys of a set or a map may differ only in what is not saved. Their load would fail, so the save does.
#include <algorithm>

#include "facts.hpp"
#include "items.hpp"
#include "keyed.hpp"
#include "mixing.hpp"
#include "scratch_writer.hpp"

namespace ecsnap::detail {
namespace {

bool has_keys_stored_alike(const TypeInfo& list, void* value, const CodecContext& around) {
  const ListOps& ops = list.data().list;
  const std::size_t offset = ops.map ? list.data().item.get().fields()[0].offset : 0;
  Budget budget(around.budget.limits());
  const auto scratch = std::make_unique<ScratchWriter>(around, budget);
  std::vector<std::uint64_t> digests;
  ops.each(value, [&](void* item) {
    if (!scratch->write(key_type_of(list), static_cast<std::byte*>(item) + offset)) return false;
    if (scratch->pointers.empty()) digests.push_back(mixed(0, scratch->text()));
    return true;
  });
  std::ranges::sort(digests);
  return std::ranges::adjacent_find(digests) != digests.end();
}

// A constructor may yet tell the keys apart, so only a load can say.
bool load_repeats_key(const TypeInfo& list, void* value, const CodecContext& outer) {
  Budget budget(outer.budget.limits());
  LocalPointers pointers;
  const CodecContext around{budget, outer.components, outer.context, &pointers, &pointers};
  const auto tokens = std::make_unique<ValueWriter>(around);
  tokens->scratch = true;
  if (!write_keyed(list, value, *tokens)) return false;
  const auto in = std::make_unique<ValueReader>(around);
  in->begin(*tokens);
  bool repeated = false;
  in->repeated_key = &repeated;
  with_default(list, [&](void* copy) { return read_keyed(list, copy, take_tag(*in), *in); });
  return repeated;
}

}  // namespace

bool check_keys(const TypeInfo& list, void* value, ValueWriter& out) {
  const TypeData& data = list.data();
  const ListOps& ops = data.list;
  if (out.scratch || data.hint.empty() || ops.size(value) < 2 || data.construct == nullptr ||
      ops.order.same_order != nullptr)
    return true;
  const Facts facts = facts_of(key_type_of(list));
  // A comparator may not expect a weak pointer to have expired.
  const bool pointees_may_change =
      ops.placing == Placing::by_key && (facts & (fact::points | fact::weak | fact::serializes)) == fact::points;
  const bool in_doubt =
      (pointees_may_change && !ops.in_order(value)) ||
      ((facts & (fact::lossy | fact::weak)) == fact::lossy && has_keys_stored_alike(list, value, out.around()));
  if (!in_doubt || !load_repeats_key(list, value, out.around())) return true;
  return out.fail(ErrorCode::formatter,
                  "two items would load with the same key; save all that tells the keys apart, and change no key while "
                  "it is in the container");
}

}  // namespace ecsnap::detail
