#include "ecsnap/formatters/detail/shared.hpp"

#include <algorithm>

#include "comparators.hpp"
#include "ecsnap/formatters/detail/abi.hpp"
#include "ecsnap/formatters/detail/shared_graph.hpp"
#include "facts.hpp"
#include "keyed.hpp"
#include "plan.hpp"

namespace ecsnap::detail {
namespace {

constexpr std::size_t most_unknown_classes = 1000;

void list_unknown_class(std::string_view id, ValueReader& in) {
  if (in.unknown_classes.size() < most_unknown_classes) in.unknown_classes.emplace(id);
}

bool outside_a_world(ValueStream& stream) {
  return stream.fail(ErrorCode::invalid_argument, "a shared pointer can be saved and loaded only as part of a world");
}

// With RTTI no two classes share a virtual table, but one class may have a table in each library.
const DerivedType* find_class(const ComponentTable& components, const PointerOps& ops, const void* pointee) {
  const DerivedType* derived = components.find_derived(ops.pointee(), abi::vtable_of(pointee));
  if (derived != nullptr || ops.class_of == nullptr) return derived;
  return components.find_derived(ops.pointee(), ops.class_of(pointee));
}

}  // namespace

bool find_pointee(const TypeData& pointer, void* pointee, ValueStream& stream, Pointee& found) {
  if (pointer.item) {
    found = {&pointer.item.get(), pointee, {}};
    return true;
  }
  const ComponentTable* components = stream.around().components;
  const DerivedType* derived = components == nullptr ? nullptr : find_class(*components, pointer.pointer, pointee);
  if (derived == nullptr) {
    const std::string base = pointer.pointer.pointee().name();
    return stream.fail(ErrorCode::no_formatter,
                       concat("a pointer to ", base, " holds a class that is not registered; call add_derived<Class, ",
                              base, ">(id)", pointer.pointer.class_of == nullptr ? " where its objects are made" : ""));
  }
  found = {derived->type, static_cast<std::byte*>(pointee) - derived->base_offset, derived->id};
  return true;
}

const DerivedType* find_derived(const TypeData& pointer, std::string_view id, ValueReader& in) {
  const ComponentTable* components = in.around().components;
  const TypeId base = pointer.pointer.pointee();
  if (const DerivedType* derived = components == nullptr ? nullptr : components->find_derived(base, id)) return derived;
  const auto has_id = [&](const auto& one) { return one->has_id(id); };
  if (components != nullptr && std::ranges::any_of(components->derived(), has_id)) {
    in.fail(ErrorCode::unknown_component, concat("the class ", quote(id), " is registered, but not as derived from ",
                                                 base.name(), "; name that base in its add_derived"));
  } else if (in.around().skips_unknown_classes) {
    list_unknown_class(id, in);
    ++in.pointers_nulled;
  } else {
    refuse_unknown_class(id, in);
  }
  return nullptr;
}

bool refuse_unknown_class(std::string_view id, ValueReader& in) {
  list_unknown_class(id, in);
  return in.fail(ErrorCode::unknown_component,
                 concat("it leads to the class ", quote(id), ", which is not registered"));
}

bool charge_pointee(const TypeInfo& type, ValueStream& stream) {
  if (ModulePins* pins = stream.around().pins) pins->add(*type.data().value.module);
  return stream.charge(Cost::memory_bytes, cost_of(type) + memory_cost::pointee);
}

void* make_pointee(const TypeInfo& type, void* pointer, const DerivedType* derived, ValueReader& in) {
  const TypeData& data = type.data();
  const TypeInfo& made = derived != nullptr ? *derived->type : data.item.get();
  if (!charge_pointee(made, in)) return nullptr;
  const std::ptrdiff_t offset = derived != nullptr ? derived->base_offset : 0;
  if (data.pointer.own != nullptr) {
    auto* const object = static_cast<std::byte*>(derived->make());
    data.pointer.own(pointer, object + offset);
    return object;
  }
  const std::shared_ptr<void> owner =
      make_shared_object(made, derived != nullptr ? derived->adopt : data.pointer.adopt);
  data.pointer.share(pointer, owner, static_cast<std::byte*>(owner.get()) + offset);
  return owner.get();
}

bool write_pointee(const Pointee& pointee, ValueWriter& out) {
  const Facts outer = std::exchange(out.facts, facts_of(*pointee.type));
  const bool done =
      charge_pointee(*pointee.type, out) && put_single(out, pointee.id, [&] {
        return write_keyed(*pointee.type, pointee.object, out) && check_comparators(*pointee.type, pointee.object, out);
      });
  out.facts = outer | (out.facts & ~fact::stateful);
  return done;
}

bool number_shared(const TypeInfo& type, const void* pointer, ValueWriter& out, std::uint32_t& number) {
  number = 0;
  if (type.data().pointer.get(pointer) == nullptr) return true;
  ISharedWriter* shared = out.around().shared_out;
  return shared == nullptr ? outside_a_world(out) : shared->number(type, pointer, out, number);
}

bool assign_shared(const TypeInfo& type, void* pointer, std::uint32_t number, ValueReader& in) {
  if (number == 0) return read_null(type, pointer, in);
  ISharedReader* shared = in.around().shared_in;
  return shared == nullptr ? outside_a_world(in) : shared->assign(type, pointer, number, in);
}

}  // namespace ecsnap::detail
