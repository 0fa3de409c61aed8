#include "ecsnap/formatters/detail/object_builder.hpp"

#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "keyed.hpp"

namespace ecsnap::detail {

bool ObjectBuilder::assign(const TypeInfo& type, void* pointer, std::uint32_t number, ValueReader& in) {
  const TypeData& data = type.data();
  SharedStore::Object& object = store_.objects[number - 1];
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

bool ObjectBuilder::make(SharedStore::Object& object, const TypeData& pointer, ValueReader& in) {
  ValueReader row(in.around());
  open_record(object.record, store_.rows, row);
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
  store_.pins.add(*type.data().value.module);
  object.id = *id;
  object.node = graph_.size();
  object.made = made_.emplace_back(graph_.make(type, derived != nullptr ? derived->adopt : pointer.pointer.adopt));
  object.type = &type;
  return true;
}

bool ObjectBuilder::fill(const SharedStore::Object& object, ValueReader& in) {
  ValueReader row(in.around());
  open_record(object.record, store_.rows, row);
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
