#include "ecsnap/formatters/detail/object_guard.hpp"

#include "ecsnap/formatters/detail/kept_rows.hpp"
#include "ecsnap/formatters/detail/values.hpp"
#include "keyed.hpp"

namespace ecsnap::detail {

ObjectGuard::ObjectGuard(const CodecContext& around, const SharedStore* store)
    : budget_(around.budget),
      out_({unlimited_, around.components, around.context, this, this}),
      records_{.info = {.id = "shared objects", .schema = keyed_schema()}, .limits = around.budget.limits()},
      store_(store) {
  out_.keys = &records_.keys;
  out_.scratch = true;
}

std::size_t ObjectGuard::meet(const std::shared_ptr<void>& owner, const Pointee& pointee) {
  const auto [entry, added] = by_address_.try_emplace(pointee.object, objects_.size());
  if (added) objects_.push_back({owner, pointee});
  return met_.emplace_back(entry->second);
}

bool ObjectGuard::number(const TypeInfo& type, const void* pointer, ValueWriter& out, std::uint32_t& result) {
  const std::shared_ptr<void> owner = type.data().pointer.lock(pointer);
  if (!owner) return true;
  Pointee pointee;
  if (!find_pointee(type.data(), owner.get(), out, pointee)) return false;
  const std::size_t object = meet(owner, pointee);
  result = static_cast<std::uint32_t>(object + 1);
  return objects_[object].pointee.type->id() == pointee.type->id() || out.fail(ErrorCode::formatter, "aliasing");
}

bool ObjectGuard::renumber(std::uint32_t& number, ValueWriter& /*out*/) {
  if (store_ == nullptr || number > store_->objects.size()) return true;
  const SharedStore::Object& object = store_->objects[number - 1];
  if (const std::shared_ptr<void> made = object.made.lock()) {
    meet(made, {object.type, made.get(), object.id});
  } else if (known_records_.insert(number).second) {
    met_records_.push_back(number);
  }
  return true;
}

bool ObjectGuard::assign(const TypeInfo& type, void* pointer, std::uint32_t number, ValueReader& in) {
  const TypeData& data = type.data();
  if (data.pointer.share == nullptr || number > objects_.size()) return wrong_kind(in, Kind::shared, type.name());
  const Object& object = objects_[number - 1];
  const DerivedType* derived = data.item ? nullptr : find_derived(data, object.pointee.id, in);
  if (data.item ? data.item.get().id() != object.pointee.type->id() : derived == nullptr)
    return wrong_kind(in, Kind::shared, type.name());
  data.pointer.share(pointer, object.owner,
                     static_cast<std::byte*>(object.pointee.object) + (derived == nullptr ? 0 : derived->base_offset));
  return true;
}

Result<void> ObjectGuard::end_writing() {
  if (!out_.ok()) (void)out_.take_error();
  out_.set_depth(0);
  return budget_.charge(Cost::work, work_cost::record + out_.block.size());
}

std::optional<Record> ObjectGuard::write(std::size_t object) {
  const Pointee pointee = objects_[object].pointee;
  out_.begin({});
  if (!latching(out_, [&] { return write_keyed(*pointee.type, pointee.object, out_); })) return std::nullopt;
  return close_record(out_, records_.info.schema);
}

Result<void> ObjectGuard::meet_rows(const Pool& pool, const std::function<bool(std::uint32_t)>& chosen) {
  const Component* component = pool.kept ? nullptr : out_.around().components->find(pool.id());
  const std::shared_ptr<const IRowCodec> codec =
      pool.kept ? make_kept_codec(*pool.kept) : (component != nullptr ? component->codec : nullptr);
  if (!codec || !(codec->schema().contains(Kind::shared) || codec->schema().contains(Kind::keyed))) return {};
  for (std::size_t row = 0; row < pool.size(); ++row) {
    if (!chosen(pool.owners()[row])) continue;
    out_.begin({});
    out_.version = component != nullptr ? component->formatter->version() : 0;
    latching(out_, [&] { return codec->write(out_, pool.at(row), 1, false) != 0; });
    ECSNAP_TRY(end_writing());
  }
  return {};
}

Result<void> ObjectGuard::remember(const Pool& pool) {
  ECSNAP_TRY(meet_rows(pool, [](std::uint32_t) { return true; }));
  while (!met_.empty()) {
    const std::size_t next = met_.back();
    met_.pop_back();
    Object& object = objects_[next];
    if (std::exchange(object.remembered, true)) continue;
    const std::ptrdiff_t waiting = std::ssize(met_);
    object.before = write(next);
    object.targets.assign(met_.begin() + waiting, met_.end());
    ECSNAP_TRY(end_writing());
    ECSNAP_TRY(budget_.charge(Cost::work, work_cost::shared_object));
  }
  return {};
}

bool ObjectGuard::find_changes() {
  bool any = false;
  for (std::size_t i = 0, end = objects_.size(); i < end; ++i) {
    Object& object = objects_[i];
    if (!object.before) continue;
    std::optional<Record> now = write(i);
    if (!out_.ok()) (void)out_.take_error();
    if (now && now->bytes == object.before->bytes) continue;
    object.after = std::move(now).value_or(Record());
    any = true;
  }
  met_.clear();
  return any;
}

std::string ObjectGuard::text_of_record(const Record& record) const {
  Budget pass(no_limits);
  const Result<Value> value = decode_record(records_, record, pass);
  return value ? value->text() : "a value that cannot be saved";
}

// A remembered object leads where it did before the change.
Result<void> ObjectGuard::changes_in(const Pool& pool, const std::function<bool(std::uint32_t)>& chosen,
                                     std::vector<Change>& changes) {
  ECSNAP_TRY(meet_rows(pool, chosen));
  while (!met_.empty() || !met_records_.empty()) {
    out_.begin({});
    if (met_.empty()) {
      const std::uint32_t number = met_records_.back();
      met_records_.pop_back();
      write_record(store_->objects[number - 1].record, store_->rows, out_);
    } else {
      const std::size_t next = met_.back();
      met_.pop_back();
      Object& object = objects_[next];
      if (std::exchange(object.searched, true)) continue;
      met_.insert(met_.end(), object.targets.begin(), object.targets.end());
      if (!object.remembered) write(next);
      if (object.before && object.after) {
        changes.push_back(
            {next, object.pointee.type->name(), text_of_record(*object.before), text_of_record(*object.after)});
      }
    }
    ECSNAP_TRY(end_writing());
  }
  return {};
}

// A container may place its items by objects that the first round has yet to put back, so there is a second.
Result<void> ObjectGuard::undo(std::span<const Change> changes, SharedGraph& graph) {
  if (changes.empty()) return {};
  ECSNAP_TRY(budget_.charge(Cost::work, work_cost::guarded_object * std::uint64_t{graph.size()}));
  const std::map<const void*, std::size_t> numbers = graph.numbers();
  for (const bool first : {true, false}) {
    for (const Change& change : changes) {
      const Object& object = objects_[change.object];
      if (!object.before) continue;
      if (const auto made = numbers.find(object.pointee.object); made != numbers.end()) graph.refill(made->second);
      ValueReader in(out_.around());
      bool repeated = false;
      in.repeated_key = first ? &repeated : nullptr;
      open_record(*object.before, records_, in);
      if (!latching(in, [&] { return read_keyed(*object.pointee.type, object.pointee.object, take_tag(in), in); }))
        return failure(in.take_error().within("a shared " + change.type));
    }
  }
  return {};
}

}  // namespace ecsnap::detail
