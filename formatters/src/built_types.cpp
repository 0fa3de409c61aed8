#include "built_types.hpp"

#include "ecsnap/formatters/detail/described_formatter.hpp"
#include "ecsnap/formatters/standard_types.hpp"

namespace ecsnap::detail {
namespace {

class BuiltType : public TypeInfo {
 protected:
  BuiltType(std::string_view name, Kind kind, std::size_t size, std::size_t alignment, Construct construct)
      : TypeInfo({.value = {TypeId(key_), &this_module()}, .kind = kind, .name = std::string(name), .trivial = true}) {
    key_ = {data_.name, std::hash<std::string_view>{}(name), size, alignment};
    data_.value.built = this;
    data_.construct = construct;
    data_.make_formatter = [](const TypeInfo& type) { return make_untyped_formatter(type, type.data().value); };
  }

  /// Says that a value is more than its bytes.
  void owns_memory(decltype(ValueType::assign_function) assign, decltype(ValueType::destroy_function) destroy) {
    data_.trivial = false;
    data_.value.move_function = &move;
    data_.value.assign_function = assign;
    data_.value.destroy_function = destroy;
  }

  std::vector<TypePin> pins_;

 private:
  static void move(const ValueType& type, void* to, void* from) {
    type.built->data().construct(*type.built, to, 1);
    ScopeExit undo([&] { type.destroy(to); });
    type.assign(to, from);
    undo.dismiss();
  }

  TypeKey key_;
};

class BuiltStruct final : public BuiltType {
 public:
  BuiltStruct(std::string_view name, std::size_t size, std::size_t alignment)
      : BuiltType(name, Kind::structure, size, alignment, &construct) {}

  void add(const FieldLayout& field, const ValueType& value) {
    pins_.emplace_back(value);
    data_.fields.push_back({field.name, {.known = &field.type}, field.offset, field.read_only, field.formerly});
    if (value.trivial()) return;
    owning_.push_back({field.offset, &value});
    owns_memory(&assign, &destroy);
  }

