#include "key_field.hpp"

#include <bit>

#include "ecsnap/core/detail/block.hpp"
#include "ecsnap/core/detail/failure.hpp"
#include "ecsnap/formatters/detail/values.hpp"
#include "scene_fields.hpp"

namespace ecsnap::detail {
namespace {

using KeyBytes = std::array<std::uint8_t, 16>;

template <class T>
Link link_from(const void* stored) {
  T value;
  std::memcpy(&value, stored, sizeof value);
  return Link(value);
}

Kind key_kind(const TypeInfo& type) { return type.kind() == Kind::enumeration ? type.item()->kind() : type.kind(); }

Link link_of(Kind kind, const void* stored) {
  switch (kind) {
    case Kind::i8: return link_from<std::int8_t>(stored);
    case Kind::u8: return link_from<std::uint8_t>(stored);
    case Kind::i16: return link_from<std::int16_t>(stored);
    case Kind::u16: return link_from<std::uint16_t>(stored);
    case Kind::i32: return link_from<std::int32_t>(stored);
    case Kind::u32: return link_from<std::uint32_t>(stored);
    case Kind::i64: return link_from<std::int64_t>(stored);
    case Kind::u64: return link_from<std::uint64_t>(stored);
    case Kind::string: return Link(*static_cast<const std::string*>(stored));
    default: return link_from<KeyBytes>(stored);
  }
}

Value value_of(const Link& key, const TypeInfo& type) {
  if (const auto* number = std::get_if<std::uint64_t>(&key.key())) return *number;
  if (const auto* number = std::get_if<std::int64_t>(&key.key())) return *number;
  if (const auto* text = std::get_if<std::string>(&key.key())) return *text;
  Value::List items;
  const bool is_signed = type.item() != nullptr && key_kind(*type.item()) == Kind::i8;
  if (const auto* bytes = std::get_if<KeyBytes>(&key.key()))
    for (const std::uint8_t byte : *bytes) items.emplace_back(is_signed ? int{static_cast<std::int8_t>(byte)} : byte);
  return items;
}

}  // namespace

std::optional<KeyField> KeyField::of(const ComponentRegistry& components) {
  const Component* component = table_of(components).find(SceneRole::key);
  if (component == nullptr) return std::nullopt;
  return KeyField(*component, role_field_of(*component));
}

Link KeyField::read(const void* value) const {
  Link found;
  if (value == nullptr) return found;
  visit_stored(field_->type(), static_cast<const std::byte*>(value) + field_->offset, [&](void* stored) {
    found = link_of(key_kind(field_->type()), stored);
    return true;
  });
  return found;
}

Result<void> KeyField::write(void* value, const Link& key) const {
  const ComponentTable none;
  const Result<void> set = set_field(field_->type(), static_cast<std::byte*>(value) + field_->offset, "",
                                     value_of(key, field_->type()), none);
  if (set && read(value) == key) return {};
  return fail(ErrorCode::invalid_argument, "the new key ", to_string(key), " does not fit the field ",
              quote(field_->name), ", of ", field_->type().name());
}

Result<Link> KeyField::random_like(const Link& old, const std::function<std::uint64_t()>& random) const {
  const Kind kind = key_kind(field_->type());
  if (kind == Kind::u64) return Link(random());
  if (kind == Kind::i64) return Link(random() / 2);
  if (is_integer(kind)) {
    return fail(ErrorCode::invalid_argument, "a random key of ", field_->type().name(),
                " could be that of an entity which is away; set LoadOptions::new_key");
  }
  auto bytes = std::bit_cast<KeyBytes>(std::array{random(), random()});
  // The marks of a UUID of version 4.
  bytes[6] = static_cast<std::uint8_t>(bytes[6] % 16 + 0x40);
  bytes[8] = static_cast<std::uint8_t>(bytes[8] % 64 + 0x80);
  const auto* text = std::get_if<std::string>(&old.key());
  return text != nullptr ? Link(*text + "-" + to_string(Link(bytes))) : Link(bytes);
}

// The table has only hashes. Where two are equal, the rows are gone through again for the keys themselves.
Result<void> check_keys_distinct(const KeyField& field, const PoolView& view,
                                 const std::function<Entity(std::uint32_t)>& entity_of, Buffer<std::uint64_t>& room) {
  const auto each_key = [&](const auto& visit) {
    for (std::size_t row = 0; row < view.size;) {
      const RowSpan span = view.rows(row);
      for (std::size_t i = 0; i < span.owners.size(); ++i) {
        const Entity entity = entity_of(span.owners[i]);
        const void* value = static_cast<const std::byte*>(span.values) + i * field.pool().type.size();
        if (const Link key = entity ? field.read(value) : Link()) visit(key, entity);
      }
      row += std::max<std::size_t>(span.owners.size(), 1);
    }
  };
  room.clear();
  room.extend_zeroed(std::bit_ceil(view.size + view.size / 2 + 1));
  const auto seed = reinterpret_cast<std::uintptr_t>(room.data());
  std::map<Link, Entity> suspects;
  each_key([&](const Link& key, Entity /*entity*/) {
    const std::uint64_t hash = hash_of(key, seed) | 1;
    auto place = static_cast<std::size_t>(hash >> 1) & (room.size() - 1);
    while (room[place] != 0 && room[place] != hash) place = (place + 1) & (room.size() - 1);
    if (std::exchange(room[place], hash) != 0 && suspects.size() < 64) suspects.try_emplace(key);
  });
  Result<void> outcome;
  if (suspects.empty()) return outcome;
  each_key([&](const Link& key, Entity entity) {
    const auto suspect = suspects.find(key);
    if (!outcome || suspect == suspects.end()) return;
    if (const Entity first = std::exchange(suspect->second, entity)) {
      outcome = fail(ErrorCode::conflict, name_of(PoolKey{field.component().id.value_or("")}), ": entities ",
                     to_string(first), " and ", to_string(entity), " both have the key ", to_string(key));
    }
  });
  return outcome;
}

}  // namespace ecsnap::detail
