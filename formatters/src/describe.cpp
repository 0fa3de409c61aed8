#include "ecsnap/formatters/describe.hpp"

#include <algorithm>

#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/members.hpp"

namespace ecsnap::detail {

namespace {

// An optional here is a case of a tagged union, which lies over the whole struct.
bool may_overlap(const TypeInfo& type) {
  const TypeData& data = type.data();
  return data.trivial && data.kind != Kind::optional && (data.kind != Kind::structure || !data.fields.empty());
}

bool holds_bool(const TypeInfo& type) {
  const TypeData& data = type.data();
  if (data.kind == Kind::array) return holds_bool(data.item.get());
  return data.kind == Kind::boolean ||
         std::ranges::any_of(data.fields, [](const Field& field) { return holds_bool(field.type()); });
}

}  // namespace

void FieldList::add(const char* name, std::size_t offset, const TypeInfo& (*type)(), const FieldOptions& options) {
  // A bool is saved as 0 or 1, so one in a union is loaded before the members that have its byte as it was.
  const auto overlaps = [&](const Field& other) {
    return data_.kind == Kind::structure && other.offset == offset && may_overlap(type()) && holds_bool(type()) &&
           may_overlap(other.type());
  };
  data_.fields.insert(std::ranges::find_if(data_.fields, overlaps),
                      {std::string(options.name.empty() ? name : options.name),
                       {type},
                       offset,
                       options.read_only,
                       {options.formerly.begin(), options.formerly.end()}});
}

void FieldList::add_base(std::size_t offset, const TypeInfo& base) {
  leave_out();
  if (base.data().kind != Kind::structure || base.data().proxy.save != nullptr) {
    data_.fields.push_back({"base", {.known = &base}, offset});
    return;
  }
  for (const Field& field : base.fields()) data_.fields.emplace_back(field).offset += offset;
}

void FieldList::set_array(const TypeInfo& (*item)(), std::size_t count) noexcept {
  data_.kind = Kind::array;
  data_.item = {item};
  data_.count = count;
}

void FieldList::add_move(MemberMove move) { data_.moves.push_back(move); }

void move_members(const TypeInfo& type, void* to, void* from) {
  for (const MemberMove& member : type.data().moves)
    member.move(static_cast<std::byte*>(to) + member.offset, static_cast<std::byte*>(from) + member.offset);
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

tl::unexpected<Error> refuse_bit_field() {
  return fail(ErrorCode::incompatible, "the value does not fit its bit-field");
}

StaticTypeInfo::StaticTypeInfo(TypeData (*describe)()) : info(new TypeInfo(describe())) {}

StaticTypeInfo::~StaticTypeInfo() {
  if (info->data().value.module->library != nullptr) delete info;
}

}  // namespace ecsnap::detail
