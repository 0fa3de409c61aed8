// Types that flecs's own reflection describes. A type of plain numbers is saved from where it lies. Any other is
// copied into a type that a `TypeRegistry` has built, and back.
#pragma once

#include "ecsnap/adapters/detail/flecs_bindings.hpp"
#include "ecsnap/core/type_registry.hpp"

namespace ecsnap::flecs_adapter {

template <class T>
[[nodiscard]] const T* meta(const ecs_world_t* world, ecs_entity_t type, ecs_entity_t component) {
  return static_cast<const T*>(ecs_get_id(world, type, component));
}
[[nodiscard]] inline std::size_t size_of(const ecs_world_t* world, ecs_entity_t type) {
  return static_cast<std::size_t>(meta<EcsComponent>(world, type, ecs_id(EcsComponent))->size);
}
[[nodiscard]] inline std::span<const ecs_member_t> members_of(const ecs_world_t* world, ecs_entity_t type) {
  const ecs_vec_t& members = meta<EcsStruct>(world, type, ecs_id(EcsStruct))->members;
  return {static_cast<const ecs_member_t*>(members.array), static_cast<std::size_t>(members.count)};
}
[[nodiscard]] inline std::byte* bytes_at(const void* value, std::size_t offset) noexcept {
  return static_cast<std::byte*>(const_cast<void*>(value)) + offset;
}

/// Builds the type that a reflected one is saved as.
class Describer {
 public:
  struct Described {
    const TypeInfo* type;
    bool plain;  ///< It has the bytes of the reflected type.
  };

  explicit Describer(const ecs_world_t* world) noexcept : world_(world) {}

  Result<Described> describe(ecs_entity_t type) {
    const auto* reflection = meta<EcsType>(world_, type, ecs_id(EcsType));
    if (reflection == nullptr) return refuse(type, "has no reflection");
    if (reflection->partial) return refuse(type, "has members that its reflection leaves out");
    if (std::ranges::count(open_, type) != 0) return refuse(type, "holds itself");
    open_.push_back(type);
    const ScopeExit close([&] { open_.pop_back(); });
    const auto* opaque = meta<EcsOpaque>(world_, type, ecs_id(EcsOpaque));
    if (opaque != nullptr) return describe_opaque(type, *opaque);
    if (const auto* array = meta<EcsArray>(world_, type, ecs_id(EcsArray))) return array_of(array->type, array->count);
    if (const auto* vector = meta<EcsVector>(world_, type, ecs_id(EcsVector)))
      return describe(vector->type).and_then([&](Described item) {
        return with(types.add_list(next_name(), *item.type), false);
      });
    if (reflection->kind == EcsStructType) return describe_struct(type);
    if (reflection->kind == EcsEnumType) return describe_enum(type);
    if (reflection->kind == EcsBitmaskType) return Described{&types.get(BuiltinType::u32), true};
    const ecs_primitive_kind_t kind = meta<EcsPrimitive>(world_, type, ecs_id(EcsPrimitive))->kind;
    if (kind == EcsId) return refuse(type, "is an id, which may be a pair");
    if (kind == EcsString) return with(types.add_optional(next_name(), types.get(BuiltinType::string)), false);
    return Described{&types.get(builtin_of(kind)), kind != EcsEntity};
  }

  /// Lays the fields out one after another.
  Result<const TypeInfo*> pack(const std::string& name, std::vector<FieldLayout> fields) {
    std::size_t size = 0;
    std::size_t alignment = 1;
    const auto round_up = [](std::size_t number, std::size_t unit) { return (number + unit - 1) / unit * unit; };
    for (FieldLayout& field : fields) {
      field.offset = round_up(size, field.type.id().alignment());
      size = field.offset + field.type.size();
      alignment = std::max(alignment, field.type.id().alignment());
    }
    return types.add_struct(name, round_up(size, alignment), alignment, fields);
  }
  std::string next_name() {
    return concat(open_.empty() ? root_name : label_of(world_, open_.back()), "#", types.size());
  }

  TypeRegistry types;
  std::string root_name;

