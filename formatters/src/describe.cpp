#include "ecsnap/formatters/describe.hpp"

namespace ecsnap::detail {

void FieldList::add(const char* name, std::size_t offset, const TypeInfo& (*type)()) {
  data_.fields.push_back({name, {type}, offset});
}

void FieldList::add(const char* name, std::size_t offset, const TypeInfo& (*type)(), const FieldOptions& options) {
  add(name, offset, type);
  Field& field = data_.fields.back();
  if (!options.name.empty()) field.name = options.name;
  field.read_only = options.read_only;
  field.former_names.assign(options.formerly.begin(), options.formerly.end());
}

void FieldList::add_base(std::size_t offset, const TypeInfo& base) {
  if (base.data().kind != Kind::structure || base.data().proxy.save != nullptr) {
    data_.fields.push_back({"base", {.known = &base}, offset});
    return;
  }
  for (const Field& field : base.fields()) data_.fields.emplace_back(field).offset += offset;
}

void FieldList::add_enumerator(const char* name, std::uint64_t value) {
  const std::size_t bits = 8 * data_.value.size();
  data_.enumerators.push_back({name, bits < 64 ? value & ((std::uint64_t{1} << bits) - 1) : value});
}

StaticTypeInfo::StaticTypeInfo(TypeData (*describe)()) : info(new TypeInfo(describe())) {}

StaticTypeInfo::~StaticTypeInfo() {
  if (info->data().value.module->library != nullptr) delete info;
}

}  // namespace ecsnap::detail
