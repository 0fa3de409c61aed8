#include "ecsnap/formatters/detail/shared.hpp"

#include "keyed.hpp"
#include "plan.hpp"

namespace ecsnap::detail {
namespace {

bool outside_a_world(ValueStream& stream) {
  return stream.fail(ErrorCode::invalid_argument, "a shared pointer can be saved and loaded only as part of a world");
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

}  // namespace ecsnap::detail