 private:
  static BuiltinType builtin_of(ecs_primitive_kind_t kind) noexcept {
    switch (kind) {
      case EcsBool: return BuiltinType::boolean;
      case EcsI8: return BuiltinType::i8;
      case EcsU16: return BuiltinType::u16;
      case EcsI16: return BuiltinType::i16;
      case EcsU32: return BuiltinType::u32;
      case EcsI32: return BuiltinType::i32;
      case EcsU64: return BuiltinType::u64;
      case EcsI64: return BuiltinType::i64;
      case EcsUPtr: return sizeof(void*) == 8 ? BuiltinType::u64 : BuiltinType::u32;
      case EcsIPtr: return sizeof(void*) == 8 ? BuiltinType::i64 : BuiltinType::i32;
      case EcsF32: return BuiltinType::f32;
      case EcsF64: return BuiltinType::f64;
      case EcsEntity: return BuiltinType::entity;
      default: return BuiltinType::u8;
    }
  }
  static Result<Described> with(Result<const TypeInfo*> built, bool plain) {
    return std::move(built).map([&](const TypeInfo* type) { return Described{type, plain}; });
  }
  [[nodiscard]] Result<Described> refuse(ecs_entity_t type, std::string_view why) const {
    return fail(ErrorCode::no_formatter, quote(label_of(world_, type)), " ", why, "; describe it with ECSNAP_FIELDS");
  }

  Result<Described> array_of(ecs_entity_t item_type, std::int32_t count) {
    return describe(item_type).and_then([&](Described item) {
      return with(types.add_array(next_name(), *item.type, static_cast<std::size_t>(count)), item.plain);
    });
  }

  Result<Described> describe_struct(ecs_entity_t type) {
    std::vector<FieldLayout> fields;
    bool plain = true;
    for (const ecs_member_t& member : members_of(world_, type)) {
      const Result<Described> own = member.count > 1 ? array_of(member.type, member.count) : describe(member.type);
      if (!own) return failure(own.error().within(concat("member ", quote(member.name))));
      fields.push_back({member.name, *own->type, static_cast<std::size_t>(member.offset)});
      plain &= own->plain;
    }
    const auto& layout = *meta<EcsComponent>(world_, type, ecs_id(EcsComponent));
    if (!plain) return with(pack(next_name(), std::move(fields)), false);
    return with(types.add_struct(next_name(), static_cast<std::size_t>(layout.size),
                                 static_cast<std::size_t>(layout.alignment), fields),
                true);
  }

  Result<Described> describe_enum(ecs_entity_t type) {
    const ecs_entity_t integer = meta<EcsEnum>(world_, type, ecs_id(EcsEnum))->underlying_type;
    const BuiltinType number = builtin_of(meta<EcsPrimitive>(world_, integer, ecs_id(EcsPrimitive))->kind);
    std::vector<EnumeratorLayout> values;
    if (const auto* constants = meta<EcsConstants>(world_, type, ecs_id(EcsConstants))) {
      const auto* first = static_cast<const ecs_enum_constant_t*>(constants->ordered_constants.array);
      for (const ecs_enum_constant_t& one : std::span(first, first + constants->ordered_constants.count))
        values.push_back({one.name, one.value != 0 ? one.value : static_cast<std::int64_t>(one.value_unsigned)});
    }
    return with(types.add_enum(next_name(), number, values), true);
  }

  Result<Described> describe_opaque(ecs_entity_t type, const EcsOpaque& opaque) {
    const auto* primitive = meta<EcsPrimitive>(world_, opaque.as_type, ecs_id(EcsPrimitive));
    const auto* vector = meta<EcsVector>(world_, opaque.as_type, ecs_id(EcsVector));
    if (primitive != nullptr && primitive->kind == EcsString && opaque.serialize && opaque.assign_string)
      return Described{&types.get(BuiltinType::string), false};
    if (primitive != nullptr && primitive->kind == EcsEntity && opaque.serialize && opaque.assign_entity)
      return Described{&types.get(BuiltinType::entity), false};
    if (vector != nullptr && opaque.serialize && opaque.resize && opaque.ensure_element)
      return describe(opaque.as_type);
    return refuse(type, "is opaque, and not a string, an entity or a vector that can be both read and assigned");
  }

  const ecs_world_t* world_;
  std::vector<ecs_entity_t> open_;
};

/// Copies a reflected value into the default value of its built type.
class ValueReader {
 public:
  explicit ValueReader(const ecs_world_t* world) noexcept : world_(world) {}

