// Keyed values have no schema, so the columns follow from what every row turns out to hold. A member that some rows
// lack is null there. Where rows disagree, that part alone is JSON text.
#include "layouts.hpp"

namespace ecsnap::c {

struct Shape {
  enum class Form : std::uint8_t { unseen, boolean, number, text, entity, pointer, list, object, mixed };

  Form form = Form::unseen;
  std::optional<Kind> number = {};  ///< Set while all have been of this kind.
  bool has_fraction = false;
  bool has_negative = false;
  bool above_signed = false;
  bool above_double = false;  ///< Some integer would be rounded as a double.
  std::uint64_t values = 0;
  std::uint64_t last_parent = 0;  ///< Which of its parent's values it was last seen in.
  std::string name = {};
  std::vector<Shape> parts = {};  ///< The members, or the one item.
  std::map<std::string, std::size_t, std::less<>> by_name = {};
};

namespace {

using Form = Shape::Form;

// An object with more keys than this is a dictionary.
constexpr std::size_t most_members = 256;

Form form_of(const ValueView& value) {
  switch (value.kind()) {
    case Kind::boolean: return Form::boolean;
    case Kind::string: return Form::text;
    case Kind::entity: return Form::entity;
    case Kind::shared: return Form::pointer;
    case Kind::structure: return Form::object;
    case Kind::list: return Form::list;
    case Kind::array: {
      const std::optional<Kind> item = value.scalar_kind();
      return value.hint() == "text" && (item == Kind::u8 || item == Kind::u16 || item == Kind::u32) ? Form::text
                                                                                                    : Form::list;
    }
    default: return Form::number;
  }
}

class ShapeFinder {
 public:
  void take(ValueCursor& at, Shape& shape, std::size_t depth) {
    const ValueView& value = at.value();
    if (value.is_null() || shape.form == Form::mixed) return;
    const Form form = form_of(value);
    const bool is_first = shape.values++ == 0;
    shape.form = (is_first || shape.form == form) && depth < deepest_column ? form : Form::mixed;
    if (shape.form == Form::number) take_number(value, shape, is_first);
    if (shape.form == Form::object) take_members(at, shape, depth);
    if (shape.form == Form::list) {
      count_ += is_first ? 1 : 0;
      shape.parts.resize(1);
      for (ValueCursor item = at.parts(); item.next();) take(item, shape.parts[0], depth + 1);
    }
  }

 private:
  static void take_number(const ValueView& value, Shape& shape, bool is_first) {
    const std::optional<ValueView::Decimal> decimal = value.decimal();
    if (is_first && !decimal) shape.number = value.kind();
    if (shape.number != value.kind()) shape.number.reset();
    if (decimal ? decimal->exponent != 0 : value.kind() >= Kind::f32) {
      shape.has_fraction = true;
      return;
    }
    constexpr std::int64_t exact = std::int64_t{1} << 53;
    const std::optional<std::int64_t> number = value.as<std::int64_t>();
    shape.above_signed |= !number;
    shape.has_negative |= number && *number < 0;
    shape.above_double |= !number || *number > exact || *number < -exact;
  }

  void take_members(ValueCursor& at, Shape& shape, std::size_t depth) {
    for (ValueCursor member = at.parts(); member.next();) {
      auto known = shape.by_name.find(member.name());
      if (known == shape.by_name.end() && shape.parts.size() < most_members && count_ < most_columns) {
        ++count_;
        known = shape.by_name.emplace(member.name(), shape.parts.size()).first;
        shape.parts.emplace_back().name = member.name();
      }
      if (known == shape.by_name.end() ||
          std::exchange(shape.parts[known->second].last_parent, shape.values) == shape.values) {
        shape.form = Form::mixed;
        return;
      }
      take(member, shape.parts[known->second], depth + 1);
    }
  }

  std::size_t count_ = 0;
};

std::unique_ptr<Column> numbers_for(ColumnRoom& room, const Shape& shape) {
  if (shape.number) return number_column(room, *shape.number);
  if (shape.has_fraction) return shape.above_double ? json_column(room) : number_column(room, Kind::f64);
  if (shape.above_signed && shape.has_negative) return json_column(room);
  return number_column(room, shape.above_signed ? Kind::u64 : Kind::i64);
}

std::unique_ptr<Column> column_for(ColumnRoom& room, const Shape& shape) {
  switch (shape.form) {
    case Form::boolean: return bool_column(room);
    case Form::number: return numbers_for(room, shape);
    case Form::text: return text_column(room);
    case Form::entity: return entity_column(room);
    case Form::pointer: return pointer_column(room);
    case Form::list: return list_column(room, column_for(room, shape.parts[0]));
    case Form::object: break;
    default: return json_column(room);
  }
  if (shape.parts.empty()) return presence_column(room);
  Columns members;
  for (const Shape& part : shape.parts) members.emplace_back(column_for(room, part))->name = part.name;
  return members_column(room, std::move(members));
}

}  // namespace

Result<std::shared_ptr<const Shape>> shape_of(const StoredPool& pool) {
  auto shape = std::make_shared<Shape>();
  ShapeFinder finder;
  for (std::size_t i = 0; i < pool.batch_count(); ++i) {
    ECSNAP_TRY_VALUE(batch, pool.batch(i));
    for (std::size_t row = 0; row < batch.size(); ++row) {
      ValueCursor whole(batch.value(row));
      finder.take(whole, *shape, 0);
    }
  }
  // A null row must not pass for an object whose members are all null.
  if (shape->values != pool.info().rows) shape->name = "value";
  return shape;
}

std::unique_ptr<Column> columns_for(ColumnRoom& room, const Shape& shape) {
  if (shape.form != Form::object || !shape.name.empty()) return box_column(room, column_for(room, shape));
  return shape.parts.empty() ? nullptr : column_for(room, shape);
}

}  // namespace ecsnap::c
