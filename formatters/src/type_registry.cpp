#include "ecsnap/core/type_registry.hpp"

#include <algorithm>
#include <bit>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/described_formatter.hpp"
#include "ecsnap/formatters/standard_types.hpp"

namespace ecsnap {
namespace {

using detail::fail;
using detail::quote;
using detail::ValueType;

/// A struct that was put together at run time. It owns its key, and keeps the types of its fields.
class BuiltType final : public TypeInfo {
 public:
  BuiltType(std::string_view name, std::size_t size, std::size_t alignment)
      : TypeInfo({.value = {TypeId(key_), &detail::this_module()}, .name = std::string(name), .trivial = true}) {
    key_ = {data_.name, std::hash<std::string_view>{}(name), size, alignment};
    data_.value.built = this;
    data_.construct = &construct;
    data_.make_formatter = [](const TypeInfo& type) { return detail::make_untyped_formatter(type, type.data().value); };
  }

  void add(const FieldLayout& field, const ValueType& value) {
    pins_.emplace_back(value);
    data_.fields.push_back({field.name, {.known = &field.type}, field.offset, field.read_only, field.formerly});
    if (value.trivial()) return;
    owning_.push_back({field.offset, &value});
    data_.trivial = false;
    data_.value.move_function = &move;
    data_.value.assign_function = &assign;
    data_.value.destroy_function = &destroy;
  }

  void describe_native(const ValueType& native, detail::Construct native_construct) {
    pins_.emplace_back(native);
    data_.value = native;
    data_.value.built = this;
    data_.trivial = native.trivial();
    data_.construct = native_construct;
  }

 private:
  /// A field that is more than its bytes.
  struct Owning {
    std::size_t offset;
    const ValueType* value;
  };

  static const BuiltType& of(const ValueType& type) { return static_cast<const BuiltType&>(*type.built); }
  static std::byte* at(void* value, std::size_t offset) { return static_cast<std::byte*>(value) + offset; }

  static void construct(const TypeInfo& type, void* first, std::size_t count) {
    std::memset(first, 0, count * type.size());
    const std::span<const Field> fields = type.fields();
    const auto place = [&](std::size_t i) {
      return at(first, i / fields.size() * type.size() + fields[i % fields.size()].offset);
    };
    std::size_t made = 0;
    detail::ScopeExit undo([&] {
      while (made-- != 0) fields[made % fields.size()].type().data().value.destroy(place(made));
    });
    for (; made < count * fields.size(); ++made) {
      const TypeInfo& field = fields[made % fields.size()].type();
      field.data().construct(field, place(made), 1);
    }
    undo.dismiss();
  }

  static void move(const ValueType& type, void* to, void* from) {
    construct(of(type), to, 1);
    detail::ScopeExit undo([&] { destroy(type, to, 1); });
    assign(type, to, from);
    undo.dismiss();
  }

  static void assign(const ValueType& type, void* to, void* from) {
    std::size_t done = 0;
    for (const Owning& field : of(type).owning_) {
      std::memcpy(at(to, done), at(from, done), field.offset - done);
      field.value->assign(at(to, field.offset), at(from, field.offset));
      done = field.offset + field.value->size();
    }
    std::memcpy(at(to, done), at(from, done), type.size() - done);
  }

  static void destroy(const ValueType& type, void* first, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i)
      for (const Owning& field : of(type).owning_) field.value->destroy(at(first, i * type.size() + field.offset));
  }

  detail::TypeKey key_;
  std::vector<detail::TypePin> pins_;
  std::vector<Owning> owning_;  // In the order of their offsets.
};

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

  const auto built = std::make_shared<BuiltType>(name, size, alignment);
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
    built->add(*field, *entry->value);
    before = field;
  }
  if (native != nullptr) built->describe_native(*native, construct);
  if (const auto schema = built->schema(); !schema)
    return failure(ErrorCode::invalid_argument, schema.error().message());
  return list_type(*built, built->data().value, name);
}

}  // namespace ecsnap
