#include "ecsnap/formatters/describe.hpp"

#include "ecsnap/core/detail/failure.hpp"

namespace ecsnap::detail {

void FieldList::add(const char* name, std::size_t offset, const TypeInfo& (*type)()) {
  data_.fields.push_back({name, {type}, offset});
}

void FieldList::add(const char* name, std::size_t offset, const TypeInfo& (*type)(), const FieldOptions& options) {
  add(name, offset, type);
  Field& field = data_.fields.back();
  if (!options.name.empty()) field.name = options.name;
  field.read_only = options.read_only;
  field.formerly.assign(options.formerly.begin(), options.formerly.end());
}

void FieldList::add_base(std::size_t offset, const TypeInfo& base) {
  leave_out();
  if (base.data().kind != Kind::structure || base.data().proxy.save != nullptr) {
    data_.fields.push_back({"base", {.known = &base}, offset});
    return;
  }
  for (const Field& field : base.fields()) data_.fields.emplace_back(field).offset += offset;
}

void FieldList::add_enumerator(const char* name, std::uint64_t value, const FieldOptions& options) {
  const std::size_t bits = 8 * data_.value.size();
  const std::uint64_t stored = bits < 64 ? value & ((std::uint64_t{1} << bits) - 1) : value;
  data_.enumerators.push_back({std::string(options.name.empty() ? name : options.name), stored});
  for (const std::string_view former : options.formerly)
    data_.former_enumerators.push_back({std::string(former), stored});
}

void FieldList::add_former_names(std::initializer_list<std::string_view> names) {
  data_.formerly.assign(names.begin(), names.end());
}

Entity entity_of_integer(std::uint64_t bits, std::size_t size) noexcept {
  if (bits == UINT64_MAX >> (64 - 8 * size)) return {};
  return {static_cast<std::uint32_t>(bits),
          size == 8 ? static_cast<std::uint32_t>(bits >> 32) : Entity::any_generation};
}

Result<std::uint64_t> integer_of_entity(Entity entity, std::size_t size) {
  const std::uint64_t null = UINT64_MAX >> (64 - 8 * size);
  if (entity == Entity{}) return null;
  if (size == 8) return std::uint64_t{entity.generation} << 32 | entity.index;
  if (entity.index < null) return entity.index;
  return fail(ErrorCode::incompatible, "entity ", entity.index, " does not fit an integer of ", 8 * size, " bits");
}

StaticTypeInfo::StaticTypeInfo(TypeData (*describe)()) : info(new TypeInfo(describe())) {}

StaticTypeInfo::~StaticTypeInfo() {
  if (info->data().value.module->library != nullptr) delete info;
}

}  // namespace ecsnap::detail
