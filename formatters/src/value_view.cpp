#include "ecsnap/formatters/value_view.hpp"

#include <algorithm>

#include "ecsnap/core/messages.hpp"
#include "ecsnap/formatters/detail/checked_lanes.hpp"
#include "keyed.hpp"

namespace ecsnap {
namespace {

using detail::quote;

const detail::CheckedLanes& no_lanes() noexcept {
  static const detail::CheckedLanes none;
  return none;
}

bool has_named_parts(Kind kind) noexcept {
  return kind == Kind::structure || kind == Kind::duration || kind == Kind::variant;
}
bool has_items(Kind kind) noexcept { return kind == Kind::tuple || kind == Kind::array || kind == Kind::list; }

/// Why `step` leads nowhere from `whole`, which is at `place`.
tl::unexpected<Error> dead_end(const ValueView& whole, const FieldPath& place, std::string_view step) {
  constexpr auto code = ErrorCode::invalid_argument;
  const std::string name = place.empty() ? "it" : quote(place.text());
  if (has_items(whole.kind()))
    return detail::fail(code, "there is no item ", quote(step), ": ", name, " is a list of ", whole.size(), ", from 0");
  if (!has_named_parts(whole.kind())) {
    return detail::fail(code, "there is no field ", quote(step), ": ", name,
                        whole.is_null() ? " is null" : " is a single value");
  }
  constexpr std::size_t most_names = 1000;
  std::vector<std::string_view> names;
  for (ValueCursor part = whole.parts(); names.size() < most_names && part.next();) names.push_back(part.name());
  return detail::fail(code, "there is no field ", quote(step), place.empty() ? "" : " in " + name,
                      whole.kind() == Kind::variant ? "; it holds the alternative " + quote(names.front())
                                                    : errors::suggestion(step, names));
}

}  // namespace

detail::Number detail::stored_number(Kind kind, const std::byte* stored) noexcept {
  std::uint64_t native = 0;
  copy_scalar(&native, stored, kind);
  return number_at(kind, &native);
}

ValueView::ValueView() noexcept : lanes_(&no_lanes()) {}

const Schema& ValueView::schema() const noexcept { return lanes_->schema; }

std::string_view ValueView::hint() const noexcept {
  if (hint_ != 0) return lanes_->keys[hint_ - 1];
  if (is_keyed()) return {};
  return node().hint;
}

bool ValueView::read_scalar(Kind wanted, void* out) const noexcept {
  if (!detail::is_number(wanted)) {
    if (kind_ != wanted) return false;
    if (wanted == Kind::boolean) {
      *static_cast<bool*>(out) = *data_ != std::byte{0};
    } else {
      detail::copy_scalar(out, data_, wanted);
    }
    return true;
  }
  detail::Number number;
  if (const std::optional<Decimal> written = decimal()) {
    number = detail::decimal_value(written->digits, written->exponent, wanted);
  } else if (detail::is_number(scalars_) && !has_items(kind_)) {
    number = detail::stored_number(scalars_, data_);
  } else {
    return false;
  }
  return detail::convert_number(number, wanted, out) != detail::Fit::no;
}

std::optional<ValueView::Decimal> ValueView::decimal() const noexcept {
  if (kind_ != Kind::keyed || is_null()) return std::nullopt;
  detail::Cursor side({data_, lanes_->side_end});
  const std::int64_t digits = detail::unzigzag(side.varint());
  return Decimal{digits, static_cast<std::int32_t>(detail::unzigzag(side.varint()))};
}

const Schema::Enumerator* ValueView::enumerator() const noexcept {
  if (kind_ != Kind::enumeration) return nullptr;
  std::array<std::byte, 8> bits{};
  std::ranges::copy(bytes(), bits.begin());
  const std::vector<Schema::Enumerator>& all = node().enumerators;
  const auto found = std::ranges::find(all, detail::load<std::uint64_t>(bits.data()), &Schema::Enumerator::value);
  return found == all.end() ? nullptr : &*found;
}

const Schema::Member* ValueView::alternative() const noexcept {
  return kind_ == Kind::variant ? &node().members[count_] : nullptr;
}

std::optional<Kind> ValueView::scalar_kind() const noexcept {
  return scalars_ == Kind{} ? std::nullopt : std::optional(scalars_);
}

std::span<const std::byte> ValueView::bytes() const noexcept {
  if (kind_ == Kind::string || kind_ == Kind::opaque) return {data_, count_};
  return {data_, count_ * detail::scalar_size(scalars_)};
}

std::size_t ValueView::size() const noexcept {
  ValueCursor part = parts();
  if (kind_ != Kind::structure || !is_keyed()) return part.count_;
  while (part.next()) {
  }
  return part.taken_;
}

ValueCursor ValueView::parts() const noexcept { return {*this, nullptr}; }

std::optional<ValueView> ValueView::part(std::size_t position) const noexcept {
  ValueCursor cursor = parts();
  if (position == SIZE_MAX || !cursor.advance(position + 1)) return std::nullopt;
  return cursor.value();
}

std::optional<ValueView> ValueView::part(std::string_view name) const noexcept {
  if (!has_named_parts(kind_)) return std::nullopt;
  for (ValueCursor cursor = parts(); cursor.next();)
    if (cursor.name() == name) return cursor.value();
  return std::nullopt;
}

Result<ValueView> ValueView::at(const FieldPath& path) const noexcept {
  return detail::guarded([&]() -> Result<ValueView> {
    ValueView value = *this;
    FieldPath place;
    for (const FieldPath::Step& step : path.steps()) {
      while (value.kind_ == Kind::optional && !value.is_null()) value = *value.part(std::size_t{0});
      const std::optional<std::size_t> index = has_items(value.kind_) ? step.index() : std::nullopt;
      const std::optional<ValueView> found = index ? value.part(*index) : value.part(step.name);
      if (!found) return dead_end(value, place, step.name);
      if (index) {
        place.push_item(*index);
      } else {
        place.push_name(step.name);
      }
      value = *found;
    }
    return value;
  });
}

Result<ValueView> ValueView::at(std::string_view path) const noexcept {
  ECSNAP_TRY_VALUE(parsed, FieldPath::parse(path));
  return at(parsed);
}

ValueBytes detail::ValueAccess::extent(const ValueView& value) noexcept {
  ValueCursor at(value);
  return extent(at);
}

}  // namespace ecsnap
