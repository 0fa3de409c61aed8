#include "ecsnap/formatters/detail/shared_reader.hpp"

#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "keyed.hpp"

namespace ecsnap::detail {
namespace {

bool check_arrived(const SharedStore& store, std::uint32_t number, ValueReader& in) {
  return number <= store.objects.size() || in.fail(ErrorCode::corrupt, concat("shared object ", number, " is missing"));
}

bool check_one_member_each(const SharedStore& store, std::size_t first, ValueReader& in) {
  // The rows were charged for when they came.
  Budget again(in.around().budget.limits());
  ValueReader row(CodecContext{again});
  for (std::size_t i = first; i < store.objects.size(); ++i) {
    open_record(store.objects[i].record, store.rows, row);
    if (take_tag(row) != tag::object || !take_key(row) || !skip_keyed(row, take_tag(row)) || take_key(row))
      return row.ok() ? in.fail(ErrorCode::corrupt, "a shared object is malformed") : in.fail(row.take_error());
  }
  return true;
}

}  // namespace

bool SharedReader::add_block(const Block& block, ValueReader& in) {
  if (block.lanes[0].size() != 0) return in.malformed();
  if (!in.begin(block, 0) || !in.charge(Cost::memory_bytes, block.place.rows * memory_cost::shared_object))
    return false;
  if (!in.charge(Cost::work, block.place.rows * work_cost::shared_object)) return false;
  const auto decoder = make_kept_decoder(store_->rows);
  in_shared_block_ = true;
  const Allocation room(block.place.rows * sizeof(Record), alignof(Record));
  if (!decoder->read(in, room.data(), block.place.rows)) return false;
  const std::span records(std::launder(reinterpret_cast<Record*>(room.data())), block.place.rows);
  const ScopeExit destroy([&] { std::destroy(records.begin(), records.end()); });
  for (Record& record : records) store_->objects.push_back({std::move(record)});
  in_shared_block_ = false;
  return in.end();
}

bool SharedReader::check(std::uint32_t number, ValueReader& in) {
  highest_ = std::max(highest_, number);
  if (number == 0 || in_shared_block_) return true;
  needed_ = true;
  return check_arrived(*store_, highest_, in);
}

bool SharedReader::finish(ValueReader& in) {
  return check_arrived(*store_, highest_, in) && check_one_member_each(*store_, earlier_, in);
}

bool SharedReader::assign(const TypeInfo& type, void* pointer, std::uint32_t number, ValueReader& in) {
  return check_arrived(*store_, std::max(highest_, number), in) && builder_.assign(type, pointer, number, in);
}

}  // namespace ecsnap::detail