  /// Gives false if an opaque type fails, or gives other values than it has declared.
  bool read(ecs_entity_t type, const void* live, const TypeInfo& built, void* saved) const {
    if (const auto* opaque = meta<EcsOpaque>(world_, type, ecs_id(EcsOpaque)))
      return read_opaque(*opaque, live, built, saved);
    const auto* primitive = meta<EcsPrimitive>(world_, type, ecs_id(EcsPrimitive));
    const auto is = [&](ecs_primitive_kind_t kind) { return primitive != nullptr && primitive->kind == kind; };
    switch (built.kind()) {
      case Kind::entity:
        if (is(EcsEntity)) *static_cast<Entity*>(saved) = entity_of(*static_cast<const ecs_entity_t*>(live));
        return is(EcsEntity);
      case Kind::optional:
      case Kind::string:
        if (const char* text = is(EcsString) ? *static_cast<const char* const*>(live) : nullptr)
          *static_cast<std::string*>(
              built.kind() == Kind::string ? saved : static_cast<OptionalValue*>(saved)->emplace()) = text;
        return is(EcsString);
      case Kind::structure:
        return ecs_has_id(world_, type, ecs_id(EcsStruct)) && read_members(type, live, built, saved);
      case Kind::array: {
        const auto* array = meta<EcsArray>(world_, type, ecs_id(EcsArray));
        return array != nullptr &&
               read_items(array->type, live, *built.item(), saved, built.size() / built.item()->size());
      }
      case Kind::list: {
        const auto* vector = meta<EcsVector>(world_, type, ecs_id(EcsVector));
        auto& list = *static_cast<ValueList*>(saved);
        if (vector != nullptr) list.resize(static_cast<std::size_t>(static_cast<const ecs_vec_t*>(live)->count));
        return vector != nullptr && read_items(vector->type, static_cast<const ecs_vec_t*>(live)->array, *built.item(),
                                               list.at(0), list.size());
      }
      default:
        if (size_of(world_, type) == built.size()) std::memcpy(saved, live, built.size());
        return size_of(world_, type) == built.size();
    }
  }

 private:
  bool read_items(ecs_entity_t type, const void* live, const TypeInfo& built, void* saved, std::size_t count) const {
    const std::size_t stride = size_of(world_, type);
    for (std::size_t i = 0; i < count; ++i)
      if (!read(type, bytes_at(live, i * stride), built, bytes_at(saved, i * built.size()))) return false;
    return true;
  }
  bool read_members(ecs_entity_t type, const void* live, const TypeInfo& built, void* saved) const {
    return std::ranges::all_of(members_of(world_, type), [&](const ecs_member_t& member) {
      const Field* field = built.field(member.name);
      if (field == nullptr) return false;
      const TypeInfo& item = member.count > 1 ? *field->type().item() : field->type();
      return read_items(member.type, bytes_at(live, static_cast<std::size_t>(member.offset)), item,
                        bytes_at(saved, field->offset), field->type().size() / item.size());
    });
  }
  bool read_opaque(const EcsOpaque& opaque, const void* live, const TypeInfo& built, void* saved) const {
    struct Target {
      const ValueReader& reader;
      const TypeInfo& built;
      void* saved;
    } target{*this, built, saved};
    ecs_serializer_t taker = {};
    taker.world = world_;
    taker.ctx = &target;
    taker.member_ = [](const ecs_serializer_t*, const char*) { return -1; };
    taker.value_ = [](const ecs_serializer_t* own, ecs_entity_t type, const void* value) {
      const Target& to = *static_cast<const Target*>(own->ctx);
      if (to.built.kind() != Kind::list) return to.reader.read(type, value, to.built, to.saved) ? 0 : -1;
      auto& list = *static_cast<ValueList*>(to.saved);
      list.resize(list.size() + 1);
      return to.reader.read(type, value, *to.built.item(), list.at(list.size() - 1)) ? 0 : -1;
    };
    return opaque.serialize(&taker, live) == 0;
  }

