#include "scratch_writer.hpp"

#include "keyed.hpp"

namespace ecsnap::detail {

ScratchWriter::ScratchWriter(const CodecContext& around, Budget& budget)
    : bytes({budget, around.components, around.context, this}) {
  bytes.hints = false;
  bytes.scratch = true;
}

bool ScratchWriter::write(const TypeInfo& type, const void* value) {
  bytes.begin({});
  pointers.clear();
  in_order = true;
  tied_bytes_ = 0;
  return write_keyed(type, value, bytes);
}

std::string ScratchWriter::text() const {
  std::string all = concat(text_of(bytes.side), std::string(1, '\0'), text_of(bytes.shape));
  for (const std::string_view name : bytes.own_keys.keys()) all += name;
  return all;
}

bool ScratchWriter::number(const TypeInfo& type, const void* pointer, ValueWriter& out, std::uint32_t& /*result*/) {
  Pointer found{out.side.size() - tied_bytes_, type.data().pointer.lock(pointer), {}};
  if (!found.owner) return true;
  if (!find_pointee(type.data(), found.owner.get(), out, found.pointee)) return false;
  pointers.push_back(std::move(found));
  return true;
}

void ScratchWriter::see_container(const ListOps& ops, const void* list) {
  if (checks_order && in_order) in_order = ops.in_order(list);
}

bool LocalPointers::number(const TypeInfo& type, const void* pointer, ValueWriter& /*out*/, std::uint32_t& result) {
  const PointerOps& ops = type.data().pointer;
  const auto [entry, added] = numbers_.emplace(ops.get(pointer), static_cast<std::uint32_t>(held_.size() + 1));
  if (added) held_.push_back({ops.lock(pointer), ops.get(pointer), ops.pointee()});
  result = entry->second;
  return true;
}

bool LocalPointers::assign(const TypeInfo& type, void* pointer, std::uint32_t number, ValueReader& in) {
  const PointerOps& ops = type.data().pointer;
  if (ops.share == nullptr) return wrong_kind(in, Kind::shared, type.name());
  if (number > held_.size() || held_[number - 1].type != ops.pointee()) {
    return in.fail(ErrorCode::invalid_argument, "a shared pointer can only be set to null");
  }
  ops.share(pointer, held_[number - 1].owner, held_[number - 1].pointee);
  return true;
}

}  // namespace ecsnap::detail
