// JSON that was imported by its shape has fewer forms than C++ has types. These rules bridge that in a load.
#include <charconv>
#include <limits>

#include "ecsnap/core/entity_table.hpp"
#include "items.hpp"
#include "keyed.hpp"
#include "plan.hpp"

namespace ecsnap::detail {
namespace {

bool read_id(Entity& entity, ValueReader& in) {
  Entity found;
  if (!read_keyed_scalar(Kind::u32, &found.index, tag::decimal, in)) return false;
  const EntityTable& entities = *in.around().entities;
  // A free or future slot will be taken, so the reference gets a generation that no entity reaches.
  const bool safe =
      entities.occupied(found.index) || (found.index < entities.slot_count() && entities.free_slots().empty());
  if (found) found.generation = safe ? entities.at(found.index).generation : Entity::any_generation - 1;
  entity = found;
  return true;
}

bool read_named_float(Kind wanted, void* value, ValueReader& in) {
  using Real = std::numeric_limits<double>;
  std::string_view name;
  if (!in.take_string(name)) return false;
  if (name != "NaN" && name != "Infinity" && name != "-Infinity")
    return wrong_kind(in, Kind::string, to_string(wanted));
  const double real = name == "NaN" ? Real::quiet_NaN() : name == "Infinity" ? Real::infinity() : -Real::infinity();
  return convert_number(real, wanted, value) != Fit::no;
}

bool read_map_key(const TypeInfo& type, void* value, std::string_view key, ValueReader& in) {
  if (!in.charge(Cost::work, work_cost::map_key_from_text + key.size() / 2)) return false;
  ValueWriter token(in.around());
  const auto parses = [&](auto& number) {
    const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), number);
    return type.kind() != Kind::string && error == std::errc() && end == key.data() + key.size();
  };
  if (std::int64_t digits = 0; parses(digits)) {
    put_tag(token, tag::decimal);
    put_varint(token.side, zigzag(digits));
    put_varint(token.side, 0);
  } else if (std::uint64_t large = 0; parses(large)) {
    put_scalar(token, Kind::u64, &large);
  } else if (put_tag(token, Kind::string); !token.put_string(key)) {
    return in.fail(token.take_error());
  }
  ValueReader reader(in.around());
  reader.begin(token);
  return in.take_over(reader, read_keyed(type, value, take_tag(reader), reader));
}

}  // namespace

bool read_imported_scalar(Kind wanted, void* value, Kind stored, ValueReader& in) {
  if (stored == tag::null && wanted != Kind::entity) return keep_default(in);
  if (stored == tag::null) {
    *static_cast<Entity*>(value) = {};
    return in.intact();
  }
  if (stored == tag::decimal) return read_id(*static_cast<Entity*>(value), in);
  return read_named_float(wanted, value, in);
}

bool keep_default(ValueReader& in) { return in.note(in.skipped, {}) && in.intact(); }

bool read_object_as_map(const TypeInfo& type, void* value, ValueReader& in) {
  const Cursor shape = in.shape;
  const Cursor side = in.side;
  std::size_t count = 0;
  for (; take_key(in); ++count)
    if (!skip_keyed(in, take_tag(in))) return false;
  // Each map within this one passes over its part again.
  if (!in.intact() || !in.charge(Cost::work, 2 * (shape.left() - in.shape.left()))) return false;
  in.shape = shape;
  in.side = side;
  const TypeInfo& pair = type.data().item.get();
  if (!in.charge_list(count, cost_of(pair) + type.data().list.node_size)) return false;
  const Field& first = pair.fields()[0];
  const Field& second = pair.fields()[1];
  const bool done = read_items(type, value, count, in, [&](void* item) {
    const std::string_view key = take_key(in).value_or("");
    auto* const bytes = static_cast<std::byte*>(item);
    return in.inside(key, [&] {
      return read_map_key(first.type(), bytes + first.offset, key, in) &&
             read_keyed(second.type(), bytes + second.offset, take_tag(in), in);
    });
  });
  return done && !take_key(in) && in.intact();
}

}  // namespace ecsnap::detail
