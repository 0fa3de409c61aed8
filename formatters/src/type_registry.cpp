#include "ecsnap/core/type_registry.hpp"

#include <algorithm>
#include <bit>

#include "built_types.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/standard_types.hpp"

namespace ecsnap {
namespace {

using detail::fail;
using detail::quote;
using detail::ValueType;

// `before` is the field with the next lower offset.
const char* fault_of(const FieldLayout& field, const FieldLayout* before, std::size_t size, std::size_t alignment) {
  const std::size_t own_alignment = field.type.id().alignment();
  if (field.name.empty()) return "has no name";
  if (field.offset > size || field.type.size() > size - field.offset) return "ends past the end of the struct";
  if (field.offset % own_alignment != 0 || own_alignment > alignment) return "is not aligned for its type";
  if (before != nullptr && before->offset + before->type.size() > field.offset) return "overlaps the field before it";
  return field.type.data().construct == nullptr ? "has a type with no default value" : nullptr;
}

template <class... Types>
void add_all(TypeRegistry& registry) {
  ((void)registry.add<Types>(), ...);
}

}  // namespace

TypeRegistry::TypeRegistry() {
  add_all<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t, std::int64_t,
          std::uint64_t, float, double, Entity, std::string, Vector2, Vector3, Vector4, Color>(*this);
}

const TypeInfo* TypeRegistry::find(std::size_t id) const noexcept {
  return id < entries_.size() ? entries_[id].type : nullptr;
}

const TypeInfo* TypeRegistry::find(std::string_view name) const noexcept {
  const auto found = std::ranges::find(entries_, name, &Entry::name);
  return found == entries_.end() ? nullptr : found->type;
}

std::optional<std::size_t> TypeRegistry::id_of(const TypeInfo& type) const noexcept {
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.type->id() == type.id(); });
  return found == entries_.end() ? std::nullopt : std::optional<std::size_t>(found - entries_.begin());
}

Result<const TypeInfo*> TypeRegistry::list_type(const TypeInfo& type, const ValueType& value, std::string_view name) {
  std::string listed = name.empty() ? type.name() : std::string(name);
  const TypeInfo* present = find(listed);
  if (present == &type) return present;
  if (present != nullptr) return fail(ErrorCode::conflict, "another type has the name ", quote(listed));
  entries_.push_back({detail::TypePin(value), std::move(listed), &type, &value});
  return &type;
}

Result<const TypeInfo*> TypeRegistry::build(std::string_view name, std::size_t size, std::size_t alignment,
                                            const ValueType* native, detail::Construct construct,
                                            const std::vector<FieldLayout>& fields) {
  if (name.empty() || size == 0 || !std::has_single_bit(alignment) || size % alignment != 0) {
    return fail(ErrorCode::invalid_argument, "the type ", quote(name),
                " needs a name, and a size that is a multiple of ", "its alignment, which is a power of two");
  }
  std::vector<const FieldLayout*> by_offset;
  by_offset.reserve(fields.size());
  for (const FieldLayout& field : fields) by_offset.push_back(&field);
  std::ranges::stable_sort(by_offset, {}, &FieldLayout::offset);

  std::vector<detail::BuiltField> checked;
  const FieldLayout* before = nullptr;
  for (const FieldLayout* field : by_offset) {
    const auto entry = std::ranges::find(entries_, &field->type, &Entry::type);
    const char* fault =
        entry == entries_.end() ? "has a type that is not in this registry" : fault_of(*field, before, size, alignment);
    if (fault == nullptr && native != nullptr && native->trivial() && !entry->value->trivial()) {
      fault = "owns memory, and the C++ struct does not";
    }
    if (fault != nullptr) {
      return fail(ErrorCode::invalid_argument, "field ", quote(field->name), " of ", quote(name), ", at offset ",
                  field->offset, ", ", fault);
    }
    checked.push_back({field, entry->value});
    before = field;
  }
  return list_built(*detail::build_struct(name, size, alignment, checked, native, construct));
}

Result<const TypeInfo*> TypeRegistry::list_built(const TypeInfo& built) {
  if (built.data().name.empty()) return fail(ErrorCode::invalid_argument, "a type needs a name");
  if (const auto schema = built.schema(); !schema)
    return failure(ErrorCode::invalid_argument, schema.error().message());
  return list_type(built, built.data().value, built.data().name);
}

Result<detail::ItemType> TypeRegistry::item_for(std::string_view name, const TypeInfo& item) const {
  const auto entry = std::ranges::find(entries_, &item, &Entry::type);
  if (entry != entries_.end() && item.data().construct != nullptr) return detail::ItemType{&item, entry->value};
  return fail(ErrorCode::invalid_argument, "the items of ", quote(name), " have a type ",
              entry == entries_.end() ? "that is not in this registry" : "with no default value");
}

Result<const TypeInfo*> TypeRegistry::add_enum(std::string_view name, BuiltinType integer,
                                               const std::vector<EnumeratorLayout>& values) {
  const TypeInfo& number = get(integer);
  if (!detail::is_integer(number.kind()))
    return fail(ErrorCode::invalid_argument, "the enumeration ", quote(name), " needs an integer, not ", number.name());
  const std::size_t bits = 8 * number.size();
  const bool is_signed = number.name().starts_with('i');
  for (const EnumeratorLayout& one : values) {
    const std::int64_t rest = bits == 64 ? 0 : one.value >> (is_signed ? bits - 1 : bits);
    if (rest == 0 || (rest == -1 && is_signed)) continue;
    return fail(ErrorCode::invalid_argument, quote(one.name), " of ", quote(name), " does not fit ", number.name());
  }
  return list_built(*detail::build_enum(name, number, values));
}

Result<const TypeInfo*> TypeRegistry::add_array(std::string_view name, const TypeInfo& item, std::size_t count) {
  ECSNAP_TRY_VALUE(items, item_for(name, item));
  if (count == 0 || count > INT32_MAX / item.size())
    return fail(ErrorCode::invalid_argument, "the array ", quote(name), " cannot have ", count, " items");
  return list_built(*detail::build_array(name, items, count));
}

Result<const TypeInfo*> TypeRegistry::add_list(std::string_view name, const TypeInfo& item) {
  ECSNAP_TRY_VALUE(items, item_for(name, item));
  return list_built(*detail::build_list(name, items));
}

Result<const TypeInfo*> TypeRegistry::add_optional(std::string_view name, const TypeInfo& item) {
  ECSNAP_TRY_VALUE(items, item_for(name, item));
  return list_built(*detail::build_optional(name, items));
}

}  // namespace ecsnap