  const ecs_world_t* world_;
};

/// Fails for a value of a built type that flecs could not take whole.
inline Result<void> check_value(const TypeInfo& built, const void* value) {
  Result<void> outcome;
  const auto check_items = [&](const void* first, std::size_t count) {
    for (std::size_t i = 0; i < count && outcome; ++i)
      outcome = check_value(*built.item(), bytes_at(first, i * built.item()->size()));
  };
  if (built.kind() == Kind::entity) return checked_id_of(*static_cast<const Entity*>(value)).map([](ecs_entity_t) {});
  if (built.kind() == Kind::string && static_cast<const std::string*>(value)->find('\0') != std::string::npos)
    return fail(ErrorCode::incompatible, "a string holds a zero, where flecs would end it");
  if (built.kind() == Kind::array) check_items(value, built.size() / built.item()->size());
  if (built.kind() == Kind::list)
    check_items(static_cast<const ValueList*>(value)->at(0), static_cast<const ValueList*>(value)->size());
  if (const void* held = built.kind() == Kind::optional ? static_cast<const OptionalValue*>(value)->get() : nullptr)
    check_items(held, 1);
  for (const Field& field : built.fields())
    if (outcome) outcome = check_value(field.type(), bytes_at(value, field.offset));
  return outcome;
}

/// Copies a value of a built type over the reflected value that it was described from.
inline void write_value(ecs_world_t* world, ecs_entity_t type, void* live, const TypeInfo& built, const void* saved) {
  const auto write_items = [&](ecs_entity_t item_type, void* first, const TypeInfo& item, const void* from,
                               std::size_t count) {
    for (std::size_t i = 0; i < count; ++i)
      write_value(world, item_type, bytes_at(first, i * size_of(world, item_type)), item,
                  bytes_at(from, i * item.size()));
  };
  const auto* opaque = meta<EcsOpaque>(world, type, ecs_id(EcsOpaque));
  switch (built.kind()) {
    case Kind::string: return opaque->assign_string(live, static_cast<const std::string*>(saved)->c_str());
    case Kind::entity:
      if (opaque != nullptr) return opaque->assign_entity(live, world, id_of(*static_cast<const Entity*>(saved)));
      *static_cast<ecs_entity_t*>(live) = id_of(*static_cast<const Entity*>(saved));
      return;
    case Kind::optional: {
      const auto* text = static_cast<const std::string*>(static_cast<const OptionalValue*>(saved)->get());
      return ecs_os_strset(static_cast<char**>(live), text == nullptr ? nullptr : text->c_str());
    }
    case Kind::structure:
      for (const ecs_member_t& member : members_of(world, type)) {
        const Field& field = *built.field(member.name);
        const TypeInfo& item = member.count > 1 ? *field.type().item() : field.type();
        write_items(member.type, bytes_at(live, static_cast<std::size_t>(member.offset)), item,
                    bytes_at(saved, field.offset), field.type().size() / item.size());
      }
      return;
    case Kind::array:
      return write_items(meta<EcsArray>(world, type, ecs_id(EcsArray))->type, live, *built.item(), saved,
                         built.size() / built.item()->size());
    case Kind::list: {
      const auto& list = *static_cast<const ValueList*>(saved);
      const ecs_entity_t item =
          meta<EcsVector>(world, opaque != nullptr ? opaque->as_type : type, ecs_id(EcsVector))->type;
      if (opaque != nullptr) {
        opaque->resize(live, list.size());
        for (std::size_t i = 0; i < list.size(); ++i)
          write_value(world, item, opaque->ensure_element(live, i), *built.item(), list.at(i));
        return;
      }
      auto* const vector = static_cast<ecs_vec_t*>(live);
      const auto stride = static_cast<ecs_size_t>(size_of(world, item));
      ecs_vec_init_if(vector, stride);
      ecs_vec_set_count_w_type_info(nullptr, vector, stride, static_cast<std::int32_t>(list.size()),
                                    ecs_get_type_info(world, item));
      return write_items(item, vector->array, *built.item(), list.at(0), list.size());
    }
    default: std::memcpy(live, saved, built.size());
  }
}

class BuiltCopies final : public tables::Copies {
 public:
  explicit BuiltCopies(const TypeInfo& list) : box_(list.make()) {}
  void append() override { rows().resize(rows().size() + 1); }
  void* at(std::size_t row) noexcept override { return rows().at(row); }

 private:
  ValueList& rows() noexcept { return *static_cast<ValueList*>(box_.data()); }
  Box box_;
};

/// A row is a `ValueList` of a target and a value.
class BuiltPairs final : public tables::PairAccess {
 public:
  std::size_t size(const void* row) const noexcept override { return of(row).size(); }
  Entity target(const void* row, std::size_t index) const noexcept override {
    return *static_cast<const Entity*>(of(row).at(index));
  }
  void* value(void* row, std::size_t index) const noexcept override {
    return bytes_at(of(row).at(index), of(row).item_type().fields()[1].offset);
  }
  void append(void* row, Entity target) const override {
    of(row).resize(size(row) + 1);
    *static_cast<Entity*>(of(row).at(size(row) - 1)) = target;
  }

