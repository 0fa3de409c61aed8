// The items of a container, for both the packed and the keyed form.
#pragma once

#include "ecsnap/core/type_info.hpp"
#include "ecsnap/formatters/detail/value_io.hpp"

namespace ecsnap::detail {

/// Shows `write` each item, in an order that is the same in every run.
bool write_items(const TypeInfo& list, void* value, ValueWriter& out, Visitor write);
/// Its part for a container whose own order is not.
bool write_sorted(const TypeInfo& list, void* value, ValueWriter& out, Visitor write);
/// Fails for a set or a map that would load with a key twice.
bool check_keys(const TypeInfo& list, void* value, ValueWriter& out);

/// Empties the list, and has `read` fill `count` default items. The count must be charged already.
bool read_items(const TypeInfo& list, void* value, std::size_t count, ValueReader& in, Visitor read);

bool check_comparator(const TypeInfo& list, void* value, std::size_t count, ValueReader& in);
bool finish_heap(const TypeInfo& list, void* value, ValueReader& in);
/// Likewise for a contiguous list, where `read` is given the first item and fills them all.
template <class Read>
bool read_all_items(const TypeInfo& list, void* value, std::size_t count, ValueReader& in, Read read) {
  const ListOps& ops = list.data().list;
  if (ops.finish != nullptr && !check_comparator(list, value, count, in)) return false;
  ops.reset(value, count);
  return read(ops.data(value)) && (ops.finish == nullptr || finish_heap(list, value, in));
}

inline bool read_string(ValueReader& in, std::string& value) {
  std::string_view text;
  if (!in.take_string(text) || !in.charge_string(text.size())) return false;
  if (value.size() == text.size()) {
    copy_short(value.data(), text.data(), text.size());
  } else if (value.capacity() >= text.size()) {
    value.assign(text);
  } else {
    value = std::string(text);  // Quicker than assigning, and it allocates no more than is needed.
  }
  return true;
}

/// Shows `use` a default value that lasts for the call.
bool with_default(const TypeInfo& type, Visitor use);

/// Shows `write` the stand-in of `value`.
bool write_stand_in(const TypeInfo& type, const void* value, ValueWriter& out, Visitor write);
/// Has `read` fill a default stand-in, and makes `value` from that.
bool read_stand_in(const TypeInfo& type, void* value, ValueReader& in, Visitor read);

}  // namespace ecsnap::detail