  void describe_native(const ValueType& native, Construct native_construct) {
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

  static const BuiltStruct& of(const ValueType& type) { return static_cast<const BuiltStruct&>(*type.built); }
  static std::byte* at(void* value, std::size_t offset) { return static_cast<std::byte*>(value) + offset; }

  static void construct(const TypeInfo& type, void* first, std::size_t count) {
    std::memset(first, 0, count * type.size());
    const std::span<const Field> fields = type.fields();
    const auto place = [&](std::size_t i) {
      return at(first, i / fields.size() * type.size() + fields[i % fields.size()].offset);
    };
    std::size_t made = 0;
    ScopeExit undo([&] {
      while (made-- != 0) fields[made % fields.size()].type().data().value.destroy(place(made));
    });
    for (; made < count * fields.size(); ++made) {
      const TypeInfo& field = fields[made % fields.size()].type();
      field.data().construct(field, place(made), 1);
    }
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

  std::vector<Owning> owning_;  // In the order of their offsets.
};

class BuiltEnum final : public BuiltType {
 public:
  BuiltEnum(std::string_view name, const TypeInfo& integer, std::span<const EnumeratorLayout> values)
      : BuiltType(name, Kind::enumeration, integer.size(), integer.id().alignment(), integer.data().construct) {
    data_.item = {.known = &integer};
    for (const EnumeratorLayout& one : values) {
      const std::uint64_t bits = static_cast<std::uint64_t>(one.value) & UINT64_MAX >> (64 - 8 * integer.size());
      data_.enumerators.push_back({one.name, bits});
      for (const std::string& former : one.formerly) data_.former_enumerators.push_back({former, bits});
    }
  }
};

/// A type whose values hold items of one other type.
class BuiltOfItems : public BuiltType {
 protected:
  BuiltOfItems(std::string_view name, Kind kind, std::size_t size, std::size_t alignment, Construct construct,
               const ItemType& item)
      : BuiltType(name, kind, size, alignment, construct), item_(item) {
    pins_.emplace_back(*item.value);
    data_.item = {.known = item.info};
  }

  static const ItemType& item_of(const TypeInfo& type) { return static_cast<const BuiltOfItems&>(type).item_; }

 private:
  ItemType item_;
};

class BuiltArray final : public BuiltOfItems {
 public:
  BuiltArray(std::string_view name, const ItemType& item, std::size_t count)
      : BuiltOfItems(name, Kind::array, count * item.info->size(), item.info->id().alignment(), &construct, item) {
    data_.count = count;
    if (!item.value->trivial()) owns_memory(&assign, &destroy);
  }

 private:
  static void construct(const TypeInfo& type, void* first, std::size_t count) {
    const TypeInfo& item = *item_of(type).info;
    item.data().construct(item, first, count * type.data().count);
  }
  static void assign(const ValueType& type, void* to, void* from) {
    const ValueType& item = *item_of(*type.built).value;
    for (std::size_t offset = 0; offset < type.size(); offset += item.size())
      item.assign(static_cast<std::byte*>(to) + offset, static_cast<std::byte*>(from) + offset);
  }
  static void destroy(const ValueType& type, void* first, std::size_t count) {
    item_of(*type.built).value->destroy(first, count * type.built->data().count);
  }
};

/// `Holder` is `ValueList` or `OptionalValue`.
template <class Holder>
class BuiltHolder : public BuiltOfItems {
 protected:
  BuiltHolder(std::string_view name, Kind kind, const ItemType& item)
      : BuiltOfItems(name, kind, sizeof(Holder), alignof(Holder), &construct, item) {
    owns_memory(
        [](const ValueType&, void* to, void* from) { of(to).swap(of(from)); },
        [](const ValueType&, void* first, std::size_t count) { std::destroy_n(static_cast<Holder*>(first), count); });
    data_.value.nothrow_assign = true;
  }

  static Holder& of(const void* value) noexcept { return *static_cast<Holder*>(const_cast<void*>(value)); }

 private:
  static void construct(const TypeInfo& type, void* first, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) ::new (static_cast<Holder*>(first) + i) Holder(item_of(type));
  }
};

class BuiltList final : public BuiltHolder<ValueList> {
 public:
  BuiltList(std::string_view name, const ItemType& item) : BuiltHolder(name, Kind::list, item) {
    data_.list.size = [](const void* list) { return of(list).size(); };
    data_.list.data = [](void* list) { return of(list).at(0); };
    data_.list.reset = [](void* list, std::size_t count) {
      of(list).resize(0);
      of(list).resize(count);
    };
    data_.list.grow = [](void* list, std::size_t count, std::size_t total) {
      of(list).reserve(total);
      of(list).resize(count);
    };
  }
};

class BuiltOptional final : public BuiltHolder<OptionalValue> {
 public:
  BuiltOptional(std::string_view name, const ItemType& item) : BuiltHolder(name, Kind::optional, item) {
    data_.choice.index = [](const void* optional) -> std::size_t { return of(optional).get() != nullptr; };
    data_.choice.get = [](void* optional) { return of(optional).get(); };
    data_.choice.emplace = [](void* optional, std::size_t index) {
      of(optional).reset();
      return index == 0 ? nullptr : of(optional).emplace();
    };
    data_.choice.boxed = true;
  }
};

}  // namespace

Built build_struct(std::string_view name, std::size_t size, std::size_t alignment, std::span<const BuiltField> fields,
                   const ValueType* native, Construct construct) {
  const auto built = std::make_shared<BuiltStruct>(name, size, alignment);
  for (const BuiltField& field : fields) built->add(*field.layout, *field.value);
  if (native != nullptr) built->describe_native(*native, construct);
  return built;
}

Built build_enum(std::string_view name, const TypeInfo& integer, std::span<const EnumeratorLayout> values) {
  return std::make_shared<BuiltEnum>(name, integer, values);
}

Built build_array(std::string_view name, const ItemType& item, std::size_t count) {
  return std::make_shared<BuiltArray>(name, item, count);
}

Built build_list(std::string_view name, const ItemType& item) { return std::make_shared<BuiltList>(name, item); }

Built build_optional(std::string_view name, const ItemType& item) {
  return std::make_shared<BuiltOptional>(name, item);
}

}  // namespace ecsnap::detail
