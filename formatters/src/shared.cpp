#include "ecsnap/formatters/detail/shared.hpp"

#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "keyed.hpp"
#include "plan.hpp"

namespace ecsnap::detail {
namespace {

// What a load holds for each object, beside its record.
constexpr std::uint64_t object_cost = 448;
constexpr std::uint64_t object_work = 384;

bool outside_a_world(ValueStream& stream) {
  return stream.fail(ErrorCode::invalid_argument, "a shared pointer can be saved and loaded only as part of a world");
}

bool check_arrived(const SharedStore& store, std::uint32_t number, ValueReader& in) {
  return number <= store.objects.size() || in.fail(ErrorCode::corrupt, concat("shared object ", number, " is missing"));
}

bool check_one_member_each(const SharedStore& store, ValueReader& in) {
  // The rows were charged for when they came.
  Budget again(in.around().budget.limits());
  ValueReader row(Surroundings{again});
  for (const SharedStore::Object& object : store.objects) {
    open_record(object.record, store.rows, row);
    if (take_tag(row) != tag::object || !take_key(row) || !skip_keyed(row, take_tag(row)) || take_key(row))
      return row.ok() ? in.fail(ErrorCode::corrupt, "a shared object is malformed") : in.fail(row.take_error());
  }
  return true;
}

}  // namespace

bool find_pointee(const TypeData& pointer, void* pointee, ValueStream& stream, Pointee& found) {
  if (pointer.item) {
    found = {&pointer.item.get(), pointee, {}};
    return true;
  }
  const void* vtable = nullptr;
  std::memcpy(&vtable, pointee, sizeof vtable);
  const ComponentTable* components = stream.around().components;
  const DerivedType* derived =
      components == nullptr ? nullptr : components->find_derived(pointer.pointer.pointee(), vtable);
  if (derived == nullptr) {
    const std::string base = pointer.pointer.pointee().name();
    return stream.fail(ErrorCode::no_formatter,
                       concat("a pointer to ", base, " holds a class that is not registered; call ",
                              "add_derived<Class, ", base, ">(id) where its objects are made"));
  }
  found = {derived->type, static_cast<std::byte*>(pointee) - derived->base_offset, derived->id};
  return true;
}

const DerivedType* find_derived(const TypeData& pointer, std::string_view id, ValueStream& stream) {
  const ComponentTable* components = stream.around().components;
  const DerivedType* derived =
      components == nullptr ? nullptr : components->find_derived(pointer.pointer.pointee(), id);
  if (derived == nullptr) {
    stream.fail(ErrorCode::unknown_component,
                concat("no class derived from ", pointer.pointer.pointee().name(), " is registered as ", quote(id)));
  }
  return derived;
}

bool charge_pointee(const TypeInfo& type, ValueStream& stream) {
  if (ModulePins* pins = stream.around().pins) pins->add(*type.data().value.module);
  return stream.charge(Cost::memory_bytes, cost_of(type) + 32);
}

bool write_pointee(const Pointee& pointee, ValueWriter& out) {
  return charge_pointee(*pointee.type, out) &&
         put_single(out, pointee.id, [&] { return write_keyed(*pointee.type, pointee.object, out); });
}

bool number_shared(const TypeInfo& type, const void* pointer, ValueWriter& out, std::uint32_t& number) {
  number = 0;
  if (type.data().pointer.get(pointer) == nullptr) return true;
  ISharedWriter* shared = out.around().shared_out;
  return shared == nullptr ? outside_a_world(out) : shared->number(type, pointer, out, number);
}

bool assign_shared(const TypeInfo& type, void* pointer, std::uint32_t number, ValueReader& in) {
  if (number == 0) {
    type.data().pointer.share(pointer, nullptr, nullptr);
    return true;
  }
  ISharedReader* shared = in.around().shared_in;
  return shared == nullptr ? outside_a_world(in) : shared->assign(type, pointer, number, in);
}

SharedStore::SharedStore(const Limits& limits)
    : rows{.info = {.id = "shared objects", .schema = keyed_schema()}, .limits = limits} {}

SharedWriter::SharedWriter(Surroundings around, const SharedStore* kept, std::uint32_t world, IBlockSink& sink)
    : rows_((around.shared_out = this, around)), kept_(kept), sink_(sink) {
  rows_.begin({world, section::shared, 0, 0});
}

bool SharedWriter::number(const TypeInfo& type, const void* pointer, ValueWriter& out, std::uint32_t& result) {
  const std::shared_ptr<void> owner = type.data().pointer.lock(pointer);
  if (!owner) return true;  // A weak pointer that has just expired.
  Pointee pointee;
  return find_pointee(type.data(), owner.get(), out, pointee) && add(owner, pointee, out, result);
}

bool SharedWriter::add(const std::shared_ptr<void>& owner, const Pointee& pointee, ValueWriter& out,
                       std::uint32_t& result) {
  const auto [entry, added] = known_.try_emplace(owner, Known{pointee, count_ + 1});
  const Known& known = entry->second;
  result = known.number;
  if (known.pointee.object != pointee.object || known.pointee.type->id() != pointee.type->id()) {
    return out.fail(ErrorCode::formatter,
                    concat("pointers that share an owner point to both a ", known.pointee.type->name(), " and a ",
                           pointee.type->name(), "; aliasing pointers cannot be saved"));
  }
  if (!added) return true;
  ++count_;
  waiting_.push_back({pointee});
  return drain(out);
}

bool SharedWriter::renumber(std::uint32_t& number, ValueWriter& out) {
  if (kept_ == nullptr || number > kept_->objects.size())
    return out.fail(ErrorCode::corrupt, "a shared object is missing");
  const SharedStore::Object& object = kept_->objects[number - 1];
  if (const std::shared_ptr<void> made = object.made.lock())
    return add(made, {object.type, made.get(), object.id}, out, number);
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
  for (std::size_t i = 0; i < waiting_.size(); ++i) {
    if (!write(Waiting(waiting_[i]))) return out.fail(rows_.take_error().within("a shared object"));
    if (++rows_.block.place.rows < most_block_rows && !rows_.full()) continue;
    if (const auto flushed = flush(); !flushed) return out.fail(flushed.error());
  }
  waiting_.clear();
  draining_ = false;
  return true;
}

bool SharedWriter::write(const Waiting& next) {
  if (!rows_.charge(Cost::memory_bytes, object_cost) || !rows_.charge(Cost::work, object_work)) return false;
  if (next.record != nullptr) return write_record(*next.record, kept_->rows, rows_);
  const std::size_t before = rows_.shape.size() + rows_.side.size();
  return rows_.charge(Cost::work, record_work) && write_pointee(next.pointee, rows_) &&
         rows_.charge(Cost::memory_bytes, record_cost(rows_.shape.size() + rows_.side.size() - before));
}

Result<void> SharedWriter::flush() {
  const BlockPlace place = rows_.block.place;
  if (place.rows == 0) return {};
  ECSNAP_TRY(sink_.put(rows_.end()));
  rows_.begin({place.world, section::shared, place.first_row + place.rows, 0});
  return {};
}

bool SharedReader::add_block(const Block& block, ValueReader& in) {
  if (block.lanes[0].size() != 0) return in.malformed();
  if (!in.begin(block, 0) || !in.charge(Cost::memory_bytes, block.place.rows * object_cost)) return false;
  if (!in.charge(Cost::work, block.place.rows * object_work)) return false;
  const auto decoder = make_kept_decoder(store_->rows);
  in_shared_block_ = true;
  const Allocation room(block.place.rows * sizeof(Record), alignof(Record));
  if (!decoder->read(in, room.data(), block.place.rows)) return false;
  const std::span records(std::launder(reinterpret_cast<Record*>(room.data())), block.place.rows);
  const Rollback destroy([&] { std::destroy(records.begin(), records.end()); });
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
  return check_arrived(*store_, highest_, in) && check_one_member_each(*store_, in);
}

bool SharedReader::assign(const TypeInfo& type, void* pointer, std::uint32_t number, ValueReader& in) {
  if (!check_arrived(*store_, std::max(highest_, number), in)) return false;
  const TypeData& data = type.data();
  SharedStore::Object& object = store_->objects[number - 1];
  const bool fresh = object.type == nullptr;
  if (fresh && !make(object, data, in)) return false;

  const DerivedType* derived = data.item ? nullptr : find_derived(data, object.id, in);
  if (!in.ok()) return false;
  if (derived == nullptr && data.item.get().id() != object.type->id()) {
    return in.fail(ErrorCode::incompatible, concat("one shared object cannot be both a ", object.type->name(),
                                                   " and a ", data.item.get().name()));
  }
  if (filling_ != SharedGraph::none && !data.pointer.weak) graph_.add_edge(filling_, object.node);
  const std::shared_ptr<void> owner = object.made.lock();
  data.pointer.share(pointer, owner,
                     static_cast<std::byte*>(owner.get()) + (derived == nullptr ? 0 : derived->base_offset));
  if (!fresh) return true;

  // An object is whole when its pointer is set, unless that would take too much stack; the outermost then fills it.
  unfilled_.push_back(&object);
  const std::uint64_t outer = outer_depth_;
  if (outer != 0 && outer + in.depth() > 128) return true;
  outer_depth_ += in.depth() + 1;
  do {
    const SharedStore::Object* next = unfilled_.back();
    unfilled_.pop_back();
    if (!fill(*next, in)) return false;
  } while (outer == 0 && !unfilled_.empty());
  outer_depth_ = outer;
  return true;
}

bool SharedReader::make(SharedStore::Object& object, const TypeData& pointer, ValueReader& in) {
  ValueReader row(in.around());
  open_record(object.record, store_->rows, row);
  const auto id = take_tag(row) == tag::object ? take_key(row) : std::nullopt;
  if (!id) return in.malformed();
  const DerivedType* derived = pointer.item ? nullptr : find_derived(pointer, *id, in);
  if (!in.ok()) return false;
  if (derived == nullptr && !id->empty()) {
    return in.fail(ErrorCode::incompatible,
                   concat("it is stored as ", quote(*id), ", and ", pointer.item.get().name(), " is not polymorphic"));
  }
  const TypeInfo& type = derived != nullptr ? *derived->type : pointer.item.get();
  if (!charge_pointee(type, in)) return false;
  store_->pins.add(*type.data().value.module);
  object.id = *id;
  object.node = graph_.size();
  object.made = made_.emplace_back(graph_.make(type, derived != nullptr ? derived->adopt : pointer.pointer.adopt));
  object.type = &type;
  return true;
}

bool SharedReader::fill(const SharedStore::Object& object, ValueReader& in) {
  ValueReader row(in.around());
  open_record(object.record, store_->rows, row);
  (void)take_tag(row);
  (void)take_key(row);
  row.trail = in.trail;
  const std::size_t outer = std::exchange(filling_, object.node);
  const bool done = row.nested([&] {
    return read_keyed(*object.type, object.made.lock().get(), take_tag(row), row);
  }) && (take_key(row) ? row.malformed() : row.end());
  filling_ = outer;
  return in.take_over(row, done);
}

}  // namespace ecsnap::detail
