#include "ecsnap/formatters/detail/shared_writer.hpp"

#include "cycle_trial.hpp"
#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "keyed.hpp"
#include "object_digests.hpp"

namespace ecsnap::detail {
namespace {

CodecContext with_writer(CodecContext around, ISharedWriter* writer) noexcept {
  around.shared_out = writer;
  return around;
}

}  // namespace

SharedWriter::SharedWriter(CodecContext around, const SharedStore* kept, std::uint32_t world, IBlockSink& sink)
    : rows_(with_writer(around, this)), kept_(kept), sink_(sink) {
  rows_.begin({world, section::shared, 0, 0});
}

SharedWriter::~SharedWriter() = default;

ISharedWriter::Rank SharedWriter::rank(const std::shared_ptr<void>& owner, const Pointee& pointee) {
  if (!digests_) digests_ = std::make_unique<ObjectDigests>(rows_.around());
  const auto known = known_.find(owner);
  return {digests_->of(owner, pointee), known == known_.end() ? 0 : known->second.number};
}

bool SharedWriter::number(const TypeInfo& type, const void* pointer, ValueWriter& out, std::uint32_t& result) {
  const std::shared_ptr<void> owner = type.data().pointer.lock(pointer);
  if (!owner) return true;  // A weak pointer that has just expired.
  Pointee pointee;
  return find_pointee(type.data(), owner.get(), out, pointee) && add(owner, {pointee, nullptr, &type}, out, result);
}

bool SharedWriter::add(const std::shared_ptr<void>& owner, const Waiting& object, ValueWriter& out,
                       std::uint32_t& result) {
  const Pointee& pointee = object.pointee;
  const auto [entry, added] = known_.try_emplace(owner, Known{pointee, count_ + 1});
  const Known& known = entry->second;
  result = known.number;
  if (known.pointee.object != pointee.object || known.pointee.type->id() != pointee.type->id()) {
    return out.fail(ErrorCode::formatter,
                    concat("pointers that share an owner point to both a ", known.pointee.type->name(), " and a ",
                           pointee.type->name(), "; aliasing pointers cannot be saved"));
  }
  if (draining_) trial_->add_target(result - 1);
  if (!added) return true;
  ++count_;
  waiting_.push_back(object);
  return drain(out);
}

bool SharedWriter::renumber(std::uint32_t& number, ValueWriter& out) {
  if (kept_ == nullptr || number > kept_->objects.size())
    return out.fail(ErrorCode::corrupt, concat("shared object ", number, " is missing"));
  const SharedStore::Object& object = kept_->objects[number - 1];
  if (const std::shared_ptr<void> made = object.made.lock())
    return add(made, {{object.type, made.get(), object.id}}, out, number);
  const auto [entry, added] = renumbered_.try_emplace(number, count_ + 1);
  number = entry->second;
  if (!added) return true;
  ++count_;
  waiting_.push_back({{}, &object.record});
  return drain(out);
}

// Objects that objects point to wait their turn, so a chain of any length takes no stack.
bool SharedWriter::drain(ValueWriter& out) {
  if (std::exchange(draining_, true)) return true;
  if (!trial_) {
    trial_ = std::make_unique<CycleTrial>(rows_.around(), [this](const std::shared_ptr<void>& owner) -> std::uint32_t {
      const auto known = known_.find(owner);
      return known == known_.end() ? 0 : known->second.number;
    });
  }
  for (std::size_t i = 0; i < waiting_.size(); ++i) {
    const Waiting next = waiting_[i];
    rows_.facts = 0;
    if (!write(next)) return out.fail(rows_.take_error().within("a shared object"));
    trial_->add_object(next.pointee, next.pointer, rows_.facts);
    if (++rows_.block.place.rows < most_block_rows && !rows_.full()) continue;
    if (const auto flushed = flush(); !flushed) return out.fail(flushed.error());
  }
  waiting_.clear();
  draining_ = false;
  return trial_->try_new_cycles(out);
}

bool SharedWriter::write(const Waiting& next) {
  if (!rows_.charge(Cost::memory_bytes, memory_cost::shared_object) ||
      !rows_.charge(Cost::work, work_cost::shared_object))
    return false;
  if (next.record != nullptr) return write_record(*next.record, kept_->rows, rows_);
  const std::size_t before = rows_.shape.size() + rows_.side.size();
  return rows_.charge(Cost::work, work_cost::record) && write_pointee(next.pointee, rows_) &&
         rows_.charge(Cost::memory_bytes, record_cost(rows_.shape.size() + rows_.side.size() - before));
}

Result<void> SharedWriter::flush() {
  const BlockPlace place = rows_.block.place;
  if (place.rows == 0) return {};
  ECSNAP_TRY(sink_.put(rows_.end()));
  rows_.begin({place.world, section::shared, place.first_row + place.rows, 0});
  return {};
}

}  // namespace ecsnap::detail