 private:
  static ValueList& of(const void* row) noexcept { return *static_cast<ValueList*>(const_cast<void*>(row)); }
};

class ReflectedBinding final : public Binding {
 public:
  /// `rows` is a list of the registered type, and keeps `value` alive. The binding serves any world that has the same
  /// type at the same path.
  ReflectedBinding(std::string path, Describer::Described value, const TypeInfo& rows, bool is_relation,
                   const FlecsOptions& given)
      : path_(std::move(path)), value_(value), rows_(rows.shared_from_this()) {
    options = given;
    pairs = is_relation ? &access_ : nullptr;
    checks_values = !value.plain;
  }

  ecs_entity_t find(ecs_world_t* world) const override { return ecs_lookup(world, path_.c_str()); }
  Result<void> assure(ecs_world_t* world) const override {
    if (find(world) == 0)
      return fail(ErrorCode::not_found, "the world has no component ", quote(path_), "; register it before the load");
    Describer describer(world);
    return describer.describe(find(world)).and_then([&](Describer::Described now) -> Result<void> {
      const Result<Schema> theirs = now.type->schema();
      const Result<Schema> ours = value_.type->schema();
      if (theirs && ours && *theirs == *ours && now.type->size() == value_.type->size()) return {};
      return fail(ErrorCode::conflict, quote(path_), " has other members in this world than where it was registered");
    });
  }
  std::unique_ptr<tables::Copies> make_copies() const override {
    return value_.plain && pairs == nullptr ? nullptr : std::make_unique<BuiltCopies>(*rows_);
  }
  Result<void> read(const ecs_world_t* world, const ecs_type_info_t& type, const void* live,
                    void* saved) const override {
    if (ValueReader(world).read(type.component, live, *value_.type, saved)) return {};
    return fail(ErrorCode::no_formatter, "a value of ", quote(path_), " is not as its reflection says");
  }
  Result<void> check(const void* staged) const override { return check_value(*value_.type, staged); }
  void write(ecs_world_t* world, ecs_entity_t type, void* staged, void* live) const override {
    if (!value_.plain) return write_value(world, type, live, *value_.type, staged);
    std::memcpy(live, staged, value_.type->size());
  }

 private:
  std::string path_;
  Describer::Described value_;
  std::shared_ptr<const TypeInfo> rows_;
  BuiltPairs access_;
};

/// As `ecsnap::add_reflected`.
inline Result<void> register_reflected(ComponentRegistry& components, const ecs_world_t* world, ecs_entity_t component,
                                       std::string_view id, const FlecsOptions& options) {
  if (component == 0 || !ecs_is_alive(world, component) || !ecs_has_id(world, component, ecs_id(EcsComponent)))
    return fail(ErrorCode::invalid_argument, "what was given for ", quote(id), " is not a component of the world");
  Describer describer(world);
  describer.root_name = take_string(ecs_get_path(world, component));
  TypeRegistry& types = describer.types;
  const auto add = [&](std::string_view own_id, Describer::Described value, const TypeInfo& type, bool is_relation) {
    return types.add_list(describer.next_name(), type).map([&](const TypeInfo* rows) {
      if (const std::optional<BindingSlot> slot = components.add(own_id, type).binding_slot_of(type.id()))
        set_binding(*slot, std::make_shared<ReflectedBinding>(describer.root_name, value, *rows, is_relation, options));
    });
  };
  return describer.describe(component).and_then([&](Describer::Described value) -> Result<void> {
    if (types.id_of(*value.type) <= static_cast<std::size_t>(BuiltinType::color))
      return fail(ErrorCode::no_formatter, quote(describer.root_name), " is a bare value; put it in a struct");
    const std::string_view stem = adapter_support::split_version(id).first;
    return add(id, value, *value.type, false)
        .and_then([&] {
          return describer.pack(describer.next_name(),
                                {{"target", types.get(BuiltinType::entity)}, {"value", *value.type}});
        })
        .and_then([&](const TypeInfo* pair) { return types.add_list(describer.next_name(), *pair); })
        .and_then([&](const TypeInfo* row) {
          return add(concat(stem, ".pairs", id.substr(stem.size())), value, *row, true);
        });
  });
}

}  // namespace ecsnap::flecs_adapter
